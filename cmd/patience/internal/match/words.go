package match

import (
	"fmt"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/plaintext"
)

// Spelling is an action as hand moves, and in words.
type Spelling struct {
	Action env.Action
	Moves  []string
	env.Description
}

// spell describes an action that is legal in state.
func spell(game env.Game, state env.State, action env.Action) Spelling {
	text := string(state.AppendMoves(nil, action))
	description := env.Description{Words: text, Card: env.NoCard}
	if describer, ok := game.(env.Describer); ok {
		description = describer.Describe(viewOf(game, state), action)
	}
	description.Words = plaintext.Line(description.Words)
	return Spelling{action, strings.Fields(text), description}
}

// Count writes a number with its noun, as in "1 card" and "2,000 cards".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return message.NewPrinter(language.English).Sprintf("%d %ss", n, noun)
}

// Money is the profit so far, as in -$17, or "" in a game that is not played for money.
func (m *Match) Money() string {
	scoring := env.ScoringOf(m.Game)
	if scoring.Stake == 0 {
		return ""
	}
	signed := fmt.Sprintf("%+.0f", scoring.Dollars(float64(m.Placed())))
	return signed[:1] + "$" + signed[1:]
}

// Outcome says in a sentence how the game stands.
func (m *Match) Outcome() string {
	placed := fmt.Sprintf("%d of %d cards placed", m.Placed(), m.Game.Spec().CardsToPlace)
	if money := m.Money(); money != "" {
		placed += ", " + money
	}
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
func (m *Match) Spell(action env.Action) Spelling { return spell(m.Game, m.state, action) }
