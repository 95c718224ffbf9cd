package env

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/patience-rl/patience/internal/usage"
)

// Deal is an order of a game's cards, as indices into Spec.Cards. A longer one is
// a position: see Positioner.
type Deal []uint8

// NewDeal returns the game's cards in order, as a buffer for Deals.Fill.
func (s Spec) NewDeal() Deal {
	deal := make(Deal, len(s.Cards))
	copy(deal, inOrder[:])
	return deal
}

var inOrder = func() (cards [256]uint8) {
	for i := range cards {
		cards[i] = uint8(i)
	}
	return cards
}()

// Check returns an error unless the deal holds each of n cards once.
func (d Deal) Check(n int) error {
	if len(d) != n {
		return usage.Errorf("the deal has %d cards, want %d", len(d), n)
	}
	var present [256]uint8
	for _, card := range d {
		present[card] = 1
	}
	if missing := bytes.IndexByte(present[:n], 0); missing >= 0 {
		return usage.Errorf("the deal lacks card number %d, want each of 0 to %d once", missing, n-1)
	}
	return nil
}

// FormatDeal writes a deal's cards, separated by spaces.
func (s Spec) FormatDeal(deal Deal) string {
	var text strings.Builder
	text.Grow(3 * len(deal))
	for i, card := range deal {
		if i > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(s.Cards[card])
	}
	return text.String()
}

// ParseDeal reads cards separated by spaces, commas or semicolons.
func (s Spec) ParseDeal(text string) (Deal, error) {
	deal := make(Deal, 0, len(s.Cards))
	var seen [256]bool
	for word := range strings.FieldsFuncSeq(text, separatesCards) {
		card, err := s.ParseCard(word)
		if err != nil {
			return nil, err
		}
		if seen[card] {
			return nil, usage.Errorf("card %s stands twice in the deal, at places %d and %d; want each card once", s.Cards[card], slices.Index(deal, card)+1, len(deal)+1)
		}
		deal = append(deal, card)
		seen[card] = true
	}
	for card, name := range s.Cards {
		if !seen[uint8(card)] {
			return nil, usage.Errorf("the deal has %d cards, want %d; the first one missing is %s", len(deal), len(s.Cards), name)
		}
	}
	return deal, nil
}

func separatesCards(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' }

var plainSpelling = strings.NewReplacer("10", "T", "\ufe0f", "", "\ufe0e", "",
	"♣", "C", "♧", "C", "♦", "D", "♢", "D", "♥", "H", "♡", "H", "♠", "S", "♤", "S")

// ParseCard returns a card's index. It also takes playing cards as people
// write them: "10h" and "10♥" are "TH".
func (s Spec) ParseCard(word string) (uint8, error) {
	card := indexOf(s.Cards, word)
	if card < 0 {
		card = indexOf(s.Cards, plainSpelling.Replace(strings.ToUpper(word)))
	}
	if card < 0 {
		return 0, usage.Errorf("%.20q is not a card of %s, whose cards run from %s to %s", word, s.Name, s.Cards[0], s.Cards[len(s.Cards)-1])
	}
	return uint8(card), nil
}

// indexOf is slices.Index, but a look at the first byte saves most comparisons.
func indexOf(names []string, word string) int {
	for card, name := range names {
		if name != "" && word != "" && name[0] == word[0] && name == word {
			return card
		}
	}
	return -1
}
