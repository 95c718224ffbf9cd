package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/plaintext"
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
	first, count := members[0].name, match.Count(len(seeds), "seed")
	if len(seeds) < len(members) {
		count = fmt.Sprintf("%d runs of %s", len(members), count)
	}
	shown := compare.Setting{Differs: maps.Clone(s.Differs)}
	for name, value := range s.Differs {
		if bytes.ContainsAny(value, `/\`) { // a path is private
			shown.Differs[name] = json.RawMessage("as-in-" + first)
		}
	}
	switch differs := plaintext.Line(shown.String()); {
	case len(members) > 1:
		return fmt.Sprintf("%s (%s)", cmp.Or(differs, "all runs"), count)
	case differs != "":
		return fmt.Sprintf("%s (%s)", first, differs)
	}
	return first
}

func (r *run) lacksOutcomes() bool { return len(r.validation.Policy) < 2 }

// pairRuns stands each run in for an agent, by its last validation. Where there are only runs to compare, their settings are ranked instead.
func (s *section) pairRuns() (all []*outcome) {
	hasRivals := slices.ContainsFunc(s.outcomes, func(o *outcome) bool { return o.starts.Split == env.Validation })
	if !hasRivals && len(slices.DeleteFunc(slices.Clone(s.Runs), (*run).lacksOutcomes)) > 1 {
		return nil
	}
	add := func(r *run, p *player, figures eval.Figures, played []eval.Outcome) {
		c := &eval.Contender{Label: p.Name, Digest: p.Digest, Figures: figures, Starts: env.Starts{Split: env.Validation, Episodes: cmp.Or(len(played), r.settings.Deals)}}
		for number, game := range played {
			s.pairing.AddGame(c, s.validationDeal(number), game)
		}
		s.pairing.Add(r.dir, c)
		all = append(all, &outcome{Score: eval.Score{Agent: p.Name}, player: p, from: r.Source})
	}
	heuristic := &player{Name: "heuristic", Colour: fixedColours["heuristic"]}
	if s.game != nil {
		now, _ := agents.Heuristic(s.game) // without one, no run has its games
		heuristic.Digest = now.Digest
	}
	for _, r := range s.Runs {
		if last := len(r.metrics[runs.WinRate]) - 1; last >= 0 {
			add(r, r.Player, eval.Figures{Episodes: r.settings.Deals, WinRate: r.metrics[runs.WinRate][last].Value, CI95: r.interval(runs.WinRate, last)}, r.validation.PolicyGames())
		}
		if r.validation.Heuristic != "" {
			add(r, heuristic, eval.Figures{}, r.validation.HeuristicGames())
		}
	}
	return all
}

// validationDeal returns the text that results store of one.
func (s *section) validationDeal(number int) string {
	if s.game == nil {
		return fmt.Sprint(number)
	}
	return env.Validation.Deals(int64(number), 1).Text(s.game, s.spec, 0)
}

// rankSettings compares them as `patience compare` does, but by the runs' own last validations.
func (s *section) rankSettings() {
	result, count := &compare.Result{Scale: s.pairing.Scale, Starts: env.Starts{Split: env.Validation, Episodes: math.MaxInt}}, 0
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
			played = append(played, compare.Played{Dir: r.dir, Name: r.name, Digest: r.Player.Digest, Games: r.validation.PolicyGames()})
		}
		if len(members) > 0 {
			result.Add(setting.Setting, played)
			players[setting.Runs[0]] = &player{Name: setting.name(members), Colour: members[0].Player.Colour}
		}
	}
	result.Rank()
	r, none := &ranking{Noun: "setting", Measure: measureOf(result.ByCards), Unfinished: unfinished(s.Runs...)}, &eval.Interval{}
	for _, score := range result.Settings {
		r.Entries = append(r.Entries, &entry{players[score.Runs[0]], eval.Figures{WinRate: score.WinRate, CI95: *cmp.Or(score.CI95, none), Placed: score.Placed}, result.Starts})
	}
	for _, p := range result.Pairs {
		shown := &pair{A: r.Entries[p.A], B: r.Entries[p.B], Measure: r.Measure, Clear: p.Significant}
		shown.Difference, shown.CI95, shown.Episodes = p.Difference, *cmp.Or(p.CI95, none), result.Episodes
		if result.ByCards {
			shown.Difference, shown.CI95 = p.CardsDifference, *cmp.Or(p.CardsCI95, none)
		}
		r.Pairs = append(r.Pairs, shown)
	}
	s.Rankings, s.Notes = append(s.Rankings, r), append(s.Notes, result.Notes...)
}

// unfinished has a sentence for each such run.
func unfinished(all ...*run) (sentences []string) {
	for _, r := range all {
		if _, steps, planned := compare.ReadProgress(r.dir); steps < planned {
			sentences = append(sentences, fmt.Sprintf("%s is unfinished, and was judged at step %s of %s.", r.name, grouped(steps), grouped(planned)))
		}
	}
	return sentences
}
