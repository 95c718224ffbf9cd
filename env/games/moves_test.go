package games_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/env"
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

func TestKlondikesRowsFollowItsActions(t *testing.T) {
	for _, rules := range []string{"klondike-draw3:view=hidden", "klondike:passes=2", "klondike-draw1:actions=atomic,max-steps=40"} {
		playRows(t, rules, func(spec env.Spec, observation []uint8, state env.State, legal []env.Action) {
			for row, action := range legal {
				rank := 0
				if action < 416 {
					rank = 1 + strings.IndexByte("A23456789TJQK", spec.Cards[action/8][0])
				}
				toHome := action < 416 && action%8 == 7
				if int(fact(spec, observation, "rank")[row]) != rank || (fact(spec, observation, "to_foundation")[row] == 1) != toHome {
					t.Fatalf("%s: row %d does not describe %s", rules, row, state.AppendMoves(nil, action))
				}
			}
		})
	}
}

func TestMetrosRowsCountTheUnmatchedCards(t *testing.T) {
	game := parse(t, "metro").(*metro.Game)
	playRows(t, "metro:play=optional", func(spec env.Spec, observation []uint8, state env.State, legal []env.Action) {
		var table metro.Table
		state.(*metro.State).Table(&table)
		want := make([]uint8, len(legal))
		for row, action := range legal {
			tops := table.Tops
			if action != metro.Draw {
				tops[action] = table.Playing[len(table.Playing)-1]
			}
			for _, card := range slices.Concat(table.Playing, table.Stock) {
				if !slices.ContainsFunc(tops[:], func(top metro.Card) bool { return top == card || game.Matches(top)>>card&1 != 0 }) {
					want[row]++
				}
			}
		}
		for row, count := range want {
			if got := fact(spec, observation, "unmatched"); got[row] != count-slices.Min(want) {
				t.Fatalf("unmatched is %v, want %v less their least", got, want)
			}
		}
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
