package eval

import (
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// Include puts first among the players one whose games were played elsewhere,
// given in the deals' order. A game that is still Playing counts as a loss,
// with the end reason "abandoned".
func (r *Result) Include(name string, episodes []agents.Episode) error {
	if len(episodes) != r.Episodes || r.repeats() > 1 || len(r.players) != len(r.Agents) {
		return usage.Errorf("%s played %d games, want one for each of %d deals of an evaluation that was just played, without repeats", name, len(episodes), r.Episodes)
	}
	score, player := newScore(name, false), &playerResult{won: make([]dealSet, 1)}
	for i, episode := range episodes {
		if want := r.Start + int64(i); episode.Number != want {
			return usage.Errorf("game %d of %s is on deal %d, want %d", i, name, episode.Number, want)
		}
		if episode.Status == env.Playing {
			episode.Status = env.Abandoned
		}
		score.Ends[episode.Status.String()]++
		score.Steps += int64(episode.Steps)
		score.CardsPlaced += int64(episode.Placed)
		player.won[0].put(i, episode.Won())
	}
	r.Agents, r.players, r.Elapsed = slices.Insert(r.Agents, 0, score), slices.Insert(r.players, 0, player), slices.Insert(r.Elapsed, 0, 0)
	r.compare()
	return nil
}
