package env

import (
	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/usage"
)

// A line is a sequence of actions that ends just before a new card shows. Its
// afterstate is what the player knows then. A player can choose among a position's
// lines by the value of their afterstates, with no guess at a hidden card.

// Afterstater is a Game whose positions have lines.
type Afterstater interface {
	// Afterstates returns an error under rules that have none.
	Afterstates() (Afterstates, error)
}

// Afterstates is a game's way to list lines, and to describe their ends to a network.
type Afterstates struct {
	InputSet
	NewAfterstate func() Afterstate
	// NewLister returns one for a single goroutine. See [NewLister] for one that suits any game.
	NewLister func() Lister
	// GoodEnough, unless it is 0, is a chance of a win at which a player looks at no later line.
	GoodEnough float64
}

// FindAfterstates returns a game's afterstates, or says why it has none.
func FindAfterstates(game Game) (Afterstates, error) {
	afterstater, ok := game.(Afterstater)
	if !ok {
		return Afterstates{}, usage.Errorf("%s has no afterstates; docs/extending.md says how a game gets them", game.Spec().Name)
	}
	return afterstater.Afterstates()
}

// Afterstate is the end of a line. Like a View, it holds no hidden card.
type Afterstate interface {
	CopyFrom(src Afterstate)
	// Key is equal for afterstates with the same future, and all but never for others.
	Key() uint64
	// Final reports whether the game has ended.
	Final() bool
	// Bounds returns the reward that is sure to come under good play, and the most that may.
	Bounds() (least, most float64)
	// Shows counts the cards that show next. It is 0 if the game has ended, or if
	// the line stops at a draw of cards that were seen before, to keep listings small.
	Shows() int
	// Unseen appends the cards that may show, in ascending order. All are as likely.
	Unseen(dst []uint8) []uint8
	// Inputs overwrites dst, which came from InputSet.NewInputs, unless the game has ended.
	Inputs(dst Inputs)
}

// Lister lists a position's lines. It may leave out one that another is sure to equal.
type Lister interface {
	// List finds the lines of a view that has a legal action, and returns their
	// number, which is at least 1. It visits about so many positions on the way.
	List(view View, positions int) int
	// ListAfter is List for what follows an afterstate that is not final, if those
	// cards show, the last of them on top. If that ends the game, its one line is empty.
	ListAfter(end Afterstate, cards []uint8, positions int) int
	// End overwrites dst with the i-th line's afterstate, and returns the reward along the line.
	End(dst Afterstate, i int) (reward float64)
	// Actions appends the i-th line's actions. After ListAfter it may be called only if no card showed.
	Actions(dst []Action, i int) []Action
	// Step reports whether a legal action shows a card, and if so overwrites dst with its afterstate.
	Step(dst Afterstate, view View, action Action) bool
}

// MaxPositions is the most positions that a listing may be asked to visit.
const MaxPositions = 8000

// InputSet describes an afterstate as items, such as cards, in a few groups. Each
// of an item's facts is a row of an embedding table. The first group has an item
// for each of the unseen cards, in their order.
type InputSet struct {
	// Name has a version, and always means the same rows.
	Name string `json:"name"`
	Rows int    `json:"rows"`
	// Items is the most that an afterstate has, in all its groups.
	Items  int         `json:"items"`
	Groups []ItemGroup `json:"groups"`
}

// ItemGroup is one kind of item.
type ItemGroup struct {
	Name string `json:"name"`
	// FirstRow tells the groups apart: an item's first fact is at least that, and below the next group's.
	FirstRow int `json:"first_row"`
	// Facts says what each of an item's rows stands for.
	Facts []string `json:"facts"`
}

// Inputs holds each group's rows, item after item.
type Inputs [][]uint16

// NewInputs returns room for any afterstate's: each group's slice has the capacity for Items.
func (s InputSet) NewInputs() Inputs {
	inputs := make(Inputs, len(s.Groups))
	for i, group := range s.Groups {
		inputs[i] = make([]uint16, 0, s.Items*len(group.Facts))
	}
	return inputs
}

// Facts returns the most that an item has.
func (s InputSet) Facts() (most int) {
	for _, group := range s.Groups {
		most = max(most, len(group.Facts))
	}
	return most
}

// PadInputs overwrites dst, of Items × Facts, with the inputs as a user's network
// gets them: item after item, with 1 added to each row, as row 0 is padding.
func PadInputs[Row int16 | int32 | int64](dst []Row, set InputSet, inputs Inputs) {
	clear(dst)
	facts := set.Facts()
	for i, rows := range inputs {
		items := kernel.Items{Rows: rows, Facts: len(set.Groups[i].Facts)}
		kernel.Pad(kernel.Best(), dst, facts, items)
		dst = dst[len(rows)/items.Facts*facts:]
	}
}
