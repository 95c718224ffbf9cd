package env

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/patience-rl/patience/internal/usage"
)

// Features describes a position and each of its legal actions as lists of
// active inputs. An input that is listed twice counts twice.
type Features struct {
	// Shared describes the position, and so belongs to every action.
	Shared []uint16
	// Index holds the actions' own inputs, one action after another.
	Index []uint16
	// Ends holds the end of each action's inputs in Index.
	Ends []int32
}

// Of returns the own inputs of the i-th legal action.
func (f *Features) Of(i int) []uint16 {
	if i == 0 {
		return f.Index[:f.Ends[0]]
	}
	return f.Index[f.Ends[i-1]:f.Ends[i]]
}

// Reset empties f and keeps its memory.
func (f *Features) Reset() {
	f.Shared, f.Index, f.Ends = f.Shared[:0], f.Index[:0], f.Ends[:0]
}

// EndAction closes the inputs of one action.
func (f *Features) EndAction() { f.Ends = append(f.Ends, int32(len(f.Index))) }

// FeatureSet is one way to turn a view into a network's inputs.
type FeatureSet struct {
	// Name is versioned: it always means the same inputs.
	Name string
	// Size is the number of inputs; every index is below it.
	Size int
	// Fill overwrites dst, given the view's legal actions. It is safe for
	// concurrent use.
	Fill func(view View, legal []Action, dst *Features)
	// Extends names an earlier set, if this one's first inputs are that set's.
	// A network on that set is then a good start for one on this.
	Extends string
}

// Kind returns the part of a set's name that its versions share, such as
// "actions" for "klondike-actions-v2", or "" if it is not named in that way.
func (s FeatureSet) Kind() string {
	if parts := strings.Split(s.Name, "-"); len(parts) >= 3 {
		return parts[len(parts)-2]
	}
	return ""
}

// Featurer is a Game that describes its actions, which networks learn from
// much faster than from the observation.
type Featurer interface {
	// FeatureSets lists the game's sets: the kind that training uses first, and
	// later versions after earlier ones. Name them as in "klondike-actions-v1".
	FeatureSets() []FeatureSet
}

// FeatureSets returns every input set that fits a game: its own, if it has
// any, and last its tensorFeatures.
func FeatureSets(game Game) []FeatureSet {
	var sets []FeatureSet
	if featurer, ok := game.(Featurer); ok {
		sets = append(sets, featurer.FeatureSets()...)
	}
	return append(sets, tensorFeatures(game.Spec()))
}

// DefaultFeatures names the set that training uses: the latest of the game's first kind.
const DefaultFeatures = "default"

// FindFeatureSet returns the game's set of that name. A kind of set, such as
// "actions" for "klondike-actions-v2", names its latest version, and "tensor"
// names the set that needs only the observation and the mask.
func FindFeatureSet(game Game, name string) (FeatureSet, error) {
	if name == DefaultFeatures {
		first := FeatureSets(game)[0]
		name = cmp.Or(first.Kind(), first.Name)
	}
	if name == "tensor" {
		return tensorFeatures(game.Spec()), nil
	}
	var names []string
	for _, set := range slices.Backward(FeatureSets(game)) {
		if set.Name == name || name != "" && set.Kind() == name {
			return set, nil
		}
		names = append(names, set.Name)
	}
	slices.Reverse(names)
	return FeatureSet{}, usage.Errorf("%s has no inputs named %.60q; want tensor, a kind such as actions, or one of %s",
		game.Spec().Name, name, strings.Join(names, ", "))
}

// tensorFeatures needs only the observation and the mask, so it fits any game
// with at most 65,536 inputs. Each cell has an input for each value from 1 to
// its field's Max, cell after cell; then each action has one. If the observation
// has rows, an action's inputs are its row's instead, and all rows share them.
func tensorFeatures(spec Spec) FeatureSet {
	if spec.Rows > 0 {
		return rowFeatures(spec)
	}
	var firsts []uint16
	cellInputs := 0
	for _, field := range spec.Fields {
		for range field.Length {
			firsts = append(firsts, uint16(cellInputs))
			cellInputs += int(field.Max)
		}
	}
	observations := newBufferPool(len(firsts))
	fill := func(view View, legal []Action, dst *Features) {
		dst.Reset()
		observation := observations.Get().(*[]uint8)
		view.Encode(*observation)
		for cell, value := range *observation {
			if value > 0 {
				dst.Shared = append(dst.Shared, firsts[cell]+uint16(value)-1)
			}
		}
		observations.Put(observation)
		for _, action := range legal {
			dst.Index = append(dst.Index, uint16(cellInputs)+uint16(action))
			dst.EndAction()
		}
	}
	return FeatureSet{Name: spec.Encoding, Size: cellInputs + spec.Actions, Fill: fill}
}

// rowFeatures has an input for each value of each fact, from 0 to its Max.
func rowFeatures(spec Spec) FeatureSet {
	var firsts []uint16
	size := 0
	for _, field := range spec.Fields {
		firsts = append(firsts, uint16(size))
		size += int(field.Max) + 1
	}
	observations := newBufferPool(spec.ObservationSize())
	fill := func(view View, legal []Action, dst *Features) {
		dst.Reset()
		observation := observations.Get().(*[]uint8)
		defer observations.Put(observation)
		view.Encode(*observation)
		input := func(fact, row int) uint16 { return firsts[fact] + uint16((*observation)[spec.Fields[fact].Offset+row]) }
		for fact := spec.RowFacts; fact < len(firsts); fact++ {
			dst.Shared = append(dst.Shared, input(fact, 0))
		}
		for row := range legal {
			for fact := range spec.RowFacts {
				dst.Index = append(dst.Index, input(fact, row))
			}
			dst.EndAction()
		}
	}
	return FeatureSet{Name: spec.Encoding, Size: size, Fill: fill}
}

func newBufferPool(size int) *sync.Pool {
	return &sync.Pool{New: func() any {
		buffer := make([]uint8, size)
		return &buffer
	}}
}
