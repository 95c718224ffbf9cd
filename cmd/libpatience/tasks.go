//go:build cgo

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/external"
	"github.com/patience-rl/patience/agents/external/wire"
	"github.com/patience-rl/patience/cmd/internal/task"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/progress"
	"github.com/patience-rl/patience/internal/usage"
)

// ownTask is an evaluation or an export of the caller's own policies, which play the session's number of games at once.
type ownTask struct {
	dealChoice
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

	// These are as in task.Task.
	Inputs  map[string][]string `json:"inputs"`
	Seed    uint64              `json:"seed"`
	Agents  []string            `json:"agents"`
	Options map[string]string   `json:"options"`
}

const defaultEpisodes = 1000

// startTask starts a job whose result is JSON: what run returns, and the notes on the way.
func (s *session) startTask(own *ownTask, run func(context.Context, *task.Task) (any, error)) (_ []byte, err error) {
	if own == nil || len(own.Policies) == 0 || s.IllegalAction == "ignore" {
		return nil, usage.Errorf(`want a policy, and an illegal_action of "raise", "lose" or "replace": with "ignore" a game may never end`)
	}
	if (own.Text || own.Afterstates) && (own.Features != "" || own.Planner || s.IllegalAction != "raise") || own.Text && own.Afterstates {
		return nil, usage.Errorf("text and afterstates each go alone, without features, planner or illegal_action; leave those out")
	}
	if _, hasPositions := s.game.(env.Positioner); own.Planner && !hasPositions {
		return nil, usage.Errorf("planner needs a game that has positions, and %s has none", s.spec.Name)
	}
	t := &task.Task{Game: s.game, Seed: own.Seed, Workers: s.Workers, Agents: own.Agents, Options: own.Options, Inputs: map[string][]string{}}
	maps.Copy(t.Inputs, own.Inputs)
	if t.Deals, err = own.deals(s.game, defaultEpisodes); err != nil {
		return nil, err
	}
	for _, paths := range own.Inputs {
		t.Deals = t.Deals.Named(paths[0])
	}
	return s.startJob(func(ctx context.Context, j *job) (_ []byte, err error) {
		if t.Players, err = s.ownPlayers(own, j); err != nil {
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
		result, err := run(ctx, t)
		if err != nil {
			return nil, err
		}
		return json.Marshal(map[string]any{"result": result, "notes": notes})
	})
}

func (s *session) ownPlayers(t *ownTask, j *job) (players []agents.Player, _ error) {
	for i, policy := range t.Policies {
		agent, err := s.ownAgent(t, func(ctx context.Context, question []byte) ([]byte, error) {
			return j.ask(ctx, i, question)
		})
		if err != nil {
			return nil, err
		}
		player := agents.Player{Name: policy.Name, Serial: true, New: func() agents.Agent { return agent }}
		if t.Text {
			policy.Version = wire.TextVersion(policy.Version)
		}
		if policy.Version != "" {
			player.Digest = agents.VersionDigest(policy.Name, policy.Version)
		}
		players = append(players, player)
	}
	return players, nil
}

func (s *session) ownAgent(t *ownTask, ask func(context.Context, []byte) ([]byte, error)) (agents.Agent, error) {
	if t.Text {
		return wire.NewTextAgent(s.game, s.Games, ask)
	}
	if t.Afterstates {
		return wire.NewValueAgent(s.game, s.Games, ask)
	}
	codec, err := wire.NewCodec(s.game, t.Observation)
	codec.Workers = s.Workers
	agent := &caller{ask: ask, codec: codec, slots: s.Games, onIllegal: illegalRules[s.IllegalAction]}
	if t.Planner {
		agent.planned = s.game
	}
	if err == nil && t.Features != "" {
		agent.features = &featureBatch{session: s, choices: codec.Spec()}
		agent.features.set, err = env.FindFeatureSet(s.game, t.Features)
	}
	return agent, err
}

// startEvaluate gives what `patience eval --json` prints.
func (s *session) startEvaluate(args arguments) ([]byte, error) {
	return s.startTask(args.Task, func(ctx context.Context, t *task.Task) (any, error) {
		result, err := t.Evaluate(ctx)
		if err != nil {
			return nil, err
		}
		return result.Report, nil
	})
}

// startExport gives what `patience export --json` prints.
func (s *session) startExport(args arguments) ([]byte, error) {
	if s.IllegalAction == "lose" {
		return nil, usage.Errorf(`a dataset holds only legal actions; choose an illegal_action of "raise" or "replace"`)
	}
	return s.startTask(args.Task, func(ctx context.Context, t *task.Task) (any, error) { return t.Export(ctx) })
}

// caller is the agent that passes its questions to whoever started the job.
type caller struct {
	ask       func(context.Context, []byte) ([]byte, error)
	codec     *wire.Codec
	slots     int
	features  *featureBatch
	onIllegal env.OnIllegal
	// planned is the game, if the policy is a planner.
	planned env.Game
}

func (c *caller) BatchSize() int { return c.slots }

func (c *caller) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	return agents.ActAlone(c, view, rng, d)
}

func (c *caller) ActBatch(questions []agents.Question) error {
	request := c.codec.Request(questions)
	if c.features != nil {
		var err error
		request, err = c.features.appendTo(request, len(questions), func(game int, _ env.View) (env.View, []env.Action) {
			return questions[game].View, questions[game].Legal
		})
		if err != nil {
			return err
		}
	}
	if c.planned != nil {
		request = append(lookalikes(c.planned, questions), request...)
	}
	line, err := c.ask(questions[0].Context(), request)
	if err != nil {
		return err
	}
	answer, err := wire.ParseAnswer(line, len(questions))
	for row := 0; row < len(questions) && err == nil; row++ {
		err = c.fill(answer, row, questions[row].Decision)
	}
	if err != nil {
		return usage.Errorf("%w", err)
	}
	return nil
}

func (c *caller) fill(answer *wire.Answer, row int, d *agents.Decision) error {
	err := c.codec.Fill(answer, row, d)
	switch {
	case !errors.Is(err, env.ErrIllegalAction) || c.onIllegal == env.IllegalFails:
		return err
	case c.onIllegal == env.IllegalLoses:
		d.GiveUp = true
	default:
		d.Action = d.Legal[uint64(answer.Actions[row])%uint64(len(d.Legal))]
	}
	return nil
}
