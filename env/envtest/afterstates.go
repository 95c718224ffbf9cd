package envtest

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/patience-rl/patience/env"
)

// listedPositions is wide enough that two listings of one position seldom stop at different places.
const listedPositions = 200

// lineChecker plays random lines, and holds them to what the game's own actions do.
type lineChecker struct {
	*checker
	env.Afterstates
	lister env.Lister
	view   env.View
	inputs env.Inputs
}

func (c *checker) checkLines(afterstates env.Afterstates, deal env.Deal) error {
	l := &lineChecker{c, afterstates, afterstates.NewLister(), c.game.NewView(), afterstates.NewInputs()}
	if err := c.state.Reset(deal); err != nil {
		return err
	}
	var last env.Afterstate
	for line := 0; c.state.Status() == env.Playing; line++ {
		c.state.ViewInto(l.view)
		count := l.lister.List(l.view, listedPositions)
		if count < 1 {
			return fmt.Errorf("line %d: a position with a legal action has no line", line)
		}
		ends, chosen := l.ends(count), c.rng.IntN(count)
		actions, reward := l.lister.Actions(nil, chosen), l.lister.End(ends[chosen], chosen)
		if err := errors.Join(l.play(actions, ends[chosen], reward), l.describes(ends[chosen]), l.follows(last, ends)); err != nil {
			return fmt.Errorf("line %d: %w", line, err)
		}
		last = ends[chosen]
	}
	return nil
}

func (l *lineChecker) ends(count int) (ends []env.Afterstate) {
	for i := range count {
		ends = append(ends, l.NewAfterstate())
		l.lister.End(ends[i], i)
	}
	return ends
}

// play takes a line's actions, and beside them on a table whose unseen cards lie otherwise.
func (l *lineChecker) play(actions []env.Action, end env.Afterstate, reward float64) error {
	l.view.SampleInto(l.other, &l.rng)
	shows := false
	for _, action := range actions {
		if shows || !l.look(l.state, 0).equals(l.look(l.other, 0)) {
			return errors.New("a card shows before the end of a line")
		}
		l.state.ViewInto(l.view)
		shows = l.lister.Step(l.NewAfterstate(), l.view, action)
		earned, err := l.state.Apply(action)
		if err != nil {
			return fmt.Errorf("a line's action fails: %w", err)
		}
		_, _ = l.other.Apply(action) // it looks the same
		reward -= earned
	}
	switch isOver := l.state.Status() != env.Playing; {
	case len(actions) == 0 || math.Abs(reward) > 1e-9:
		return fmt.Errorf("a line of %d actions claims %v more reward than they give", len(actions), reward)
	case shows != (end.Shows() > 0):
		return fmt.Errorf("a line shows %d cards by its afterstate, but Step says %v", end.Shows(), shows)
	case !shows && (end.Final() != isOver || !l.look(l.state, 0).equals(l.look(l.other, 0))):
		return errors.New("a line that claims to show no card does, or is wrong about the end of the game")
	}
	return nil
}

func (l *lineChecker) describes(end env.Afterstate) error {
	least, most := end.Bounds()
	if least > most || end.Final() && (least != 0 || most != 0) {
		return fmt.Errorf("an afterstate has the bounds %v and %v", least, most)
	}
	if end.Final() {
		return nil
	}
	end.Inputs(l.inputs)
	items := 0
	for i, group := range l.Groups {
		next := l.Rows
		if i+1 < len(l.Groups) {
			next = l.Groups[i+1].FirstRow
		}
		for item := range slices.Chunk(l.inputs[i], len(group.Facts)) {
			items++
			if len(item) < len(group.Facts) || int(item[0]) < group.FirstRow || int(item[0]) >= next || int(slices.Max(item)) >= l.Rows {
				return fmt.Errorf("one of %s has the rows %v, which its InputSet rules out", group.Name, item)
			}
		}
	}
	if unseen := len(end.Unseen(nil)); items > l.Items || len(l.inputs[0]) != unseen*len(l.Groups[0].Facts) {
		return fmt.Errorf("an afterstate has %d items, want at most %d, and in the first group one for each of %d unseen cards", items, l.Items, unseen)
	}
	return nil
}

// follows checks that the lines of a view are those after the last line, given the cards that showed, in some order.
func (l *lineChecker) follows(last env.Afterstate, ends []env.Afterstate) error {
	if last == nil {
		return nil
	}
	unseen := ends[0].Unseen(nil)
	shown := slices.DeleteFunc(last.Unseen(nil), func(card uint8) bool { return slices.Contains(unseen, card) })
	if len(shown) != last.Shows() {
		return fmt.Errorf("the line before was to show %d cards, and showed %v", last.Shows(), shown)
	}
	isSame := func(a, b env.Afterstate) bool { return a.Key() == b.Key() }
	for range 200 {
		if slices.EqualFunc(l.ends(l.lister.ListAfter(last, shown, listedPositions)), ends, isSame) {
			return nil
		}
		l.rng.Shuffle(shown)
	}
	return errors.New("ListAfter and List give other lines for one position")
}
