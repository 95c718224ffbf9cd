package train

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/identity"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

// ReadSettings changes config to the settings of the run in dir, to repeat or
// resume it, and returns its record. The run's dataset and first policy are
// then found from any folder, and training refuses them if they have changed,
// unless their setting is among those that the caller will replace.
func ReadSettings(dir, algorithm string, config Settings, replaced ...string) (runs.Record, error) {
	record, err := runs.ReadRecord(dir)
	if err != nil {
		return record, err
	}
	if record.Algorithm != algorithm {
		return record, usage.Mismatchf("%s holds a run of %.20s, not of %s", dir, record.Algorithm, algorithm)
	}
	decoder := json.NewDecoder(bytes.NewReader(record.Settings))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(config); err != nil {
		return record, usage.Damagedf("cannot use the settings in %s: %w", filepath.Join(dir, runs.RecordFile), err)
	}
	common := config.common()
	var data []string
	for _, source := range record.Sources {
		if !slices.Contains(replaced, source.Setting) {
			common.expected = append(common.expected, source)
		}
		if source.Setting == "init" {
			common.Init = source.Path
		} else {
			data = append(data, source.Path)
		}
	}
	if cloning, ok := config.(*BCConfig); ok && len(data) > 0 {
		cloning.Data, cloning.MoreData = data[0], data[1:]
	}
	return record, nil
}

// sources lists the files that the run reads, by their whole paths and their contents.
func (r *Run) sources() ([]runs.Source, error) {
	sources := r.algorithm.data.sources()
	if r.config.Init == "" {
		return sources, nil
	}
	init, err := r.initSource()
	return append(sources, init), err
}

func (r *Run) initSource() (runs.Source, error) {
	source := runs.Source{Setting: "init", Path: r.config.Init}
	if source.Path != shippedInit {
		source.Path = absolute(source.Path)
	}
	if _, builtIn := r.algorithm.Model.(*sparseModel); builtIn {
		parent, err := loadInit(r.game, source.Path)
		if err == nil {
			source.Digest = parent.Digest()
		}
		return source, err
	}
	data, err := os.ReadFile(source.Path)
	source.Digest = identity.Digest(data)
	return source, err
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// checkSources refuses a file that is no longer what the run being repeated read.
func (c *Config) checkSources(sources []runs.Source) error {
	for _, now := range sources {
		for _, then := range c.expected {
			if now.Setting == then.Setting && now.Path == then.Path && now.Digest != then.Digest {
				return usage.Mismatchf("%s has changed since the run that is repeated read it; give `%s` to use it all the same", now.Path, now.Setting)
			}
		}
	}
	return nil
}

// changeable lists the settings that may differ when a run is resumed. Files
// are compared by their contents, and not by their paths.
var changeable = []string{"steps", "time", "device", "data", "init", "checkpoint-every", "log-every", "eval-every"}

// identity is what a run with those settings and that record is of.
func (r *Run) identity(config Settings, record runs.Record) identity.Identity {
	id := identity.Identity{Game: record.Game, Deals: identity.Deals{Split: env.Train}, Seed: uint64(config.common().Seed), Settings: map[string]string{"the algorithm": record.Algorithm}}
	for _, setting := range settings.List(config) {
		if !slices.Contains(changeable, setting.Name) {
			id.Settings["`"+setting.Name+"`"] = setting.String()
		}
	}
	for i, source := range record.Sources {
		id.Settings[fmt.Sprintf("as input %d, `%s` with digest", i+1, source.Setting)] = source.Digest
	}
	return id
}

// restore sets up from the folder's checkpoint, if the settings are still the run's own.
func (r *Run) restore() error {
	record, err := runs.ReadRecord(r.options.Out)
	if err != nil {
		return err
	}
	stored := reflect.New(reflect.TypeOf(r.algorithm.Settings).Elem()).Interface().(Settings)
	// The model cannot start on another game's settings, so these two are compared first.
	kind := func(record runs.Record) identity.Identity {
		return identity.Identity{Game: record.Game, Deals: identity.Deals{Split: env.Train}, Settings: map[string]string{"the algorithm": record.Algorithm}}
	}
	if err := new(identity.Comparer).Check("the run in "+r.options.Out, kind(record), kind(r.record)); err != nil {
		return fmt.Errorf("`resume`: %w", err)
	}
	if err := json.Unmarshal(record.Settings, stored); err != nil {
		return usage.Damagedf("%s is damaged: %w", r.path(runs.RecordFile), err)
	}
	before := stored.common()
	saved, err := readCheckpoint(r.path(runs.CheckpointFile))
	if err != nil {
		return fmt.Errorf("cannot resume: %w; start a new run from its policy with `init`", err)
	}
	if err := r.keepSources(record, before, saved); err != nil {
		return err
	}
	r.config.inheritShape(before.Features, before.Hidden)
	if err := r.startModel(""); err != nil {
		return err
	}
	if err := r.checkSameRun(r.identity(stored, record), saved); err != nil {
		return err
	}
	if err := r.algorithm.Model.SetState(saved.tensors); err != nil {
		return fmt.Errorf("cannot resume from %s: %w", r.path(runs.CheckpointFile), err)
	}
	r.counters = saved.counters
	reshaped := r.config.Steps != before.Steps || r.config.Steps == 0 && r.config.Time != before.Time
	if reshaped {
		r.note("the run's length has changed, and its schedules with it: it will not equal an unbroken run")
	}
	r.record.Repeatable = r.record.Repeatable && record.Repeatable && !reshaped
	return nil
}

// keepSources works out a resumed run's sources. Its first policy is not read
// again, unless another is named.
func (r *Run) keepSources(record runs.Record, before *Config, saved *checkpoint) (err error) {
	data, init := r.algorithm.data, r.config.Init
	if len(record.Sources) == 0 {
		// The first release recorded none, and knew a dataset by its files' bytes.
		if init != before.Init || saved.Source != data.describeFiles() {
			return usage.Mismatchf("`resume`: the run was started with `init` %.200q on data %.200q, not with %.200q on %.200q", before.Init, saved.Source, init, data.describeFiles())
		}
		return nil
	}
	last := record.Sources[len(record.Sources)-1]
	if last.Setting == "init" && (init == before.Init || init == last.Path) {
		r.config.Init = before.Init
		r.record.Sources = append(data.sources(), last)
		return nil
	}
	r.record.Sources, err = r.sources()
	return err
}

func (r *Run) checkSameRun(recorded identity.Identity, saved *checkpoint) error {
	var comparer identity.Comparer
	if err := comparer.Check("the run in "+r.options.Out, recorded, r.identity(r.algorithm.Settings, r.record)); err != nil {
		return fmt.Errorf("`resume`: %w; leave that out, or start a new run with `init`", err)
	}
	if saved.identity.Game == "" {
		r.note("a checkpoint of the first release does not say which run it is from; make sure that it is this one's")
		return nil
	}
	if err := comparer.Check(r.path(runs.CheckpointFile), saved.identity, recorded); err != nil {
		return fmt.Errorf("`resume`: %w, so it is another run's; put this run's back", err)
	}
	return nil
}
