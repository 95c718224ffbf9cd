package env

import (
	"slices"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

// A game may offer any of these small interfaces, and whoever needs one asks.
// The others are Encoder, Featurer, Describer, DealReader and Positioner.

// Progresser is a State that can say how near a win it came, from 0 to 1, by
// a better measure than the cards placed. Trainers use it to rank losses.
type Progresser interface {
	Progress() float64
}

// Progress says how near a win a state is: by its own measure if it is a
// Progresser, and otherwise by the share of its game's cardsToPlace.
func Progress(state State, cardsToPlace int) float64 {
	if progresser, ok := state.(Progresser); ok {
		return progresser.Progress()
	}
	return float64(state.Placed()) / float64(cardsToPlace)
}

// Scoring says what a game is played for. The zero value is for the win alone.
type Scoring struct {
	// Cards is set if the reward is the share of the cards placed.
	Cards bool `json:"by_cards"`
	// Stake is what a game costs, and Payout what each card placed pays, in
	// dollars. Both are 0 in a game that is not played for money.
	Stake  float64 `json:"stake,omitempty"`
	Payout float64 `json:"payout,omitempty"`
}

// Dollars returns the profit of a game in which so many cards are placed.
func (s Scoring) Dollars(cards float64) float64 { return s.Payout*cards - s.Stake }

// Scored is a Game that may be played for something other than the win.
type Scored interface {
	Scoring() Scoring
}

// ScoringOf returns what a game is played for.
func ScoringOf(game Game) Scoring {
	if scored, ok := game.(Scored); ok {
		return scored.Scoring()
	}
	return Scoring{}
}

// StepLimited is a Game that can say how long its episodes may last, so that
// work which would not fit in memory is refused before it starts.
type StepLimited interface {
	StepLimit() int
}

// Truncatable is a View that can list the actions which a step limit took away.
type Truncatable interface {
	LegalBeyondLimit(dst []Action) []Action
}

// MaskedActions appends the actions that a mask shows. They are the legal ones,
// but a truncated game shows those of its position, to bootstrap a value from.
func MaskedActions(dst []Action, view View, status Status) []Action {
	if status == Truncated {
		if truncatable, ok := view.(Truncatable); ok {
			return truncatable.LegalBeyondLimit(dst)
		}
	}
	return view.Legal(dst)
}

// Blockable is a View of a game that is lost when one card cannot be played.
type Blockable interface {
	// Blocker returns that card, or NoCard if the game is not so lost.
	Blocker() int
}

// Warner is a Game that has remarks on its options, such as a likely typing mistake.
type Warner interface {
	Warnings() []string
}

// Plannable is a Game that the search agent can play.
type Plannable interface {
	// CanLoop reports whether actions can undo each other, which rules a search out.
	CanLoop() bool
	// Unseen counts the cards that the player has not seen.
	Unseen(view View) int
	// Alike reports whether two legal actions lead to the same chances.
	Alike(a, b Action) bool
}

// HandPlayable is a Game whose actions may each be several hand moves.
type HandPlayable interface {
	// ByHand returns the game with the same rules whose actions are single hand
	// moves: itself, if its own are.
	ByHand() Game
	// ParseMove returns that game's action for a hand move, legal or not.
	ParseMove(text string) (Action, error)
	// CopyTable sets dst, a state of this game, to the position of src, a state of that one.
	CopyTable(dst, src State) error
}

// ByHand returns the game in which a person plays game, one hand move at a time.
func ByHand(game Game) Game {
	if playable, ok := game.(HandPlayable); ok {
		return playable.ByHand()
	}
	return game
}

// LegalMoves spells each legal action of a state, in ascending order.
func LegalMoves(state State) (moves []string) {
	for _, action := range state.Legal(nil) {
		moves = append(moves, string(state.AppendMoves(nil, action)))
	}
	return moves
}

// FindMove returns the legal action for a hand move, in a game that came from
// ByHand. It returns false for a draw that comes after the game is lost: by hand
// that is as soon as drawing is futile, but a record may draw on to the end.
func FindMove(game Game, state State, move string) (action Action, found bool, err error) {
	move = strings.TrimSpace(move)
	if playable, ok := game.(HandPlayable); ok {
		if action, err = playable.ParseMove(move); err != nil {
			return 0, false, err
		}
		if slices.Contains(state.Legal(nil), action) {
			return action, true, nil
		}
		if state.Status() == Stuck && (strings.EqualFold(move, "draw") || strings.EqualFold(move, "redeal")) {
			return 0, false, nil
		}
	}
	legal := LegalMoves(state)
	if len(legal) == 0 {
		return 0, false, usage.Errorf("%.20q comes after the end of the game", move)
	}
	i := slices.IndexFunc(legal, func(name string) bool { return strings.EqualFold(name, move) })
	if i < 0 {
		return 0, false, usage.Errorf("%.20q is not legal here; the legal moves are %s", move, strings.Join(legal, ", "))
	}
	return state.Legal(nil)[i], true, nil
}
