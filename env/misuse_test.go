package env_test

import (
	"errors"
	"reflect"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

func TestWrongCallsAreBadInput(t *testing.T) {
	game := must.Get(games.Parse("metro"))
	newVector := func(game env.Game, deals env.Deals) error {
		_, err := env.NewVector(game, deals, 2, 1)
		return err
	}
	misspelt := game.Spec().NewDeal()
	env.Split("validati").Fill(misspelt, 0)
	for what, err := range map[string]error{
		"no game":                    newVector(nil, env.Test.Deals(0, 1)),
		"a negative count":           newVector(game, env.Test.Deals(0, -1)),
		"a negative start":           newVector(game, env.Test.Deals(-1, 1)),
		"a misspelt split":           newVector(game, env.Split("validati").Deals(0, 1)),
		"a deal of a misspelt split": game.NewState().Reset(misspelt),
		"deals past a list's end":    newVector(game, env.ListDeals([]env.Deal{game.Spec().NewDeal()}).Slice(0, 2)),
		"no batch":                   must.Get(env.NewVector(game, env.Test.Deals(0, 1), 2, 1)).Reset(nil),
	} {
		if !errors.Is(err, env.ErrBadInput) {
			t.Errorf("%s gives %v", what, err)
		}
	}
}

func TestEditingASpecChangesNoGame(t *testing.T) {
	for _, name := range []string{"klondike", "metro", "klondike:observation=planes", "metro:observation=planes"} {
		game := must.Get(games.Parse(name))
		edited := game.Spec()
		want := edited.Clone()
		edited.Fields[0].Name = "edited"
		edited.ActionRanges[0].Meaning = "edited"
		edited.Cards[0] = "edited"
		edited.ObservationShape[0]++
		if reflect.DeepEqual(edited, want) || !reflect.DeepEqual(game.Spec(), want) || !reflect.DeepEqual(must.Get(games.Parse(name)).Spec(), want) {
			t.Errorf("%s changed with a copy of its spec", name)
		}
	}
}
