package policy

import (
	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/result"
)

// Model is any network that scores the positions of one game: a [Policy], an
// ONNX file or a gotch module. It can play by itself, and can guide the search.
type Model struct {
	// Digest stands for all that decides its scores.
	Digest string
	// BatchSize is how many positions it is best given at once.
	BatchSize int
	// HasValue says whether it estimates a position's value.
	HasValue bool
	// NewScore returns a function for one goroutine, which is given from 1 to
	// batchSize positions at a time.
	NewScore func(batchSize int) Score
}

// Score sets the logits and the value of each position. They must not depend
// on the other positions of the call, or results would depend on the workers.
type Score func(positions []Position) error

// Position is a view that is put to a model, and the model's answer.
type Position struct {
	View env.View
	// Legal holds the view's legal actions, in ascending order.
	Legal []env.Action

	// Logits has one for each legal action. Its memory is reused from call to call.
	Logits []float32
	// Value is the total reward that the model expects from here.
	Value float32
}

// Player returns the model as a player. At temperature 0 it takes its best
// action; above that it samples from the softmax of its logits divided by the temperature.
func (m Model) Player(temperature float64) agents.Player {
	return agents.Player{Name: "policy", Digest: result.Digest(m.Digest, max(temperature, 0)), New: func() agents.Agent {
		batchSize := max(m.BatchSize, 1)
		a := &agent{score: m.NewScore(batchSize), temperature: temperature, positions: make([]Position, batchSize)}
		if batchSize > 1 {
			return agents.BatchFunc(batchSize, a.answer)
		}
		return a
	}}
}
