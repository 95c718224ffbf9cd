package klondike_test

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
)

func newGame(t *testing.T, rules klondike.Rules) *klondike.Game {
	t.Helper()
	game, err := klondike.New(rules)
	if err != nil {
		t.Fatal(err)
	}
	return game
}

func start(t *testing.T, game env.Game, deal env.Deal) *klondike.State {
	t.Helper()
	state := game.NewState()
	if err := state.Reset(deal); err != nil {
		t.Fatal(err)
	}
	return state.(*klondike.State)
}

func trainDeal(number int64) env.Deal {
	deal := make(env.Deal, 52)
	env.Train.Fill(deal, number)
	return deal
}

// everyRuleSet combines all the options that change play.
func everyRuleSet() (all []klondike.Rules) {
	for _, passes := range []int{1, 3, klondike.Unlimited} {
		for bits := range 32 {
			all = append(all, klondike.Rules{
				Draw: 1 + 2*(bits&1), Passes: passes, AnyRuns: bits&2 != 0, Return: bits&4 != 0, Atomic: bits&8 != 0, Open: bits&16 != 0,
				MaxSteps: 300, RewardCards: bits%3 == 0,
			})
		}
	}
	return all
}

// pick is random, but leans to the foundations so that games go deep.
func pick(legal []env.Action, rng *env.Rand) env.Action {
	action := legal[rng.IntN(len(legal))]
	if home := slices.IndexFunc(legal, func(a env.Action) bool { return a%8 == klondike.Foundation }); home >= 0 && rng.IntN(2) == 0 {
		action = legal[home]
	}
	return action
}

func TestEngineMatchesPlainRules(t *testing.T) {
	stepsEach := 22_000 // over two million in all
	if testing.Short() {
		stepsEach /= 10
	}
	rng, number, ends := env.NewRand(2), int64(0), map[env.Status]int{}
	for _, rules := range everyRuleSet() {
		game := newGame(t, rules)
		for steps := 0; steps < stepsEach; number++ {
			want := compareGame(t, game, number, &rng)
			status, _ := want.outcome()
			ends[status]++
			steps += want.steps
		}
	}
	if ends[env.Won] == 0 || ends[env.Stuck] == 0 || ends[env.Resigned] == 0 || ends[env.Truncated] == 0 {
		t.Errorf("some way to end was never compared: %v", ends)
	}
}

func compareGame(t *testing.T, game *klondike.Game, number int64, rng *env.Rand) *plain {
	t.Helper()
	state, view, want := start(t, game, trainDeal(number)), game.NewView(), newPlain(game.Rules(), trainDeal(number))
	observation, total := make([]uint8, game.Spec().ObservationSize()), 0.0
	for {
		status, legal := want.outcome()
		state.ViewInto(view)
		view.Encode(observation)
		if state.Status() != status || !slices.Equal(view.Legal(nil), legal) || !bytes.Equal(observation, want.observation()) {
			t.Fatalf("%s, deal %d, step %d:\n got %v %v %v\nwant %v %v %v", game.Spec().ID, number, want.steps,
				state.Status(), view.Legal(nil), observation, status, legal, want.observation())
		}
		if status != env.Playing {
			break
		}
		action := pick(legal, rng)
		reward, err := state.Apply(action)
		if err != nil {
			t.Fatal(err)
		}
		total += reward
		want.apply(action)
	}
	wantTotal := float64(want.placed()) / 52
	if !game.Rules().RewardCards {
		wantTotal = math.Floor(wantTotal)
	}
	if math.Abs(total-wantTotal) > 1e-9 {
		t.Fatalf("%s, deal %d: rewards add up to %v, want %v", game.Spec().ID, number, total, wantTotal)
	}
	return want
}

func playByHand(t *testing.T, game *klondike.Game, state env.State, moves string) {
	t.Helper()
	for move := range strings.FieldsSeq(moves) {
		action, err := game.ParseMove(move)
		if err == nil {
			_, err = state.Apply(action)
		}
		if err != nil {
			t.Fatalf("%s: %s of %q: %v", game.Spec().ID, move, moves, err)
		}
	}
}

func TestProgressActionsSpellOutAsHandMoves(t *testing.T) {
	rng, number := env.NewRand(3), int64(0)
	for _, rules := range everyRuleSet() {
		if rules.Atomic || rules.Open {
			continue
		}
		game := newGame(t, rules)
		rules.Atomic, rules.MaxSteps = true, 1_000_000
		handGame := newGame(t, rules)
		for range 60 {
			number++
			state, byHand := start(t, game, trainDeal(number)), start(t, handGame, trainDeal(number))
			// With limited passes, the atomic game sees a loss coming sooner.
			for state.Status() == env.Playing && byHand.Status() == env.Playing {
				action := pick(state.Legal(nil), &rng)
				playByHand(t, handGame, byHand, string(state.AppendMoves(nil, action)))
				_, _ = state.Apply(action)
				if got, want := tableOf(byHand), tableOf(state); !reflect.DeepEqual(got, want) {
					t.Fatalf("%s, deal %d: by hand %v, want %v", game.Spec().ID, number, got, want)
				}
			}
			for state.Status() == env.Playing {
				legal := state.Legal(nil)
				if legal[0] < klondike.Draw {
					t.Fatalf("%s, deal %d: lost by hand, but %v is legal", game.Spec().ID, number, legal)
				}
				_, _ = state.Apply(legal[0])
			}
		}
	}
}

func tableOf(state *klondike.State) (table klondike.Table) {
	state.Table(&table)
	table.UnseenStock = 0
	return table
}

func TestSamplesAreUniform(t *testing.T) {
	const samples = 45 * 400
	game := newGame(t, klondike.OnePass())
	view, sample, rng := game.NewView(), game.NewState().(*klondike.State), env.NewRand(4)
	start(t, game, trainDeal(0)).ViewInto(view)
	counts := map[[2]int]float64{}
	for range samples {
		view.SampleInto(sample, &rng)
		table := tableOf(sample)
		for place, c := range []card{table.Piles[1].Down[0], table.Piles[6].Down[5], table.Stock[0], table.Stock[23]} {
			counts[[2]int{place, int(c)}]++
		}
	}
	chiSquare := 0.0
	for _, count := range counts {
		chiSquare += (count - 400) * (count - 400) / 400
	}
	// 176 degrees of freedom exceed 260 once in 20,000 trials.
	if len(counts) != 4*45 || chiSquare > 260 {
		t.Errorf("%d pairs of place and card with chi-square %.0f, want 180 with about 176", len(counts), chiSquare)
	}
}

func TestSetTableRefusesImpossibleTables(t *testing.T) {
	state := start(t, newGame(t, klondike.Draw3()), trainDeal(0))
	before := tableOf(state)
	for cause, spoil := range map[string]func(*klondike.Table){
		"52 cards once": func(t *klondike.Table) { t.Stock[0] = t.Stock[1] },
		"cannot lie on": func(t *klondike.Table) { t.Piles[0].Up = append(t.Piles[0].Up, 51) },
		"face-down":     func(t *klondike.Table) { t.Piles[0], t.Piles[6] = t.Piles[6], t.Piles[0] },
		"redeals":       func(t *klondike.Table) { t.RedealsLeft = 2 },
		"foundation":    func(t *klondike.Table) { t.Foundations[0] = -1 },
	} {
		table := tableOf(state)
		spoil(&table)
		if err := state.SetTable(&table); err == nil || !strings.Contains(err.Error(), cause) || !reflect.DeepEqual(tableOf(state), before) {
			t.Errorf("got %v, want an error about %q and no change", err, cause)
		}
	}
}
