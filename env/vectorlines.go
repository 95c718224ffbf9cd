package env

import (
	"fmt"
	"slices"

	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/usage"
)

// MaxLinesBytes bounds the inputs of one listing of a LineVector.
const MaxLinesBytes = 4 << 30

// Listing bounds the lines of each position: by the Positions that are visited, and the Most that are kept.
type Listing struct {
	Positions int `json:"positions"`
	Most      int `json:"max_lines"`
}

// Check refuses a listing whose inputs for so many positions might not fit in memory.
func (l Listing) Check(set InputSet, count int) error {
	if min(l.Positions, l.Most) < 1 || max(l.Positions, l.Most) > MaxPositions {
		return usage.Errorf("got a listing of %d positions and %d lines, want 1 to %d of each", l.Positions, l.Most, MaxPositions)
	}
	if bytes := count * l.Most * set.Items * set.Facts() * 4; bytes > MaxLinesBytes {
		return usage.Errorf("up to %d lines for each of %d positions would take %d MiB, and the limit is %d; take fewer at once, or lower max_lines",
			l.Most, count, bytes>>20, MaxLinesBytes>>20)
	}
	return nil
}

// Lines holds the caller's buffers, with a row for each line.
type Lines struct {
	// Inputs has each line's afterstate as PadInputs writes it, or only padding if the line is Final.
	Inputs []int32
	// Games has the number of each line's position, in ascending order.
	Games   []int32
	Rewards []float32
	Final   []bool
}

// LineVector plays the games of a Vector a line at a time, and deals again where one has ended.
type LineVector struct {
	*Vector
	afterstates Afterstates
	listing     Listing
	workers     int
	// now has the games' lines, by block, and outcomes those of the latest call of Outcomes.
	now, outcomes []*lineBlock
}

// lineBlock holds the lines of some positions, and the scratch space of one worker.
type lineBlock struct {
	// first is the number of its first line among all.
	first  int
	lines  []listedLine
	lister Lister
	inputs Inputs
}

type listedLine struct {
	end     Afterstate
	reward  float32
	game    int32
	actions []Action
}

// NewLineVector lists the lines of a Vector that has been dealt, on up to so many workers, or all cores for 0.
func NewLineVector(v *Vector, listing Listing, workers int) (*LineVector, error) {
	afterstates, err := FindAfterstates(v.game)
	if err != nil {
		return nil, err
	}
	if err := listing.Check(afterstates.InputSet, v.Len()); err != nil {
		return nil, err
	}
	l := &LineVector{Vector: v, afterstates: afterstates, listing: listing, workers: parallel.Workers(workers)}
	l.now = l.grow(nil, len(v.blocks))
	// Lines take long enough to repay a core for each block.
	v.crew = parallel.NewCrew(len(v.blocks), min(l.workers, len(v.blocks)))
	return l, l.advance(func(*block, int, *lineBlock) error { return nil })
}

func (l *LineVector) grow(blocks []*lineBlock, count int) []*lineBlock {
	for len(blocks) < count {
		blocks = append(blocks, &lineBlock{lister: l.afterstates.NewLister(), inputs: l.afterstates.NewInputs()})
	}
	return blocks[:count]
}

// advance changes each game, and then lists its lines.
func (l *LineVector) advance(change func(b *block, i int, lines *lineBlock) error) error {
	defer numberLines(l.now)
	return l.run(l.eachBlock(func(b *block) error {
		lines := l.now[b.low/blockSize]
		for i := b.low; i < b.high; i++ {
			if err := change(b, i, lines); err != nil {
				return fmt.Errorf("game %d: %w", i, err)
			}
		}
		lines.lines = lines.lines[:0]
		for i := b.low; i < b.high; i++ {
			l.slots[i].state.ViewInto(b.view)
			l.keep(lines, i, lines.lister.List(b.view, l.listing.Positions), true)
		}
		return nil
	}))
}

// keep takes the shortest of the latest listing's lines, and its last, which may be the one that ends the game.
func (l *LineVector) keep(b *lineBlock, game, count int, withActions bool) {
	for kept := range min(count, l.listing.Most) {
		i := kept
		if kept == l.listing.Most-1 {
			i = count - 1
		}
		b.lines = slices.Grow(b.lines, 1)[:len(b.lines)+1]
		line := &b.lines[len(b.lines)-1]
		if line.end == nil {
			line.end = l.afterstates.NewAfterstate()
		}
		line.game, line.reward = int32(game), float32(b.lister.End(line.end, i))
		if withActions {
			line.actions = b.lister.Actions(line.actions[:0], i)
		}
	}
}

func numberLines(blocks []*lineBlock) (count int) {
	for _, b := range blocks {
		b.first = count
		count += len(b.lines)
	}
	return count
}

// line returns one of the games' lines by its number, or nil.
func (l *LineVector) line(number int64) *listedLine {
	after, _ := slices.BinarySearchFunc(l.now, number+1, func(b *lineBlock, next int64) int { return int(int64(b.first) - next) })
	if after == 0 || number-int64(l.now[after-1].first) >= int64(len(l.now[after-1].lines)) {
		return nil
	}
	return &l.now[after-1].lines[number-int64(l.now[after-1].first)]
}

