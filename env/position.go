package env

import (
	"slices"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

// UnknownCard stands in a position for a card that nobody knows.
const UnknownCard = 255

// Positioner is a Game that can start from a game in progress. Such a position
// is a Deal: every card, followed by a fixed number of bytes that say how the
// cards lie. State.Reset takes it, once it holds no UnknownCard.
type Positioner interface {
	// ParsePosition and FormatPosition are each other's inverse.
	ParsePosition(text *PositionText) (Deal, error)
	FormatPosition(position Deal) string
	// Position returns the whole table.
	Position(state State) Deal
	// SeenPosition has UnknownCard for each card that the player has not seen.
	SeenPosition(view View) Deal
}

// Start is State.Reset for a game that is to be played, so it refuses a position that is over.
func Start(state State, deal Deal) error {
	err := state.Reset(deal)
	if err == nil && state.Status() != Playing {
		return usage.Errorf("the game is over (%v), so there is nothing to play; give an earlier position", state.Status())
	}
	return err
}

// FormatView writes all that the player knows, and no hidden card. It returns
// "" for a game that is no Positioner.
func FormatView(game Game, view View) string {
	if positioner, ok := game.(Positioner); ok {
		return positioner.FormatPosition(positioner.SeenPosition(view))
	}
	return ""
}

// FormatState is FormatView for the whole table, with hidden cards in brackets.
func FormatState(game Game, state State) string {
	if positioner, ok := game.(Positioner); ok {
		return positioner.FormatPosition(positioner.Position(state))
	}
	return ""
}

// FormatStart writes what an episode starts from: a deal's cards, or a position's text.
// The Spec is the game's own.
func (s Spec) FormatStart(game Game, start Deal) string {
	if len(start) > len(s.Cards) {
		return game.(Positioner).FormatPosition(start)
	}
	return s.FormatDeal(start)
}

// ParseStart reads what FormatStart wrote, and takes its word for what the player had seen.
func ParseStart(game Game, text string) (Deal, error) {
	if !isPositionText(text) {
		return game.Spec().ParseDeal(text)
	}
	position, err := parsePosition(game, text, true)
	if err != nil {
		return nil, err
	}
	return position.whole()
}

func isPositionText(text string) bool { return strings.Contains(text, ":") }

// Position is a game in progress as a text gave it, perhaps with cards that nobody knows.
type Position struct {
	game Game
	deal Deal
	// missing holds the cards for the places of UnknownCard.
	missing []uint8
	// file and line say where it was read.
	file string
	line int
	// from is the split of the deal that it came from, if its file tells.
	from Split
}

func (p Position) errorf(format string, args ...any) error {
	return usage.Errorf("%s line %d: "+format, append([]any{p.file, p.line}, args...)...)
}

// with puts cards in the places of the unknown ones.
func (p Position) with(cards []uint8) Deal {
	deal := slices.Clone(p.deal)
	for _, card := range cards {
		deal[slices.Index(deal, UnknownCard)] = card
	}
	return deal
}

// whole returns the position if no card of it is in doubt. Its game may be over.
func (p Position) whole() (Deal, error) {
	if len(p.missing) > 1 {
		return nil, p.errorf("the position has %d unknown cards (??), but this needs every card; patience advise gives the chances without them", len(p.missing))
	}
	return p.with(p.missing), nil
}

// Draw returns the position with its unknown cards drawn by rng, among the ways
// in which the game goes on. It refuses a game that is over.
func (p Position) Draw(rng *Rand) (Deal, error) {
	// At worst one card of 45 must lie in one place.
	const tries = 4096
	state, cards := p.game.NewState(), slices.Clone(p.missing)
	for try := 1; ; try++ {
		rng.Shuffle(cards)
		deal := p.with(cards)
		if err := Start(state, deal); err == nil {
			return deal, nil
		} else if try == tries || len(cards) < 2 {
			return nil, p.errorf("%w", err)
		}
	}
}
