package eval

import (
	"iter"
	"slices"
	"time"
)

// Result is a Report, and how each game ended.
type Result struct {
	Report
	// Elapsed is each player's time by the wall clock.
	Elapsed []time.Duration

	// games has each player's. Each repeat has a slot for each deal, in their order.
	games []outcomes
	index slotIndex
}

func newResult(report Report) *Result {
	r := &Result{Report: report, games: make([]outcomes, len(report.Agents))}
	if r.Split != "" {
		r.index = slotIndex{numbered: r.Episodes, repeats: r.repeats()}
	}
	return r
}

// put notes a game on the deal of that number. It asks for the deal's cards only where they tell deals apart.
func (r *Result) put(player, repeat int, number int64, game Outcome, cards func() string) {
	slot := repeat*r.Episodes + int(number-r.Start)
	r.games[player].put(slot, game)
	if player == 0 && r.Split == "" {
		r.index.add(cards(), slot)
	}
}

func (r *Result) putRow(player int, row gameRow) error {
	r.put(player, row.Repeat, row.Episode, row.outcome(), func() string { return row.Deal })
	return nil
}

func (r *Result) summarize() {
	for i, games := range r.games {
		r.Agents[i].Figures = r.index.figures(r.Scale, games)
	}
	r.complete(r.index.pairs(r.Scale, r.games), r.index.worth())
}

// Outcomes returns a player's first game of each deal.
func (r *Result) Outcomes(player int) []Outcome { return r.games[player][:r.Episodes] }

// Won reports whether a player won the i-th deal, in its first repeat.
func (r *Result) Won(player, i int) bool { return r.games[player].at(i).Won() }

// Differing yields the index of each deal that some players won more often than others.
func (r *Result) Differing() iter.Seq[int] {
	return func(yield func(int) bool) {
		numbered := slotIndex{numbered: r.Episodes, repeats: r.repeats()}
		for slots := range numbered.deals() {
			wins := r.games[0].sumOf(slots, r.games[0]).wins
			differs := func(games outcomes) bool { return games.sumOf(slots, games).wins != wins }
			if slices.ContainsFunc(r.games, differs) && !yield(slots[0]) {
				return
			}
		}
	}
}
