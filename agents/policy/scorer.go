package policy

import (
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/kernel"
)

// Model returns the policy as a model of game, or an error if it does not fit.
func (p *Policy) Model(game env.Game) (Model, error) {
	features, err := p.FeatureSet(game)
	if err != nil {
		return Model{}, err
	}
	newScore := func(int) Score { return p.NewScorer(features).scoreEach }
	return Model{Digest: p.Digest(), BatchSize: 1, HasValue: true, NewScore: newScore}, nil
}

// Player is short for Model, and then [Model.Player].
func (p *Policy) Player(game env.Game, temperature float64) (agents.Player, error) {
	model, err := p.Model(game)
	if err != nil {
		return agents.Player{}, err
	}
	return model.Player(temperature), nil
}

// Scorer runs a network without allocating. Each goroutine needs its own.
type Scorer struct {
	level    kernel.Level
	fill     func(env.View, []env.Action, *env.Features)
	features env.Features
	layers   []scorerLayer

	shared []float32 // the first layer's sum over the position's inputs
	sums   []float32 // its sum for each action
	active []uint16  // the units that pass a ReLU

	scores, values []float32
}

type scorerLayer struct{ matrix, bias, sum []float32 }

// NewScorer returns a scorer that reads views through the given inputs. It
// shares the network's weights, and so follows changes to them.
func (n *Network) NewScorer(inputs env.FeatureSet) *Scorer {
	s := &Scorer{
		level:  kernel.Best(),
		fill:   inputs.Fill,
		shared: kernel.Aligned(n.Hidden[0]),
		active: make([]uint16, slices.Max(n.Hidden)),
	}
	for _, layer := range n.Layers() {
		matrix, bias := layer.split(n.Weights)
		s.layers = append(s.layers, scorerLayer{matrix, bias, kernel.Aligned(layer.Out)})
	}
	return s
}

// Score returns each legal action's score, and its value: the return that the
// network expects after taking it. The slices hold until the next call.
func (s *Scorer) Score(view env.View, legal []env.Action) (scores, values []float32) {
	s.fill(view, legal, &s.features)
	return s.ScoreFeatures(&s.features)
}

// scoreEach values a position as it does the action with the best score.
func (s *Scorer) scoreEach(positions []Position) error {
	for i := range positions {
		p := &positions[i]
		scores, values := s.Score(p.View, p.Legal)
		p.Logits = append(p.Logits[:0], scores...)
		p.Value = values[Best(scores)]
	}
	return nil
}

// ScoreFeatures is Score for inputs that are already worked out.
func (s *Scorer) ScoreFeatures(f *env.Features) (scores, values []float32) {
	first, width := &s.layers[0], len(s.shared)
	if size := len(f.Ends) * width; size > len(s.sums) {
		s.sums = kernel.Aligned(2 * size)
	}
	// All actions pass the first layer before any goes on, so that the later
	// layers' weights stay in the cache from one action to the next.
	s.level.AddRows(s.shared, first.bias, first.matrix, f.Shared)
	for action := range f.Ends {
		s.level.AddRows(s.sums[action*width:][:width], s.shared, first.matrix, f.Of(action))
	}
	s.scores, s.values = s.scores[:0], s.values[:0]
	for action := range f.Ends {
		score, value := s.denseLayers(s.sums[action*width:][:width])
		s.scores = append(s.scores, score)
		s.values = append(s.values, value)
	}
	return s.scores, s.values
}

// denseLayers takes one action on from its first layer's sum. A ReLU zeroes
// most of the units, so only the others' rows are read.
func (s *Scorer) denseLayers(x []float32) (score, value float32) {
	last := &s.layers[len(s.layers)-1]
	for i := 1; i < len(s.layers)-1; i++ {
		layer := &s.layers[i]
		s.level.AddScaledRows(layer.sum, layer.bias, layer.matrix, s.level.Positive(s.active, x), x)
		x = layer.sum
	}
	score, value = last.bias[0], last.bias[1]
	for _, unit := range s.level.Positive(s.active, x) {
		// The conversions forbid fused multiply-adds, which only some CPUs have.
		score += float32(x[unit] * last.matrix[outputs*int(unit)])
		value += float32(x[unit] * last.matrix[outputs*int(unit)+1])
	}
	return score, value
}
