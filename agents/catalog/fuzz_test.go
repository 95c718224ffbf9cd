package catalog_test

import (
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/usage"
)

// FuzzNames reads the names of a game and of an agent for it.
func FuzzNames(f *testing.F) {
	for _, preset := range games.Presets() {
		game, err := games.Parse(preset.Name)
		if err != nil {
			f.Fatal(err)
		}
		for _, entry := range catalog.Entries() {
			var items []string
			for _, option := range entry.Options {
				items = append(items, option.Key+"="+option.Default)
			}
			f.Add(preset.Name, entry.Name)
			f.Add(game.Spec().ID, entry.Name+":"+strings.Join(items, ","))
		}
	}
	f.Add("klondike: passes=3, actions=atomic,max-steps=9", "a:b,c.safetensors:temperature=1e-3")
	f.Add("metro:pack=base64:c3RhdGlvbg", "random:epsilon=0.5")
	f.Add("metro:pack=mine.csv", "")

	f.Fuzz(func(t *testing.T, gameName, agentName string) {
		if strings.ContainsAny(gameName+agentName, `/\`) {
			t.Skip("a name may open a file, and so must stay in this folder")
		}
		game, err := games.Parse(gameName)
		if err == nil {
			if _, err := games.FromID(game.Spec().ID); err != nil {
				t.Fatalf("the id does not read back: %v", err)
			}
			player, agentErr := catalog.Parse(game, agentName, nil)
			if err = agentErr; err == nil && (player.Name == "" || player.New == nil) {
				t.Fatal("the player is incomplete")
			}
		}
		if err != nil && !usage.Is(err) {
			t.Fatalf("%v is not marked as bad input", err)
		}
	})
}
