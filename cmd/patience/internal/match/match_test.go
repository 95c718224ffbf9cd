package match

import (
	"reflect"
	"slices"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/datasets/recordings"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

func byHand(game env.Game, number int64) *Match {
	deal := game.Spec().NewDeal()
	env.Test.Fill(deal, number)
	return must.Get(New(env.ByHand(game), deal))
}

var names = []string{"klondike", "klondike-draw3", "klondike-draw1:passes=2", "metro", "metro:play=optional"}

// An agent that takes over from the start makes the moves of an evaluation,
// and those moves can be read back without their actions.
func TestTakeOverAgreesWithEvaluation(t *testing.T) {
	for _, name := range names {
		game := must.Get(games.Parse(name))
		coach := Coach{Game: game, Player: agents.WithEpsilon(must.Get(agents.Heuristic(game)), 0.1), Seed: 5}
		config := eval.Config{Game: game, Players: []agents.Player{coach.Player}, Deals: env.Test.Deals(0, 20), Seed: coach.Seed}
		config.Record = func(want *eval.Playthrough) error {
			m, adviser := byHand(game, want.Episode), coach.Adviser(want.Episode)
			for advice := must.Get(adviser.Advise(t.Context(), m.Position())); len(advice) > 0 && m.Status() == env.Playing; advice = must.Get(adviser.Advise(t.Context(), m.Position())) {
				for _, move := range advice[0].Moves {
					if err := m.Play(move); err != nil {
						return err
					}
				}
			}
			got := m.Moves()
			futile := !slices.ContainsFunc(want.Moves[min(len(got), len(want.Moves)):], func(move string) bool { return move != "draw" && move != "redeal" })
			if len(got) > len(want.Moves) || !slices.Equal(got, want.Moves[:len(got)]) || !futile || want.Won != (m.Status() == env.Won) {
				t.Errorf("%s deal %d: played %v, want %v", name, want.Episode, got, want.Moves)
			}
			want.Actions = nil
			recording := must.Get(recordings.FromPlaythrough(game, want))
			end := recording.Game.NewState()
			must.Get(0, env.Replay(end, recording.Deal, recording.Actions, nil))
			if placed := end.Placed(); placed != m.Placed() {
				t.Errorf("%s deal %d: its moves place %d cards, want %d", name, want.Episode, placed, m.Placed())
			}
			return nil
		}
		must.Get(eval.Run(t.Context(), config))
	}
}

func TestUndoHidesCardsAgain(t *testing.T) {
	for _, name := range names {
		game := must.Get(games.Parse(name))
		var observed []uint8
		spy := agents.Shared("spy", agents.Func(func(view env.View, _ *env.Rand, d *agents.Decision) error {
			observed, d.Action = make([]uint8, game.Spec().ObservationSize()), d.Legal[0]
			view.Encode(observed)
			return nil
		}))
		m, adviser, rng := byHand(game, 1), Coach{Game: game, Player: spy}.Adviser(1), env.NewRand(1)
		opening := m.Layout()
		for len(m.Steps) < 60 && m.Status() == env.Playing {
			moves := m.LegalMoves()
			if err := m.Play(moves[rng.IntN(len(moves))]); err != nil {
				t.Fatal(err)
			}
			must.Get(adviser.Advise(t.Context(), m.Position()))
		}
		for m.Undo() == nil {
		}
		must.Get(adviser.Advise(t.Context(), m.Position()))

		view, want := game.NewView(), make([]uint8, len(observed))
		must.Get(New(game, m.Deal)).state.ViewInto(view)
		view.Encode(want)
		if !slices.Equal(observed, want) || !reflect.DeepEqual(m.Layout(), opening) {
			t.Errorf("%s: after undoing every move, the table or the agent's view is not that of a fresh deal", name)
		}
	}
}

func TestLayoutShowsOnlyTheCardsSeen(t *testing.T) {
	m := byHand(must.Get(games.Parse("klondike-draw3")), 3)
	if err := m.Play("draw"); err != nil {
		t.Fatal(err)
	}
	var shown []int
	for _, pile := range m.Layout().Piles {
		shown = append(shown, slices.DeleteFunc(pile.Cards, func(card int) bool { return card == env.NoCard })...)
	}
	var want []int
	for _, place := range []int{28, 29, 30, 0, 2, 5, 9, 14, 20, 27} {
		want = append(want, int(m.Deal[place]))
	}
	if !slices.Equal(shown, want) {
		t.Errorf("the layout shows %v, want %v", shown, want)
	}
}
