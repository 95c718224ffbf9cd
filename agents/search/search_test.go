package search_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/agents/search"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/must"
)

func setUp(t *testing.T, name string) (env.Game, policy.Model) {
	t.Helper()
	game, err := games.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	guide, err := catalog.Shipped(game)
	if err != nil {
		t.Fatal(err)
	}
	return game, must.Get(guide.Model(game))
}

func newSearch(game env.Game, samples int) agents.Player {
	return must.Get(catalog.Parse(game, fmt.Sprint("search:samples=", samples), nil))
}

func evaluate(t *testing.T, config eval.Config) *eval.Result {
	t.Helper()
	result, err := eval.Run(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// knowNothing gives every action the same logit, and no value, so any skill is the search's.
func knowNothing(batchSize int) policy.Model {
	return policy.Model{BatchSize: batchSize, NewScore: func(limit int) policy.Score {
		return func(positions []policy.Position) error {
			if len(positions) > limit {
				return fmt.Errorf("got %d positions, want at most %d", len(positions), limit)
			}
			for i := range positions {
				positions[i].Logits = make([]float32, len(positions[i].Legal))
			}
			return nil
		}
	}}
}

func TestSearchBeatsAGuideWithLogitsAlone(t *testing.T) {
	for _, name := range []string{"klondike-draw3", "metro"} {
		game := must.Get(games.Parse(name))
		players := []agents.Player{must.Get(catalog.Search(game, knowNothing(5), "samples=16,endgame=0")), knowNothing(5).Player(1)}
		pair := evaluate(t, eval.Config{Game: game, Players: players, Deals: env.Validation.Deals(0, 80)}).Pairs[0]
		if pair.Difference < 0.1 || pair.PValue > 0.01 {
			t.Errorf("%s: search against its guide alone: %+v", name, pair)
		}
	}
}

// The digests are those that the last release stored.
func TestASearchThatHasNotChangedKeepsItsDigest(t *testing.T) {
	for _, c := range [][3]string{
		{"klondike-draw3", "search:version=2,samples=24", "1139ad96047132159c1ef4de78e8041a"},
		{"metro", "search:samples=24", "617ea177cc381c726cd2af987f98beca"},
	} {
		if got := must.Get(catalog.Parse(must.Get(games.Parse(c[0])), c[1], nil)).Digest; got != c[2] {
			t.Errorf("%s on %s has the digest %s, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestSearchBeatsTheNetworkThatLeadsIt(t *testing.T) {
	game, network := must.Get(games.Parse("klondike-draw3")), must.Get(value.NewNetwork(value.Shape{Card: 64, Dense: 32}, 1))
	players := []agents.Player{
		must.Get(search.NewValued(game, network, search.Settings{Samples: 32, Lines: 8, Positions: 10, Playout: 1, States: 60})),
		must.Get(network.Player(game, 120)),
	}
	// An untrained network knows nothing, so any skill is the search's.
	if pair := evaluate(t, eval.Config{Game: game, Players: players, Deals: env.Validation.Deals(0, 160)}).Pairs[0]; pair.Difference < 0.08 || pair.PValue > 0.01 {
		t.Errorf("search against its network alone: %+v", pair)
	}
}

func TestAGuidesErrorEndsTheGame(t *testing.T) {
	game, broken := must.Get(games.Parse("metro")), errors.New("broken")
	// It fails in a beam, and then in a playout.
	for _, failingSize := range []int{4, 1} {
		guide := knowNothing(4)
		guide.NewScore = func(size int) policy.Score {
			if size == failingSize {
				return func([]policy.Position) error { return broken }
			}
			return knowNothing(4).NewScore(size)
		}
		players := []agents.Player{must.Get(catalog.Search(game, guide, ""))}
		if _, err := eval.Run(t.Context(), eval.Config{Game: game, Players: players, Deals: env.Validation.Deals(0, 3)}); !errors.Is(err, broken) {
			t.Errorf("got %v, want the guide's error", err)
		}
	}
}

func TestWithOpenCardsSearchWinsWhatCanBeWon(t *testing.T) {
	for _, name := range []string{"klondike-draw3:view=open", "metro:view=open"} {
		game, _ := setUp(t, name)
		deals := env.Validation.Deals(0, 15)
		result := evaluate(t, eval.Config{Game: game, Players: []agents.Player{newSearch(game, 1)}, Deals: deals})
		exact, _ := solver.New(game, solver.Options{ProgressOnly: true})
		state, deal := game.NewState(), game.Spec().NewDeal()
		for i := range deals.Len() {
			deals.Fill(deal, i)
			_ = state.Reset(deal)
			if verdict := exact.Solve(state, 100_000).Verdict; verdict != solver.Unknown && result.Won(0, i) != (verdict == solver.Winnable) {
				t.Errorf("%s, deal %d is %s, but won is %v", name, i, verdict, result.Won(0, i))
			}
		}
	}
}

func TestGamesDoNotDependOnTheWorkers(t *testing.T) {
	for _, name := range []string{"klondike", "klondike-draw3", "metro:play=optional"} {
		game, _ := setUp(t, name)
		var played [2][]*eval.Playthrough
		for i, workers := range []int{1, 3} {
			evaluate(t, eval.Config{
				Game: game, Players: []agents.Player{newSearch(game, 8)}, Deals: env.Validation.Deals(0, 8), Workers: workers,
				Record: func(game *eval.Playthrough) error { played[i] = append(played[i], game); return nil },
			})
		}
		if !reflect.DeepEqual(played[0], played[1]) {
			t.Errorf("%s: the games differ between 1 and 3 workers", name)
		}
	}
}

// valueChecker holds that the action taken has the highest value.
type valueChecker struct {
	t     *testing.T
	agent agents.Agent
	seen  int
}

func (c *valueChecker) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	if err := c.agent.Act(view, rng, d); err != nil || len(d.Values) == 0 {
		return err
	}
	c.seen++
	if len(d.Values) != len(d.Legal) || slices.Min(d.Values) < 0 || slices.Max(d.Values) > 1 || d.Values[slices.Index(d.Legal, d.Action)] != slices.Max(d.Values) {
		c.t.Errorf("took %d of %v with the values %v", d.Action, d.Legal, d.Values)
	}
	return nil
}

func TestValuesRankTheChosenActionFirst(t *testing.T) {
	for _, name := range []string{"klondike-draw3", "metro"} {
		game, _ := setUp(t, name)
		checker := &valueChecker{t: t, agent: newSearch(game, 16).New()}
		runner := agents.NewRunner(game, checker, 0)
		for i := range 5 {
			if _, err := runner.Play(t.Context(), env.Validation.Deals(0, 5), i); err != nil {
				t.Fatal(err)
			}
		}
		if checker.seen < 10 {
			t.Errorf("%s: only %d decisions had values", name, checker.seen)
		}
	}
}

func TestOnlyHopefulPositionsAreSampled(t *testing.T) {
	game, guide := setUp(t, "klondike")
	judged := func(hopeless float64) int {
		player, err := search.New(game, guide, search.Settings{Samples: 2, Lines: 2, Hopeless: hopeless}, nil)
		if err != nil {
			t.Fatal(err)
		}
		checker := &valueChecker{t: t, agent: player.New()}
		runner := agents.NewRunner(game, checker, 0)
		for i := range 40 {
			if _, err := runner.Play(t.Context(), env.Validation.Deals(0, 40), i); err != nil {
				t.Fatal(err)
			}
		}
		return checker.seen
	}
	all, some, none := judged(0), judged(0.1), judged(2)
	if some == 0 || some > all/2 || none != 0 {
		t.Errorf("%d, %d and %d decisions were judged, want many, a few and none", all, some, none)
	}
}

// countdown is a context that ends once it has been asked often enough.
type countdown struct {
	context.Context
	cancel func()
	left   int
}

func (c *countdown) Err() error {
	if c.left--; c.left == 0 {
		c.cancel()
	}
	return c.Context.Err()
}

func TestAPlanStopsWithItsContext(t *testing.T) {
	game, _ := setUp(t, "metro")
	checker := &valueChecker{t: t, agent: newSearch(game, 100_000).New()}
	runner := agents.NewRunner(game, checker, 0)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := runner.Play(&countdown{ctx, cancel, 20}, env.Validation.Deals(0, 1), 0)
	if !errors.Is(err, context.Canceled) || checker.seen > 0 {
		t.Errorf("got %v after %d whole plans", err, checker.seen)
	}
}
