package search

import (
	"hash/maphash"
	"slices"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
)

// adviser puts the search's questions to the model that guides it.
type adviser struct {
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

func newAdviser(game env.Game, model policy.Model, beamWidth int) *adviser {
	batchSize := max(min(beamWidth, model.BatchSize), 1)
	a := &adviser{
		scoreBatch:  model.NewScore(batchSize),
		scoreOne:    model.NewScore(1),
		hasValue:    model.HasValue,
		positions:   make([]policy.Position, batchSize),
		observation: make([]uint8, game.Spec().ObservationSize()),
		remembered:  make([]advice, rememberedAdvice),
	}
	for i := range a.positions {
		a.positions[i].View = game.NewView()
	}
	return a
}

// scoreEnds sets the legal actions and the logits of each line.
func (a *adviser) scoreEnds(beam []*line) error {
	a.asking = a.asking[:0]
	for _, l := range beam {
		l.legal = l.end.Legal(l.legal[:0])
		l.logits = append(l.logits[:0], 0)
		if len(l.legal) > 1 {
			a.asking = append(a.asking, l)
		}
	}
	for batch := range slices.Chunk(a.asking, len(a.positions)) {
		for i, l := range batch {
			p := &a.positions[i]
			l.end.ViewInto(p.View)
			p.Legal = append(p.Legal[:0], l.legal...)
		}
		if err := a.scoreBatch(a.positions[:len(batch)]); err != nil {
			return err
		}
		for i, l := range batch {
			l.logits = append(l.logits[:0], a.positions[i].Logits...)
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
func (a *adviser) advise(state env.State) (advice, error) {
	p := &a.positions[0]
	p.Legal = state.Legal(p.Legal[:0])
	if len(p.Legal) == 1 {
		return advice{action: p.Legal[0]}, nil
	}
	state.ViewInto(p.View)
	p.View.Encode(a.observation)
	hash := maphash.Bytes(hashSeed, a.observation)
	known := &a.remembered[hash%rememberedAdvice]
	if known.hash != hash {
		if err := a.scoreOne(a.positions[:1]); err != nil {
			return advice{}, err
		}
		*known = advice{hash, p.Value, p.Legal[policy.Best(p.Logits)], a.hasValue}
	}
	return *known, nil
}
