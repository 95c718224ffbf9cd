package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/train/compare"
	"github.com/patience-rl/patience/train/runs"
)

// setting is the runs that differ only in their seeds. They share a colour.
type setting struct {
	compare.Setting
	runs []*run
}

func (s *section) groupRuns() error {
	var dirs []string
	for _, r := range s.Runs {
		dirs = append(dirs, r.dir)
	}
	groups, err := compare.Group(dirs)
	for _, group := range groups {
		own, colour := &setting{Setting: group}, s.newColour()
		for _, dir := range group.Runs {
			r := s.Runs[slices.Index(dirs, dir)]
			r.Player.Colour, own.runs = colour, append(own.runs, r)
		}
		s.settings = append(s.settings, own)
	}
	return err
}

// name says what sets some of its runs apart from those of other settings.
func (s *setting) name(members []*run) string {
	seeds := map[json.Number]bool{}
	for _, r := range members {
		seeds[r.settings.Seed] = true
	}
	first, differs, count := members[0].name, label(s.String()), match.Count(len(seeds), "seed")
	if len(seeds) < len(members) {
		count = fmt.Sprintf("%d runs of %s", len(members), count)
	}
	isPlain := len(s.Differs) <= 2 && !strings.ContainsAny(differs, `/\`) // a path is private
	switch {
	case len(members) == 1 && differs != "" && isPlain:
		return fmt.Sprintf("%s (%s)", first, differs)
	case len(members) == 1:
		return first
	case !isPlain:
		return fmt.Sprintf("as %s (%s)", first, count)
	}
	return fmt.Sprintf("%s (%s)", cmp.Or(differs, "all runs"), count)
}

func (r *run) lacksOutcomes() bool { return len(r.validation.Policy) < 2 }

// lastValidations stands the runs in for agents, where there is nothing better to rank.
func (s *section) lastValidations() (all []*outcome) {
	if len(s.outcomes) > 0 || len(slices.DeleteFunc(slices.Clone(s.Runs), (*run).lacksOutcomes)) > 1 {
		return nil
	}
	for _, r := range s.Runs {
		played := deals{split: env.Validation, count: r.settings.Deals}
		if last := len(r.metrics[runs.WinRate]) - 1; last >= 0 {
			all = append(all, &outcome{Score: eval.Score{WinRate: r.metrics[runs.WinRate][last].Value, CI95: r.interval(last)}, player: r.Player, Deals: played})
		}
		if r.validation.Heuristic != "" {
			all = append(all, r.heuristic())
		}
	}
	return all
}

// rankSettings compares them as `patience compare` does, but by the runs' own last validations.
func (s *section) rankSettings() {
	result, count := &compare.Result{Episodes: math.MaxInt}, 0
	for _, r := range s.Runs {
		if !r.lacksOutcomes() {
			result.Episodes, count = min(result.Episodes, len(r.validation.Policy)), count+1
		} else if len(s.Runs) > 1 {
			s.Notes = append(s.Notes, r.name+"/"+runs.ValidationFile+" is missing, so this run is in no ranking of settings; patience compare plays its policy")
		}
	}
	if count < 2 {
		return
	}
	players := map[string]*player{} // by the setting's first run
	for _, setting := range s.settings {
		members := slices.DeleteFunc(slices.Clone(setting.runs), (*run).lacksOutcomes)
		var played []compare.Played
		for _, r := range members {
			played = append(played, compare.Played{Dir: r.dir, Name: r.name, Digest: r.Player.Digest, Outcomes: r.validation.Policy})
		}
		if len(members) > 0 {
			result.Add(setting.Setting, played)
			players[setting.Runs[0]] = &player{Name: setting.name(members), Colour: members[0].Player.Colour}
		}
	}
	result.Rank()
	r, none, played := &ranking{Noun: "setting"}, &eval.Interval{}, deals{split: env.Validation, count: result.Episodes}
	for _, score := range result.Settings {
		r.Entries = append(r.Entries, &outcome{Score: eval.Score{WinRate: score.WinRate, CI95: *cmp.Or(score.CI95, none)}, player: players[score.Runs[0]], Deals: played})
	}
	for _, p := range result.Pairs {
		r.Pairs = append(r.Pairs, &pair{eval.Pair{Difference: p.Difference, CI95: *cmp.Or(p.CI95, none)}, r.Entries[p.A], r.Entries[p.B], p.Significant, result.Episodes})
	}
	s.Rankings, s.Notes = append(s.Rankings, r), append(s.Notes, result.Notes...)
}
