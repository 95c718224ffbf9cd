package solver_test

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/must"
)

var effort = flag.Int("effort", 1, "multiplies the number of positions checked against the engine")

// plainSearch tries every legal action of the engine, with no shortcut. It
// knows only that a position need not be searched twice.
func plainSearch(game env.Game, start env.State, maxStates int) solver.Verdict {
	met := map[string]bool{plainKey(start): true}
	next := game.NewState()
	for open := []env.State{start}; len(open) > 0; {
		state := open[len(open)-1]
		open = open[:len(open)-1]
		if state.Status() == env.Won {
			return solver.Winnable
		}
		if len(met) > maxStates {
			return solver.Unknown
		}
		from := len(open)
		for _, action := range state.Legal(nil) {
			next.CopyFrom(state)
			must.Get(next.Apply(action))
			if key := plainKey(next); !met[key] {
				met[key] = true
				open = append(open, clone(game, next))
			}
		}
		slices.SortStableFunc(open[from:], func(a, b env.State) int { return a.Placed() - b.Placed() })
	}
	return solver.Unwinnable
}

var (
	klondikeTable klondike.Table
	metroTable    metro.Table
)

// plainKey writes out a position, with its piles in a fixed order.
func plainKey(state env.State) string {
	switch state := state.(type) {
	case *klondike.State:
		t := &klondikeTable
		state.Table(t)
		var parts [klondike.Piles]string
		for i, pile := range t.Piles {
			parts[i] = string(pile.Down) + "x" + string(pile.Up)
		}
		slices.Sort(parts[:])
		return strings.Join(parts[:], "y") + "z" + string(t.Waste) + "z" + string(t.Stock) + string(rune(t.RedealsLeft+1))
	case *metro.State:
		t := &metroTable
		state.Table(t)
		slices.Sort(t.Tops[:])
		return string(t.Tops[:]) + string(t.Playing) + "z" + string(t.Stock)
	}
	panic("unknown game")
}

// latePosition deals the cards that foundations of about the given height
// leave, into piles that are as deep as they may be.
func latePosition(game *klondike.Game, rng *env.Rand) env.State {
	var t klondike.Table
	var cards []uint8
	height := 6 + rng.IntN(3)
	for suit := range t.Foundations {
		t.Foundations[suit] = height + rng.IntN(4) - 1
		for rank := t.Foundations[suit]; rank < 13; rank++ {
			cards = append(cards, uint8(4*rank+suit))
		}
	}
	rng.Shuffle(cards)
	take := func(n int) (taken []klondike.Card) {
		for ; n > 0 && len(cards) > 0; n-- {
			taken, cards = append(taken, klondike.Card(cards[0])), cards[1:]
		}
		return taken
	}
	t.Waste, t.Stock = take(rng.IntN(5)), take(rng.IntN(6))
	shallow := rng.IntN(2)
	for i := klondike.Piles - 1; i >= 0; i-- {
		t.Piles[i].Up = take(1)
		t.Piles[i].Down = take(i - shallow*rng.IntN(i+1)/2 - shallow*(i/3))
	}
	t.Stock = append(t.Stock, take(len(cards))...)
	if t.RedealsLeft = klondike.Unlimited; game.Rules().Passes != klondike.Unlimited {
		t.RedealsLeft = rng.IntN(game.Rules().Passes)
	}
	state := game.NewState().(*klondike.State)
	if err := state.SetTable(&t); err != nil {
		panic(err)
	}
	return state
}

func wander(state env.State, rng *env.Rand, steps int) {
	for ; steps > 0 && state.Status() == env.Playing; steps-- {
		legal := state.Legal(nil)
		must.Get(state.Apply(legal[rng.IntN(len(legal))]))
	}
}

// everyRuleSet calls check for each mix of options, with a game whose actions
// are just those that the solver may use.
func everyRuleSet(t *testing.T, check func(t *testing.T, game env.Game, s *solver.Solver)) {
	run := func(name string, progressOnly bool) {
		t.Run(name, func(t *testing.T) {
			game := newGame(name)
			check(t, game, newSolver(game, progressOnly))
		})
	}
	for _, name := range klondikeOptions() {
		run(name+",actions=atomic", false)
		if strings.Contains(name, "return=no") {
			run(name, true)
		}
	}
	for _, name := range metroOptions {
		run(name, false)
	}
}

