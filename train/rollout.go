package train

import (
	"context"
	"math"
	"slices"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
)

// decision is a step with a choice. A step without one teaches
// nothing, so it counts as part of the decision before it.
type decision struct {
	features env.Features
	action   int     // its place among the legal actions
	prob     float64 // of that action, when it was taken
	// The network's values of the position and of the action.
	value, actionValue float64
	reward             float64

	advantage, target float64
}

// episode is one play of a deal.
type episode struct {
	decisions      []decision
	steps          int
	won, truncated bool
	// reward is the game's own total, and consolation what training adds to a loss.
	reward, consolation float64
}

// group is all replays of one deal. It keeps its memory from batch to batch.
type group struct {
	episodes []episode
	store    featureStore
}

// featureStore holds copies of many positions' features, end to end.
type featureStore struct{ all env.Features }

func (s *featureStore) keep(f *env.Features) env.Features {
	return env.Features{Shared: keep(&s.all.Shared, f.Shared), Index: keep(&s.all.Index, f.Index), Ends: keep(&s.all.Ends, f.Ends)}
}

func keep[T any](store *[]T, values []T) []T {
	*store = append(*store, values...)
	return (*store)[len(*store)-len(values):]
}

// player is one worker's table.
type player struct {
	state   env.State
	view    env.View
	deal    env.Deal
	toPlace int

	fill     func(env.View, []env.Action, *env.Features)
	scorer   *policy.Scorer
	legal    []env.Action
	features env.Features
	probs    []float64
}

func newPlayer(game env.Game, network *policy.Network, features env.FeatureSet) *player {
	spec := game.Spec()
	return &player{
		state: game.NewState(), view: game.NewView(), deal: spec.NewDeal(), toPlace: spec.CardsToPlace,
		fill: features.Fill, scorer: network.NewScorer(features),
	}
}

// hasChoice fills in the features of the legal actions, if there are
// several, and reports whether the network could tell any two apart.
func (p *player) hasChoice() bool {
	if len(p.legal) == 1 {
		return false
	}
	p.state.ViewInto(p.view)
	p.fill(p.view, p.legal, &p.features)
	return len(p.features.Index) > 0
}

// decide samples one of the legal actions.
func (p *player) decide(store *featureStore, rng *env.Rand) decision {
	scores, values := p.scorer.ScoreFeatures(&p.features)
	p.probs = policy.Softmax(p.probs[:0], scores, 1)
	action := policy.Sample(p.probs, rng)
	d := decision{features: store.keep(&p.features), action: action, prob: p.probs[action], actionValue: float64(values[action])}
	for i, prob := range p.probs {
		d.value += prob * float64(values[i])
	}
	return d
}

// play plays p.deal to its end.
func (p *player) play(e *episode, store *featureStore, consolation float64, rng *env.Rand) error {
	*e = episode{decisions: e.decisions[:0]}
	if err := p.state.Reset(p.deal); err != nil {
		return err
	}
	for ; p.state.Status() == env.Playing; e.steps++ {
		choice := 0
		if p.legal = p.state.Legal(p.legal[:0]); p.hasChoice() {
			e.decisions = append(e.decisions, p.decide(store, rng))
			choice = e.decisions[len(e.decisions)-1].action
		}
		reward, err := p.state.Apply(p.legal[choice])
		if err != nil {
			return err
		}
		e.reward += reward
		if n := len(e.decisions); n > 0 {
			e.decisions[n-1].reward += reward
		}
	}
	p.finish(e, consolation)
	return nil
}

func (p *player) finish(e *episode, consolation float64) {
	status := p.state.Status()
	if e.won, e.truncated = status == env.Won, status == env.Truncated; e.won {
		return
	}
	progress := float64(p.state.Placed()) / float64(p.toPlace)
	if progresser, ok := p.state.(env.Progresser); ok {
		progress = progresser.Progress()
	}
	e.consolation = consolation * progress
}

// dealsPerSeed is how far apart two seeds start in the training split.
const dealsPerSeed = 1 << 40

// collect plays the next batch of deals, on all workers.
func (t *ppo) collect(ctx context.Context) error {
	first := t.Seed%(math.MaxInt64/dealsPerSeed)*dealsPerSeed + t.state.Batches*int64(len(t.groups))
	return t.withPlayers(ctx, len(t.groups), max(1, 2/t.config.Replays), func(p *player, i int) error {
		env.Train.Fill(p.deal, first+int64(i))
		g, rng := &t.groups[i], t.rand(playStream, i)
		g.store.all.Reset()
		g.episodes = slices.Grow(g.episodes[:0], t.config.Replays)[:t.config.Replays]
		for j := range g.episodes {
			if err := p.play(&g.episodes[j], &g.store, t.config.Consolation, &rng); err != nil {
				return err
			}
		}
		return nil
	})
}

// withPlayers does count jobs on all workers, which take them chunk at a time.
func (s *session) withPlayers(ctx context.Context, count, chunk int, job func(p *player, i int) error) error {
	return parallel.Job[struct{}]{
		Count: count, Workers: s.Workers, Chunk: chunk,
		NewWorker: func() func(low, high int) (struct{}, error) {
			p := newPlayer(s.game, s.policy.Network, s.features)
			return func(low, high int) (none struct{}, err error) {
				for i := low; i < high && err == nil; i++ {
					err = job(p, i)
				}
				return none, err
			}
		},
		Consume: func(struct{}) error { return nil },
	}.Run(ctx)
}
