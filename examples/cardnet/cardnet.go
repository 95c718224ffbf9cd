// Package cardnet is a small network over Klondike's planes, in plain gotch.
//
// It scores each card that can move by the cards around it: those within two
// ranks, in an order that is relative to its suit. All cards share the weights,
// so what is learnt about one holds for the rest.
package cardnet

import (
	"github.com/sugarme/gotch"
	"github.com/sugarme/gotch/nn"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/train/autograd"
)

const (
	// Card number 4*rank+suit has that column of the planes.
	ranks, suits, cards = 13, 4, 52
	// A card has eight actions: to each of seven piles, and to its foundation.
	destinations = 8
	// Only so many cards of a position are scored. More can seldom move, and those get a logit of 0.
	candidates = 8
	neighbours = 5 * suits
	// cardWidth numbers stand for a card, and width for a candidate or the whole table.
	cardWidth, width = 12, 64
)

type network struct {
	embed, table, around, hidden, cardLogits, otherLogits, value *nn.Linear
	// ownNumbers lets each card's numbers tell its rank.
	ownNumbers *ts.Tensor
	// neighboursOf has a row for each card, which lists the cards around it.
	neighboursOf *ts.Tensor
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
		return &network{
			embed:        linear("embed", spec.ObservationShape[0], cardWidth),
			table:        linear("table", cards*cardWidth, width),
			around:       linear("around", neighbours*cardWidth, width),
			hidden:       linear("hidden", width, width),
			cardLogits:   linear("cards", width, 2),
			otherLogits:  linear("others", width, spec.Actions-cards*destinations),
			value:        linear("value", width, 1),
			ownNumbers:   path.MustZeros("rank", []int64{ranks, 1, cardWidth}),
			neighboursOf: tabulate(path, cards, neighbours, neighbour),
			toPileOrHome: tabulate(path, 2, destinations, func(logit, to int) float32 {
				if (logit == 1) == (to == klondike.Foundation) {
					return 1
				}
				return 0
			}),
		}
	}, autograd.Options{})
}

// neighbour returns the ith card around a card, or the number after the last card if there is none.
func neighbour(card, i int) int64 {
	rank := card/suits + i/suits - 2
	if rank < 0 || rank >= ranks {
		return cards
	}
	// One exclusive or keeps every suit, one swaps it for its twin, and two change its colour.
	suit := card%suits ^ i%suits
	return int64(rank*suits + suit)
}

func tabulate[T int64 | float32](path *nn.Path, rows, columns int, entry func(row, column int) T) *ts.Tensor {
	numbers := make([]T, rows*columns)
	for i := range numbers {
		numbers[i] = entry(i/columns, i%columns)
	}
	return ts.MustOfSlice(numbers).MustView([]int64{int64(rows), int64(columns)}, false).MustTo(path.Device(), false)
}

// Forward implements autograd.Module. A last argument of true frees the receiver at once, which only saves memory.
func (n *network) Forward(planes, masks *ts.Tensor, _ bool) (logits, values *ts.Tensor) {
	rows := planes.MustSize()[0]
	shape := func(x *ts.Tensor, sizes ...int64) *ts.Tensor {
		return x.MustReshape(append([]int64{rows}, sizes...), false)
	}

	x := n.embed.Forward(planes.MustTranspose(1, 2, false).MustContiguous(true))
	x = shape(x, ranks, suits, cardWidth).MustAdd(n.ownNumbers, true).MustRelu(true)
	table := n.table.Forward(shape(x, -1)).MustRelu(true)

	cardMasks := shape(masks.MustNarrow(1, 0, cards*destinations, false), cards, destinations)
	canMove, chosen := cardMasks.MustAnyDim(2, false, true).MustTotype(gotch.Float, true).MustTopK(candidates, 1, true, true)
	picks := shape(n.neighboursOf.MustIndexSelect(0, chosen.MustView([]int64{-1}, false), false), -1, 1)
	withBlank := shape(x, cards, cardWidth).MustConstantPadNd([]int64{0, 0, 0, 1}, true)
	around := withBlank.MustGather(1, picks.MustExpand([]int64{-1, -1, cardWidth}, false, true), false, true)

	y := n.around.Forward(shape(around, candidates, -1)).MustAdd(shape(table, 1, width), true).MustRelu(true)
	y = n.hidden.Forward(y).MustRelu(true).MustMul(shape(canMove, candidates, 1), true)

	scores := n.cardLogits.Forward(y).MustMatmul(n.toPileOrHome, true)
	places := shape(chosen, candidates, 1).MustExpand([]int64{-1, -1, destinations}, false, true)
	moves := ts.MustZeros([]int64{rows, cards, destinations}, gotch.Float, planes.MustDevice()).MustScatter(1, places, scores, true)
	whole := y.MustMeanDim([]int64{1}, false, gotch.Float, false).MustAdd(table, true)
	return ts.MustCat([]*ts.Tensor{shape(moves, -1), n.otherLogits.Forward(whole)}, 1), n.value.Forward(whole)
}
