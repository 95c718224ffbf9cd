// Package envtest checks that a game keeps the promises of package env.
// Start at [Check]; hidden.go has the checks of what a view may know, and afterstates.go those of lines.
package envtest

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/patience-rl/patience/env"
)

// maxSteps is where an episode counts as endless.
const maxSteps = 1 << 20

// Check plays that many seeded random games, and returns the first broken
// promise, or nil. Call it from a test of your own game.
//
// At one position of each of the first three games, it also shuffles the cards
// that the observations have not shown. The view must not change with them, and
// its samples must be uniform in the cards that the next six steps turn up.
func Check(game env.Game, episodes int) error {
	c := &checker{
		game: game, spec: game.Spec(), sets: env.FeatureSets(game), encodings: env.Encodings(game), rng: env.NewRand(1),
		state: game.NewState(), other: game.NewState(),
	}
	own := env.Encoding{Spec: c.spec, Encode: env.View.Encode}
	c.encodings = append(c.encodings, own)
	for _, encoding := range c.encodings {
		if err := checkSpec(encoding.Spec); err != nil {
			return fmt.Errorf("spec: %w", err)
		}
	}
	deal := c.spec.NewDeal()
	if c.state.Reset(deal[1:]) == nil || c.state.Reset(make(env.Deal, len(deal))) == nil {
		return errors.New("a deal with a card missing or doubled is accepted")
	}
	for number := range int64(episodes) {
		env.Train.Fill(deal, number)
		if err := c.episode(deal); err != nil {
			return fmt.Errorf("train deal %d: %w", number, err)
		}
		if afterstates, err := env.FindAfterstates(game); err == nil {
			if err := c.checkLines(afterstates, deal); err != nil {
				return fmt.Errorf("train deal %d: %w", number, err)
			}
		}
		if number < hiddenEpisodes {
			step := len(c.taken) * int(number) / hiddenEpisodes
			if err := c.hiddenCards(deal, c.taken, step); err != nil {
				return fmt.Errorf("train deal %d: step %d: %w", number, step, err)
			}
		}
	}
	return nil
}

func checkSpec(spec env.Spec) error {
	if spec.ID == "" || spec.Name == "" || spec.Encoding == "" || spec.ActionSet == "" {
		return errors.New("its ID, Name, Encoding or ActionSet is empty")
	}
	if spec.Actions < 1 || len(spec.Cards) < 2 || len(spec.Cards) > 256 || spec.CardsToPlace < 1 {
		return errors.New("want an action, 2 to 256 cards, and a card to place")
	}
	cells := 0
	for _, field := range spec.Fields {
		if field.Offset != cells {
			return fmt.Errorf("field %s begins at cell %d, want %d", field.Name, field.Offset, cells)
		}
		cells += field.Length
	}
	if cells != spec.ObservationSize() {
		return fmt.Errorf("the fields cover %d cells of %d", cells, spec.ObservationSize())
	}
	if deal, err := spec.ParseDeal(spec.FormatDeal(spec.NewDeal())); err != nil || !slices.Equal(deal, spec.NewDeal()) {
		return errors.New("a written deal does not read back")
	}
	return nil
}

type checker struct {
	game env.Game
	spec env.Spec
	sets []env.FeatureSet
	// encodings ends with the view's own.
	encodings    []env.Encoding
	rng          env.Rand
	state, other env.State
	// taken holds the actions of the latest episode.
	taken []env.Action
}

// sight is all that a player can get from a state's view.
type sight struct {
	view         env.View
	legal        []env.Action
	observations [][]uint8
	features     []env.Features
}

func (c *checker) look(state env.State, dirt uint8) sight {
	s := sight{view: c.game.NewView()}
	state.ViewInto(s.view)
	s.observations, s.legal = c.encode(s.view, dirt), s.view.Legal(nil)
	s.features = make([]env.Features, len(c.sets))
	for i, set := range c.sets {
		set.Fill(s.view, s.legal, &s.features[i])
	}
	return s
}

// encode writes each encoding over a buffer full of dirt.
func (c *checker) encode(view env.View, dirt uint8) (observations [][]uint8) {
	for _, encoding := range c.encodings {
		observation := bytes.Repeat([]uint8{dirt}, encoding.Spec.ObservationSize())
		encoding.Encode(view, observation)
		observations = append(observations, observation)
	}
	return observations
}

func (s sight) equals(other sight) bool {
	return slices.Equal(s.legal, other.legal) && slices.EqualFunc(s.observations, other.observations, bytes.Equal) && reflect.DeepEqual(s.features, other.features)
}

func (c *checker) episode(deal env.Deal) error {
	if err := c.state.Reset(deal); err != nil {
		return err
	}
	if c.state.Status() != env.Playing {
		return errors.New("the game is over before its first step")
	}
	c.taken = c.taken[:0]
	for step := range maxSteps {
		seen := c.look(c.state, 0)
		for _, check := range []func(sight) error{c.legalActions, c.withinSpec, c.samples, c.saving, c.illegalActions, c.step} {
			if err := check(seen); err != nil {
				return fmt.Errorf("step %d: %w", step, err)
			}
		}
		if len(seen.legal) == 0 {
			return nil
		}
	}
	return errors.New("the episode does not end")
}

