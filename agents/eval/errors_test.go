package eval_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

func TestEveryErrorIsOfOneKind(t *testing.T) {
	saved, cut := t.TempDir(), t.TempDir()
	must.Get(eval.RunAndSave(t.Context(), metroConfig(t, 2), eval.Outputs{Out: saved}))
	must.Get(0, os.WriteFile(filepath.Join(cut, eval.SavedFile), []byte(`{"format":`), 0o666))
	run := func(outputs eval.Outputs, edit func(*eval.Config)) error {
		config := metroConfig(t, 2)
		edit(&config)
		_, err := eval.RunAndSave(t.Context(), config, outputs)
		return err
	}
	edited := func(edit func(*eval.Config)) error { return run(eval.Outputs{}, edit) }
	klondike := must.Get(games.Parse("klondike"))
	for what, c := range map[string]struct{ err, kind error }{
		"no game":           {edited(func(c *eval.Config) { c.Game = nil }), env.ErrBadInput},
		"no New":            {edited(func(c *eval.Config) { c.Players[0].New = nil }), env.ErrBadInput},
		"no agent":          {edited(func(c *eval.Config) { c.Players[0].New = func() agents.Agent { return nil } }), env.ErrBadInput},
		"a negative count":  {edited(func(c *eval.Config) { c.Deals = env.Test.Deals(0, -1) }), env.ErrBadInput},
		"a misspelt split":  {edited(func(c *eval.Config) { c.Deals = env.Split("validati").Deals(0, 1) }), env.ErrBadInput},
		"Klondike's player": {edited(func(c *eval.Config) { c.Players[0] = must.Get(agents.Heuristic(klondike)) }), env.ErrMismatch},
		"Metro's player":    {edited(func(c *eval.Config) { c.Game = klondike }), env.ErrMismatch},
		"a full folder":     {run(eval.Outputs{Out: saved}, func(*eval.Config) {}), env.ErrExists},
		"another seed":      {run(eval.Outputs{Out: saved, Resume: true}, func(c *eval.Config) { c.Seed++ }), env.ErrMismatch},
		"a file cut short":  {run(eval.Outputs{Out: cut, Resume: true}, func(*eval.Config) {}), env.ErrDamaged},
	} {
		for _, kind := range []error{env.ErrBadInput, env.ErrExists, env.ErrDamaged, env.ErrMismatch} {
			if errors.Is(c.err, kind) != (kind == c.kind) {
				t.Errorf("%s gives %v, want only the kind %q", what, c.err, c.kind)
			}
		}
	}
}

func loseNerve(env.View, *env.Rand, *agents.Decision) error { panic("no nerve") }

func TestAnAgentsPanicIsAnErrorWithItsStack(t *testing.T) {
	config := metroConfig(t, 100_000_000)
	config.Workers = 3
	made := 0
	for _, newAgent := range []func() agents.Agent{
		func() agents.Agent { return agents.Func(loseNerve) },
		func() agents.Agent { // only the later workers' agents cannot be made
			made++
			if made > 1 {
				_ = loseNerve(nil, nil, nil)
			}
			return agents.Random().New()
		},
	} {
		config.Players = []agents.Player{{Name: "nervous", New: newAgent}}
		_, err := eval.Run(t.Context(), config)
		if err == nil || !strings.Contains(err.Error(), "panic: no nerve") || !strings.Contains(err.Error(), "loseNerve") {
			t.Errorf("got %v", err)
		}
	}
}
