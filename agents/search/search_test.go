package search_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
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
	return must.Get(catalog.Parse(game, fmt.Sprint("search:playout=2,samples=", samples), nil))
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
		players := []agents.Player{must.Get(catalog.Search(game, knowNothing(5), "samples=16")), knowNothing(5).Player(1)}
		pair := evaluate(t, eval.Config{Game: game, Players: players, Deals: env.Validation.Deals(0, 80)}).Pairs[0]
		if pair.Difference < 0.1 || pair.PValue > 0.01 {
			t.Errorf("%s: search against its guide alone: %+v", name, pair)
		}
	}
}

func TestSearchBeatsTheNetworkThatLeadsIt(t *testing.T) {
	for name, options := range map[string]string{
		"klondike-draw3": "samples=32,positions=10,states=60", "metro": "samples=12,playout=48",
	} {
		// An untrained network knows nothing, so any skill is the search's.
		game := must.Get(games.Parse(name))
		network := must.Get(value.NewNetwork(must.Get(env.FindAfterstates(game)).InputSet, value.Shape{Card: 64, Dense: 32}, 1))
		model := must.Get(network.Model(game))
		var rewards [2]float64
		for i, player := range []agents.Player{must.Get(catalog.ValueSearch(model, options)), model.Player(120)} {
			runner := agents.NewRunner(game, player.New(), 0)
			for deal := range 60 {
				rewards[i] += must.Get(runner.Play(t.Context(), env.Validation.Deals(0, 100), deal)).TotalReward
			}
		}
		if rewards[0] < 1.1*rewards[1] {
			t.Errorf("%s: the search earns %.1f, and its network alone %.1f", name, rewards[0], rewards[1])
		}
	}
}

func TestAnOptionActsOrIsRefused(t *testing.T) {
	for _, c := range []struct{ game, agent, want string }{
		{"klondike-draw3", "search:effort=quick,samples=5000", "samples would do nothing"},
		{"klondike-draw3", "search:endgame=12", "endgame"},
		{"klondike-draw3", "search:prior=0.01", "prior would do nothing"},
		{"klondike-draw3", "search:version=2", "version"},
		{"metro", "search:states=100", "leave out states"},
		{"metro:view=open", "search:samples=8", "no card is hidden"},
	} {
		if _, err := catalog.Parse(must.Get(games.Parse(c.game)), c.agent, nil); !errors.Is(err, env.ErrBadInput) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s on %s: got %v, want %q", c.agent, c.game, err, c.want)
		}
	}
	game := must.Get(games.Parse("metro:play=optional"))
	played := func(options string) (actions []env.Action) {
		runner := agents.NewRunner(game, must.Get(catalog.Parse(game, "search:"+options, nil)).New(), 0)
		for deal := range 6 {
			actions = append(actions, must.Get(runner.Play(t.Context(), env.Validation.Deals(0, 6), deal)).Actions...)
		}
		return actions
	}
	if slices.Equal(played("effort=quick,positions=1"), played("effort=quick")) {
		t.Error("positions does nothing in Metro Solo")
	}
}

func TestAdviceRunsOnUntilANewCardShows(t *testing.T) {
	game := must.Get(games.Parse("vegas-draw3"))
	afterstates, view, throughDraws := must.Get(env.FindAfterstates(game)), game.NewView(), 0
	lister, end := afterstates.NewLister(), afterstates.NewAfterstate()
	for _, name := range []string{"value", "search:effort=quick"} {
		adviser, state, deal := must.Get(catalog.Parse(game, name, nil)).New().(search.Adviser), game.NewState(), game.Spec().NewDeal()
		for number := range int64(10) {
			env.Train.Fill(deal, number)
			for _ = state.Reset(deal); state.Status() == env.Playing; {
				state.ViewInto(view)
				advice, shows, draws := must.Get(adviser.Advise(t.Context(), view, new(env.Rand))), false, 0
				for _, action := range advice.Choices[0].Actions {
					state.ViewInto(view)
					shows = lister.Step(end, view, action)
					draws += strings.Count(string(state.AppendMoves(nil, action)), "draw")
					must.Get(state.Apply(action))
				}
				if !advice.ForCards || !shows && state.Status() == env.Playing {
					t.Fatalf("%s: a line of advice stops short, or is not for cards: %+v", name, advice)
				}
				throughDraws = max(throughDraws, draws)
			}
		}
	}
	if throughDraws < 4 {
		t.Errorf("no line had more than %d draws", throughDraws)
	}
}

func TestAGuidesErrorEndsTheGame(t *testing.T) {
	game, broken := must.Get(games.Parse("metro")), errors.New("broken")
	// It fails as it picks the lines, and then in a playout.
	for _, goodCalls := range []int{0, 1} {
		guide := knowNothing(4)
		guide.NewScore = func(size int) policy.Score {
			left := goodCalls
			return func(positions []policy.Position) error {
				if left--; left < 0 {
					return broken
				}
				return knowNothing(4).NewScore(size)(positions)
			}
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
		result := evaluate(t, eval.Config{Game: game, Players: []agents.Player{must.Get(catalog.Parse(game, "search", nil))}, Deals: deals})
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
	for _, c := range [][2]string{
		{"klondike-draw3", "search:samples=16"}, {"metro", "search:samples=16"}, {"metro", "search:policy=policy,samples=16"}, {"metro", "value"}, {"vegas-draw3", "value"},
	} {
		name, game := c, must.Get(games.Parse(c[0]))
		checker := &valueChecker{t: t, agent: must.Get(catalog.Parse(game, c[1], nil)).New()}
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
		player, err := search.New(game, guide, search.Settings{Samples: 2, Lines: 2, Positions: 10, Hopeless: hopeless})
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
	all, some, none := judged(0), judged(0.1), judged(1)
	if some == 0 || some > all/2 || none >= some {
		t.Errorf("%d, %d and %d decisions were judged, want many, a few and fewer still", all, some, none)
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
	for _, c := range [][2]string{
		{"metro", "search:samples=100000,playout=1000"}, {"metro", "search:policy=policy,samples=100000"},
		{"klondike-draw3", "search:samples=100000,states=1000000"}, {"metro:view=open", "search"},
	} {
		game := must.Get(games.Parse(c[0]))
		state, view, deal := game.NewState(), game.NewView(), game.Spec().NewDeal()
		env.Train.Fill(deal, 1)
		must.Get(0, state.Reset(deal))
		for len(state.Legal(nil)) < 2 {
			must.Get(state.Apply(state.Legal(nil)[0]))
		}
		state.ViewInto(view)
		ctx, cancel := context.WithCancel(t.Context())
		looks := 5
		if strings.Contains(c[0], "open") {
			looks = 1
		}
		_, err := must.Get(catalog.Parse(game, c[1], nil)).New().(search.Adviser).Advise(&countdown{ctx, cancel, looks}, view, new(env.Rand))
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", c, err)
		}
	}
}
