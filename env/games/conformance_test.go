package games_test

import (
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/envtest"
	"github.com/patience-rl/patience/env/games"
)

var variants = []string{
	"klondike", "klondike-draw1", "klondike-draw3",
	"klondike:draw=3,passes=3,reward=cards", "klondike-draw3:view=open", "klondike:view=open,passes=2",
	"klondike:actions=atomic,max-steps=150", "klondike-draw3:actions=atomic,max-steps=150", "klondike-draw1:actions=atomic,max-steps=150,view=open",
	"metro", "metro:play=optional,northern=joined", "metro:view=open,reward=cards",
	"klondike-draw3:observation=planes", "klondike:draw=3,passes=4,view=open,observation=planes", "metro:observation=planes",
	"klondike-draw3:observation=moves", "metro:play=optional,observation=moves",
}

func parse(t testing.TB, name string) env.Game {
	t.Helper()
	game, err := games.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	return game
}

func TestEveryGameConforms(t *testing.T) {
	for _, name := range variants {
		if err := envtest.Check(parse(t, name), 25); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
