package eval

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/internal/identity"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/usage"
)

// Merge joins the reports of consecutive shards, given in any order, into the
// report of one evaluation of all their deals. A Report names its agents, and
// only a Saved knows them by their content: MergeSaved is the safer call.
func Merge(shards []*Report) (*Report, error) {
	var saved []*Saved
	for _, shard := range shards {
		if shard == nil {
			return nil, usage.Errorf("a report to merge is nil")
		}
		saved = append(saved, &Saved{Report: *shard})
	}
	whole, err := MergeSaved(saved)
	if err != nil {
		return nil, err
	}
	return &whole.Report, nil
}

// MergeSaved is Merge for saved evaluations, and keeps the first examples of each kind.
func MergeSaved(shards []*Saved) (*Saved, error) {
	if slices.Contains(shards, nil) {
		return nil, usage.Errorf("an evaluation to merge is nil")
	}
	var m merger
	for _, shard := range slices.SortedFunc(slices.Values(shards), func(a, b *Saved) int { return a.compareRange(&b.Report) }) {
		if err := m.add(fmt.Sprint("the shard from deal ", shard.Start), shard); err != nil {
			return nil, err
		}
	}
	return m.finish()
}

func (r *Report) compareRange(other *Report) int {
	return cmp.Or(cmp.Compare(r.Start, other.Start), cmp.Compare(r.Episodes, other.Episodes))
}

// MergeFolders is MergeSaved for shards in folders, of which it holds one at a
// time. It saves the whole in outputs.Out, unless that is empty.
func MergeFolders(ctx context.Context, dirs []string, outputs Outputs) (*Saved, error) {
	dirs, hasGames, err := sortShards(dirs, outputs)
	if err != nil {
		return nil, err
	}
	s := &saver{Outputs: outputs}
	defer s.close()
	if s.Out != "" {
		if s.stage, err = output.Begin(s.Out, stageName, s.Note); err != nil {
			return nil, fmt.Errorf("`out`: %w", err)
		}
		if !s.Force && (output.Exists(filepath.Join(s.Out, SavedFile)) || output.Exists(filepath.Join(s.Out, GamesFile))) {
			return nil, usage.Existsf("`out`: %s already holds an evaluation; choose another folder, or give `force` to replace it", s.Out)
		}
	}
	m := merger{comparer: identity.Comparer{Note: outputs.Note}}
	for _, dir := range dirs {
		shard, err := Load(dir)
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return nil, err
		}
		if err := m.add(dir, shard); err != nil {
			return nil, err
		}
		if hasGames && s.Out != "" {
			if err := s.copyGames(dir, shard); err != nil {
				return nil, err
			}
		}
	}
	whole, err := m.finish()
	switch {
	case err != nil || s.Out == "":
		return whole, err
	case s.games == nil:
		return whole, whole.publish(s.stage)
	}
	if err := s.games.close(); err != nil {
		return nil, err
	}
	return whole, whole.publish(s.stage, GamesFile)
}

// sortShards puts folders in the order of their deals, and reports whether all have a GamesFile.
func sortShards(dirs []string, outputs Outputs) (sorted []string, hasGames bool, err error) {
	ranges, inputs := map[string]*Report{}, map[string][]string{}
	hasGames = true
	for _, dir := range dirs {
		shard, err := Load(dir)
		if err != nil {
			return nil, false, err
		}
		ranges[dir] = &Report{Start: shard.Start, Episodes: shard.Episodes}
		inputs[""] = append(inputs[""], filepath.Join(dir, SavedFile))
		hasGames = hasGames && output.Exists(filepath.Join(dir, GamesFile))
	}
	sorted = slices.SortedFunc(slices.Values(dirs), func(a, b string) int { return ranges[a].compareRange(ranges[b]) })
	return sorted, hasGames, output.CheckApart(outputs.Paths(), inputs)
}

func (s *saver) copyGames(dir string, shard *Saved) (err error) {
	if s.games == nil {
		if s.games, err = newGamesWriter(s.stage, shard.Game); err != nil {
			return err
		}
	}
	return s.games.copyFrom(filepath.Join(dir, GamesFile), len(shard.Agents)*shard.Episodes*shard.repeats())
}

// merger adds up shards in the order of their deals.
type merger struct {
	comparer identity.Comparer
	whole    *Saved
	// common is what the shards have in common, and shards counts them.
	common   identity.Identity
	shards   int
	examples exampleSet
}

