package klondike_test

import (
	"slices"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
)

// crowdedTable lays out a deal as a game in progress, in which as many cards as
// can be lie on a parent or a foundation. The shape says how.
func crowdedTable(deal env.Deal, shape []uint8, redeals int) *klondike.Table {
	t := &klondike.Table{RedealsLeft: redeals}
	var cards []klondike.Card
	for _, card := range deal {
		t.Foundations[card%4] = int(shape[card%4]) % 13
		if int(card/4) >= t.Foundations[card%4] {
			cards = append(cards, klondike.Card(card))
		}
	}
	for i := range t.Piles {
		for pile := &t.Piles[i]; len(pile.Up) < int(shape[4+i]%4); {
			at := slices.IndexFunc(cards, func(card klondike.Card) bool {
				return len(pile.Up) == 0 || card.Rank()+1 == pile.Up[len(pile.Up)-1].Rank() && card.Red() != pile.Up[len(pile.Up)-1].Red()
			})
			if at < 0 {
				break
			}
			pile.Up = append(pile.Up, cards[at])
			cards = slices.Delete(cards, at, at+1)
		}
	}
	for i := range t.Piles {
		down := min(i*min(len(t.Piles[i].Up), 1), len(cards)-1)
		t.Piles[i].Down, cards = cards[:max(down, 0)], cards[max(down, 0):]
	}
	t.Waste, t.Stock = cards[:len(cards)/2], cards[len(cards)/2:]
	return t
}

// A climb towards the table with the most legal actions finds none with more than
// there are rows, and under unlimited passes one that fills them all.
func TestNoTableHasMoreActionsThanRows(t *testing.T) {
	for _, c := range []struct {
		rules         klondike.Rules
		rows, atLeast int
	}{
		{klondike.Rules{Draw: 1, Passes: klondike.Unlimited, AnyRuns: true}, 20, 20},
		{klondike.Rules{Draw: 3, Passes: klondike.Unlimited, AnyRuns: true}, 20, 18},
		{klondike.Rules{Draw: 1, Passes: klondike.Unlimited}, 30, 21},
		{klondike.Rules{Draw: 1, Passes: 1, AnyRuns: true}, 21, 10},
		{klondike.Rules{Draw: 1, Passes: 1}, 31, 10},
		{klondike.Rules{Draw: 1, Passes: 1, AnyRuns: true, Return: true, Atomic: true}, 33, 14},
	} {
		c.rules.MaxSteps, c.rules.Observation = 1000, env.Moves
		game, rng, most := newGame(t, c.rules), env.NewRand(1), 0
		spec, state, view := game.Spec(), game.NewState().(*klondike.State), game.NewView()
		deal, shape := spec.NewDeal(), slices.Repeat([]uint8{1}, 4+klondike.Piles)
		env.Train.Fill(deal, 0)
		for range 30_000 {
			nextDeal, nextShape := slices.Clone(deal), slices.Clone(shape)
			for range 1 + rng.IntN(3) {
				i, j := rng.IntN(len(deal)), rng.IntN(len(deal))
				nextDeal[i], nextDeal[j] = nextDeal[j], nextDeal[i]
			}
			if i := rng.IntN(3 * len(shape)); i < len(shape) {
				nextShape[i] = uint8(rng.IntN(52))
			}
			if state.SetTable(crowdedTable(nextDeal, nextShape, min(c.rules.Passes, 0))) != nil {
				continue
			}
			state.ViewInto(view)
			if n := len(view.Legal(nil)); n >= most {
				deal, shape, most = nextDeal, nextShape, n
			}
		}
		if spec.Rows != c.rows || most > c.rows || most < c.atLeast {
			t.Errorf("%s has %d rows, and a table with %d actions; want %d, and %d or more", spec.Name, spec.Rows, most, c.rows, c.atLeast)
		}
	}
}
