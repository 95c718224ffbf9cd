package catalog_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/result"
)

const goldenFile = "testdata/golden.txt"

// playedDigest stands for every action of an agent's games on the first training deals.
func playedDigest(t *testing.T, game env.Game, player agents.Player, deals int) string {
	runner := agents.NewRunner(game, player.New(), 0)
	var played []any
	for deal := range deals {
		played = append(played, fmt.Sprint(must.Get(runner.Play(t.Context(), env.Train.Deals(0, deals), deal)).Actions))
	}
	return result.Digest(played...)[:12]
}

// Each line has a game, an agent, a number of deals, the agent's digest and that of its games.
// Stored results trust a digest, so not even -update lets the games change without it.
func TestADigestAlwaysPlaysTheSameGames(t *testing.T) {
	var lines []string
	for line := range strings.Lines(string(must.Get(os.ReadFile(goldenFile)))) {
		var gameName, agent, digest, played string
		var deals int
		_, _ = fmt.Sscan(line, &gameName, &agent, &deals, &digest, &played) // a new line has no digests yet
		game := must.Get(games.Parse(gameName))
		player := must.Get(catalog.Parse(game, agent, nil))
		nowDigest, nowPlayed := result.Digest(player.Digest)[:12], playedDigest(t, game, player, deals)
		switch {
		case nowDigest == digest && nowPlayed != played:
			t.Fatalf("%s on %s plays other games under the same digest", agent, gameName)
		case nowDigest != digest && !*catalog.Update:
			t.Errorf("%s on %s has a new digest; if that is meant, run this test with -update", agent, gameName)
		}
		lines = append(lines, fmt.Sprintln(gameName, agent, deals, nowDigest, nowPlayed))
	}
	if *catalog.Update {
		must.Get(0, os.WriteFile(goldenFile, []byte(strings.Join(lines, "")), 0o600))
	}
}