func (m *merger) add(name string, shard *Saved) error {
	id := shard.identity()
	id.Deals = id.Deals.Source()
	if m.shards == 0 {
		m.common = id
		m.whole = &Saved{
			Report: shard.withoutGames(), DealsDigest: shard.DealsDigest, ListDigest: shard.ListDigest, ListLength: shard.ListLength,
			AgentDigests: shard.AgentDigests, Endings: make([]Endings, len(shard.Endings)),
		}
	} else if err := m.comparer.Check(name, id, m.common); err != nil {
		return fmt.Errorf("%w; merge shards of one evaluation", err)
	}
	m.shards++
	m.common.Learn(id)
	if err := m.whole.add(name, &shard.Report); err != nil {
		return err
	}
	m.addExtras(shard)
	return nil
}

// addExtras adds what a Saved has beside its Report. What any shard lacks, the whole lacks.
func (m *merger) addExtras(shard *Saved) {
	whole := m.whole
	if !slices.Equal(whole.AgentDigests, shard.AgentDigests) {
		whole.AgentDigests = nil
	}
	if whole.ListDigest != shard.ListDigest {
		whole.ListDigest, whole.ListLength = "", 0
	}
	if len(whole.Endings) != len(shard.Endings) {
		whole.Endings = nil
	}
	for i := range whole.Endings {
		addCounts(&whole.Endings[i].Placed, shard.Endings[i].Placed)
		addCounts(&whole.Endings[i].Blockers, shard.Endings[i].Blockers)
	}
	for _, games := range shard.Examples {
		winners, steps := make([]bool, len(games)), 0
		for i, game := range games {
			if game != nil {
				winners[i], steps = game.Won, steps+len(game.Actions)
			}
		}
		if m.examples.takes(winners, steps) {
			m.examples.deals = append(m.examples.deals, games)
		}
	}
}

func (m *merger) finish() (*Saved, error) {
	whole := m.whole
	switch {
	case m.shards == 0:
		return nil, usage.Errorf("there is no evaluation to merge")
	case whole.Start == 0 && whole.Episodes == whole.ListLength:
		whole.DealsDigest = whole.ListDigest
	case m.shards > 1:
		whole.DealsDigest = "" // ListDigest and the range still tell the deals
	}
	whole.Examples = m.examples.deals
	whole.computeFigures()
	return whole, nil
}

// withoutGames returns a report of the same evaluation that has counted nothing.
func (r *Report) withoutGames() Report {
	empty := Report{Game: r.Game, Name: r.Name, Split: r.Split, Start: r.Start, Seed: r.Seed, Repeats: r.Repeats}
	if r.Solver != nil {
		empty.Solver = &Solvability{MaxStates: r.Solver.MaxStates}
	}
	for _, score := range r.Agents {
		empty.Agents = append(empty.Agents, newScore(score.Agent, r.Solver != nil))
	}
	for _, pair := range r.Pairs {
		empty.Pairs = append(empty.Pairs, Pair{A: pair.A, B: pair.B})
	}
	for _, agreement := range r.Agreement {
		empty.Agreement = append(empty.Agreement, newAgreement(agreement.Player, agreement.Asked))
	}
	return empty
}

// add counts the next shard of the same evaluation.
func (r *Report) add(name string, shard *Report) error {
	if next := r.Start + int64(r.Episodes); shard.Start != next {
		return usage.Mismatchf("%s begins at deal %d, want %d: a shard is missing or doubled", name, shard.Start, next)
	}
	lacksReview := r.Solver != nil && slices.ContainsFunc(shard.Agents, func(s Score) bool { return s.Review == nil })
	if len(shard.Pairs) != len(r.Pairs) || len(shard.Agreement) != len(r.Agreement) || lacksReview {
		return usage.Damagedf("%s lacks some of its figures; run it again", name)
	}
	r.Episodes += shard.Episodes
	if r.Solver != nil {
		r.Solver.add(shard.Solver)
	}
	for i, score := range shard.Agents {
		total := &r.Agents[i]
		total.Steps += score.Steps
		total.CardsPlaced += score.CardsPlaced
		total.WinSquares += score.WinSquares
		addCounts(&total.Ends, score.Ends)
		if r.Solver != nil {
			total.Review.add(score.Review)
		}
	}
	for i, pair := range shard.Pairs {
		r.Pairs[i].OnlyA += pair.OnlyA
		r.Pairs[i].OnlyB += pair.OnlyB
		r.Pairs[i].LeadSquares += pair.LeadSquares
	}
	for i, agreement := range shard.Agreement {
		r.Agreement[i].add(agreement)
	}
	return nil
}
