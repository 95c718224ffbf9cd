package metro

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/patience-rl/patience/env/internal/cardset"
	"github.com/patience-rl/patience/internal/usage"
)

// A saved state is the game's id, a newline, and this in little-endian order.
type saved struct {
	Version        uint8
	Tops           [Piles]uint8
	Playing, Stock uint8
	Known          uint64
	Cards          row
}

const savedVersion = 1

// MarshalBinary saves the whole table, with the game's id.
func (s *State) MarshalBinary() ([]byte, error) {
	record := saved{Version: savedVersion, Tops: s.tops, Playing: s.playing, Stock: s.stock, Known: s.known, Cards: s.cards}
	clear(record.Cards[s.playing : stockSize-s.stock])
	return binary.Append([]byte(s.game.spec.ID+"\n"), binary.LittleEndian, record)
}

// UnmarshalBinary restores a table saved under the same rules. After an error
// the state is unchanged.
func (s *State) UnmarshalBinary(data []byte) error {
	id, body, _ := bytes.Cut(data, []byte("\n"))
	if string(id) != s.game.spec.ID {
		return usage.Mismatchf("the saved state is of %.120q, want one of %s", id, s.game.spec.Name)
	}
	var record saved
	if n, err := binary.Decode(body, binary.LittleEndian, &record); err != nil || n != len(body) || !record.isValid() {
		return usage.Damagedf("the saved state is damaged, or from a later version")
	}
	s.restore(&record)
	return nil
}

func (s *State) restore(record *saved) {
	s.cards = record.Cards
	s.board = board{game: s.game, tops: record.Tops, playing: record.Playing, stock: record.Stock, known: record.Known, seen: unknownRow}
	s.stacked = allCards &^ setOf(record.unplaced())
	for place, card := range s.cards {
		if s.known>>place&1 != 0 {
			s.seen[place] = card
		}
	}
	if s.game.rules.Open {
		s.seen, s.known = s.cards, 1<<s.playing-1
	}
	s.settle()
}

func (r *saved) unplaced() []uint8 {
	return slices.Concat(r.Cards[:r.Playing], r.Cards[stockSize-r.Stock:])
}

func (r *saved) isValid() bool {
	if r.Version != savedVersion || int(r.Playing)+int(r.Stock) > stockSize || r.Stock%drawSize != 0 || r.Known>>r.Playing != 0 {
		return false
	}
	cards := append(r.unplaced(), r.Tops[:]...)
	return slices.Max(cards) < PackSize && cardset.Count(setOf(cards)) == len(cards)
}

func setOf(cards []uint8) (set uint64) {
	for _, card := range cards {
		set |= cardBit(card)
	}
	return set
}
