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
	// played counts the policy's actions, and hash is that of the latest observation.
	played int
	hash   uint64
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

// recall finds a game's answer without the policy, if it has no choice or the policy has seen its position.
func (p *playouts) recall(game *playout) (_ answer, found bool) {
	scratch := &p.positions[0]
	scratch.Legal = game.table.Legal(scratch.Legal[:0])
	if len(scratch.Legal) == 1 {
		return answer{action: scratch.Legal[0]}, true
	}
	game.table.ViewInto(scratch.View)
	p.encode(scratch.View, p.observation)
	game.hash = maphash.Bytes(hashSeed, p.observation)
	known := *p.entry(game)
	return known, known.hash == game.hash
}

func (p *playouts) entry(game *playout) *answer {
	return &p.remembered[game.hash%uint64(len(p.remembered))]
}

// toTheEnd is more actions than any game has.
const toTheEnd = 1 << 20

// play takes so many of the policy's actions in each game. If it estimates, it then adds the policy's value to each
// game's reward. The policy learnt values only where it had a choice, so a game goes on to the next one, or else to its end.
func (p *playouts) play(ctx context.Context, actions int, estimates bool) error {
	goesOn := func(game *playout) bool {
		return !game.isEstimated && game.table.Status() == env.Playing && (estimates || game.played < actions)
	}
	follow := func(game *playout, a answer) {
		if game.played >= actions && a.hasValue {
			game.reward, game.isEstimated = game.reward+float64(a.value), true
			return
		}
		game.take(a.action)
		game.played++
	}
	for ctx.Err() == nil {
		// Each game runs on until it needs the policy, which keeps the batches full.
		p.asking = p.asking[:0]
		for _, game := range p.games {
			for goesOn(game) {
				known, found := p.recall(game)
				if !found {
					p.asking = append(p.asking, game)
					break
				}
				follow(game, known)
			}
		}
		err := p.score(p.asking, func(i int, position *policy.Position) {
			game := p.asking[i]
			*p.entry(game) = answer{game.hash, position.Value, position.Legal[policy.Best(position.Logits)], p.hasValue}
			follow(game, *p.entry(game))
		})
		if err != nil || len(p.asking) == 0 {
			return err
		}
	}
	return context.Cause(ctx)
}