func TestLatePositionsAgainstPlainSearch(t *testing.T) {
	everyRuleSet(t, func(t *testing.T, game env.Game, s *solver.Solver) {
		rng := env.NewRand(2)
		agreed := map[solver.Verdict]int{}
		undecided, each := 0, 5**effort
		for number := 0; agreed[solver.Winnable] < each || agreed[solver.Unwinnable] < each; number++ {
			if number > 2000*each {
				t.Fatalf("too few positions of each verdict: %v", agreed)
			}
			state := dealt(game, number)
			if game, ok := game.(*klondike.Game); ok {
				state = latePosition(game, &rng)
				wander(state, &rng, rng.IntN(12))
			} else {
				for state.Placed() < 26 && state.Status() == env.Playing {
					must.Get(state.Apply(state.Legal(nil)[0]))
				}
			}
			got := s.Solve(state, solver.DefaultMaxStates)
			if state.Status() != env.Playing || agreed[got.Verdict] >= each {
				continue
			}
			if got.Verdict == solver.Winnable {
				checkActions(t, game, state, s.Actions(nil))
			}
			switch want := plainSearch(game, state, 2000*min(*effort, 10)); want {
			case solver.Unknown:
				undecided++
			case got.Verdict:
				agreed[want]++
			default:
				t.Fatalf("got %+v, want %s, for %s", got, want, describe(state))
			}
		}
		t.Logf("agreed on %v; the plain search gave up on %d", agreed, undecided)
	})
}

// Plain search cannot reach early positions. But if a shortcut ever lost a
// win, the winning line would somewhere pass from a position that the solver
// calls lost to one that it wins. So look for such a step just after a mistake,
// where wins are nearest.
func TestNoActionLeadsFromALossToAWin(t *testing.T) {
	const budget = 300
	everyRuleSet(t, func(t *testing.T, game env.Game, s *solver.Solver) {
		rng := env.NewRand(3)
		checked := 0
		for number := 0; checked < 60**effort; number++ {
			state := dealt(game, number)
			if s.Solve(state, budget).Verdict != solver.Winnable {
				continue
			}
			line := s.Actions(nil)
			for _, action := range line[:rng.IntN(len(line))*2/3] {
				must.Get(state.Apply(action))
			}
			for step, lost := 0, 0; step < 100 && lost < 6 && state.Status() == env.Playing; step++ {
				if wander(state, &rng, 1); s.Solve(state, budget).Verdict != solver.Unwinnable {
					continue
				}
				checked, lost = checked+1, lost+1
				for _, action := range state.Legal(nil) {
					if s.Solve(after(game, state, action), budget).Verdict == solver.Winnable {
						t.Fatalf("%s wins from a loss: %s", state.AppendMoves(nil, action), describe(state))
					}
				}
			}
		}
	})
}

// The last winnable position of careless play has few ways to win, so a
// shortcut that loses one shows there, or somewhere along the line.
func TestNoPositionOfAWinningLineIsLost(t *testing.T) {
	const budget = 500
	everyRuleSet(t, func(t *testing.T, game env.Game, s *solver.Solver) {
		rng := env.NewRand(4)
		for number, checked := 1000, 0; checked < 4**effort; number++ {
			state := dealt(game, number)
			if s.Solve(state, budget).Verdict != solver.Winnable {
				continue
			}
			checked++
			for range 40 {
				next := clone(game, state)
				if wander(next, &rng, 2); s.SolveLater(next, budget).Verdict == solver.Winnable {
					state = next
				}
			}
			s.Solve(state, solver.DefaultMaxStates)
			line := s.Actions(nil)
			checkActions(t, game, state, line)
			for _, action := range line {
				if s.Solve(state, budget).Verdict == solver.Unwinnable {
					t.Fatalf("lost on a winning line: %s", describe(state))
				}
				must.Get(state.Apply(action))
			}
		}
	})
}
