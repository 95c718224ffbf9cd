// Package task is `eval` and `export` for the program and the library alike:
// their options, the checks of those, and the call. Start at [Task].
package task

import (
	"context"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
)

const maxAgents = 32

// Task is what a caller has made ready.
type Task struct {
	Game    env.Game
	Deals   env.Deals
	Seed    uint64
	Workers int
	// Players are the caller's own. Those that Agents name follow them, and Roster also gets the notes.
	Players []agents.Player
	Agents  []string
	Roster  *catalog.Roster
	// Options has the text of each of the EvalOptions or ExportOptions that was given.
	Options map[string]string
	// Inputs lists the files that no output may replace, by the settings that name them.
	Inputs map[string][]string
	// Progress is told how many games are finished, of how many.
	Progress func(finished, games int)
}

// read sets the options, of which solve is one, and makes the players.
func (t *Task) read(name string, options any, solve *bool) error {
	if err := settings.ReadGiven(name, t.Options, options); err != nil {
		return err
	}
	switch count := len(t.Players) + len(t.Agents); {
	case t.Options["max-states"] != "" && !*solve:
		return usage.Errorf("`max-states` is the solver's budget; give `solve` too")
	case t.Deals.Len() > limits.Episodes:
		return usage.Errorf("`episodes` is %d, want at most %d", t.Deals.Len(), limits.Episodes)
	case count == 0:
		return usage.Errorf("`agent` is needed, as in `agent` heuristic; patience agents lists them")
	case count > maxAgents:
		return usage.Errorf("there are %d agents, want at most %d", count, maxAgents)
	}
	for _, name := range t.Agents {
		player, err := t.Roster.Parse(t.Game, name)
		if err != nil {
			return err
		}
		t.Players, t.Inputs["agent"] = append(t.Players, player), append(t.Inputs["agent"], catalog.Files(name)...)
	}
	return nil
}

// Evaluate is eval.RunAndSave.
func (t *Task) Evaluate(ctx context.Context) (*eval.Result, error) {
	o := DefaultEval()
	if err := t.read("eval", o, &o.Solve); err != nil {
		return nil, err
	}
	outputs := eval.Outputs{Out: string(o.Out), Trace: string(o.Trace), Differences: string(o.Differences), Resume: o.Resume, Force: o.Force, Note: t.Roster.Note}
	if err := output.CheckApart(outputs.Paths(), t.Inputs); err != nil {
		return nil, err
	}
	config := eval.Config{
		Game: t.Game, Players: t.Players, Deals: t.Deals, Shard: o.Shard.Index, Shards: o.Shard.Count, Seed: t.Seed, Workers: t.Workers,
		Repeats: o.Repeats, Agreement: o.Agreement, Luck: o.Luck, SolveStates: o.budget(o.Solve),
	}
	passes, finished := len(t.Players)*o.Repeats+int(min(config.SolveStates, 1)), 0
	config.Progress = func(more int) {
		finished += more
		t.Progress(finished, max(passes*o.Shard.Of(t.Deals).Len(), finished))
	}
	return eval.RunAndSave(ctx, config, outputs)
}

// Dataset says what a folder holds.
type Dataset struct {
	Dir string `json:"dir"`
	datasets.Header
	datasets.Totals
}

// Export is datasets.Export, of the first player.
func (t *Task) Export(ctx context.Context) (*Dataset, error) {
	o := DefaultExport()
	if err := t.read("export", o, &o.Solve); err != nil {
		return nil, err
	}
	if o.Out == "" {
		return nil, usage.Errorf("`out` is needed, as in `out` data/draw3")
	}
	manifest, err := datasets.Export(ctx, string(o.Out), datasets.Config{
		Game: t.Game, Player: t.Players[0], Deals: t.Deals, Shard: o.Shard.Index, Shards: o.Shard.Count, Seed: t.Seed, Workers: t.Workers,
		FeatureSet: o.Features, SolveStates: o.budget(o.Solve), Resume: o.Resume, Force: o.Force, Note: t.Roster.Note,
		Progress: func(finished int) { t.Progress(finished, o.Shard.Of(t.Deals).Len()) },
	})
	if err != nil {
		return nil, err
	}
	return &Dataset{string(o.Out), manifest.Header, manifest.Totals()}, nil
}
