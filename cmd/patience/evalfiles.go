package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/internal/atomicfile"
	"github.com/patience-rl/patience/internal/usage"
)

// findSavedEvaluation guards --out. With --resume it returns the same
// evaluation if that is already there.
func findSavedEvaluation(c *cli.Context, config eval.Config) (*eval.Saved, error) {
	out := c.String("out")
	if info, err := os.Stat(out); err == nil && !info.IsDir() {
		return nil, usage.Errorf("--out: %s is a file, want a folder", out)
	}
	if _, err := os.Stat(filepath.Join(out, eval.SavedFile)); err != nil || out == "" || c.Bool("force") {
		return nil, nil
	}
	if !c.Bool("resume") {
		return nil, usage.Errorf("--out: %s already holds an evaluation; give --resume to keep it, or --force to replace it", out)
	}
	saved, err := eval.Load(out)
	if err != nil {
		return nil, err
	}
	deals := config.Deals
	sameAgents := slices.EqualFunc(saved.Agents, config.Players, func(s eval.Score, p agents.Player) bool { return s.Agent == p.Name })
	sameDeals := saved.Split == deals.Split() && saved.Start == deals.Number(0) && saved.Episodes == deals.Len() && saved.DealsDigest == deals.Digest()
	sameSolver := saved.Solver == nil && config.SolveStates == 0 || saved.Solver != nil && saved.Solver.MaxStates == config.SolveStates
	if !sameAgents || !sameDeals || !sameSolver || saved.Game != config.Game.Spec().ID || saved.Seed != config.Seed {
		return nil, usage.Errorf("--resume: %s holds an evaluation of another game, agents, deals or seed, or with another --solve; choose another --out, or give --force", out)
	}
	return saved, nil
}

// bufferedFile is an output that appears when it is committed.
type bufferedFile struct {
	*bufio.Writer
	file *atomicfile.File
}

// createFlagFile starts the file that a flag names, or returns nil if it names none.
func createFlagFile(c *cli.Context, flag string) (*bufferedFile, error) {
	path := c.String(flag)
	if path == "" {
		return nil, nil
	}
	if err := refuseExisting(c, flag, path); err != nil {
		return nil, err
	}
	file, err := atomicfile.Create(path)
	if err != nil {
		return nil, fmt.Errorf("--%s: %w", flag, err)
	}
	return &bufferedFile{bufio.NewWriterSize(file, 1<<16), file}, nil
}

func (f *bufferedFile) commit() error {
	if f == nil {
		return nil
	}
	if err := f.Flush(); err != nil {
		return err
	}
	return f.file.Commit()
}

func (f *bufferedFile) discard() {
	if f != nil {
		f.file.Discard()
	}
}

// evalFiles are opened before any game is played, so that a bad path wastes no work.
type evalFiles struct{ trace, differences *bufferedFile }

func createEvalFiles(c *cli.Context, config *eval.Config) (files evalFiles, err error) {
	if c.IsSet("differences") && len(config.Players) < 2 {
		return files, usage.Errorf("--differences compares agents; give --agent at least twice")
	}
	if c.IsSet("trace") && filepath.Clean(c.String("trace")) == filepath.Clean(c.String("differences")) {
		return files, usage.Errorf("--trace and --differences name the same file; give each its own")
	}
	if files.trace, err = createFlagFile(c, "trace"); err != nil {
		return files, err
	}
	if files.trace != nil {
		lines := json.NewEncoder(files.trace)
		config.Record = func(game *eval.Playthrough) error { return lines.Encode(game) }
	}
	files.differences, err = createFlagFile(c, "differences")
	return files, err
}

func (f *evalFiles) discard() {
	f.trace.discard()
	f.differences.discard()
}

func (f *evalFiles) finish(c *cli.Context, config eval.Config, result *eval.Result) error {
	if f.differences != nil {
		spec := config.Game.Spec()
		deal := spec.NewDeal()
		for i := range result.Differing() {
			config.Deals.Fill(deal, i)
			_, _ = fmt.Fprintln(f.differences, spec.FormatDeal(deal)) // commit reports the error
		}
	}
	if err := f.trace.commit(); err != nil {
		return err
	}
	if err := f.differences.commit(); err != nil || c.String("out") == "" {
		return err
	}
	examples, err := eval.Examples(c.Context, config, result)
	if err != nil {
		return err
	}
	return eval.Saved{Report: result.Report, DealsDigest: config.Deals.Digest(), Examples: examples}.Save(c.String("out"))
}
