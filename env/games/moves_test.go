package games_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/must"
)

// fact returns one fact of every row.
func fact(spec env.Spec, observation []uint8, name string) []uint8 {
	field := spec.Fields[slices.IndexFunc(spec.Fields, func(f env.Field) bool { return f.Name == name })]
	return observation[field.Offset:][:field.Length]
}

// playRows plays rows, out of range too, in a vector and an Env, and their
// actions in the same rules with cells. It visits each position before its action.
func playRows(t *testing.T, rules string, visit func(spec env.Spec, observation []uint8, state env.State, legal []env.Action)) {
	game, rng := parse(t, rules+",observation=moves"), env.NewRand(2)
	spec, deals, single := game.Spec(), env.Train.Deals(0, 20), env.New(game)
	plain, deal := env.New(parse(t, rules)), spec.NewDeal()
	vector := must.Get(env.NewVector(game, deals, 1, 1))
	batch := vector.NewBatch()
	must.Get(0, vector.Reset(batch))
	for i := range deals.Len() {
		deals.Fill(deal, i)
		step := must.Get(single.Reset(deal))
		must.Get(plain.Reset(deal))
		for plain.Status() == env.Playing {
			legal, row := plain.View().Legal(nil), rng.IntN(spec.Rows)
			mask := append(bytes.Repeat([]uint8{1}, len(legal)), make([]uint8, spec.Rows-len(legal))...)
			if !bytes.Equal(step.Mask, mask) || !bytes.Equal(batch.Masks, mask) || !bytes.Equal(batch.Observations, step.Observation) {
				t.Fatalf("%s: masks %v and %v for the actions %v, or two observations", rules, step.Mask, batch.Masks, legal)
			}
			visit(spec, step.Observation, vector.State(0), legal)
			must.Get(plain.Step(legal[row%len(legal)]))
			step = must.Get(single.Step(env.Action(row)))
			must.Get(0, vector.Step([]env.Action{env.Action(row)}, batch))
		}
		if single.Status() != plain.Status() || !bytes.Equal(fact(spec, step.Observation, "legal"), step.Mask) {
			t.Fatalf("%s: %v with the mask %v, want %v and a row for each choice", rules, single.Status(), step.Mask, plain.Status())
		}
	}
}

// checkCompared wants each value less their mean, from 32, and 32 in the spare rows.
func checkCompared(t *testing.T, cells []uint8, values []float64, rounding float64) {
	mean := 0.0
	for _, value := range values {
		mean += value / float64(len(values))
	}
	for row, cell := range cells {
		want := 32.0
		if row < len(values) {
			want = min(max(32+values[row]-mean, 0), 64)
		}
		if math.Abs(float64(cell)-want) > rounding+1e-9 {
			t.Fatalf("got the cells %v for the values %v", cells, values)
		}
	}
}

func TestKlondikesRowsFollowItsActions(t *testing.T) {
	for _, rules := range []string{"klondike-draw3:view=hidden", "klondike:passes=2", "klondike-draw1:actions=atomic,max-steps=40"} {
		playRows(t, rules, func(spec env.Spec, observation []uint8, state env.State, legal []env.Action) {
			var before, after klondike.Table
			state.(*klondike.State).Table(&before)
			turned := make([]float64, len(legal))
			for row, action := range legal {
				next := *state.(*klondike.State)
				must.Get(next.Apply(action))
				next.Table(&after)
				for i, pile := range before.Piles {
					if len(after.Piles[i].Down) < len(pile.Down) {
						turned[row] = 4 * float64(len(pile.Down))
					}
				}
				fromStock := len(after.Stock)+len(after.Waste) < len(before.Stock)+len(before.Waste)
				toHome := action < klondike.Draw && action%8 == 7
				if (fact(spec, observation, "from_stock")[row] == 1) != fromStock || (fact(spec, observation, "to_foundation")[row] == 1) != toHome {
					t.Fatalf("%s: row %d does not describe %s", rules, row, state.AppendMoves(nil, action))
				}
			}
			checkCompared(t, fact(spec, observation, "face_down"), turned, 0.5)
		})
	}
}

func TestMetrosRowsCountTheUnmatchedCards(t *testing.T) {
	game := parse(t, "metro").(*metro.Game)
	playRows(t, "metro:play=optional", func(spec env.Spec, observation []uint8, state env.State, legal []env.Action) {
		var table metro.Table
		state.(*metro.State).Table(&table)
		want := make([]float64, len(legal))
		for row, action := range legal {
			tops, playing := table.Tops, table.Playing
			if action != metro.Draw {
				tops[action], playing = playing[len(playing)-1], playing[:len(playing)-1]
			}
			left := slices.Concat(playing, table.Stock)
			for _, card := range left {
				differs := func(other metro.Card) bool { return game.Matches(card)>>other&1 == 0 }
				if len(slices.DeleteFunc(slices.Clone(tops[:]), differs)) == 0 {
					want[row] += 32 / float64(len(slices.DeleteFunc(slices.Clone(left), differs))+1)
				}
			}
		}
		checkCompared(t, fact(spec, observation, "unmatched"), want, 1.5)
	})
}

func TestReshufflingTheUnseenCardsChangesNoRow(t *testing.T) {
	for _, rules := range []string{"klondike-draw3:view=hidden", "klondike:draw=3,passes=3", "metro:play=optional"} {
		game, rng := parse(t, rules+",observation=moves"), env.NewRand(4)
		view, sample := game.NewView(), game.NewState()
		playRows(t, rules, func(_ env.Spec, observation []uint8, state env.State, _ []env.Action) {
			state.ViewInto(view)
			view.SampleInto(sample, &rng)
			sample.ViewInto(view)
			again := make([]uint8, len(observation))
			if view.Encode(again); !bytes.Equal(again, observation) {
				t.Fatalf("%s: the rows changed", rules)
			}
		})
	}
}
