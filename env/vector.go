package env

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/usage"
)

// Autoreset says when a game that has ended starts its next deal. The modes
// are Gymnasium's.
type Autoreset uint8

const (
	// ResetSameStep deals again within the step that ends a game.
	ResetSameStep Autoreset = iota
	// ResetNextStep deals again in the following step, whose action it ignores.
	ResetNextStep
	// ResetNever waits for Restart. Until then the game ignores its actions,
	// earns nothing, and goes on showing how it ended.
	ResetNever
)

// OnIllegal says what an illegal action does.
type OnIllegal uint8

const (
	// IllegalFails makes Step return an error and change no game.
	IllegalFails OnIllegal = iota
	// IllegalLoses terminates the episode as a loss.
	IllegalLoses
	// IllegalIgnored leaves the game as it is, and is not counted as a step.
	IllegalIgnored
	// IllegalReplaced takes the legal action whose place among the legal ones
	// is the given action modulo their number.
	IllegalReplaced
)

// Vector steps many games at once, and starts a new deal in place of each
// that ends. Of n games, the i-th plays deals i, i+n, i+2n and so on, going
// round again after the last, so results do not depend on the workers. Each
// round draws the unknown cards of positions afresh.
type Vector struct {
	// Autoreset and OnIllegal may be set between any two calls.
	Autoreset Autoreset
	OnIllegal OnIllegal
	// MaxSteps, unless it is 0, truncates a game after that many calls of Step, whatever its rules.
	MaxSteps int
	// Stride, unless it is 0, is how many deals a game moves on by, in place of the number of games.
	Stride int
	// KeepActions has each game's actions kept, for Actions.
	KeepActions bool
	// NoEmptyMasks has a terminated game's mask allow every choice, as a softmax over none is NaN.
	NoEmptyMasks bool

	game                Game
	spec                Spec
	deals               Deals
	slots               []slot
	blocks              []block
	cells, choices      int
	started             bool
	fullMask, emptyMask []uint8
	// scaler is made for the first batch of floats.
	scaler *Scaler

	crew        *parallel.Crew
	check, step func(block int)
	// The arguments of the Step in progress.
	chosen []Action
	batch  *Batch
}

type slot struct {
	state State
	legal []Action
	// round counts the times that it has gone past the last deal.
	deal, round int
	isCopy      bool
	steps       int
	// ignored counts the illegal actions that were no steps.
	ignored int
	past    []Action
	// status is the state's, or Resigned after an illegal action has lost the game, or Truncated at MaxSteps.
	status Status
}

// block is the games that a worker takes at a time, with their scratch space.
type block struct {
	low, high int
	view      View
	deal      Deal
	cells     []uint8
	err       error
}

const (
	// blockSize games fill whole cache lines in every buffer, so that two
	// cores do not write to one line.
	blockSize = 64
	// gamesPerWorker is the fewest games that repay another core.
	gamesPerWorker = 256
	usualLegal     = 32
)

var errNotDealt = usage.Errorf("the games have not been dealt; reset them first")

// NewVector returns a Vector of n games that uses up to that many workers,
// or all cores for 0. Reset it before the first Step.
func NewVector(game Game, deals Deals, n, workers int) (*Vector, error) {
	if n < 1 || deals.Len() < 1 {
		return nil, usage.Errorf("a vector of %d games on %d deals: want at least one of each", n, deals.Len())
	}
	if game == nil {
		return nil, usage.Errorf("a vector needs a game")
	}
	if err := deals.Check(); err != nil {
		return nil, err
	}
	spec := game.Spec()
	v := &Vector{game: game, spec: spec, deals: deals, slots: make([]slot, n), cells: spec.ObservationSize(), choices: spec.MaskSize()}
	for low := 0; low < n; low += blockSize {
		v.blocks = append(v.blocks, block{
			low: low, high: min(low+blockSize, n), view: game.NewView(), deal: deals.NewDeal(spec), cells: make([]uint8, v.cells),
		})
	}
	v.fullMask, v.emptyMask = slices.Repeat([]uint8{1}, v.choices), make([]uint8, v.choices)
	v.crew = parallel.NewCrew(len(v.blocks), max(1, min(parallel.Workers(workers), n/gamesPerWorker)))
	v.check, v.step = v.eachBlock(v.checkBlock), v.eachBlock(v.stepBlock)
	return v, v.run(v.eachBlock(v.makeSlots))
}

func (v *Vector) makeSlots(b *block) error {
	legal := make([]Action, (b.high-b.low)*usualLegal)
	for i := range b.high - b.low {
		v.slots[b.low+i] = slot{state: v.game.NewState(), legal: legal[i*usualLegal:][:0:usualLegal]}
	}
	return nil
}

// Len returns the number of games.
func (v *Vector) Len() int { return len(v.slots) }

// Legal returns the legal actions of the i-th game, until the next Step: none
// if it has ended.
func (v *Vector) Legal(i int) []Action { return v.slots[i].legal }

// Episode returns the number of the deal that the i-th game is playing.
func (v *Vector) Episode(i int) int64 { return v.deals.Number(v.slots[i].deal) }

