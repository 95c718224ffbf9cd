package train

import (
	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/safetensors"
	"github.com/patience-rl/patience/train/torch"
)

// Trainable is what a run validates, saves and resumes. Package autograd makes
// one, and indeed a whole Model, of a gotch network.
type Trainable interface {
	// Start sets the first weights, and forgets any training.
	Start(Setup) error
	// Player plays the best action of the weights as they are.
	Player() (agents.Player, error)
	// State returns all that training has changed, and SetState goes back to
	// one. The state of another model is an env.ErrMismatch.
	State() (map[string]Tensor, error)
	SetState(map[string]Tensor) error
	// EncodePolicy returns the contents of a policy file, given JSON on how it was trained.
	EncodePolicy(training string) ([]byte, error)
}

// Setup is the part of a run's settings that its model needs.
type Setup struct {
	// Game is the game that the run plays.
	Game env.Game
	Seed int64
	// Init is the policy file to start from, or "".
	Init string
	// Device is cpu, cuda or cuda:N.
	Device           string
	Threads, Workers int
	// Note gets remarks for the user.
	Note func(string)
}

// Model is a network that PPO and behaviour cloning can train.
type Model interface {
	Trainable
	// NewPredictor returns a predictor for one worker, which serves until the next Step.
	NewPredictor() Predictor
	// Backward works out the gradient of the sum of the inputs' losses. Any
	// chance in the model, such as dropout, must depend on seed alone.
	Backward(inputs []*Input, seed uint64, loss Loss) error
	// Step moves the weights against that gradient, and returns its length. If
	// the length is not finite, nothing moves.
	Step(Adam) (norm float64, err error)
}

// Predictor runs a model, on one goroutine.
type Predictor interface {
	// BatchSize is how many games it wants played side by side.
	BatchSize() int
	// Read fills in what the model reads of a view, given dst.Legal. It reports
	// whether the model can tell any two of those actions apart.
	Read(view env.View, dst *Input) bool
	// Predict calls each with the outputs for every input, in order.
	Predict(inputs []*Input, each func(i int, out Outputs)) error
}

// Input is a position as a model reads it: by its observation, or by its features.
type Input struct {
	Legal       []env.Action
	Observation []uint8
	Features    env.Features
}

type (
	// Outputs holds a logit and a value for each legal action of a position. A
	// model that has one value for the position repeats it.
	Outputs = torch.Outputs
	// Loss sets its last argument, which starts as zeros, to the gradient of the
	// i-th position's loss by its outputs. It is called concurrently for different i.
	Loss = torch.Loss
	// Adam holds the settings of one optimiser step.
	Adam = torch.Adam
	// Tensor is a Shape, and its Data with the last dimension adjacent.
	Tensor = safetensors.Tensor
)

// inputStore holds copies of many inputs, end to end, and keeps its memory from batch to batch.
type inputStore struct {
	actions      arena[env.Action]
	observations arena[uint8]
	features     arena[uint16]
	ends         arena[int32]
}

func (s *inputStore) keep(in *Input) Input {
	f := &in.Features
	return Input{
		Legal: s.actions.keep(in.Legal), Observation: s.observations.keep(in.Observation),
		Features: env.Features{Shared: s.features.keep(f.Shared), Index: s.features.keep(f.Index), Ends: s.ends.keep(f.Ends)},
	}
}

func (s *inputStore) reset() {
	s.actions, s.observations, s.features, s.ends = s.actions[:0], s.observations[:0], s.features[:0], s.ends[:0]
}

type arena[T any] []T

// keep returns a copy of values. A full arena moves to twice the room, and leaves its copies where they are.
func (a *arena[T]) keep(values []T) []T {
	if cap(*a)-len(*a) < len(values) {
		*a = make([]T, 0, 2*cap(*a)+len(values))
	}
	*a = append(*a, values...)
	return (*a)[len(*a)-len(values):]
}
