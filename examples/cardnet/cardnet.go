// Package cardnet is a small network over Klondike's planes, in plain gotch.
//
// Each card has a few numbers, and every layer mixes them with those of the cards
// that the rules tie it to. All cards share their weights, so what is learnt
// about one holds for the rest.
package cardnet

import (
	"fmt"

	"github.com/sugarme/gotch"
	"github.com/sugarme/gotch/nn"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/train/autograd"
)

const (
	cards  = 52
	width  = 24
	layers = 2
	// A card has eight actions: to each of seven piles, and to its foundation.
	destinations = 8
)

// Each relation says whether card b stands in it to card a.
var relations = []func(a, b klondike.Card) bool{
	func(a, b klondike.Card) bool { return a == b },
	func(a, b klondike.Card) bool { return a != b && a.Rank() == b.Rank() && a.Red() == b.Red() },
	func(a, b klondike.Card) bool { return a.Rank()+1 == b.Rank() && a.Suit() == b.Suit() },
	func(a, b klondike.Card) bool { return a.Rank()-1 == b.Rank() && a.Suit() == b.Suit() },
	func(a, b klondike.Card) bool { return a.Rank()+1 == b.Rank() && a.Red() != b.Red() },
	func(a, b klondike.Card) bool { return a.Rank()-1 == b.Rank() && a.Red() != b.Red() },
}

type network struct {
	embed, cardLogits, otherLogits, value *nn.Linear
	mix, mixTable                         []*nn.Linear
	// neighbours has a row for each card and relation, with a 1 for each card in that relation.
	neighbours *ts.Tensor
	// ranks has a column for each rank, and byRank turns those into each card's own numbers.
	ranks  *ts.Tensor
	byRank *nn.Linear
	// toPileOrHome picks the first of a card's two logits for every pile, and the second for its foundation.
	toPileOrHome *ts.Tensor
}

// New returns the model for a game of Klondike with observation=planes.
func New(game env.Game) (*autograd.Model, error) {
	spec := game.Spec()
	return autograd.New(game, func(path *nn.Path) autograd.Module {
		linear := func(name string, in, out int) *nn.Linear {
			return nn.NewLinear(path.Sub(name), int64(in), int64(out), nn.DefaultLinearConfig())
		}
		n := &network{
			embed: linear("embed", spec.ObservationShape[0], width), byRank: linear("rank", 13, width), cardLogits: linear("cards", width, 2),
			otherLogits: linear("others", width, spec.Actions-cards*destinations), value: linear("value", width, 1),
		}
		for i := range layers {
			n.mix = append(n.mix, linear(fmt.Sprint("mix", i), len(relations)*width, width))
			n.mixTable = append(n.mixTable, linear(fmt.Sprint("table", i), width, width))
		}
		n.neighbours = matrix(path, cards*len(relations), cards, func(row, other int) bool {
			return relations[row%len(relations)](klondike.Card(row/len(relations)), klondike.Card(other))
		})
		n.ranks = matrix(path, cards, 13, func(card, rank int) bool { return klondike.Card(card).Rank() == rank })
		n.toPileOrHome = matrix(path, 2, destinations, func(logit, to int) bool { return (logit == 1) == (to == klondike.Foundation) })
		return n
	}, autograd.Options{})
}

func matrix(path *nn.Path, rows, columns int, isOne func(row, column int) bool) *ts.Tensor {
	numbers := make([]float32, rows*columns)
	for i := range numbers {
		if isOne(i/columns, i%columns) {
			numbers[i] = 1
		}
	}
	return ts.MustOfSlice(numbers).MustView([]int64{int64(rows), int64(columns)}, false).MustTo(path.Device(), false)
}

// Forward implements autograd.Module. A last argument of true frees the receiver at once, which only saves memory.
func (n *network) Forward(planes, _ *ts.Tensor, _ bool) (logits, values *ts.Tensor) {
	rows := planes.MustSize()[0]
	byCard := planes.MustTranspose(1, 2, false).MustContiguous(true)
	x := n.embed.Forward(byCard).MustAdd(n.byRank.Forward(n.ranks), true).MustRelu(true) // rows × cards × width
	for i := range layers {
		related := n.neighbours.MustExpand([]int64{rows, -1, -1}, false, false).MustBmm(x, true).MustView([]int64{rows, cards, -1}, true)
		table := n.mixTable[i].Forward(meanOfCards(x)).MustUnsqueeze(1, true)
		x = n.mix[i].Forward(related).MustAdd(table, true).MustRelu(true).MustAdd(x, true)
	}
	moves := n.cardLogits.Forward(x).MustMatmul(n.toPileOrHome, true).MustView([]int64{rows, -1}, true)
	table := meanOfCards(x)
	return ts.MustCat([]*ts.Tensor{moves, n.otherLogits.Forward(table)}, 1), n.value.Forward(table)
}

func meanOfCards(x *ts.Tensor) *ts.Tensor {
	return x.MustMeanDim([]int64{1}, false, gotch.Float, false)
}
