package train

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

// runFiles lists what a run writes.
var runFiles = []string{runs.RecordFile, runs.MetricsFile, runs.EventsFile, runs.ValidationFile, runs.PeakFile, runs.BestFile, runs.PolicyFile, runs.CheckpointFile}

const (
	stageName = "run"
	// waitingFile marks a stage that holds a saved run, which will replace the folder's when it ends.
	waitingFile = "waiting"
)

// latestRun returns the folder that holds the files of the latest run in out.
func latestRun(out string) string {
	if stage := output.StagePath(out, stageName); output.Settle(out) == nil && output.Exists(filepath.Join(stage, waitingFile)) {
		return stage
	}
	return out
}

func (r *Run) stageDir() string { return output.StagePath(r.options.Out, stageName) }

// open locks the run's folder, and readies the model and the log.
func (r *Run) open(ctx context.Context) (err error) {
	defer parallel.Recover(&err)
	var saved *savedRun
	r.work, err = result.Open(ctx, result.Target{
		Dir: r.options.Out, Name: stageName, Noun: "a run", Files: func() []string { return slices.Clone(runFiles) }, Kept: []string{waitingFile},
		Resume: r.options.Resume, Force: r.options.Force, Note: r.note,
		Identify: func() (_ result.Identity, err error) {
			if dir := latestRun(r.options.Out); r.options.Resume && output.Exists(filepath.Join(dir, runs.CheckpointFile)) {
				saved, err = r.recall(dir)
			} else {
				err = r.begin()
			}
			return r.identity(r.record, saved), err
		},
		Stored: func() (result.Identity, error) {
			if saved == nil {
				return result.Identity{}, usage.Existsf("cannot resume: %s has no checkpoint; continue from its policy with `init` and another `out`, or give `force`", r.options.Out)
			}
			return saved.identity, nil
		},
	})
	if err != nil {
		return err
	}
	isInPlace := func(name string) bool { return output.Exists(filepath.Join(r.options.Out, name)) }
	r.waiting = r.work.Resumed || r.work.Replaces && slices.ContainsFunc(runFiles, isInPlace)
	logDir := r.stageDir()
	switch {
	case r.work.Finished:
		logDir = r.options.Out
		if err = r.work.Clear(); err == nil {
			err = r.restore(saved)
		}
	case r.work.Resumed:
		err = r.restore(saved)
	case saved != nil: // a forced run was stopped before its first save
		err = r.begin()
	}
	if err != nil {
		return err
	}
	r.log, err = runs.OpenLog(logDir, r.counters.Log)
	return err
}

// begin sets up a new run.
func (r *Run) begin() (err error) {
	r.counters = counters{Source: r.algorithm.data.describe(), Means: map[string]mean{}}
	if err := r.startModel(r.config.Init); err != nil {
		return err
	}
	if err := r.describe(nil); err != nil {
		return err
	}
	if r.builtIn != nil {
		r.counters.Continues = r.builtIn.continues
		return nil
	}
	r.record.Model, err = describeModel(r.algorithm.Model)
	return err
}

// savedRun is what a folder holds of a run that is resumed.
type savedRun struct {
	*checkpoint
	dir, peakFile string
	// reshaped says that the run's length is no longer what it was.
	reshaped bool
}

// recall reads the run in dir, and takes from it what the settings leave open.
func (r *Run) recall(dir string) (*savedRun, error) {
	record, err := runs.ReadRecord(dir)
	if err != nil {
		return nil, err
	}
	var before Config
	if err := json.Unmarshal(record.Settings, &before); err != nil {
		return nil, usage.Damagedf("%s is damaged: %w", filepath.Join(dir, runs.RecordFile), err)
	}
	last, err := readCheckpoint(filepath.Join(dir, runs.CheckpointFile))
	if err != nil {
		return nil, fmt.Errorf("cannot resume: %w; start a new run from its policy with `init`", err)
	}
	saved := &savedRun{checkpoint: last, dir: dir, peakFile: runs.PeakFile}
	r.upgrade(saved, &record, before)
	r.config.earlier = &runs.Record{Model: record.Model}
	r.config.inheritShape(before.Features, before.Hidden)
	if err := r.describe(record.Sources); err != nil {
		return nil, err
	}
	saved.reshaped = r.config.Steps != before.Steps || r.config.Steps == 0 && r.config.Time != before.Time
	r.record.Model = record.Model
	r.record.Repeatable = r.record.Repeatable && record.Repeatable && !saved.reshaped
	return saved, nil
}

