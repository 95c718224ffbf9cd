package klondike

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/patience-rl/patience/env"
)

// A position holds the cards of Table.stacks and then those of the foundations.
// After them come the stacks' lengths, the unseen cards of the stock, and the redeals.
const (
	lengthsAt      = packSize
	unseenStockAt  = lengthsAt + stackCount
	redealsLeftAt  = unseenStockAt + 1
	positionLength = redealsLeftAt + 1
)

func (t *Table) position() env.Deal {
	position := make(env.Deal, positionLength)
	cards := position[:0]
	for i, stack := range t.stacks() {
		position[lengthsAt+i] = uint8(len(*stack))
		for _, card := range *stack {
			if card == Unknown {
				card = env.UnknownCard
			}
			cards = append(cards, uint8(card))
		}
	}
	for suit, count := range t.Foundations {
		for rank := range count {
			cards = append(cards, uint8(oneRank*rank+suit))
		}
	}
	position[unseenStockAt], position[redealsLeftAt] = uint8(t.UnseenStock), uint8(t.RedealsLeft)
	return position
}

// tableOf is the inverse of Table.position. It leaves the rules to Table.check.
func tableOf(position env.Deal) *Table {
	t := &Table{UnseenStock: int(position[unseenStockAt]), RedealsLeft: int(position[redealsLeftAt])}
	if t.RedealsLeft == endlessRedeals {
		t.RedealsLeft = Unlimited
	}
	cards := appendCards(make([]Card, 0, packSize), position[:packSize])
	for i, stack := range t.stacks() {
		length := min(int(position[lengthsAt+i]), len(cards))
		*stack, cards = cards[:length:length], cards[length:]
	}
	for _, card := range cards {
		t.Foundations[card.Suit()]++
	}
	return t
}

// emptyTable has room for any position, so that filling it allocates no more.
func emptyTable() *Table {
	t, room := new(Table), new([stackCount][stockSize]Card)
	for i, stack := range t.stacks() {
		*stack = room[i][:0]
	}
	return t
}

// Position implements env.Positioner.
func (g *Game) Position(state env.State) env.Deal {
	t := emptyTable()
	state.(*State).Table(t)
	return t.position()
}

// SeenPosition implements env.Positioner.
func (g *Game) SeenPosition(view env.View) env.Deal {
	t := emptyTable()
	view.(*View).Table(t)
	return t.position()
}

var pileNames = []string{"1", "2", "3", "4", "5", "6", "7"}

// FormatPosition implements env.Positioner.
func (g *Game) FormatPosition(position env.Deal) string {
	t := tableOf(position)
	var text strings.Builder
	line := func(place string, hiddenBelow, shown, hiddenAfter []Card) {
		words := append([]string{place + ":"}, spell(hiddenBelow, true)...)
		words = slices.Concat(words, spell(shown, false), spell(hiddenAfter, true))
		text.WriteString(strings.Join(words, " ") + "\n")
	}
	var tops []Card
	for suit := range t.Foundations {
		tops = append(tops, t.foundationTop(suit)...)
	}
	line("foundations", nil, tops, nil)
	for i, pile := range t.Piles {
		line(pileNames[i], pile.Down, pile.Up, nil)
	}
	line("waste", nil, t.Waste, nil)
	seen := len(t.Stock) - t.UnseenStock
	line("stock", nil, t.Stock[:seen], t.Stock[seen:])
	if t.RedealsLeft != Unlimited {
		fmt.Fprintln(&text, "redeals:", t.RedealsLeft)
	}
	return text.String()
}

func spell(cards []Card, hidden bool) []string {
	words := make([]string, len(cards))
	for i, card := range cards {
		words[i] = card.String()
		if hidden && card < packSize {
			words[i] = "(" + words[i] + ")"
		}
	}
	return words
}

// ParsePosition implements env.Positioner.
func (g *Game) ParsePosition(text *env.PositionText) (env.Deal, error) {
	text.Expect(pileNames, []string{"foundations", "waste", "stock", "redeals"})
	t := &Table{Foundations: readFoundations(text), RedealsLeft: g.readRedeals(text)}
	for i := range t.Piles {
		t.Piles[i] = readPile(text, i)
	}
	g.readTalon(text, t)
	if err := text.Done(); err != nil {
		return nil, err
	}
	return t.position(), nil
}

func readFoundations(text *env.PositionText) (counts [4]int) {
	for _, written := range text.Cards("foundations") {
		top := Card(written.Card)
		if written.Hidden || counts[top.Suit()] > 0 {
			text.Refuse("foundations", "want only the top card of each foundation, face up")
			break
		}
		counts[top.Suit()] = top.Rank() + 1
		for rank := range top.Rank() {
			text.Claim("foundations", uint8(oneRank*rank+top.Suit()))
		}
	}
	return counts
}

func readPile(text *env.PositionText, i int) (pile Pile) {
	for _, written := range text.Cards(pileNames[i]) {
		switch card := Card(written.Card); {
		case !written.Hidden:
			pile.Up = append(pile.Up, card)
		case len(pile.Up) > 0:
			text.Refuse(pileNames[i], "a face-down card lies on %v; write a pile from its bottom, face-down cards first", pile.Up[len(pile.Up)-1])
		default:
			pile.Down = append(pile.Down, card)
		}
	}
	if err := pile.check(i); err != nil {
		text.Refuse(pileNames[i], "%w", err)
	}
	return pile
}

// readTalon takes the player to have seen the waste, and the stock up to its last card without brackets.
func (g *Game) readTalon(text *env.PositionText, t *Table) {
	for _, written := range text.Cards("waste") {
		if written.Hidden && written.Card != env.UnknownCard {
			text.Refuse("waste", "(%v) is hidden, but the player has seen all of the waste; leave out the brackets", Card(written.Card))
		}
		t.Waste = append(t.Waste, Card(written.Card))
	}
	hidesCard := false
	for _, written := range text.Cards("stock") {
		t.Stock = append(t.Stock, Card(written.Card))
		if written.Hidden {
			t.UnseenStock++
			hidesCard = hidesCard || written.Card != env.UnknownCard
			continue
		}
		if hidesCard {
			text.Refuse("stock", "%v has been seen, but a card before it has not; write the stock in the order drawn", Card(written.Card))
		}
		t.UnseenStock = 0
	}
	isFirstPass := t.RedealsLeft != Unlimited && t.RedealsLeft == g.rules.Passes-1
	if isFirstPass && !text.Stored {
		t.UnseenStock = len(t.Stock) // no card of it has been turned yet, whatever the file knows
	}
	if size := len(t.Waste) + len(t.Stock); size > stockSize {
		text.Refuse("stock", "the stock and the waste have %d cards, but were dealt only %d", size, stockSize)
	} else if isFirstPass && len(t.Stock)%g.rules.Draw != 0 {
		text.Refuse("stock", "the stock has %d cards, but drawing threes leaves a multiple of 3 in the first pass", len(t.Stock))
	}
}

func (g *Game) readRedeals(text *env.PositionText) int {
	written, most := strings.ToLower(text.Text("redeals")), g.rules.Passes-1
	if g.rules.Passes == Unlimited {
		if cmp.Or(written, "unlimited") != "unlimited" {
			text.Refuse("redeals", "%s has unlimited passes; leave out this line, or give the game passes=N", g.spec.Name)
		}
		return Unlimited
	}
	if written == "" && most == 0 {
		return 0
	}
	left, err := strconv.Atoi(written)
	if err != nil || left < 0 || left > most {
		text.Refuse("redeals", `want "redeals:" with how many are left, from 0 to %d in %s`, most, g.spec.Name)
	}
	return left
}
