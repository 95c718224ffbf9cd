//go:build cgo

package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/agents/external"
	"github.com/patience-rl/patience/agents/external/wire"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/progress"
	"github.com/patience-rl/patience/internal/usage"
)

// task is an evaluation or an export of the caller's own policies, which play the
// session's number of games at once. Its keys are the program's flags.
type task struct {
	dealChoice
	// Each question begins with a line that has its policy's place among the Policies.
	Policies []struct{ Name, Version string } `json:"policies"`
	// They get the set Features, if that is named, after each question.
	Features string `json:"features"`
	// Observation is the kind of encoding that they read, if not the game's own.
	Observation string `json:"observation"`
	// Text has them read texts instead.
	Text bool `json:"text"`
	// Inputs lists the files that no output may replace, by the settings that name them.
	Inputs map[string][]string `json:"inputs"`

	Seed      uint64 `json:"seed"`
	Out       string `json:"out"`
	Solve     bool   `json:"solve"`
	MaxStates int64  `json:"max_states"`
	Resume    bool   `json:"resume"`
	Force     bool   `json:"force"`

	Agents    []string `json:"agents"`
	Trace     string   `json:"trace"`
	Repeats   int      `json:"repeats"`
	Agreement bool     `json:"agreement"`
	Luck      bool     `json:"luck"`

	StoreFeatures string `json:"store_features"`
	Shard         [2]int `json:"shard"`

	// bar is there only with Text, whose games may take hours.
	bar *progress.Bar
}

func (t *task) showProgress(finished, games int) {
	if t.bar != nil {
		t.bar.Show(float64(finished)/float64(games), fmt.Sprintf("%d/%d games", finished, games))
	}
}

const defaultEpisodes = 1000

func (t *task) solveStates(fallback int64) int64 {
	if !t.Solve {
		return 0
	}
	return cmp.Or(t.MaxStates, fallback)
}

// startTask starts a job whose result is JSON: what run returns, and the notes on the way.
func (s *session) startTask(t *task, run func(context.Context, []agents.Player, env.Deals, func(string)) (any, error)) (_ []byte, err error) {
	if t == nil || len(t.Policies) == 0 || s.IllegalAction == "ignore" {
		return nil, usage.Errorf(`want a policy, and an illegal_action of "raise", "lose" or "replace": with "ignore" a game may never end`)
	}
	deals, err := t.deals(s.game, defaultEpisodes)
	if err != nil {
		return nil, err
	}
	if t.Text && (t.Features != "" || s.IllegalAction != "raise") {
		return nil, usage.Errorf("features and illegal_action have no meaning with text; leave them out")
	}
	return s.startJob(func(ctx context.Context, j *job) ([]byte, error) {
		own, err := s.ownPlayers(t, j)
		if err != nil {
			return nil, err
		}
		if t.Text {
			t.bar = progress.New()
			defer t.bar.Close()
		}
		notes := []string{}
		result, err := run(ctx, own, deals, func(note string) { notes = append(notes, note) })
		if err != nil {
			return nil, err
		}
		return json.Marshal(map[string]any{"result": result, "notes": notes})
	})
}

func (s *session) ownPlayers(t *task, j *job) (players []agents.Player, _ error) {
	for i, policy := range t.Policies {
		agent, err := s.ownAgent(t, func(ctx context.Context, question []byte) ([]byte, error) {
			return j.ask(ctx, append(fmt.Appendln(nil, i), question...))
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

func (s *session) ownAgent(t *task, ask func(context.Context, []byte) ([]byte, error)) (agents.Agent, error) {
	if t.Text {
		return wire.NewTextAgent(s.game, s.Games, ask)
	}
	codec, err := wire.NewCodec(s.game, t.Observation)
	agent := &caller{ask: ask, codec: codec, slots: s.Games, onIllegal: illegalRules[s.IllegalAction]}
	if err == nil && t.Features != "" {
		agent.features, err = env.FindFeatureSet(s.game, t.Features)
	}
	return agent, err
}

// startEvaluate gives what `patience eval --json` prints.
func (s *session) startEvaluate(args arguments) ([]byte, error) {
	t := args.Task
	return s.startTask(t, func(ctx context.Context, own []agents.Player, deals env.Deals, note func(string)) (any, error) {
		config := eval.Config{
			Game: s.game, Players: own, Deals: deals, Seed: t.Seed, Workers: s.Workers,
			Repeats: t.Repeats, Agreement: t.Agreement, Luck: t.Luck, SolveStates: t.solveStates(solver.DefaultMaxStates),
		}
		outputs := eval.Outputs{Out: t.Out, Trace: t.Trace, Resume: t.Resume, Force: t.Force, Note: note}
		roster := catalog.Roster{Note: note, Timeout: external.DefaultTimeout}
		defer roster.Close()
		inputs := map[string][]string{}
		maps.Copy(inputs, t.Inputs)
		for _, name := range t.Agents {
			player, err := roster.Parse(s.game, name)
			if err != nil {
				return nil, err
			}
			config.Players, inputs["agents"] = append(config.Players, player), append(inputs["agents"], catalog.Files(name)...)
		}
		if err := output.CheckApart(outputs.Paths(), inputs); err != nil {
			return nil, err
		}
		games, finished := deals.Len()*(len(config.Players)*max(t.Repeats, 1)+int(min(config.SolveStates, 1))), 0
		config.Progress = func(more int) {
			finished += more
			t.showProgress(finished, games)
		}
		result, err := eval.RunAndSave(ctx, config, outputs)
		if err != nil {
			return nil, err
		}
		return result.Report, nil
	})
}

// startExport gives what `patience export --json` prints.
func (s *session) startExport(args arguments) ([]byte, error) {
	t := args.Task
	return s.startTask(t, func(ctx context.Context, own []agents.Player, deals env.Deals, note func(string)) (any, error) {
		if s.IllegalAction == "lose" {
			return nil, usage.Errorf(`a dataset holds only legal actions; choose an illegal_action of "raise" or "replace"`)
		}
		manifest, err := datasets.Export(ctx, t.Out, datasets.Config{
			Game: s.game, Player: own[0], Deals: deals, Seed: t.Seed, Workers: s.Workers, Shard: t.Shard[0], Shards: t.Shard[1],
			FeatureSet: t.StoreFeatures, SolveStates: t.solveStates(datasets.DefaultSolveStates),
			Resume: t.Resume, Force: t.Force, Note: note,
			Progress: func(finished int) { t.showProgress(finished, deals.Shard(t.Shard[0], max(t.Shard[1], 1)).Len()) },
		})
		if err != nil {
			return nil, err
		}
		return struct {
			Dir string `json:"dir"`
			datasets.Header
			datasets.Totals
		}{t.Out, manifest.Header, manifest.Totals()}, nil
	})
}

// caller is the agent that passes its questions to whoever started the job.
type caller struct {
	ask       func(context.Context, []byte) ([]byte, error)
	codec     *wire.Codec
	slots     int
	features  env.FeatureSet
	onIllegal env.OnIllegal
}

func (c *caller) BatchSize() int { return c.slots }

func (c *caller) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	return agents.ActAlone(c, view, rng, d)
}

func (c *caller) ActBatch(questions []agents.Question) error {
	request := c.codec.Request(questions)
	if c.features.Fill != nil {
		batch := newFeatureBatch(c.features, c.codec.Spec())
		for _, q := range questions {
			batch.add(q.View, q.Legal)
		}
		request = batch.appendTo(request)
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
