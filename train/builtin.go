package train

import (
	"cmp"
	"encoding/json"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/train/torch"
)

// builtIn is what the two built-in networks share. They play in plain Go, and libtorch works out their updates.
type builtIn struct {
	torch.Learner
	// config gives the inputs and the shape. Start spells out those left to defaults.
	config *Config
	// continues says how the network that it started from was trained.
	continues json.RawMessage
}

// shared tells a built-in network from a user's.
func (b *builtIn) shared() *builtIn { return b }

// startLearner takes the first weights, the layers after the first, and the record of any earlier training.
func (b *builtIn) startLearner(setup Setup, weights []float32, layers []policy.Layer, training string) (err error) {
	if json.Valid([]byte(training)) {
		b.continues = json.RawMessage(training)
	}
	b.Learner, err = torch.New(weights, layers, torch.Options{Device: setup.Device, Threads: setup.Threads, Workers: setup.Workers})
	return err
}

func (b *builtIn) SetState(tensors map[string]Tensor) error {
	want, err := b.State()
	if err := cmp.Or(err, CheckState(tensors, want)); err != nil {
		return err
	}
	return b.Learner.SetState(tensors)
}