func (c *checker) legalActions(seen sight) error {
	status, placed := c.state.Status(), c.state.Placed()
	switch {
	case !slices.Equal(seen.legal, c.state.Legal(nil)):
		return errors.New("the state and its view have different legal actions")
	case !slices.IsSorted(seen.legal) || len(slices.Compact(slices.Clone(seen.legal))) != len(seen.legal):
		return fmt.Errorf("the legal actions %v do not ascend", seen.legal)
	case (status == env.Playing) != (len(seen.legal) > 0):
		return fmt.Errorf("the status is %v with %d legal actions", status, len(seen.legal))
	case len(seen.legal) > 0 && int(slices.Max(seen.legal)) >= c.spec.Actions:
		return fmt.Errorf("the legal actions %v go past the spec's %d", seen.legal, c.spec.Actions)
	case placed < 0 || placed > c.spec.CardsToPlace || (status == env.Won) != (placed == c.spec.CardsToPlace):
		return fmt.Errorf("the status is %v with %d of %d cards placed", status, placed, c.spec.CardsToPlace)
	}
	return nil
}

func (c *checker) withinSpec(seen sight) error {
	for i, encoding := range c.encodings {
		spec := encoding.Spec
		if spec.Rows > 0 && len(seen.legal) > spec.Rows {
			return fmt.Errorf("%s has %d rows for %d legal actions", spec.Encoding, spec.Rows, len(seen.legal))
		}
		for _, field := range spec.Fields {
			if most := slices.Max(seen.observations[i][field.Offset:][:field.Length]); most > field.Max {
				return fmt.Errorf("field %s holds %d, past its Max of %d", field.Name, most, field.Max)
			}
		}
	}
	for i, features := range seen.features {
		all := slices.Concat(features.Shared, features.Index, []uint16{0})
		if len(features.Ends) != len(seen.legal) || int(slices.Max(all)) >= c.sets[i].Size {
			return fmt.Errorf("%s does not give each legal action inputs below its Size", c.sets[i].Name)
		}
	}
	if !seen.equals(c.look(c.state, 0xff)) {
		return errors.New("the observation depends on what its buffer held")
	}
	return nil
}

func (c *checker) samples(seen sight) error {
	seen.view.SampleInto(c.other, &c.rng)
	if !seen.equals(c.look(c.other, 0)) {
		return errors.New("a table sampled from the view looks different: the view leaks a hidden card, or the sample moves a seen one")
	}
	return nil
}

func (c *checker) saving(seen sight) error {
	saved, err := c.state.MarshalBinary()
	if err != nil {
		return err
	}
	restored := c.game.NewState()
	if err := restored.UnmarshalBinary(saved); err != nil {
		return err
	}
	if !sameTable(restored, saved) || restored.Status() != c.state.Status() || !seen.equals(c.look(restored, 0)) {
		return errors.New("a saved state comes back changed")
	}
	return nil
}

func sameTable(state env.State, saved []byte) bool {
	now, err := state.MarshalBinary()
	return err == nil && bytes.Equal(now, saved)
}

// illegalTries is how many of the actions each step tries.
const illegalTries = 8

func (c *checker) illegalActions(seen sight) error {
	saved, _ := c.state.MarshalBinary()
	for range illegalTries {
		action := env.Action(c.rng.IntN(c.spec.Actions + 1))
		if slices.Contains(seen.legal, action) {
			continue
		}
		if _, err := c.state.Apply(action); !errors.Is(err, env.ErrIllegalAction) {
			return fmt.Errorf("action %d is not legal, but gives the error %v; want env.ErrIllegalAction", action, err)
		}
	}
	if !sameTable(c.state, saved) {
		return errors.New("an illegal action changed the state")
	}
	return nil
}

// step takes a random action, first in a copy.
func (c *checker) step(seen sight) error {
	if len(seen.legal) == 0 {
		return nil
	}
	action := seen.legal[c.rng.IntN(len(seen.legal))]
	c.taken = append(c.taken, action)
	before, _ := c.state.MarshalBinary()
	c.other.CopyFrom(c.state)
	copyReward, err := c.other.Apply(action)
	if err != nil {
		return fmt.Errorf("a legal action fails: %w", err)
	}
	if !sameTable(c.state, before) {
		return errors.New("an action in a copy changed the original")
	}
	after, _ := c.other.MarshalBinary()
	if reward, err := c.state.Apply(action); err != nil || reward != copyReward || !sameTable(c.state, after) {
		return errors.New("the same action has another outcome in a copy")
	}
	if !slices.EqualFunc(c.encode(seen.view, 0), seen.observations, bytes.Equal) {
		return errors.New("a view changed with the state that it came from")
	}
	return nil
}
