package train

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/identity"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

// runFiles lists what a run writes.
var runFiles = []string{runs.CheckpointFile, runs.PolicyFile, runs.BestFile, runs.MetricsFile, runs.EventsFile, runs.RecordFile}

// stageName is the name under which a run locks its folder.
const stageName = "run"

// open locks the run's folder and readies the model. Nothing in the folder is
// replaced before the first save.
func open(game env.Game, algorithm Algorithm, options Options) (_ *Run, err error) {
	switch {
	case game == nil || algorithm.Settings == nil || algorithm.Model == nil || algorithm.Batch == nil:
		return nil, usage.Errorf("training needs a game, and an algorithm with Settings, a Model and a Batch")
	case options.Out == "":
		return nil, usage.Errorf("`out` is missing: name a folder for the run")
	case options.Resume && options.Force:
		return nil, usage.Errorf("`resume` continues a run and `force` replaces it; give one of them")
	}
	r := &Run{algorithm: algorithm, config: algorithm.Settings.common(), options: options, game: game, spec: game.Spec()}
	if r.config.Steps == 0 && r.config.Time == 0 {
		r.config.Steps = defaultSteps
	}
	if placed, ok := algorithm.Model.(interface{ Device() string }); ok {
		r.config.Device = cmp.Or(r.config.Device, placed.Device())
	}
	r.config.Device = cmp.Or(r.config.Device, "cpu")
	if err := settings.Check(algorithm.Settings); err != nil {
		return nil, err
	}
	if info, err := os.Stat(options.Out); err == nil && !info.IsDir() {
		return nil, usage.Errorf("`out` %s is a file, want a folder", options.Out)
	}
	if r.stage, err = output.Begin(options.Out, stageName, r.note); err != nil {
		return nil, err
	}
	if err := r.prepare(); err != nil {
		return nil, errors.Join(err, r.close())
	}
	return r, nil
}

func (r *Run) prepare() (err error) {
	defer parallel.Recover(&err)
	resuming, err := r.checkFolder()
	if err = cmp.Or(err, r.stage.Clear()); err != nil {
		return err
	}
	r.record = runs.Record{Algorithm: r.algorithm.Name, Game: r.spec.ID, GameName: r.spec.Name, Version: r.options.Version, Repeatable: r.config.Steps > 0 && r.config.Device == "cpu"}
	logDir := r.options.Out
	if resuming {
		err = r.restore()
	} else {
		err = r.begin()
		logDir, r.staged = output.StagePath(r.options.Out, stageName), []string{runs.MetricsFile, runs.EventsFile}
	}
	if err != nil {
		return err
	}
	if r.record.Model, err = describeModel(r.algorithm.Model); err != nil {
		return err
	}
	if r.record.Settings, err = json.Marshal(r.algorithm.Settings); err != nil {
		return err
	}
	if err := r.record.Write(output.StagePath(r.options.Out, stageName)); err != nil {
		return err
	}
	r.staged = append(r.staged, runs.RecordFile)
	r.log, err = runs.OpenLog(logDir, r.counters.Log)
	return err
}

// describeModel returns a digest of the names and shapes of a user's model's tensors.
func describeModel(model Trainable) (string, error) {
	if _, builtIn := model.(*sparseModel); builtIn {
		return "", nil
	}
	state, err := model.State()
	shapes := map[string][]int{}
	for name, tensor := range state {
		shapes[name] = tensor.Shape
	}
	return identity.Digest(shapes)[:8], err
}

func (r *Run) path(name string) string { return filepath.Join(r.options.Out, name) }

func (r *Run) has(name string) bool { return output.Exists(r.path(name)) }

// checkFolder reports whether there is a checkpoint to go on from.
func (r *Run) checkFolder() (resuming bool, err error) {
	o, holdsRun := r.options, slices.ContainsFunc(runFiles, r.has)
	switch {
	case !o.Resume && !o.Force && holdsRun:
		return false, usage.Existsf("`out` %s already holds a run; give `resume` to continue it, or `force` to replace it", o.Out)
	case o.Resume && !r.has(runs.CheckpointFile) && r.has(runs.PolicyFile):
		return false, usage.Existsf("`resume`: %s has a policy but no checkpoint; continue from it with `init` and another `out`, or replace it with `force`", o.Out)
	}
	resuming = o.Resume && r.has(runs.CheckpointFile)
	r.replacing = holdsRun && !resuming
	return resuming, nil
}

func (r *Run) startModel(init string) error {
	c := r.config
	return r.algorithm.Model.Start(Setup{Game: r.game, Seed: c.Seed, Init: init, Device: c.Device, Threads: c.Threads, Workers: r.options.Workers, Note: r.note})
}

// begin sets up a new run.
func (r *Run) begin() (err error) {
	r.counters = counters{Source: r.algorithm.data.describe(), Means: map[string]mean{}}
	if err := r.startModel(r.config.Init); err != nil {
		return err
	}
	if sparse, ok := r.algorithm.Model.(*sparseModel); ok {
		r.counters.Continues = sparse.continues
	}
	if r.record.Sources, err = r.sources(); err != nil {
		return err
	}
	return r.config.checkSources(r.record.Sources)
}

// save publishes the checkpoint and the policy together, with whatever else is staged.
func (r *Run) save() (err error) {
	c := checkpoint{counters: r.counters, identity: r.identity(r.algorithm.Settings, r.record)}
	if c.tensors, err = r.algorithm.Model.State(); err != nil {
		return err
	}
	if c.Log, err = r.log.Sync(); err != nil {
		return err
	}
	data, err := c.encode()
	if err != nil {
		return err
	}
	if err := cmp.Or(r.stage.WriteFile(runs.CheckpointFile, data), r.stagePolicy(runs.PolicyFile)); err != nil {
		return err
	}
	var old []string
	if r.replacing {
		old = runFiles
	}
	if err := r.stage.Publish(append(r.staged, runs.CheckpointFile), old...); err != nil {
		return err
	}
	r.staged, r.replacing = nil, false
	return nil
}

// stagePolicy notes how the policy was trained. It leaves out times and paths,
// so that equal runs write equal files.
func (r *Run) stagePolicy(name string) error {
	var used map[string]json.RawMessage
	if err := json.Unmarshal(r.record.Settings, &used); err != nil {
		return err
	}
	for _, key := range []string{"init", "data", "more_data", "checkpoint_every", "log_every"} {
		delete(used, key)
	}
	c := &r.counters
	training, err := json.Marshal(map[string]any{
		"algorithm": r.algorithm.Name, "version": r.options.Version, "steps": c.Steps,
		"settings": used, "validation": c.Last, "data": c.Source, "continues": c.Continues,
	})
	if err != nil {
		return err
	}
	data, err := r.algorithm.Model.EncodePolicy(string(training))
	if err != nil {
		return err
	}
	r.staged = append(r.staged, name)
	return r.stage.WriteFile(name, data)
}

func (r *Run) close() (err error) {
	if r.log != nil {
		err = r.log.Close()
	}
	r.stage.Close()
	return err
}
