package match

import (
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/must"
)

// visitGames calls visit at every step of the heuristic's games, and at their ends.
func visitGames(game env.Game, episodes int, visit func(env.State, env.View)) {
	agent, state, view, deal := must.Get(agents.Heuristic(game)).New(), game.NewState(), game.NewView(), game.Spec().NewDeal()
	for number := range int64(episodes) {
		env.Train.Fill(deal, number)
		must.Get(0, state.Reset(deal))
		for d := (agents.Decision{}); ; must.Get(state.Apply(d.Action)) {
			state.ViewInto(view)
			visit(state, view)
			if state.Status() != env.Playing {
				break
			}
			must.Get(0, d.Ask(agent, view, new(env.Rand)))
		}
	}
}

// mostWins counts the tables that the best play wins, for a player who cannot tell them apart.
func mostWins(game env.Game, tables []env.State) (best int) {
	if tables[0].Status() == env.Won {
		return len(tables)
	}
	for _, action := range tables[0].Legal(nil) {
		wins, alike := 0, map[string][]env.State{}
		for _, table := range tables {
			next := game.NewState()
			next.CopyFrom(table)
			must.Get(next.Apply(action))
			look := string(observe(game, next))
			alike[look] = append(alike[look], next)
		}
		for _, group := range alike {
			wins += mostWins(game, group)
		}
		best = max(best, wins)
	}
	return best
}

func TestProofsAgreeWithMetrosExactChances(t *testing.T) {
	game := must.Get(games.Parse("metro"))
	p, counts := newProver(game), map[[2]bool]int{}
	visitGames(game, 150, func(state env.State, view env.View) {
		if unseen := p.unseen(state); state.Status() != env.Playing || unseen < 2 || unseen > 5 {
			return
		}
		p.start(state)
		chance := float64(mostWins(game, p.tables)) / float64(len(p.tables))
		won, lost := p.wins(p.tables), p.isLost(state)
		if won != (chance > 1-1e-6) || lost != (chance == 0) {
			t.Fatalf("won %v and lost %v at a chance of %v:\n%s", won, lost, chance, env.FormatView(game, view))
		}
		counts[[2]bool{won, lost}]++
	})
	if len(counts) != 3 {
		t.Errorf("want some won, some lost and some open, got %v", counts)
	}
}

func TestNoTableWinsAGameThatIsSurelyLost(t *testing.T) {
	for _, name := range []string{"klondike", "klondike-draw3"} {
		game := must.Get(games.Parse(name))
		p, exact, other, rng, lost := newProver(game), must.Get(solver.New(game, solver.Options{})), game.NewState(), env.NewRand(1), 0
		visitGames(game, 12, func(state env.State, view env.View) {
			if p.unseen(state) <= mostUnseen {
				return
			}
			if p.start(state); !p.isLost(state) {
				return
			}
			lost++
			for range 5 {
				if view.SampleInto(other, &rng); exact.Solve(other, 100_000).Verdict == solver.Winnable {
					t.Fatalf("%s: this can be won:\n%s", name, env.FormatState(game, other))
				}
			}
		})
		if lost < 4 {
			t.Errorf("%s: only %d positions were proved lost", name, lost)
		}
	}
}
