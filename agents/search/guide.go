package search

import (
	"hash/maphash"
	"slices"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
)

// guide puts the search's questions to the model that guides it.
type guide struct {
	// A beam is scored in batches, and a playout one position at a time.
	scoreBatch, scoreOne policy.Score
	hasValue             bool

	positions   []policy.Position
	asking      []*line
	observation []uint8
	remembered  []advice
}

// rememberedAdvice spares the network the positions that many samples share.
const rememberedAdvice = 1 << 14

func newGuide(game env.Game, model policy.Model, beamWidth int) *guide {
	batchSize := max(min(beamWidth, model.BatchSize), 1)
	g := &guide{
		scoreBatch:  model.NewScore(batchSize),
		scoreOne:    model.NewScore(1),
		hasValue:    model.HasValue,
		positions:   make([]policy.Position, batchSize),
		observation: make([]uint8, game.Spec().ObservationSize()),
		remembered:  make([]advice, rememberedAdvice),
	}
	for i := range g.positions {
		g.positions[i].View = game.NewView()
	}
	return g
}

// scoreEnds sets the legal actions and the logits of each line.
func (g *guide) scoreEnds(beam []*line) error {
	g.asking = g.asking[:0]
	for _, l := range beam {
		l.legal = l.end.Legal(l.legal[:0])
		l.logits = append(l.logits[:0], 0)
		if len(l.legal) > 1 {
			g.asking = append(g.asking, l)
		}
	}
	for batch := range slices.Chunk(g.asking, len(g.positions)) {
		for i, l := range batch {
			p := &g.positions[i]
			l.end.ViewInto(p.View)
			p.Legal = append(p.Legal[:0], l.legal...)
		}
		if err := g.scoreBatch(g.positions[:len(batch)]); err != nil {
			return err
		}
		for i, l := range batch {
			l.logits = append(l.logits[:0], g.positions[i].Logits...)
		}
	}
	return nil
}

// advice is the model's best action, and its value if it gave one, for the observation with that hash.
type advice struct {
	hash     uint64
	value    float32
	action   env.Action
	hasValue bool
}

var hashSeed = maphash.MakeSeed()

// advise asks the model about what the player sees of a table, unless there is no choice.
func (g *guide) advise(state env.State) (advice, error) {
	p := &g.positions[0]
	p.Legal = state.Legal(p.Legal[:0])
	if len(p.Legal) == 1 {
		return advice{action: p.Legal[0]}, nil
	}
	state.ViewInto(p.View)
	p.View.Encode(g.observation)
	hash := maphash.Bytes(hashSeed, g.observation)
	known := &g.remembered[hash%rememberedAdvice]
	if known.hash != hash {
		if err := g.scoreOne(g.positions[:1]); err != nil {
			return advice{}, err
		}
		*known = advice{hash, p.Value, p.Legal[policy.Best(p.Logits)], g.hasValue}
	}
	return *known, nil
}
