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
	if len(episodes) != r.Episodes {
		return usage.Errorf("%s played %d games, want one for each of %d deals", name, len(episodes), r.Episodes)
	}
	score, won := Score{Agent: name, Ends: map[string]int{}}, make(dealSet, (r.Episodes+63)/64)
	pairs := make([]Pair, len(r.Agents))
	for other := range pairs {
		pairs[other] = Pair{A: name, B: r.Agents[other].Agent}
	}
	for i, episode := range episodes {
		if want := r.Start + int64(i); episode.Number != want {
			return usage.Errorf("game %d of %s is on deal %d, want %d", i, name, episode.Number, want)
		}
		score.count(episode)
		if episode.Won() {
			won[i/64] |= 1 << (i % 64)
		}
		for other := range pairs {
			if theirs := r.Won(other, i); episode.Won() && !theirs {
				pairs[other].OnlyA++
			} else if theirs && !episode.Won() {
				pairs[other].OnlyB++
			}
		}
	}
	r.Agents, r.Pairs = slices.Insert(r.Agents, 0, score), append(pairs, r.Pairs...)
	r.won, r.Elapsed = slices.Insert(r.won, 0, won), slices.Insert(r.Elapsed, 0, 0)
	r.computeFigures()
	return nil
}

func (s *Score) count(episode agents.Episode) {
	reason := episode.Status.String()
	if episode.Status == env.Playing {
		reason = "abandoned"
	}
	s.Ends[reason]++
	s.Steps, s.CardsPlaced = s.Steps+int64(episode.Steps), s.CardsPlaced+int64(episode.Placed)
}
