package lines_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/klondike/lines"
	"github.com/patience-rl/patience/env/solver"
)

var everything = lines.Width{Positions: lines.MaxPositions, Lines: lines.MaxPositions}

// eachPosition plays random lines, and visits every position on the way.
func eachPosition(t *testing.T, rules klondike.Rules, deals int64, visit func(env.Game, *klondike.State, *lines.Speller, *lines.Position)) {
	t.Helper()
	game, _ := klondike.New(rules)
	state, view, deal := game.NewState().(*klondike.State), game.NewView(), game.Spec().NewDeal()
	speller, lister, rng := lines.NewSpeller(game), new(lines.Lister), env.NewRand(1)
	for number := range deals {
		env.Train.Fill(deal, number)
		_ = state.Reset(deal)
		for state.Status() == env.Playing {
			state.ViewInto(view)
			position := speller.Read(view)
			visit(game, state, speller, position)
			count := lister.List(position, lines.Width{Positions: 100, Lines: 4})
			if count == 0 {
				break
			}
			apply(t, state, speller.Line(nil, lister, rng.IntN(count)))
		}
	}
}

func apply(t *testing.T, state env.State, actions []env.Action) {
	t.Helper()
	for _, action := range actions {
		if _, err := state.Apply(action); err != nil {
			t.Fatal(err)
		}
	}
}

func read(state *klondike.State) (p lines.Position) {
	var table klondike.Table
	state.Table(&table)
	p.Read(&table, state.Rules())
	return p
}

func TestALineLeadsWhereItSays(t *testing.T) {
	for _, rules := range []klondike.Rules{klondike.Draw1(), klondike.Draw3()} {
		lister, checked := new(lines.Lister), 0
		eachPosition(t, rules, 100, func(_ env.Game, state *klondike.State, speller *lines.Speller, root *lines.Position) {
			for i := range lister.List(root, lines.Width{Positions: 300, Lines: 8}) {
				var end lines.Position
				lister.End(i, &end)
				after := *state
				apply(t, &after, speller.Line(nil, lister, i))
				got := read(&after)
				if checked++; end.Won() {
					if after.Status() != env.Won {
						t.Fatalf("a winning line ends %v", after.Status())
					}
					continue
				}
				turned := root.Unseen() &^ got.Unseen()
				cards := (&lines.Position{Up: ^turned}).AppendUnseen(nil)
				if len(cards) != 1 {
					t.Fatalf("a line turned the cards %v", cards)
				}
				back := got
				back.Unturn(cards[0])
				if back.Turn(cards[0]); back != got {
					t.Fatalf("Turn does not undo Unturn at %+v", got)
				}
				end.Turn(cards[0])
				// The end counts as home the safe cards that the last move has freed.
				sent := end.Home &^ got.Home
				if end.Up != got.Up&^sent || end.Talon != got.Talon&^sent || end.Reach != got.Reach&^sent ||
					end.Down != got.Down || end.Covering != got.Covering || end.Bases != got.Bases&^sent || sent == 0 && end.Order != got.Order {
					t.Fatalf("draw %d: the line ends at\n%+v, and its actions at\n%+v", rules.Draw, end, got)
				}
			}
		})
		if checked < 5000 {
			t.Errorf("only %d lines were checked", checked)
		}
	}
}

// The lister drops most lines, and must keep one that wins wherever the exact solver can.
func TestSomeLineKeepsEveryWin(t *testing.T) {
	for _, rules := range []klondike.Rules{klondike.Draw1(), klondike.Draw3()} {
		var exact *solver.Solver
		var missed []string
		lister, winnable := new(lines.Lister), 0
		eachPosition(t, rules, 120, func(game env.Game, state *klondike.State, speller *lines.Speller, root *lines.Position) {
			if exact == nil {
				exact, _ = solver.New(game, solver.Options{ProgressOnly: true})
			}
			if exact.Solve(state, 2000).Verdict != solver.Winnable {
				return
			}
			winnable++
			for i := range lister.List(root, everything) {
				after := *state
				apply(t, &after, speller.Line(nil, lister, i))
				if after.Status() == env.Won || exact.SolveLater(&after, 20_000).Verdict != solver.Unwinnable {
					return
				}
			}
			if !lister.RanOut() {
				missed = append(missed, fmt.Sprintf("%+v", *root))
			}
		})
		if winnable < 500 || len(missed) > 0 {
			t.Errorf("draw %d: of %d winnable positions, %d have no winning line: %v", rules.Draw, winnable, len(missed), slices.Clip(missed[:min(2, len(missed))]))
		}
	}
}