// Deal returns what the i-th game started from, unless it IsCopy.
func (v *Vector) Deal(i int) Deal {
	deal := v.deals.NewDeal(v.spec)
	v.deals.InRound(v.slots[i].round).Fill(deal, v.slots[i].deal)
	return deal
}

// Steps counts the actions that the i-th game has taken on its deal.
func (v *Vector) Steps(i int) int { return v.slots[i].steps }

// Actions returns the actions that the i-th game has taken, under KeepActions, until the next Step.
func (v *Vector) Actions(i int) []Action { return v.slots[i].past }

// State returns the i-th game's whole table, which the caller must not change.
func (v *Vector) State(i int) State { return v.slots[i].state }

// Reset starts every game on its first deal.
func (v *Vector) Reset(batch *Batch) error {
	first := make([]int, len(v.slots))
	for i := range first {
		first[i] = i
	}
	return v.ResetAt(first, batch)
}

// GoOn, in place of a deal's index, leaves a game that has been dealt as it is.
const GoOn = -1

// ResetAt is Reset, but gives the index among the deals at which each game starts.
func (v *Vector) ResetAt(first []int, batch *Batch) error {
	if len(first) != len(v.slots) || slices.Min(first) < GoOn || !v.started && slices.Contains(first, GoOn) {
		return usage.Errorf("got %d first deals, want one from 0 up for each of %d games", len(first), len(v.slots))
	}
	if err := v.prepare(batch); err != nil {
		return err
	}
	return v.changeAll(batch, func(b *block, i int) error {
		if first[i] == GoOn {
			return nil
		}
		v.slots[i].round = 0
		return v.start(b, i, first[i])
	})
}

// Restart moves the chosen games to their next deals, whether or not they
// have ended, and writes every game's row.
func (v *Vector) Restart(chosen []bool, batch *Batch) error {
	if err := v.checkCall(len(chosen), "choices", batch); err != nil {
		return err
	}
	return v.changeAll(batch, func(b *block, i int) error {
		if !chosen[i] {
			return nil
		}
		return v.startNext(b, i)
	})
}

// changeAll changes each game, and writes its row with no reward. After an error the games must be reset.
func (v *Vector) changeAll(batch *Batch, change func(b *block, i int) error) error {
	err := v.run(v.eachBlock(func(b *block) error {
		v.clearRows(b, batch)
		for i := b.low; i < b.high; i++ {
			if err := change(b, i); err != nil {
				return err
			}
			batch.report(i, 0, v.slots[i].status)
			v.observe(b, i, batch)
		}
		return nil
	}))
	v.started = err == nil
	return err
}

// Skip, in place of an action, leaves a game as it is, even one that has ended.
const Skip Action = 1<<16 - 1

// Step takes one action in each game, or its row if the observation has rows.
func (v *Vector) Step(actions []Action, batch *Batch) error {
	err := v.checkCall(len(actions), "actions", batch)
	v.chosen, v.batch = actions, batch
	if err == nil && v.OnIllegal == IllegalFails && v.spec.Rows == 0 {
		err = v.run(v.check)
	}
	if err == nil {
		err = v.run(v.step)
		// A deal that is no deal leaves the step half done.
		v.started = err == nil
	}
	v.chosen, v.batch = nil, nil
	return err
}

func (v *Vector) eachBlock(do func(*block) error) func(int) {
	return func(i int) {
		// Blocks share cache lines, so nothing is written unless it fails.
		if err := do(&v.blocks[i]); err != nil {
			v.blocks[i].err = err
		}
	}
}

// run does a task for every block, and returns the first block's error.
func (v *Vector) run(task func(int)) (err error) {
	v.crew.Run(task)
	for i := range slices.Backward(v.blocks) {
		if b := &v.blocks[i]; b.err != nil {
			err, b.err = b.err, nil
		}
	}
	return err
}

func (v *Vector) checkCall(count int, what string, batch *Batch) error {
	if !v.started {
		return errNotDealt
	}
	if count != len(v.slots) {
		return usage.Errorf("got %d %s, want one for each of %d games", count, what, len(v.slots))
	}
	return v.prepare(batch)
}

func (v *Vector) startNext(b *block, i int) error {
	return v.start(b, i, v.slots[i].deal+cmp.Or(v.Stride, len(v.slots)))
}

func (v *Vector) start(b *block, i, deal int) error {
	slot := &v.slots[i]
	v.moveTo(slot, deal)
	v.deals.InRound(slot.round).Fill(b.deal, slot.deal)
	if err := Start(slot.state, b.deal); err != nil {
		return fmt.Errorf("deal %d: %w", v.Episode(i), err)
	}
	slot.status, slot.isCopy = Playing, false
	slot.steps, slot.ignored, slot.past = 0, 0, slot.past[:0]
	return nil
}

func (v *Vector) moveTo(s *slot, deal int) {
	s.deal = deal
	if deal >= v.deals.Len() {
		s.deal, s.round = deal%v.deals.Len(), s.round+deal/v.deals.Len()
	}
}
