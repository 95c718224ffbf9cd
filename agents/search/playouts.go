package search

import (
	"context"
	"hash/maphash"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
)

// playouts has a policy play many sampled games side by side, so that it is asked in full batches.
type playouts struct {
	game       env.Game
	scoreBatch policy.Score
	hasValue   bool
	games      []*playout

	positions   []policy.Position
	spare       []*playout
	asking      []*playout
	encode      func(env.View, []uint8)
	observation []uint8
	// remembered spares the policy the positions that many samples share.
	remembered [1 << 14]answer
}

type playout struct {
	table env.State
	// reward is what it has earned, and once it isEstimated also what the policy expects.
	reward      float64
	isEstimated bool
	answer      answer
}

// answer is the policy's best action, and its value if it was asked, for the observation with that hash.
type answer struct {
	hash     uint64
	value    float32
	action   env.Action
	hasValue bool
}

func newPlayouts(game env.Game, model policy.Model) *playouts {
	batchSize, encoding := max(model.BatchSize, 1), env.Encodings(game)[0]
	p := &playouts{
		game: game, scoreBatch: model.NewScore(batchSize), hasValue: model.HasValue, positions: make([]policy.Position, batchSize),
		encode: encoding.Encode, observation: make([]uint8, encoding.Spec.ObservationSize()),
	}
	for i := range p.positions {
		p.positions[i].View = game.NewView()
	}
	return p
}

func (p *playouts) batchSize() int { return len(p.positions) }

func (p *playouts) reset() { p.games, p.spare = p.games[:0], append(p.spare, p.games...) }

// start adds a game that has taken some actions on a copy of a table, which may be nil.
func (p *playouts) start(table env.State, actions []env.Action) *playout {
	if len(p.spare) == 0 {
		p.spare = append(p.spare, &playout{table: p.game.NewState()})
	}
	game := p.spare[len(p.spare)-1]
	p.games, p.spare = append(p.games, game), p.spare[:len(p.spare)-1]
	*game = playout{table: game.table}
	if table != nil {
		game.table.CopyFrom(table)
	}
	for _, action := range actions {
		game.take(action)
	}
	return game
}

func (g *playout) take(action env.Action) {
	reward, _ := g.table.Apply(action) // it is legal
	g.reward += reward
}

func (g *playout) goesOn() bool { return !g.isEstimated && g.table.Status() == env.Playing }

// score calls each with the policy's answer for what the player sees of every game.
func (p *playouts) score(games []*playout, each func(i int, position *policy.Position)) error {
	for first := 0; first < len(games); first += len(p.positions) {
		positions := p.positions[:min(len(games)-first, len(p.positions))]
		for i := range positions {
			table := games[first+i].table
			table.ViewInto(positions[i].View)
			positions[i].Legal = table.Legal(positions[i].Legal[:0])
		}
		if err := p.scoreBatch(positions); err != nil {
			return err
		}
		for i := range positions {
			each(first+i, &positions[i])
		}
	}
	return nil
}

var hashSeed = maphash.MakeSeed()

// ask sets the answer of each game that goes on, and reports whether any does. The policy is not asked where there is no choice.
func (p *playouts) ask(ctx context.Context) (goOn bool, _ error) {
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	p.asking = p.asking[:0]
	scratch := &p.positions[0]
	for _, game := range p.games {
		if !game.goesOn() {
			continue
		}
		goOn, scratch.Legal = true, game.table.Legal(scratch.Legal[:0])
		game.answer = answer{action: scratch.Legal[0]}
		if len(scratch.Legal) == 1 {
			continue
		}
		game.table.ViewInto(scratch.View)
		p.encode(scratch.View, p.observation)
		game.answer.hash = maphash.Bytes(hashSeed, p.observation)
		if known := p.entry(game); known.hash == game.answer.hash {
			game.answer = *known
		} else {
			p.asking = append(p.asking, game)
		}
	}
	return goOn, p.score(p.asking, func(i int, position *policy.Position) {
		game := p.asking[i]
		game.answer = answer{game.answer.hash, position.Value, position.Legal[policy.Best(position.Logits)], p.hasValue}
		*p.entry(game) = game.answer
	})
}

func (p *playouts) entry(game *playout) *answer {
	return &p.remembered[game.answer.hash%uint64(len(p.remembered))]
}

// toTheEnd is more actions than any game has.
const toTheEnd = 1 << 20

// playOn takes at most so many of the policy's actions in each game.
func (p *playouts) playOn(ctx context.Context, actions int) error { return p.play(ctx, actions, false) }

// estimate adds the policy's value to each game's reward. It learnt values only where
// it had a choice, so a game goes on to the next one, or else to its end.
func (p *playouts) estimate(ctx context.Context) error { return p.play(ctx, toTheEnd, true) }

func (p *playouts) play(ctx context.Context, actions int, stopsAtValue bool) error {
	for range actions {
		if goOn, err := p.ask(ctx); err != nil || !goOn {
			return err
		}
		for _, game := range p.games {
			switch {
			case !game.goesOn():
			case stopsAtValue && game.answer.hasValue:
				game.reward, game.isEstimated = game.reward+float64(game.answer.value), true
			default:
				game.take(game.answer.action)
			}
		}
	}
	return nil
}
