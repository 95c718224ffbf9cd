package solver_test

import (
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/klondike/lines"
	"github.com/patience-rl/patience/env/klondike/solver"
)

// winsByTurn tries every line after every card. A listing that runs out counts as a win.
func winsByTurn(listers []lines.Lister, end lines.Position, turns []uint8, lost map[lines.Position]bool) bool {
	if lost[end] || end.Final() {
		return false
	}
	lost[end] = true
	last := len(turns) - 1
	end.Turn(turns[last])
	for i := range listers[last].List(&end, env.MaxPositions) {
		var next lines.Position
		if listers[last].End(&next, i) == 1 || winsByTurn(listers, next, turns[:last], lost) {
			return true
		}
	}
	return listers[last].RanOut()
}

func TestAJudgeClaimsNoFalseWinAndMissesFew(t *testing.T) {
	const unseen = 6
	for _, rules := range []klondike.Rules{klondike.Draw3(), klondike.Draw1()} {
		game, _ := klondike.New(rules)
		afterstates, _ := game.Afterstates()
		state, view, deal := game.NewState(), game.NewView(), game.Spec().NewDeal()
		judge, lister, listers, rng := solver.NewJudge(rules), afterstates.NewLister(), make([]lines.Lister, unseen), env.NewRand(1)
		var wins, losses, missed int
		for number := range int64(400) {
			env.Train.Fill(deal, number)
			_ = state.Reset(deal)
			var end lines.Position
			for state.Status() == env.Playing {
				state.ViewInto(view)
				lister.List(view, 20)
				if lister.End(&end, 0); len(end.Unseen(nil)) == unseen {
					break
				}
				for _, action := range lister.Actions(nil, 0) {
					_, _ = state.Apply(action)
				}
			}
			if state.Status() != env.Playing || end.Final() {
				continue
			}
			turns := end.Unseen(nil)
			rng.Shuffle(turns)
			judge.Reset(view)
			judge.Deal(turns)
			won, _ := judge.Solve(&end, 10_000)
			switch truth := winsByTurn(listers, end, turns, map[lines.Position]bool{}); {
			case won && !truth:
				t.Errorf("draw %d, deal %d: a false win", rules.Draw, number)
			case won:
				wins++
			case truth:
				missed++
			default:
				losses++
			}
		}
		if losses < 5 || missed*20 > wins {
			t.Errorf("draw %d: %d wins, %d losses and %d missed wins", rules.Draw, wins, losses, missed)
		}
	}
}
