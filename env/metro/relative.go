package metro

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/env/internal/inputs"
)

// The inputs of metro-relative-v1 are the observation, re-indexed around each
// action: a card is named by whether it shares a line with the card that is
// played, with the top that it covers, and with the other tops. They are made
// from what the cells hold, the legal actions and the pack's lines, and play no move.

// What the cells say of a card that is not yet placed.
const (
	cardUnseen = iota
	cardNext   // just under the top of the Playing Pile
	cardNear
	cardDeep
	cardStates
)

// Saved policies depend on every block's order, size and meaning.
var (
	relativeLayout inputs.Layout

	relStock   = relativeLayout.Line(draws + 1)
	relPlaying = relativeLayout.Line(20)
	relCard    = relativeLayout.Grid(cardStates*3, degrees)
	relDraw    = relativeLayout.Grid(draws+1, 2)
	relTop     = relativeLayout.Grid(3, degrees)
	// relMatches is by a card's state, its matches with the played card and the
	// covered top, and how many other tops it matches.
	relMatches = relativeLayout.Grid(cardStates*4*3, degrees)
)

// sight is the view, sorted for looking cards up.
type sight struct {
	matches *[64]uint64
	state   [PackSize]uint8
	tops    [Piles]uint8
	// left holds the cards that are not placed, apart from toPlay.
	left   uint64
	toPlay uint8
}

func (g *Game) fillRelative(view env.View, legal []env.Action, dst *env.Features) {
	v := view.(*View)
	s := sight{matches: &g.matches, tops: v.tops, toPlay: v.top(), left: allCards &^ v.stacked &^ cardBit(v.top())}
	for places := v.known; places != 0; places &= places - 1 {
		place := cardset.Lowest(places)
		s.state[v.seen[place]] = min(cardNext+(v.playing-place)/3, cardDeep)
	}

	dst.Reset()
	drawsLeft := int(v.stock) / drawSize
	dst.Shared = append(dst.Shared, relStock.Of(drawsLeft), relPlaying.Of(int(v.playing)))
	for cards := s.left; cards != 0; cards &= cards - 1 {
		card := cardset.Lowest(cards)
		dst.Shared = append(dst.Shared, relCard.At(3*int(s.state[card])+s.topsMatched(card, uint8(Unknown)), s.degree(card)))
	}
	for _, action := range legal {
		if action == Draw {
			dst.Index = append(dst.Index, relDraw.At(drawsLeft, inputs.Flag(len(legal) > 2)))
		} else {
			dst.Index = s.play(dst.Index, int(action))
		}
		dst.EndAction()
	}
}

// degree is the class of the number of cards left that match a card.
func (s *sight) degree(card uint8) int { return degree(s.matches[card&63] & s.left) }

// topsMatched counts up to two tops that match a card, leaving out the top except.
func (s *sight) topsMatched(card, except uint8) int {
	return min(cardset.Count(s.matches[card&63]&setOf(s.tops[:])&^cardBit(except)), 2)
}

func (s *sight) play(out []uint16, pile int) []uint16 {
	covered := s.tops[pile]
	out = append(out, relTop.At(0, s.degree(s.toPlay)), relTop.At(1, s.degree(covered)))
	for other, top := range s.tops {
		if other != pile {
			out = append(out, relTop.At(2, s.degree(top)))
		}
	}
	withPlayed, withCovered := s.matches[s.toPlay&63], s.matches[covered&63]
	for cards := s.left & (withPlayed | withCovered); cards != 0; cards &= cards - 1 {
		card := cardset.Lowest(cards)
		row := 4*int(s.state[card]) + int(cardset.Bit(withPlayed, card)+2*cardset.Bit(withCovered, card))
		out = append(out, relMatches.At(3*row+s.topsMatched(card, covered), s.degree(card)))
	}
	return out
}