// restore goes back to a checkpoint of this run.
func (r *Run) restore(saved *savedRun) error {
	if saved == nil {
		return usage.Damagedf("%s has lost its checkpoint; give `force` to begin again", r.stageDir())
	}
	if err := r.startModel(""); err != nil {
		return err
	}
	if err := r.algorithm.Model.SetState(saved.tensors); err != nil {
		return fmt.Errorf("cannot resume from %s: %w", filepath.Join(saved.dir, runs.CheckpointFile), err)
	}
	if saved.reshaped {
		r.note("the run's length has changed, and its schedules with it: it will not equal an unbroken run")
	}
	r.counters = saved.counters
	var err error
	if r.peak, err = os.ReadFile(filepath.Join(saved.dir, saved.peakFile)); errors.Is(err, os.ErrNotExist) {
		r.counters.Peak = Validation{}
		return nil
	} else if err != nil {
		return err
	}
	return r.work.WriteFile(runs.PeakFile, r.peak)
}

func (r *Run) startModel(init string) error {
	c := r.config
	return r.algorithm.Model.Start(Setup{Game: r.game, Seed: c.Seed, Init: init, Device: c.Device, Threads: c.Threads, Workers: r.options.Workers, Note: r.note})
}

// save publishes the checkpoint and all else that is staged. A run that replaces another does so only at its end.
func (r *Run) save(isEnd bool) (err error) {
	c := checkpoint{counters: r.counters, identity: r.identity(r.record, nil)}
	if c.tensors, err = r.algorithm.Model.State(); err != nil {
		return err
	}
	if c.Log, err = r.log.Sync(); err != nil {
		return err
	}
	state, err := c.encode()
	if err != nil {
		return err
	}
	policy, err := r.encodePolicy()
	if err != nil {
		return err
	}
	if err := errors.Join(r.record.Write(r.stageDir()), r.work.WriteFile(runs.PolicyFile, policy)); err != nil {
		return err
	}
	if err := r.work.WriteFile(runs.CheckpointFile, state); err != nil {
		return err
	}
	if r.waiting && !isEnd {
		return r.work.WriteFile(waitingFile, nil)
	}
	return r.work.Update(runFiles)
}

// encodePolicy notes how the policy was trained. It leaves out times and paths,
// so that equal runs write equal files, which can be shared.
func (r *Run) encodePolicy() ([]byte, error) {
	used := settingsOf(r.record)
	for _, key := range []string{"init", "data", "more_data", "checkpoint_every", "log_every"} {
		delete(used, key)
	}
	for _, source := range r.record.Sources {
		delete(used, source.Setting)
	}
	maps.DeleteFunc(used, func(_ string, value json.RawMessage) bool { return bytes.ContainsAny(value, `/\`) })
	c := &r.counters
	training, err := json.Marshal(map[string]any{
		"algorithm": r.algorithm.Name, "version": r.record.Version, "steps": c.Steps,
		"settings": used, "validation": c.Last, "data": c.Source, "continues": c.Continues,
	})
	if err != nil {
		return nil, err
	}
	return r.algorithm.Model.EncodePolicy(string(training))
}

func (r *Run) close() (err error) {
	if r.log != nil {
		err = r.log.Close()
	}
	if r.builtIn != nil && r.builtIn.Learner != nil {
		r.builtIn.Close()
	}
	r.work.Close()
	return err
}
