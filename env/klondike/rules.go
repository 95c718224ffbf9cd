package klondike

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/options"
	"github.com/patience-rl/patience/internal/usage"
)

// Unlimited, as Rules.Passes or Table.RedealsLeft, allows any number.
const Unlimited = -1

// The limits of the numeric options.
const (
	MaxPasses    = 255
	MaxStepLimit = 1_000_000
)

// Rules selects one Klondike game. Start from a preset: OnePass, Draw1 or Draw3.
type Rules struct {
	// Draw is the number of cards turned at once: 1 or 3.
	Draw int
	// Passes is the number of passes through the stock, or Unlimited.
	Passes int
	// AnyRuns lets any run move between piles, not only one card or all.
	AnyRuns bool
	// Return lets a foundation's top card go back to a pile.
	Return bool
	// Atomic makes each action one hand move, instead of a progress action.
	Atomic bool
	// MaxSteps truncates an atomic game. Progress games always terminate.
	MaxSteps int
	// RewardCards rewards each change in the share of cards placed, not the win.
	RewardCards bool
	// Open shows the player every card.
	Open bool
	// Observation is env.Cells, which "" means too, env.Planes or env.Moves.
	Observation string
}

// OnePass returns the preset "klondike": one card at a time, and no redeal.
func OnePass() Rules { return Rules{Draw: 1, Passes: 1, MaxSteps: 1000} }

// Draw1 returns the preset "klondike-draw1".
func Draw1() Rules {
	return Rules{Draw: 1, Passes: Unlimited, AnyRuns: true, Return: true, MaxSteps: 1000}
}

// Draw3 returns the preset "klondike-draw3", the game of the published results.
func Draw3() Rules {
	rules := Draw1()
	rules.Draw = 3
	return rules
}

func (r Rules) check() error {
	switch {
	case r.Draw != 1 && r.Draw != 3:
		return usage.Errorf("klondike: draw is %d, want 1 or 3", r.Draw)
	case r.Passes != Unlimited && (r.Passes < 1 || r.Passes > MaxPasses):
		return usage.Errorf("klondike: passes is %d, want 1 to %d or unlimited", r.Passes, MaxPasses)
	case r.MaxSteps < 1 || r.MaxSteps > MaxStepLimit:
		return usage.Errorf("klondike: max-steps is %d, want 1 to %d", r.MaxSteps, MaxStepLimit)
	}
	return nil
}

func (r Rules) items() []string {
	return []string{
		fmt.Sprint("draw=", r.Draw),
		"passes=" + options.Pick(r.Passes == Unlimited, strconv.Itoa(r.Passes), "unlimited"),
		"runs=" + options.Pick(r.AnyRuns, "one-or-all", "any"),
		"return=" + options.Pick(r.Return, "no", "yes"),
		"actions=" + options.Pick(r.Atomic, "progress", "atomic"),
		fmt.Sprint("max-steps=", r.MaxSteps),
		"reward=" + options.Pick(r.RewardCards, "win", "cards"),
		"view=" + options.Pick(r.Open, "hidden", "open"),
		"observation=" + cmp.Or(r.Observation, env.Cells),
	}
}

// id leaves out the default observation, as ids of version 1 had no such option.
func (r Rules) id() string {
	return strings.TrimSuffix("klondike-v1:"+strings.Join(r.items(), ","), ",observation=cells")
}

// name is the nearest preset, with the options that differ from it.
func (r Rules) name() string {
	switch {
	case r.Draw == 3:
		return options.Name("klondike-draw3", r.items(), Draw3().items())
	case r.Passes == Unlimited:
		return options.Name("klondike-draw1", r.items(), Draw1().items())
	}
	return options.Name("klondike", r.items(), OnePass().items())
}

// mode is Rules packed small, as every board carries a copy.
type mode uint8

const (
	drawThree mode = 1 << iota
	anyRuns
	mayReturn
	atomic
	openView
	// freeStock is set for progress actions with unlimited passes: the stock's
	// order is known, and one action plays any card that drawing brings up.
	freeStock
	asPlanes
	asMoves
)

func (r Rules) mode() mode {
	var m mode
	stockIsFree := !r.Atomic && r.Passes == Unlimited
	for bit, on := range []bool{r.Draw == 3, r.AnyRuns, r.Return, r.Atomic, r.Open, stockIsFree, r.Observation == env.Planes, r.Observation == env.Moves} {
		if on {
			m |= 1 << bit
		}
	}
	return m
}

func (m mode) observation() string {
	switch {
	case m.has(asPlanes):
		return env.Planes
	case m.has(asMoves):
		return env.Moves
	}
	return env.Cells
}

func (m mode) has(flag mode) bool { return m&flag != 0 }

// alike reports whether two legal actions put one card on either of two twins,
// between which it can then cross at will.
func (m mode) alike(a, b env.Action) bool {
	cardA, toA := splitAction(a)
	cardB, toB := splitAction(b)
	return m.has(anyRuns) && max(a, b) < Draw && cardA == cardB && toA != Foundation && toB != Foundation
}

func (m mode) drawSize() uint8 { return 1 + 2*uint8(m&drawThree) }
