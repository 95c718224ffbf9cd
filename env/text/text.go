// Package text lets a player that reads and writes text, such as a language
// model, play a game: it words each turn, and finds the move in a reply. Start at [Texts].
package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// Version names the wording of the texts and the reading of replies. A change to either needs a new one.
const Version = "text-v2"

// MostBadReplies in a row lose a game.
const MostBadReplies = 3

// Explainer is a Game that can be played in words.
type Explainer interface {
	env.Positioner
	// Explain states the rules in force, and how to read a position and a move. It has no blank line.
	Explain() string
	// MoveName names an action in one word of letters, digits and hyphens, or returns "" if it is never legal.
	MoveName(action env.Action) string
}

// Texts speaks for one game. It is safe for concurrent use.
type Texts struct {
	game  env.Game
	rules string
	// names goes by action, and actions by a name in lower case.
	names   []string
	actions map[string]env.Action
}

// New returns the texts of a game that is an Explainer.
func New(game env.Game) (*Texts, error) {
	explainer, ok := game.(Explainer)
	if !ok {
		return nil, usage.Errorf("%s cannot be played by text, as it is no text.Explainer", game.Spec().Name)
	}
	t := &Texts{game: game, rules: explainer.Explain() + fmt.Sprintf(howToAnswer, MostBadReplies), actions: map[string]env.Action{}}
	for action := range env.Action(game.Spec().Actions) {
		name := explainer.MoveName(action)
		t.names = append(t.names, name)
		if name != "" {
			t.actions[strings.ToLower(name)] = action
		}
	}
	return t, nil
}

const howToAnswer = "Each turn shows the table and the legal moves. A move that is the only legal one is made for you.\n" +
	"End your reply with one legal move in square brackets. %d replies in a row without a legal move lose the game.\n\n"

// Dialogue is how far one game's talk has come. The zero value begins a game.
type Dialogue struct {
	HasReplied bool `json:"has_replied"`
	// BadReplies counts those since the last move, and Complaint says what was wrong with the latest.
	BadReplies int    `json:"bad_replies"`
	Complaint  string `json:"complaint"`
}

// IsLost reports whether bad replies have lost the game.
func (d Dialogue) IsLost() bool { return d.BadReplies >= MostBadReplies }

// Moves names some actions, each as a reply that takes it.
func (t *Texts) Moves(actions []env.Action) []string {
	moves := make([]string, len(actions))
	for i, action := range actions {
		moves[i] = t.names[action]
	}
	return moves
}

// Turn returns what the player reads next. The first text of a game begins
// with the rules, and its only blank line ends them.
func (t *Texts) Turn(d Dialogue, view env.View, status env.Status) string {
	opening := d.Complaint
	if !d.HasReplied {
		opening = t.rules
	}
	closing := "You have lost."
	switch status {
	case env.Playing:
		closing = "Legal moves: " + strings.Join(t.Moves(view.Legal(nil)), ", ")
	case env.Won:
		closing = "You have won."
	}
	return opening + env.FormatView(t.game, view) + closing
}

// Hear returns the legal action that a reply names, and notes in d if there is
// none. No part of a reply gets into a later text.
func (t *Texts) Hear(d *Dialogue, reply string, legal []env.Action) (action env.Action, isLegal bool) {
	action, isNamed := t.answerOf(reply)
	if isNamed && slices.Contains(legal, action) {
		*d = Dialogue{HasReplied: true}
		return action, true
	}
	if isNamed {
		d.complain(t.names[action] + " is not legal here")
	} else {
		d.complain("Your answer is not one move")
	}
	return 0, false
}

// CutOff notes a reply that was stopped at a token limit, which is bad whatever it holds.
func (d *Dialogue) CutOff() { d.complain("Your reply was cut off at its token limit") }

func (d *Dialogue) complain(fault string) {
	d.HasReplied = true
	d.BadReplies++
	d.Complaint = fmt.Sprintf("%s, so nothing has changed. That is bad reply %d of the %d that lose the game.\n", fault, d.BadReplies, MostBadReplies)
}
