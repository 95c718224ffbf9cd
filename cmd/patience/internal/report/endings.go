package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env"
)

// maxCards is the most that a game can have.
const maxCards = 256

// losses tallies where the lost ones of some games stopped.
type losses struct {
	eval.Endings
	games int
}

func total(counts map[int]int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

// addGame goes through a game to see how it ended.
func (l *losses) addGame(game env.Game, dealText string, actions []env.Action) error {
	state, view := game.NewState(), game.NewView()
	deal, err := env.ParseStart(game, dealText)
	if err == nil {
		err = env.Replay(state, deal, actions, nil)
	}
	if err != nil {
		return err
	}
	l.add(state.Status() == env.Won, state.Placed())
	state.ViewInto(view)
	if blockable, ok := view.(env.Blockable); ok && blockable.Blocker() != env.NoCard {
		l.Blockers[blockable.Blocker()]++
	}
	return nil
}

func (l *losses) add(won bool, placed int) {
	if l.games == 0 {
		l.Placed, l.Blockers = map[int]int{}, map[int]int{}
	}
	l.games++
	if !won {
		l.Placed[placed]++
	}
}

// ending is how one agent's games ended.
type ending struct {
	winRate
	Source string
	// Length and Progress are the mean steps and cards placed.
	Length, Progress string
	Reasons          []slice
	// Causes and Mistakes say what the solver made of the losses, if it was asked.
	Causes, Mistakes string
	// Placed is a histogram of the cards placed in Lost games, from 0 to MostPlaced.
	Placed           []slice
	Lost, MostPlaced int
	// Sampled is the number of games looked at for it, if not all.
	Sampled int
}

// slice is a labelled part of a bar, or one bar of a histogram.
type slice struct {
	Name        string
	Count       int
	From, Width float64
	Height      float64
}

var reasons = []string{env.Won.String(), env.Stuck.String(), env.Resigned.String(), env.Truncated.String(), env.Abandoned.String(), "other"}

func knownReason(reason string) string {
	if i := slices.Index(reasons, reason); i >= 0 {
		return reasons[i]
	}
	return reasons[len(reasons)-1]
}

// addEnding takes losses that may be nil.
func (s *section) addEnding(row winRate, source string, lost *losses) {
	mean := func(total int64) string { return fmt.Sprintf("%.1f", float64(total)/float64(max(row.Episodes, 1))) }
	e := ending{winRate: row, Source: source, Length: mean(row.Steps), Progress: mean(row.CardsPlaced)}
	if row.Review != nil {
		e.Causes, e.Mistakes = listCounts(row.Review.Losses), listCounts(row.Review.MistakeKinds)
	}
	from := 0.0
	for _, reason := range reasons {
		if count := row.Ends[reason]; count > 0 {
			part := slice{Name: reason, Count: count, From: from, Width: share(count, row.Episodes)}
			e.Reasons = append(e.Reasons, part)
			from += part.Width
		}
	}
	if lost != nil && total(lost.Placed) > 0 {
		e.Lost, e.Placed = total(lost.Placed), s.histogram(lost.Placed)
		e.MostPlaced = len(e.Placed) - 1
		if lost.games < row.Episodes {
			e.Sampled = lost.games
		}
		s.addBlocking(row.Player, source, lost.Blockers)
	}
	s.Endings = append(s.Endings, e)
}

// listCounts writes counts as in "mistake 12, unknown 1", the largest first.
func listCounts[K ~string](counts map[K]int) string {
	names := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(names, func(a, b K) int { return cmp.Compare(counts[b], counts[a]) })
	var parts []string
	for _, name := range names {
		parts = append(parts, label(strings.ReplaceAll(string(name), "_", " "))+" "+grouped(counts[name]))
	}
	return strings.Join(parts, ", ")
}

func (s *section) histogram(counts map[int]int) (bars []slice) {
	most := min(slices.Max(slices.Collect(maps.Keys(counts))), maxCards)
	if s.game != nil {
		most = max(most, s.game.Spec().CardsToPlace)
	}
	tallest := slices.Max(slices.Collect(maps.Values(counts)))
	for placed := range most + 1 {
		bars = append(bars, slice{match.Count(placed, "card"), counts[placed], share(placed, most+1), 0.82 * share(1, most+1), share(counts[placed], tallest)})
	}
	return bars
}
