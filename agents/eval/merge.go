package eval

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/stats"
	"github.com/patience-rl/patience/internal/usage"
)

// MergeFolders joins the saved shards of an evaluation, given in any order, into what one run would
// have given. It holds one of them at a time, and saves the whole in outputs.Out, unless that is empty.
func MergeFolders(ctx context.Context, dirs []string, outputs Outputs) (*Saved, error) {
	m := &merger{hasGames: true}
	dirs, err := m.check(dirs, outputs)
	if err != nil {
		return nil, err
	}
	var work *result.Work
	if outputs.Out != "" {
		if work, err = result.Open(ctx, outputs.target()); err != nil {
			return nil, err
		}
		defer work.Close()
	}
	if work != nil && m.hasGames {
		if m.games, err = newGamesWriter(work.Stage, m.whole.Game); err != nil {
			return nil, err
		}
		defer m.games.abandon()
	}
	for _, dir := range dirs {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		if err := m.add(dir); err != nil {
			return nil, err
		}
	}
	m.finish()
	if work == nil {
		return m.whole, nil
	}
	return m.whole, m.whole.publish(work, m.games)
}

// merger adds up shards in the order of their deals.
type merger struct {
	whole    *Saved
	examples exampleSet
	// hasGames says that every shard has a GamesFile, from which outcomes and games are filled.
	hasGames bool
	outcomes outcomes
	games    *gamesWriter
}

// check returns the folders in the order of their deals, if they make one whole evaluation.
func (m *merger) check(dirs []string, outputs Outputs) ([]string, error) {
	ids, jobs, inputs := map[string]result.Identity{}, map[string]result.Range{}, []string{}
	for _, dir := range dirs {
		shard, err := Load(dir)
		if err != nil {
			return nil, err
		}
		if m.whole == nil || shard.Start < m.whole.Start {
			m.whole = &Saved{Report: shard.withoutGames(), ListLength: shard.ListLength, Endings: make([]Endings, len(shard.Endings))}
		}
		ids[dir], jobs[dir] = shard.Identity(), shard.ShardOf
		inputs = append(inputs, filepath.Join(dir, SavedFile))
		m.hasGames = m.hasGames && output.Exists(filepath.Join(dir, GamesFile))
		if !m.hasGames && shard.Repeats > 1 {
			return nil, usage.Damagedf("%s has no %s, which shards with repeats need to be joined; restore it, or run the shard again", dir, GamesFile)
		}
	}
	if m.whole == nil {
		return nil, usage.Errorf("there is no evaluation to merge")
	}
	dirs = slices.SortedFunc(slices.Values(dirs), func(a, b string) int {
		return cmp.Or(cmp.Compare(ids[a].Deals.Start, ids[b].Deals.Start), cmp.Compare(ids[a].Deals.Count, ids[b].Deals.Count))
	})
	var joiner result.Joiner
	for _, dir := range dirs {
		if err := joiner.Add(dir, ids[dir], jobs[dir]); err != nil {
			return nil, err
		}
	}
	if err := joiner.Check(); err != nil {
		return nil, err
	}
	m.whole.setDigests(joiner.Whole)
	return dirs, output.CheckApart(outputs.Paths(), map[string][]string{"": inputs})
}

func (m *merger) add(dir string) error {
	shard, err := Load(dir)
	if err != nil {
		return err
	}
	whole := m.whole
	if m.hasGames {
		if err := m.outcomes.read(dir, &shard.Report, whole.Start, m.copyRow); err != nil {
			return err
		}
	}
	// What any shard lacks, the whole lacks.
	if len(whole.Endings) != len(shard.Endings) {
		whole.Endings = nil
	}
	for i := range whole.Endings {
		addCounts(&whole.Endings[i].Placed, shard.Endings[i].Placed)
		addCounts(&whole.Endings[i].Blockers, shard.Endings[i].Blockers)
	}
	m.examples.add(shard.Examples)
	return whole.add(dir, &shard.Report)
}