// Step plays one line in each game, given their numbers among all. Of the batch it writes only the rewards and how games ended.
func (l *LineVector) Step(choices []int64, batch *Batch) error {
	if err := l.checkCall(len(choices), "choices", batch); err != nil {
		return err
	}
	for i, choice := range choices {
		if line := l.line(choice); line == nil || int(line.game) != i {
			return usage.Errorf("game %d: line %d is not one of its own; choose by best, or where games is %d", i, choice, i)
		}
	}
	return l.advance(func(b *block, i int, lines *lineBlock) error {
		slot, sum := &l.slots[i], 0.0
		for _, action := range lines.lines[int(choices[i])-lines.first].actions {
			reward, err := l.apply(slot, action)
			if err != nil {
				return err
			}
			sum += reward
		}
		batch.report(i, sum, slot.status)
		if slot.status == Playing {
			return nil
		}
		return l.startNext(b, i)
	})
}

// Outcome is one way in which the game may go on after a line. All of that line's are as likely.
type Outcome struct {
	// Choice is the line's place among those that were asked about.
	Choice int32
	// Cards has those that show, the top one first, and then -1.
	Cards [3]int32
}

// Outcomes lists what follows some of the games' lines, for each card that may show on top. It draws any
// under that by seed. A line that shows no card has one outcome, and one that ends the game none.
func (l *LineVector) Outcomes(choices []int64, seed uint64) (outcomes []Outcome, _ error) {
	var unseen []uint8
	for i, choice := range choices {
		line := l.line(choice)
		if line == nil {
			return nil, usage.Errorf("there is no line %d", choice)
		}
		unseen = line.end.Unseen(unseen[:0])
		outcomes = appendOutcomes(outcomes, int32(i), line.end, unseen, seed)
		if err := l.listing.Check(l.afterstates.InputSet, len(outcomes)); err != nil {
			return nil, err
		}
	}
	l.outcomes = l.grow(l.outcomes, (len(outcomes)+outcomesInBlock-1)/outcomesInBlock)
	l.onAllCores(l.outcomes, func(at int, b *lineBlock) {
		b.lines = b.lines[:0]
		for i := at * outcomesInBlock; i < min((at+1)*outcomesInBlock, len(outcomes)); i++ {
			end, cards := l.line(choices[outcomes[i].Choice]).end, make([]uint8, 0, 3)
			for _, card := range slices.Backward(outcomes[i].Cards[:end.Shows()]) {
				cards = append(cards, uint8(card))
			}
			l.keep(b, i, b.lister.ListAfter(end, cards, l.listing.Positions), false)
		}
	})
	return outcomes, nil
}

const outcomesInBlock = 512

func appendOutcomes(dst []Outcome, choice int32, end Afterstate, unseen []uint8, seed uint64) []Outcome {
	none := Outcome{choice, [3]int32{-1, -1, -1}}
	if end.Shows() == 0 && !end.Final() {
		return append(dst, none)
	}
	for top := 0; top < len(unseen) && end.Shows() > 0; top++ {
		outcome, rng := none, NewRand(seed, uint64(unseen[top]))
		outcome.Cards[0] = int32(unseen[top])
		for drawn := 1; drawn < end.Shows(); {
			if card := int32(unseen[rng.IntN(len(unseen))]); !slices.Contains(outcome.Cards[:], card) {
				outcome.Cards[drawn] = card
				drawn++
			}
		}
		dst = append(dst, outcome)
	}
	return dst
}

func (l *LineVector) onAllCores(blocks []*lineBlock, do func(at int, b *lineBlock)) {
	crew := l.crew
	if len(blocks) != len(l.blocks) {
		crew = parallel.NewCrew(len(blocks), max(min(l.workers, len(blocks)), 1))
	}
	crew.Run(func(at int) { do(at, blocks[at]) })
}

// Write returns the number of the games' lines, or of those of the latest outcomes. It writes them if dst has the room.
func (l *LineVector) Write(dst Lines, ofOutcomes bool) (count int) {
	blocks, size := l.now, l.afterstates.Items*l.afterstates.Facts()
	if ofOutcomes {
		blocks = l.outcomes
	}
	count = numberLines(blocks)
	if count == 0 || count > min(len(dst.Inputs)/size, len(dst.Games), len(dst.Rewards), len(dst.Final)) {
		return count
	}
	l.onAllCores(blocks, func(_ int, b *lineBlock) {
		for i, line := range b.lines {
			at := b.first + i
			dst.Games[at], dst.Rewards[at], dst.Final[at] = line.game, line.reward, line.end.Final()
			var inputs Inputs
			if !dst.Final[at] {
				inputs = b.inputs
				line.end.Inputs(inputs)
			}
			PadInputs(dst.Inputs[at*size:][:size], l.afterstates.InputSet, inputs)
		}
	})
	return count
}
