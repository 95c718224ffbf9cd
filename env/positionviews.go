package env

import "slices"

// FreeStocked is a Game in which a player may be able to read the whole stock at no cost.
type FreeStocked interface {
	HasFreeStock() bool
}

// HasFreeStock reports whether the game's player can.
func HasFreeStock(game Game) bool {
	stocked, ok := game.(FreeStocked)
	return ok && stocked.HasFreeStock()
}

// Views returns what the player knows. That is one view, unless the position leaves out cards
// that the player has seen or may read. Then it is so many, each with those drawn afresh.
func (p Position) Views(samples int, rng *Rand) ([]View, error) {
	if !p.hasForgotten() {
		samples = 1
	}
	var views []View
	for range max(samples, 1) {
		deal, err := p.Draw(rng)
		if err != nil {
			deal = p.with(p.missing) // the game is over
		}
		views = append(views, p.viewOf(deal))
		if !HasFreeStock(p.game) && !slices.Equal(views[0].Legal(nil), views[len(views)-1].Legal(nil)) {
			return nil, p.errorf("?? stands for a card that lies face up on top of its pile; fill it in")
		}
	}
	return views, nil
}

func (p Position) hasForgotten() bool {
	if len(p.missing) < 2 {
		return false
	}
	// Shifting the unknown cards by one changes each of them.
	shifted := slices.Concat(p.missing[1:], p.missing[:1])
	return FormatView(p.game, p.viewOf(p.with(p.missing))) != FormatView(p.game, p.viewOf(p.with(shifted)))
}

func (p Position) viewOf(deal Deal) View {
	state, view := p.game.NewState(), p.game.NewView()
	_ = state.Reset(deal) // it was checked when it was read
	state.ViewInto(view)
	return view
}
