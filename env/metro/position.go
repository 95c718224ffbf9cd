package metro

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/internal/plaintext"
	"github.com/patience-rl/patience/internal/usage"
)

// A position holds the four tops, the Playing Pile from its bottom, the covered
// cards and the stock. After them come two sizes, and board.known.
const (
	playingSizeAt  = PackSize
	stockSizeAt    = playingSizeAt + 1
	knownAt        = stockSizeAt + 1
	positionLength = knownAt + 8
)

func newPosition(tops, playing, covered, stock []uint8, known uint64) env.Deal {
	position := append(slices.Concat(tops, playing, covered, stock), uint8(len(playing)), uint8(len(stock)))
	return binary.LittleEndian.AppendUint64(position, known)
}

func (b *board) position(cards *row) env.Deal {
	covered := cardset.Append(nil, b.stacked&^setOf(b.tops[:]))
	position := newPosition(b.tops[:], cards[:b.playing], covered, cards[stockSize-b.stock:], b.known)
	for i, card := range position[:PackSize] {
		if Card(card) == Unknown {
			position[i] = env.UnknownCard
		}
	}
	return position
}

// savedOf returns a position in the form of a saved state.
func savedOf(position env.Deal) *saved {
	return &saved{
		Version: savedVersion, Tops: [Piles]uint8(position), Cards: row(position[Piles:]),
		Playing: position[playingSizeAt], Stock: position[stockSizeAt], Known: binary.LittleEndian.Uint64(position[knownAt:]),
	}
}

func (s *State) resetToPosition(position env.Deal) error {
	record := savedOf(position)
	if !record.isValid() {
		return usage.Errorf("not a position of Metro Solo")
	}
	s.restore(record)
	return nil
}

// Position implements env.Positioner.
func (g *Game) Position(state env.State) env.Deal {
	s := state.(*State)
	return s.position(&s.cards)
}

// SeenPosition implements env.Positioner.
func (g *Game) SeenPosition(view env.View) env.Deal {
	v := view.(*View)
	return v.position(&v.seen)
}

// names are the stations as a position spells them.
type names struct {
	// written has a station's number where its name would not read back.
	written []string
	byKey   map[string]uint8
}

func (p Pack) names() names {
	n := names{byKey: map[string]uint8{}}
	uses := map[string]int{}
	for _, station := range p {
		uses[env.NameKey(station.Name)]++
	}
	for card, station := range p {
		n.written = append(n.written, strconv.Itoa(card))
		key := env.NameKey(station.Name)
		if uses[key] > 1 || !strings.ContainsFunc(key, unicode.IsLetter) {
			continue
		}
		n.byKey[key] = uint8(card)
		if readsBack(station.Name) {
			n.written[card] = station.Name
		}
	}
	return n
}

func readsBack(name string) bool {
	words := strings.Fields(name)
	hasMark := strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) || strings.ContainsRune(`,;#?"[]<>`, r) })
	if hasMark || name[0] == '(' || strings.Count(name, "(") != strings.Count(name, ")") {
		return false
	}
	return len(words) <= env.MaxNameWords && env.NameKey(words[len(words)-1]) != ""
}

var pileNames = []string{"1", "2", "3", "4"}

// FormatPosition implements env.Positioner. A comment gives the lines of each card that is in play.
func (g *Game) FormatPosition(position env.Deal) string {
	r := savedOf(position)
	var text strings.Builder
	line := func(place string, cards []uint8, shown uint64, isInPlay bool) {
		text.WriteString(strings.TrimSpace(place + ": " + g.spell(cards, shown)))
		if isInPlay && len(cards) > 0 {
			text.WriteString("  # " + plaintext.Line(strings.Join(g.rules.Pack[cards[len(cards)-1]].Lines, ", ")))
		}
		text.WriteByte('\n')
	}
	for pile, name := range pileNames {
		line(name, r.Tops[pile:pile+1], allCards, true)
	}
	line("covered", r.Cards[r.Playing:stockSize-r.Stock], allCards, false)
	line("playing", r.Cards[:r.Playing], r.Known, true)
	var shownInStock uint64
	if g.rules.Open {
		shownInStock = allCards
	}
	line("stock", r.Cards[stockSize-r.Stock:], shownInStock, false)
	return text.String()
}

// spell writes cards, of which shown has a bit for each place that the player has seen.
func (g *Game) spell(cards []uint8, shown uint64) string {
	isKnown := func(card uint8) bool { return card != env.UnknownCard }
	if len(cards) > 1 && !slices.ContainsFunc(cards, isKnown) {
		return "??x" + strconv.Itoa(len(cards))
	}
	words := make([]string, len(cards))
	for i, card := range cards {
		switch {
		case !isKnown(card):
			words[i] = "??"
		case shown>>i&1 == 0:
			words[i] = "(" + g.names.written[card] + ")"
		default:
			words[i] = g.names.written[card]
		}
	}
	return strings.Join(words, ", ")
}

// ParsePosition implements env.Positioner.
func (g *Game) ParsePosition(text *env.PositionText) (env.Deal, error) {
	text.Names, text.ByName = g.names.written, g.names.byKey
	text.Expect(pileNames, []string{"covered", "playing", "stock"})
	var tops, covered []uint8
	for _, name := range pileNames {
		if pile := g.readPile(text, name); len(pile) > 0 {
			tops, covered = append(tops, pile[len(pile)-1]), append(covered, pile[:len(pile)-1]...)
		}
	}
	more, _ := readCards(text, "covered")
	playing, known := readCards(text, "playing")
	if top := len(playing) - 1; top >= 0 && known>>top == 0 {
		text.Refuse("playing", "the last card is the top one, which is face up; write the Playing Pile from its bottom")
	}
	stock, _ := readCards(text, "stock")
	if len(stock)%drawSize != 0 {
		text.Refuse("stock", "the stock has %d cards, but drawing threes leaves a multiple of 3", len(stock))
	}
	return newPosition(tops, playing, append(covered, more...), stock, known), text.Done()
}

// readCards returns a place's cards, and a bit for each that is not hidden.
func readCards(text *env.PositionText, place string) (cards []uint8, shown uint64) {
	for i, written := range text.Cards(place) {
		cards = append(cards, written.Card)
		if !written.Hidden {
			shown |= 1 << i
		}
	}
	return cards, shown
}

// readPile reads a Stacking Pile: its top card, or more of it from the bottom.
func (g *Game) readPile(text *env.PositionText, place string) []uint8 {
	cards, shown := readCards(text, place)
	if len(cards) == 0 || shown>>(len(cards)-1) == 0 {
		text.Refuse(place, "want a face-up card on top of Stacking Pile %s", place)
	}
	for i := 1; i < len(cards); i++ {
		under, card := cards[i-1], cards[i]
		if max(under, card) != env.UnknownCard && g.matches[card]&cardBit(under) == 0 {
			text.Refuse(place, "%s cannot lie on %s, as they share no line", g.names.written[card], g.names.written[under])
		}
	}
	return cards
}
