package train

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/internal/version"
	"github.com/patience-rl/patience/train/runs"
)

// changeable lists the settings that may differ when a run is resumed.
var changeable = []string{"steps", "time", "device", "checkpoint_every", "log_every", "eval_every"}

// describe fills in the run's record. A resumed run gives the sources that it began with.
func (r *Run) describe(began []runs.Source) (err error) {
	c := r.config
	if r.builtIn != nil && c.earlier != nil && c.earlier.Model != "" {
		return usage.Mismatchf("that run's network is a user's own, and not the built-in one; only the program that trained it can resume or repeat it")
	}
	r.record = runs.Record{
		Algorithm: r.algorithm.Name, Game: r.spec.ID, GameName: r.spec.Name, Version: version.String(),
		Repeatable: c.Steps > 0 && c.Device == "cpu", Sources: slices.Clone(r.algorithm.sources),
	}
	if c.Init != "" {
		init, err := r.initSource(began)
		if err != nil {
			return err
		}
		r.record.Sources = append(r.record.Sources, init)
	}
	if r.record.Settings, err = json.Marshal(r.algorithm.Settings); err != nil || c.earlier == nil {
		return err
	}
	for _, now := range r.record.Sources {
		for _, then := range c.earlier.Sources {
			if now.Setting == then.Setting && now.Path == then.Path && then.Digest != "" && now.Digest != then.Digest {
				return usage.Mismatchf("%s has changed since the run that is repeated read it; give `%s` to use it all the same", now.Path, now.Setting)
			}
		}
	}
	return nil
}

// describeModel returns a digest of the names and shapes of a user's model's tensors.
func describeModel(model Trainable) (string, error) {
	state, err := model.State()
	shapes := map[string][]int{}
	for name, tensor := range state {
		shapes[name] = tensor.Shape
	}
	return result.Digest(shapes)[:8], err
}

// initSource does not read again a first policy that the run began with, as it is no longer needed.
func (r *Run) initSource(began []runs.Source) (runs.Source, error) {
	source := runs.Source{Setting: "init", Path: r.config.Init}
	if source.Path != shippedInit && source.Path != shippedValueInit {
		source.Path = absolute(source.Path)
	}
	for _, then := range began {
		if then.Setting == source.Setting && then.Path == source.Path {
			return then, nil
		}
	}
	var parent interface{ Digest() string }
	var err error
	switch r.algorithm.Model.(type) {
	case *sparseModel:
		parent, err = loadInit(r.game, source.Path)
	case *valueModel:
		parent, err = loadValueInit(r.game, source.Path)
	default:
		data, err := os.ReadFile(source.Path)
		source.Digest = result.Digest(data)
		return source, err
	}
	if err == nil {
		source.Digest = parent.Digest()
	}
	return source, err
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

func settingsOf(record runs.Record) (values map[string]json.RawMessage) {
	_ = json.Unmarshal(record.Settings, &values) // they were just written, or have been read once
	return values
}

// identity is what a record's run is of. It passes over a setting that is newer
// than the record or than the saved run, which may be nil.
func (r *Run) identity(record runs.Record, saved *savedRun) result.Identity {
	id := result.Identity{Game: record.Game, Settings: map[string]string{"algorithm": record.Algorithm}}
	values := settingsOf(record)
	_ = json.Unmarshal(values["seed"], &id.Seed)
	for _, setting := range settings.List(r.algorithm.Settings) {
		key := strings.ReplaceAll(setting.Name, "-", "_")
		isNewer := values[key] == nil || saved != nil && saved.identity.Settings[setting.Name] == ""
		if !isNewer && !slices.Contains(changeable, key) && key != "seed" {
			text := bytes.Join(bytes.Fields(values[key]), nil)
			id.Settings[setting.Name] = cmp.Or(string(bytes.Trim(text, `"[]`)), "none")
		}
	}
	// A file is known by its contents, and not by its path.
	digests := map[string]string{}
	for _, source := range record.Sources {
		digests[source.Setting] = cmp.Or(digests[source.Setting], "with digest") + fmt.Sprintf(" %.16s", source.Digest)
	}
	maps.Copy(id.Settings, digests)
	return id
}
