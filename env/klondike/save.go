package klondike

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// A saved state is the game's id, a newline, and this in little-endian order.
type saved struct {
	Version              uint8
	Status               env.Status
	Steps                uint32
	Redeals, UnseenStock uint8
	Foundations          [4]uint8
	// Lengths are those of Table.stacks, whose cards follow one another in Cards.
	Lengths [stackCount]uint8
	Cards   [packSize]Card
}

const savedVersion = 1

const stackCount = 2*Piles + 2

func (t *Table) stacks() [stackCount]*[]Card {
	stacks := [stackCount]*[]Card{&t.Waste, &t.Stock}
	for i := range t.Piles {
		stacks[2+2*i], stacks[3+2*i] = &t.Piles[i].Down, &t.Piles[i].Up
	}
	return stacks
}

// MarshalBinary saves the whole table, with the game's id.
func (s *State) MarshalBinary() ([]byte, error) {
	var t Table
	s.Table(&t)
	record := saved{Version: savedVersion, Status: s.status, Steps: s.steps, Redeals: s.redeals, UnseenStock: s.unseen}
	for suit, count := range t.Foundations {
		record.Foundations[suit] = uint8(count)
	}
	cards := record.Cards[:0]
	for i, stack := range t.stacks() {
		record.Lengths[i] = uint8(len(*stack))
		cards = append(cards, *stack...)
	}
	return binary.Append([]byte(s.game.spec.ID+"\n"), binary.LittleEndian, record)
}

// UnmarshalBinary restores a table saved under the same rules. After an error
// the state is unchanged.
func (s *State) UnmarshalBinary(data []byte) error {
	id, body, _ := bytes.Cut(data, []byte("\n"))
	if string(id) != s.game.spec.ID {
		return usage.Mismatchf("the saved state is of %.120q, want one of %s", id, s.game.spec.ID)
	}
	damaged := usage.Damagedf("the saved state is damaged, or from a later version")
	var record saved
	if n, err := binary.Decode(body, binary.LittleEndian, &record); err != nil || n != len(body) || record.Version != savedVersion {
		return damaged
	}
	t := Table{UnseenStock: int(record.UnseenStock), RedealsLeft: int(record.Redeals)}
	if record.Redeals == endlessRedeals {
		t.RedealsLeft = Unlimited
	}
	for suit, count := range record.Foundations {
		t.Foundations[suit] = int(count)
	}
	cards := record.Cards[:]
	for i, stack := range t.stacks() {
		if int(record.Lengths[i]) > len(cards) {
			return damaged
		}
		*stack, cards = slices.Clone(cards[:record.Lengths[i]]), cards[record.Lengths[i]:]
	}
	restored := *s
	if err := restored.SetTable(&t); err != nil {
		return usage.Damagedf("the saved state is damaged: %w", err)
	}
	restored.steps = record.Steps
	restored.settle()
	if restored.other == Resign && record.Status == env.Resigned {
		restored.end(env.Resigned)
	}
	if restored.status != record.Status {
		return damaged
	}
	*s = restored
	return nil
}
