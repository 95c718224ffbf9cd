package games_test

import (
	"slices"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/must"
)

// encodings is one position, as cells and as planes.
type encodings struct{ cells, planes string }

// twoWays plays one game under both observations.
type twoWays struct{ cells, planes *env.Env }

func newTwoWays(t *testing.T, name string) twoWays {
	return twoWays{env.New(parse(t, name+",observation=cells")), env.New(parse(t, name+",observation=planes"))}
}

// play returns the positions of up to that many random steps.
func (w twoWays) play(deal env.Deal, seed uint64, steps int) (positions []encodings) {
	rng := env.NewRand(seed)
	cells, planes := must.Get(w.cells.Reset(deal)), must.Get(w.planes.Reset(deal))
	for {
		positions = append(positions, encodings{string(cells.Observation), string(planes.Observation)})
		if len(positions) > steps || w.cells.Status() != env.Playing {
			return positions
		}
		legal := w.cells.View().Legal(nil)
		action := legal[rng.IntN(len(legal))]
		cells, planes = must.Get(w.cells.Step(action)), must.Get(w.planes.Step(action))
	}
}

// Many games on one deal give positions that differ in one detail, such as the redeals left.
func TestPlanesAreEqualJustWhenCellsAre(t *testing.T) {
	for _, name := range []string{
		"klondike:draw=1", "klondike:draw=3,passes=4", "klondike-draw3:view=hidden", "klondike-draw3:view=open",
		"klondike:draw=3,passes=20,actions=atomic", "klondike-draw1:actions=atomic",
		"metro:play=forced", "metro:play=optional", "metro:play=optional,view=open",
	} {
		game, deal := newTwoWays(t, name), parse(t, name).Spec().NewDeal()
		planesOf, cellsOf, met := map[string]string{}, map[string]string{}, 0
		for seed := range uint64(60) {
			env.Train.Fill(deal, int64(seed%3))
			for _, p := range game.play(deal, seed, 100) {
				if planes, known := planesOf[p.cells]; known && planes != p.planes {
					t.Fatalf("%s: equal cells have different planes: %d", name, []byte(p.cells))
				}
				if cells, known := cellsOf[p.planes]; known && cells != p.cells {
					t.Fatalf("%s: these cells have equal planes:\n%d\n%d", name, []byte(cells), []byte(p.cells))
				}
				planesOf[p.cells], cellsOf[p.planes] = p.planes, p.cells
				met++
			}
		}
		if len(planesOf) == met {
			t.Errorf("%s: no position came twice", name)
		}
	}
}

func TestUnseenCardsChangeNeitherCellsNorPlanes(t *testing.T) {
	for _, name := range []string{"klondike:draw=1", "klondike:draw=3,passes=3", "klondike-draw3:view=hidden", "metro:play=forced", "metro:play=optional"} {
		game, deal, rng := newTwoWays(t, name), parse(t, name).Spec().NewDeal(), env.NewRand(3)
		for seed := range uint64(40) {
			env.Train.Fill(deal, int64(seed))
			want := game.play(deal, seed, rng.IntN(12))
			// Both games' cells begin with each card's place, which is 0 until it is seen.
			last, previous := want[len(want)-1].cells, -1
			swapped := slices.Clone(deal)
			for i, card := range deal {
				if last[card] == 0 && previous >= 0 {
					swapped[i], swapped[previous] = swapped[previous], swapped[i]
				}
				if last[card] == 0 {
					previous = i
				}
			}
			if slices.Equal(swapped, deal) || !slices.Equal(game.play(swapped, seed, len(want)-1), want) {
				t.Fatalf("%s, deal %d: no card was swapped, or the observations changed", name, seed)
			}
		}
	}
}
