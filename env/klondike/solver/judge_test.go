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
	if lost[end] {
		return false
	}
	lost[end] = true
	last := len(turns) - 1
	end.Turn(turns[last])
	for i := range listers[last].List(&end, lines.Width{Positions: lines.MaxPositions, Lines: lines.MaxPositions}) {
		var next lines.Position
		if listers[last].End(i, &next); next.Won() || winsByTurn(listers, next, turns[:last], lost) {
			return true
		}
	}
	return listers[last].RanOut()
}

func TestAJudgeClaimsNoFalseWinAndMissesFew(t *testing.T) {
	const unseen = 6
	for _, rules := range []klondike.Rules{klondike.Draw3(), klondike.Draw1()} {
		game, _ := klondike.New(rules)
		state, view, deal := game.NewState(), game.NewView(), game.Spec().NewDeal()
		judge, speller, listers, rng := solver.NewJudge(rules), lines.NewSpeller(game), make([]lines.Lister, unseen+1), env.NewRand(1)
		var wins, losses, missed int
		for number := range int64(400) {
			env.Train.Fill(deal, number)
			_ = state.Reset(deal)
			state.ViewInto(view)
			for p := *speller.Read(view); listers[unseen].List(&p, lines.Width{Positions: 20, Lines: 2}) > 0; {
				turns := p.AppendUnseen(nil)
				rng.Shuffle(turns)
				judge.Reset(&p)
				if listers[unseen].End(0, &p); len(turns) > unseen {
					p.Turn(turns[0])
					continue
				}
				start := judge.Read(&p)
				judge.Deal(turns)
				won, _ := judge.Solve(&start, 10_000)
				switch truth := winsByTurn(listers, p, turns, map[lines.Position]bool{}); {
				case won && !truth:
					t.Errorf("draw %d, deal %d: a false win", rules.Draw, number)
				case won:
					wins++
				case truth:
					missed++
				default:
					losses++
				}
				break
			}
		}
		if losses < 5 || missed*20 > wins {
			t.Errorf("draw %d: %d wins, %d losses and %d missed wins", rules.Draw, wins, losses, missed)
		}
	}
}