// copyRow gives a game the label that its player has in the whole.
func (m *merger) copyRow(player int, row gameRow) error {
	if m.games == nil {
		return nil
	}
	row.Agent = m.whole.Agents[player].Agent
	return m.games.add(row)
}

func (m *merger) finish() {
	whole := m.whole
	if whole.Start == 0 && whole.Episodes == whole.ListLength {
		whole.DealsDigest = whole.ListDigest
	}
	whole.Examples = m.examples.deals
	if !m.hasGames {
		whole.setFiguresFromCounts()
		return
	}
	r := Result{Report: whole.Report, outcomes: m.outcomes}
	r.compare()
	whole.Report = r.Report
}

// setFiguresFromCounts serves the first release's evaluations, which have no GamesFile and no repeats.
func (r *Report) setFiguresFromCounts() {
	rates, pairs := make([]stats.Rate, len(r.Agents)), make([]stats.Paired, len(r.Pairs))
	winsIf := map[bool]int{true: 1}
	for deal := range r.Episodes {
		for i, score := range r.Agents {
			rates[i].Add(winsIf[deal < score.Ends[env.Won.String()]], 1)
		}
		for i, pair := range r.Pairs {
			pairs[i].Add(winsIf[deal < pair.OnlyA], winsIf[deal >= r.Episodes-pair.OnlyB], 1)
		}
	}
	r.setFigures(rates, pairs, r.Episodes)
}

// withoutGames returns a report of the same evaluation that has counted nothing.
func (r *Report) withoutGames() Report {
	empty := Report{Game: r.Game, Name: r.Name, Split: r.Split, Start: r.Start, Seed: r.Seed, Repeats: r.Repeats, LuckDigest: r.LuckDigest}
	if r.Solver != nil {
		empty.Solver = &Solvability{MaxStates: r.Solver.MaxStates}
	}
	for _, score := range r.Agents {
		empty.Agents = append(empty.Agents, newScore(score.Agent, r.Solver != nil))
	}
	for _, pair := range r.Pairs {
		empty.Pairs = append(empty.Pairs, Pair{A: pair.A, B: pair.B})
	}
	for _, pair := range r.WithoutLuck {
		empty.WithoutLuck = append(empty.WithoutLuck, LuckFree{A: pair.A, B: pair.B})
	}
	for _, agreement := range r.Agreement {
		empty.Agreement = append(empty.Agreement, newAgreement(agreement.Player, agreement.Asked))
	}
	return empty
}

// add counts the next shard of the same evaluation.
func (r *Report) add(name string, shard *Report) error {
	lacksReview := r.Solver != nil && slices.ContainsFunc(shard.Agents, func(s Score) bool { return s.Review == nil })
	if len(shard.Pairs) != len(r.Agents)*(len(r.Agents)-1)/2 || len(shard.Pairs) != len(r.Pairs) || len(shard.Agreement) != len(r.Agreement) ||
		len(shard.WithoutLuck) != len(r.WithoutLuck) || lacksReview {
		return usage.Damagedf("%s lacks some of its figures; run it again", name)
	}
	r.Episodes += shard.Episodes
	if r.Solver != nil {
		r.Solver.add(shard.Solver)
	}
	for i, score := range shard.Agents {
		total := &r.Agents[i]
		total.Steps += score.Steps
		total.BadReplies += score.BadReplies
		total.CardsPlaced += score.CardsPlaced
		addCounts(&total.Ends, score.Ends)
		if r.Solver != nil {
			total.Review.add(score.Review)
		}
	}
	for i, pair := range shard.Pairs {
		r.Pairs[i].OnlyA += pair.OnlyA
		r.Pairs[i].OnlyB += pair.OnlyB
	}
	for i, pair := range shard.WithoutLuck {
		r.WithoutLuck[i].Sum += pair.Sum
		r.WithoutLuck[i].Squares += pair.Squares
	}
	for i, agreement := range shard.Agreement {
		r.Agreement[i].add(agreement)
	}
	return nil
}
