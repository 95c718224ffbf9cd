//go:build cgo

package main

import (
	"fmt"

	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/external"
	"github.com/patience-rl/patience/cmd/internal/task"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/progress"
	"github.com/patience-rl/patience/internal/usage"
)

// ownTask is an evaluation or an export of the caller's own policies, which play the session's number of games at once.
type ownTask struct {
	// Each question begins with a line that has its policy's place among the Policies.
	Policies []struct{ Name, Version string } `json:"policies"`
	// They get the set Features, if that is named, after each question.
	Features string `json:"features"`
	// Observation is the kind of encoding that they read, if not the game's own.
	Observation string `json:"observation"`
	// Text has them read texts instead, and Afterstates has them value the ends of lines.
	Text        bool `json:"text"`
	Afterstates bool `json:"afterstates"`
	// Planner begins each question with a line of JSON: for each game, a position that looks like it.
	Planner bool `json:"planner"`

	// Inputs has the file of the deals, if there is one, by its option. The others are as in task.Task.
	Inputs  map[string]string `json:"inputs"`
	Agents  []string          `json:"agents"`
	Options map[string]string `json:"options"`
}

const defaultEpisodes = 1000

// check refuses what cannot go together.
func (own ownTask) check(s *session) error {
	_, hasPositions := s.game.(env.Positioner)
	switch {
	case len(own.Policies) == 0 || s.IllegalAction == "ignore":
		return usage.Errorf(`want a policy, and an illegal_action of "raise", "lose" or "replace": with "ignore" a game may never end`)
	case (own.Text || own.Afterstates) && (own.Features != "" || own.Planner || s.IllegalAction != "raise") || own.Text && own.Afterstates:
		return usage.Errorf("text and afterstates each go alone, without features, planner or illegal_action; leave those out")
	case own.Planner && !hasPositions:
		return usage.Errorf("planner needs a game that has positions, and %s has none", s.spec.Name)
	}
	return nil
}

// runTask does the request's Task on its deals. It gives what run returns, and the notes on the way.
func (s *session) runTask(r request, run func(*task.Task) (any, error)) (_ any, err error) {
	own := r.Task
	if err := own.check(s); err != nil {
		return nil, err
	}
	t := &task.Task{Game: s.game, Seed: r.Seed, Workers: s.Workers, Agents: own.Agents, Options: own.Options, Inputs: map[string][]string{}}
	if t.Deals, err = r.deals(defaultEpisodes); err != nil {
		return nil, err
	}
	for option, path := range own.Inputs {
		t.Deals, t.Inputs[option] = t.Deals.Named(path), []string{path}
	}
	if t.Players, err = s.ownPlayers(own); err != nil {
		return nil, err
	}
	notes, bar := []string{}, progress.New()
	defer bar.Close()
	t.Progress = func(finished, games int) {
		if own.Text || own.Planner || own.Afterstates { // whose games may take long
			bar.Show(float64(finished)/float64(games), fmt.Sprintf("%d/%d games", finished, games))
		}
	}
	t.Roster = &catalog.Roster{Note: func(note string) { notes = append(notes, note) }, Timeout: external.DefaultTimeout}
	defer t.Roster.Close()
	result, err := run(t)
	return map[string]any{"result": result, "notes": notes}, err
}

// evaluate gives what `patience eval --json` prints.
func (s *session) evaluate(r request) (any, error) {
	return s.runTask(r, func(t *task.Task) (any, error) {
		result, err := t.Evaluate(r.ctx)
		if err != nil {
			return nil, err
		}
		return result.Report, nil
	})
}

// export gives what `patience export --json` prints.
func (s *session) export(r request) (any, error) {
	if s.IllegalAction == "lose" {
		return nil, usage.Errorf(`a dataset holds only legal actions; choose an illegal_action of "raise" or "replace"`)
	}
	return s.runTask(r, func(t *task.Task) (any, error) { return t.Export(r.ctx) })
}
