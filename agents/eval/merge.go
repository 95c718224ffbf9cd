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
		if m.games, err = newGamesWriter(work.Stage, m.game); err != nil {
			return nil, err
		}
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
	id       result.Identity
	game     string
	whole    *Saved
	examples exampleSet
	// hasGames says that every shard has a GamesFile, from which played and games are filled.
	hasGames bool
	played   *Result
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
		ids[dir], jobs[dir], m.game = shard.Identity(), shard.ShardOf, shard.Game
		inputs = append(inputs, filepath.Join(dir, SavedFile))
		m.hasGames = m.hasGames && output.Exists(filepath.Join(dir, GamesFile))
		if !m.hasGames && shard.Repeats > 1 {
			return nil, usage.Damagedf("%s has no %s, which shards with repeats need to be joined; restore it, or run the shard again", dir, GamesFile)
		}
	}
	if len(dirs) == 0 {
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
	m.id = joiner.Whole
	return dirs, output.CheckApart(outputs.Paths(), map[string][]string{"": inputs})
}

func (m *merger) add(dir string) error {
	shard, err := Load(dir)
	if err != nil {
		return err
	}
	for _, games := range shard.Examples {
		m.examples.offer(games)
	}
	if m.whole == nil {
		m.whole = &Saved{Report: shard.Report, ListLength: shard.ListLength, Endings: shard.Endings}
		m.whole.Episodes = m.id.Deals.Count
		m.whole.DealsDigest, m.whole.List.Digest = m.id.Deals.Digest, m.id.Deals.ListDigest
		for _, agent := range m.id.Agents {
			m.whole.AgentDigests = append(m.whole.AgentDigests, agent.Digest)
		}
		m.played = newResult(m.whole.Report)
	} else if err := m.whole.add(dir, shard); err != nil {
		return err
	}
	if !m.hasGames {
		return nil
	}
	return shard.readGames(dir, m.copyRow)
}

// copyRow gives a game the label that its player has in the whole.
func (m *merger) copyRow(player int, row gameRow) error {
	if err := m.played.putRow(player, row); err != nil || m.games == nil {
		return err
	}
	row.Agent = m.whole.Agents[player].Agent
	return m.games.add(row)
}

func (m *merger) finish() {
	whole := m.whole
	if whole.Start == 0 && whole.Episodes == whole.ListLength {
		whole.DealsDigest = whole.List.Digest
	}
	whole.Examples = m.examples.deals
	if !m.hasGames {
		whole.setFiguresFromCounts()
		return
	}
	m.played.Report = whole.Report
	m.played.summarize()
	whole.Report = m.played.Report
}

// setFiguresFromCounts serves the first release's evaluations, which have no GamesFile and no repeats.
func (r *Report) setFiguresFromCounts() {
	for i, score := range r.Agents {
		r.Agents[i].Figures = FiguresOfCounts(score.Ends[env.Won.String()], r.Episodes)
	}
	pairs := new(slotIndex).pairs(Scale{}, make([]outcomes, len(r.Agents)))
	for i, counted := range r.Pairs {
		pairs[i].Pair = pairOf(stats.PairedFromCounts(counted.OnlyA, counted.OnlyB, r.Episodes))
	}
	r.complete(pairs, float64(r.Episodes))
}

// add counts the next shard of the same evaluation.
func (s *Saved) add(name string, shard *Saved) error {
	if len(shard.Agreement) != len(s.Agreement) || len(shard.WithoutLuck) != len(s.WithoutLuck) {
		return usage.Damagedf("%s lacks some of its figures; run it again", name)
	}
	// What any shard lacks, the whole lacks.
	if len(s.Endings) != len(shard.Endings) {
		s.Endings = nil
	}
	for i := range s.Endings {
		addCounts(&s.Endings[i].Placed, shard.Endings[i].Placed)
		addCounts(&s.Endings[i].Blockers, shard.Endings[i].Blockers)
	}
	if s.Solver != nil {
		s.Solver.add(shard.Solver)
	}
	for i, score := range shard.Agents {
		total := &s.Agents[i]
		total.Kind = cmp.Or(total.Kind, score.Kind)
		total.Steps += score.Steps
		total.BadReplies += score.BadReplies
		total.CutOffReplies += score.CutOffReplies
		total.CardsPlaced += score.CardsPlaced
		addCounts(&total.Ends, score.Ends)
		if s.Solver != nil {
			total.Review.add(score.Review)
		}
	}
	for i, pair := range shard.Pairs {
		s.Pairs[i].OnlyA += pair.OnlyA
		s.Pairs[i].OnlyB += pair.OnlyB
	}
	for i, pair := range shard.WithoutLuck {
		s.WithoutLuck[i].add(pair)
	}
	for i, agreement := range shard.Agreement {
		s.Agreement[i].add(agreement)
	}
	return nil
}
