package match

import (
	"fmt"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/plaintext"
)

// Spelling is an action as hand moves, and in words.
type Spelling struct {
	Moves []string
	Words string
	// Card is the card that moves, or Hidden if the action only turns the stock.
	Card int
}

// spell describes an action that is legal in state.
func (p Pack) spell(state env.State, action env.Action) Spelling {
	text := string(state.AppendMoves(nil, action))
	s := Spelling{Moves: strings.Fields(text), Words: plaintext.Line(text), Card: Hidden}
	switch state := state.(type) {
	case *klondike.State:
		var view klondike.View
		state.ViewInto(&view)
		if move := view.Move(action); move.Card != klondike.Unknown {
			s.Card, s.Words = int(move.Card), p.klondikeWords(move, strings.Count(text, "draw"))
		}
	case *metro.State:
		if action != metro.Draw {
			var table metro.Table
			state.Table(&table)
			s.Card = int(table.Playing[len(table.Playing)-1])
			s.Words = fmt.Sprintf("%s → pile %d", p.Faces[s.Card].Name, action+1)
		}
	}
	if text == "" {
		s.Words = "resign"
	}
	return s
}

func (p Pack) klondikeWords(move klondike.Move, draws int) string {
	place := "foundation"
	if move.To != klondike.Foundation {
		place = fmt.Sprint("pile ", move.To+1)
	}
	words := p.Faces[move.Card].Name + " → " + place
	switch {
	case move.Frees:
		return words + ", frees a card"
	case move.Crosses:
		return words + ", shifts a card"
	case draws > 0:
		return fmt.Sprintf("%s (%s)", words, Count(draws, "draw"))
	}
	return words
}

// Count writes a number with its noun, as in "1 card" and "2 cards".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Outcome says in a sentence how the game stands.
func (m *Match) Outcome() string {
	placed := fmt.Sprintf("%d of %d cards placed", m.Placed(), m.Game.Spec().CardsToPlace)
	moves := Count(len(m.Moves()), "move")
	switch m.Status() {
	case env.Playing:
		return fmt.Sprintf("Unfinished after %s: %s.", moves, placed)
	case env.Won:
		return fmt.Sprintf("Won in %s: %s.", moves, placed)
	}
	return fmt.Sprintf("Lost (%s) after %s: %s.", m.Status(), moves, placed)
}

// Spell describes a legal action, without taking it.
func (m *Match) Spell(action env.Action) Spelling { return m.Pack.spell(m.state, action) }
