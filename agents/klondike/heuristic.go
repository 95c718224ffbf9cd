// Package klondike has the hand-written players of Klondike. Package agents
// makes an Agent of each.
package klondike

import (
	"slices"

	"github.com/patience-rl/patience/agents/internal/choose"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
)

// Chooser picks one of a view's legal actions. It serves one goroutine.
type Chooser = func(view *klondike.View, legal []env.Action) env.Action

// heuristic ranks moves by a table of priorities. It turns face-down
// cards first, plays from the stock when that prepares a turn, and otherwise
// keeps its options open.
type heuristic struct {
	rules klondike.Rules
	table klondike.Table
}

// The priorities. A draw scores 0, so moves below that wait for the last resort.
const (
	safeToFoundation = 900
	turnsCard        = 800
	makesRoomForKing = 700
	preparesTurn     = 600
	toFoundation     = 300
	buildsPile       = 200
	emptiesPile      = 100
	pointless        = -100
)

// Heuristic returns the player by rules of thumb.
func Heuristic(game *klondike.Game) Chooser {
	h := &heuristic{rules: game.Rules()}
	return forActions(game, func(view *klondike.View, legal []env.Action) env.Action {
		view.Table(&h.table)
		return choose.Best(legal, func(action env.Action) int { return h.score(view.Move(action)) })
	})
}

func (h *heuristic) score(move klondike.Move) int {
	switch {
	case move.Card == klondike.Unknown:
		return 0
	case move.Crosses:
		return 2 * pointless
	case move.From == klondike.Stock:
		return h.scoreFromStock(move)
	case move.To == klondike.Foundation && h.isSafe(move.Card):
		return safeToFoundation
	case move.Turns:
		return turnsCard + len(h.table.Piles[move.From].Down)
	case move.Empties && h.kingWaits():
		if move.To == klondike.Foundation || move.Card.Rank() != king {
			return makesRoomForKing
		}
	case move.To == klondike.Foundation || move.Frees:
		return toFoundation - move.Card.Rank()
	case move.Empties && move.Card.Rank() != king:
		return emptiesPile
	}
	return pointless
}

func (h *heuristic) scoreFromStock(move klondike.Move) int {
	// Taking a late card leaves the earlier ones where drawing threes finds them.
	lateness := h.placeInStock(move.Card)
	if move.To == klondike.Foundation {
		switch {
		case h.isSafe(move.Card) && h.rules.Draw == 1:
			return safeToFoundation
		case h.isTurningTop(move.Card + 4):
			return preparesTurn + lateness
		case h.isSafe(move.Card):
			return toFoundation + 50 + lateness
		}
		return toFoundation - 50 + lateness
	}
	if links := h.linksToTurn(move.Card); links > 0 {
		return preparesTurn - 50*(links-1) + lateness
	}
	if move.Card.Rank() == 0 {
		return pointless
	}
	return buildsPile + lateness
}

const king = 12

// isSafe reports whether no card will need this one to lie on.
func (h *heuristic) isSafe(card klondike.Card) bool {
	for suit, placed := range h.table.Foundations {
		if klondike.Card(suit).Red() != card.Red() && placed < card.Rank() && card.Rank() > 1 {
			return false
		}
	}
	return true
}

// kingWaits reports whether a king wants an empty pile and has none.
func (h *heuristic) kingWaits() bool {
	waits := false
	for _, pile := range h.table.Piles {
		if len(pile.Up) == 0 {
			return false
		}
		waits = waits || len(pile.Down) > 0 && pile.Up[0].Rank() == king
	}
	return waits
}

// isTurningTop reports whether card lies alone on a face-down card.
func (h *heuristic) isTurningTop(card klondike.Card) bool {
	for _, pile := range h.table.Piles {
		if len(pile.Down) > 0 && len(pile.Up) == 1 && pile.Up[0] == card {
			return true
		}
	}
	return false
}

// linksToTurn counts the stock cards, from card down, that must be built for
// a run to move off a face-down card: 0 if no chain of up to three does it.
func (h *heuristic) linksToTurn(card klondike.Card) int {
	rank, red := card.Rank(), card.Red()
	for links := 1; links <= 3; links++ {
		rank, red = rank-1, !red
		fits := func(c klondike.Card) bool { return c.Rank() == rank && c.Red() == red }
		for _, pile := range h.table.Piles {
			if len(pile.Down) > 0 && fits(pile.Up[0]) {
				return links
			}
		}
		if !slices.ContainsFunc(h.table.Waste, fits) && !slices.ContainsFunc(h.table.Stock, fits) {
			break
		}
	}
	return 0
}

func (h *heuristic) placeInStock(card klondike.Card) int {
	if i := slices.Index(h.table.Waste, card); i >= 0 {
		return i
	}
	return len(h.table.Waste) + slices.Index(h.table.Stock, card)
}
