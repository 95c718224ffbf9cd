package klondike

import (
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/settings"
)

// Unlimited, as Rules.Passes or Table.RedealsLeft, allows any number.
const Unlimited = -1

// maxStepLimit is the most that Rules.MaxSteps can be.
const maxStepLimit = 1_000_000

// Rules selects one Klondike game. Start from a preset: OnePass, Draw1, Draw3, Vegas1 or Vegas3.
// A bool is true for the second of its choices. Ids list the fields in this order.
type Rules struct {
	Draw        int  `name:"draw" choices:"1 3" help:"cards turned at once"`
	Passes      int  `name:"passes" range:"1 255" unbounded:"unlimited" help:"passes through the stock"`
	AnyRuns     bool `name:"runs" choices:"one-or-all any" help:"which face-up cards move between piles"`
	Return      bool `name:"return" choices:"no yes" help:"a foundation's top card may go back to a pile"`
	Atomic      bool `name:"actions" choices:"progress atomic" help:"short sequences that cannot loop, or single hand moves"`
	MaxSteps    int  `name:"max-steps" range:"1 1000000" help:"where an atomic game is truncated"`
	RewardCards bool `name:"reward" choices:"win cards" help:"1 for a win, or each change in the share of cards placed"`
	Open        bool `name:"view" choices:"hidden open" help:"the player knows the cards seen so far, or all of them"`
	// Observation is env.Cells, which "" means too, env.Planes or env.Moves.
	Observation string `name:"observation" choices:"cells planes moves" help:"small numbers for each card, planes of 0 and 1, or facts of each legal action"`
}

// OnePass returns the preset "klondike": one card at a time, and no redeal.
func OnePass() Rules { return Rules{Draw: 1, Passes: 1, MaxSteps: 1000, Observation: env.Cells} }

// Draw1 returns the preset "klondike-draw1".
func Draw1() Rules {
	return Rules{Draw: 1, Passes: Unlimited, AnyRuns: true, Return: true, MaxSteps: 1000, Observation: env.Cells}
}

// Draw3 returns the preset "klondike-draw3", the game of the published results.
func Draw3() Rules {
	rules := Draw1()
	rules.Draw = 3
	return rules
}

// Vegas1 returns the preset "vegas-draw1": one pass, played for the cards placed.
func Vegas1() Rules {
	rules := OnePass()
	rules.AnyRuns, rules.RewardCards = true, true
	return rules
}

// Vegas3 returns the preset "vegas-draw3", which has three passes.
func Vegas3() Rules {
	rules := Vegas1()
	rules.Draw, rules.Passes = 3, 3
	return rules
}

// isVegas reports whether the cards are played as in a Vegas preset, whatever the actions and the view.
func (r Rules) isVegas() bool { return r.RewardCards && r.AnyRuns && !r.Return && r.Passes == r.Draw }

// id leaves out the default observation, as ids of version 1 had no such option.
func (r Rules) id() string {
	return strings.TrimSuffix(settings.Format("klondike-v1", &r, nil), ",observation=cells")
}

// redeals returns those that a deal begins with.
func (r Rules) redeals() uint8 {
	if r.Passes == Unlimited {
		return endlessRedeals
	}
	return uint8(r.Passes - 1)
}

// name is the nearest preset, with the options that differ from it.
func (r Rules) name() string {
	name, preset := "klondike", OnePass()
	switch {
	case r.isVegas() && r.Draw == 1:
		name, preset = "vegas-draw1", Vegas1()
	case r.isVegas():
		name, preset = "vegas-draw3", Vegas3()
	case r.Draw == 3:
		name, preset = "klondike-draw3", Draw3()
	case r.Passes == Unlimited:
		name, preset = "klondike-draw1", Draw1()
	}
	return settings.Format(name, &r, &preset)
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

func (m mode) has(flag mode) bool { return m&flag != 0 }

// alike reports whether two legal actions put one card on either of two twins,
// between which it can then cross at will.
func (m mode) alike(a, b env.Action) bool {
	cardA, toA := splitAction(a)
	cardB, toB := splitAction(b)
	return m.has(anyRuns) && max(a, b) < Draw && cardA == cardB && toA != Foundation && toB != Foundation
}

func (m mode) drawSize() uint8 { return 1 + 2*uint8(m&drawThree) }
