package envtest

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/patience-rl/patience/env"
)

// These checks do not trust the game to say what is hidden. Two places of a deal
// are hidden if swapping their cards changes nothing that the player has been
// shown. Shuffling those places then gives other tables that look the same.

const (
	// hiddenEpisodes is how many episodes are checked, each a little further on.
	hiddenEpisodes = 3
	// lookalikes is how many other tables have their views compared.
	lookalikes = 8
	// samples is how many tables of each kind are played on, for up to stepsOn steps.
	samples = 3000
	stepsOn = 6
	// mostDeviations is in standard deviations. Chance exceeds it for fewer than one count in 30 million.
	mostDeviations = 6
)

// history is a game up to a position, as the player was shown it.
type history struct {
	*checker
	deal    env.Deal
	actions []env.Action
	// shown holds what there was to see before each action, and after the last.
	shown []glance
	// hidden holds groups of places in the deal, whose cards can be swapped unnoticed.
	hidden [][]int

	view env.View
	now  glance
}

type glance struct {
	observation []uint8
	legal       []env.Action
}

// hiddenCards checks the position before one step of a finished game.
func (c *checker) hiddenCards(deal env.Deal, actions []env.Action, step int) error {
	h := &history{checker: c, deal: deal, actions: actions[:step], view: c.game.NewView()}
	h.now.observation = make([]uint8, c.encodings[0].Spec.ObservationSize())
	h.replay(deal, func(int) bool {
		h.glanceAt(c.state)
		h.shown = append(h.shown, glance{slices.Clone(h.now.observation), slices.Clone(h.now.legal)})
		return true
	})
	view := c.game.NewView()
	c.state.ViewInto(view)
	h.findHidden()
	if len(h.hidden) == 0 {
		return nil
	}
	if err := h.holdsNoHiddenCard(view); err != nil {
		return err
	}
	// Going no further than the game did keeps clear of a step limit, which a sample need not count.
	return h.samplesAreUniform(view, min(stepsOn, len(actions)-step))
}

func (h *history) glanceAt(state env.State) {
	state.ViewInto(h.view)
	h.encodings[0].Encode(h.view, h.now.observation)
	h.now.legal = h.view.Legal(h.now.legal[:0])
}

// replay takes the actions on a deal, and reports whether all were legal and every position passed.
func (h *history) replay(deal env.Deal, passes func(step int) bool) bool {
	if h.state.Reset(deal) != nil {
		return false
	}
	for step, action := range h.actions {
		if !passes(step) {
			return false
		}
		if _, err := h.state.Apply(action); err != nil {
			return false
		}
	}
	return passes(len(h.actions))
}

func (h *history) looksAsItDid(step int) bool {
	h.glanceAt(h.state)
	return bytes.Equal(h.now.observation, h.shown[step].observation) && slices.Equal(h.now.legal, h.shown[step].legal)
}

func (h *history) endsAsItDid(step int) bool { return step < len(h.actions) || h.looksAsItDid(step) }

func (h *history) findHidden() {
	var groups [][]int
	for place := range h.deal {
		swapsWith := func(other int) bool {
			swapped := slices.Clone(h.deal)
			swapped[place], swapped[other] = swapped[other], swapped[place]
			return h.replay(swapped, h.looksAsItDid)
		}
		joined := []int{place}
		groups = slices.DeleteFunc(groups, func(group []int) bool {
			joins := slices.ContainsFunc(group, swapsWith)
			if joins {
				joined = append(joined, group...)
			}
			return joins
		})
		groups = append(groups, joined)
	}
	h.hidden = slices.DeleteFunc(groups, func(group []int) bool { return len(group) == 1 })
}

// reshuffled returns the deal with its hidden cards in a random order.
func (h *history) reshuffled() env.Deal {
	deal := slices.Clone(h.deal)
	for _, group := range h.hidden {
		for i, place := range group {
			other := group[h.rng.IntN(i+1)]
			deal[place], deal[other] = deal[other], deal[place]
		}
	}
	return deal
}

func (h *history) holdsNoHiddenCard(view env.View) error {
	// A view that holds a function equals no other, so only its samples can tell.
	isComparable := h.replay(h.deal, h.endsAsItDid) && reflect.DeepEqual(h.freshView(), view)
	for try := range uint64(lookalikes) {
		if !h.replay(h.reshuffled(), h.looksAsItDid) {
			continue
		}
		other := h.freshView()
		if isComparable && !reflect.DeepEqual(other, view) || !bytes.Equal(h.savedSample(other, try), h.savedSample(view, try)) {
			return errors.New("the view holds a hidden card: two deals that gave the same observations all along have different views")
		}
	}
	return nil
}

func (h *history) freshView() env.View {
	view := h.game.NewView()
	h.state.ViewInto(view)
	return view
}

func (h *history) savedSample(view env.View, seed uint64) []byte {
	sample, rng := h.game.NewState(), env.NewRand(seed)
	view.SampleInto(sample, &rng)
	saved, _ := sample.MarshalBinary() // saving has its own check
	return saved
}

// change is a cell of the observation taking a new value, so many steps on.
type change struct{ step, cell, value int32 }

// samplesAreUniform plays on from the view's samples and from reshuffled deals,
// which are uniform, and demands that each change comes as often in both.
func (h *history) samplesAreUniform(view env.View, steps int) error {
	dealt, sampled, tables := map[change]int{}, map[change]int{}, 0
	for range samples {
		if !h.replay(h.reshuffled(), h.endsAsItDid) {
			continue
		}
		tables++
		h.playOn(h.state, steps, dealt)
		view.SampleInto(h.other, &h.rng)
		h.playOn(h.other, steps, sampled)
	}
	var worst change
	most := 0.0
	for _, counts := range []map[change]int{dealt, sampled} {
		for each := range counts {
			a, b := float64(dealt[each]), float64(sampled[each])
			if deviations := math.Abs(a-b) / math.Sqrt(a+b); deviations > most {
				worst, most = each, deviations
			}
		}
	}
	if most > mostDeviations {
		return fmt.Errorf("the view's samples are not uniform: at step %d from there, cell %d becomes %d in %d of %d samples, and in %d of as many fair deals",
			worst.step+1, worst.cell, worst.value, sampled[worst], tables, dealt[worst])
	}
	return nil
}

// playOn counts the changes that follow, under choices that are the same each time.
func (h *history) playOn(state env.State, steps int, counts map[change]int) {
	choices := env.NewRand(uint64(len(h.actions)))
	h.glanceAt(state)
	before := slices.Clone(h.now.observation)
	for step := 0; step < steps && len(h.now.legal) > 0; step++ {
		_, _ = state.Apply(h.now.legal[choices.IntN(len(h.now.legal))]) // legal actions have their own check
		h.glanceAt(state)
		for cell, value := range h.now.observation {
			if value != before[cell] {
				counts[change{int32(step), int32(cell), int32(value)}]++
				before[cell] = value
			}
		}
	}
}
