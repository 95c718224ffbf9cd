package train

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/safetensors"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
	"github.com/patience-rl/patience/train/torch"
)

// runFiles lists what a run writes, in the order in which Force removes it.
var runFiles = []string{runs.CheckpointFile, runs.PolicyFile, runs.BestFile, runs.MetricsFile, runs.EventsFile, runs.RecordFile}

// changeable lists the settings that may differ when a run is resumed.
var changeable = []string{"steps", "time", "device", "data", "checkpoint-every", "log-every"}

// start checks everything that can be checked, and only then touches the run's folder.
func (s *session) start() error {
	if err := settings.Check(s.all); err != nil {
		return err
	}
	resuming, err := s.checkFolder()
	if err != nil {
		return err
	}
	if resuming {
		err = s.restore()
	} else {
		err = s.begin()
	}
	if err != nil {
		return err
	}
	s.learner, err = torch.New(s.policy.Network, torch.Options{Device: s.Device, Threads: s.Threads, Workers: s.Workers})
	if err != nil {
		return err
	}
	if err = s.learner.Write(s.state.State); err == nil {
		err = s.openFolder(resuming)
	}
	if err != nil {
		s.learner.Close()
	}
	return err
}

func (s *session) path(name string) string { return filepath.Join(s.Out, name) }

func (s *session) has(name string) bool {
	_, err := os.Stat(s.path(name))
	return err == nil
}

// checkFolder reports whether there is a checkpoint to go on from.
func (s *session) checkFolder() (resuming bool, err error) {
	info, err := os.Stat(s.Out)
	switch {
	case s.Out == "":
		return false, usage.Errorf("--out is missing: name a folder for the run")
	case s.Resume && s.Force:
		return false, usage.Errorf("--resume continues a run and --force replaces it; give one of them")
	case err == nil && !info.IsDir():
		return false, usage.Errorf("--out %s is a file, want a folder", s.Out)
	case !s.Resume && !s.Force && slices.ContainsFunc(runFiles, s.has):
		return false, usage.Errorf("--out %s already holds a run; give --resume to continue it, or --force to replace it", s.Out)
	case s.Resume && !s.has(runs.CheckpointFile) && s.has(runs.PolicyFile):
		return false, usage.Errorf("--resume: %s has a policy but no checkpoint; continue from it with --init and another --out, or replace it with --force", s.Out)
	}
	return s.Resume && s.has(runs.CheckpointFile), nil
}

// begin sets up a new run's network.
func (s *session) begin() error {
	s.state = &checkpoint{counters: counters{Source: s.source, Means: map[string]mean{}}}
	if s.Init == "" {
		return s.newPolicy()
	}
	parent, err := policy.Load(s.Init)
	if err != nil {
		return fmt.Errorf("--init: %w", err)
	}
	if _, err := parent.FeatureSet(s.game); err != nil {
		return fmt.Errorf("--init %s: %w", s.Init, err)
	}
	s.note(parent.Note(s.game))
	if s.Features = cmp.Or(s.Features, parent.Features); s.Hidden == nil {
		s.Hidden = parent.Hidden
	}
	if err := s.newPolicy(); err != nil {
		return err
	}
	if s.Features != parent.Features || !slices.Equal(s.Hidden, parent.Hidden) {
		return usage.Errorf("--init %s has the inputs %s and the hidden layers %v; leave out --features and --hidden", s.Init, parent.Features, parent.Hidden)
	}
	copy(s.policy.Weights, parent.Weights)
	if json.Valid([]byte(parent.Training)) {
		s.state.Continues = json.RawMessage(parent.Training)
	}
	return nil
}

// newPolicy makes an untrained policy, and spells out the settings left to defaults.
func (s *session) newPolicy() (err error) {
	if s.features, err = findFeatures(s.game, s.Features); err != nil {
		return err
	}
	if s.Features = s.features.Name; s.Hidden == nil {
		s.Hidden = defaultHidden
	}
	network, err := policy.NewNetwork(policy.Shape{Inputs: s.features.Size, Hidden: s.Hidden}, uint64(s.Seed))
	if err != nil {
		return fmt.Errorf("--hidden: %w", err)
	}
	spec := s.game.Spec()
	s.policy = &policy.Policy{Network: network, Game: spec.ID, GameName: spec.Name, Features: s.Features, ActionSet: spec.ActionSet}
	return nil
}

func findFeatures(game env.Game, name string) (env.FeatureSet, error) {
	return env.FindFeatureSet(game, cmp.Or(name, "actions"))
}

// restore sets up from the folder's checkpoint, if the settings are still the run's own.
func (s *session) restore() error {
	record, err := runs.ReadRecord(s.Out)
	if err != nil {
		return err
	}
	if spec := s.game.Spec(); record.Algorithm != s.algorithm || record.Game != spec.ID {
		return usage.Errorf("--resume: %s holds a run of %.20s on %.200s, not of %s on %s", s.Out, record.Algorithm, record.GameName, s.algorithm, spec.Name)
	}
	var common Config
	stored := reflect.New(reflect.TypeOf(s.all).Elem()).Interface()
	if err := cmp.Or(json.Unmarshal(record.Settings, stored), json.Unmarshal(record.Settings, &common)); err != nil {
		return usage.Errorf("%s is damaged: %w", s.path(runs.RecordFile), err)
	}
	if s.Features = cmp.Or(s.Features, common.Features); s.Hidden == nil {
		s.Hidden = common.Hidden
	}
	if err := s.newPolicy(); err != nil {
		return err
	}
	if err := s.compareSettings(stored); err != nil {
		return err
	}
	file, err := safetensors.ReadFile(s.path(runs.CheckpointFile), maxCheckpointSize)
	if err == nil {
		s.state, err = decodeCheckpoint(file, len(s.policy.Weights))
	}
	if err != nil {
		return usage.Errorf("cannot resume from %s: %w; start a new run from its policy with --init", runs.CheckpointFile, err)
	}
	if s.state.Source != s.source {
		return usage.Errorf("--resume: --data holds %s, but the run was started on %.200s", s.source, s.state.Source)
	}
	copy(s.policy.Weights, s.state.Weights)
	if s.reshaped = s.Steps != common.Steps || s.Steps == 0 && s.Time != common.Time; s.reshaped {
		s.note("the run's length has changed, and its schedules with it: it will not equal an unbroken run")
	}
	s.reshaped = s.reshaped || !record.Repeatable
	return nil
}

func (s *session) compareSettings(stored any) error {
	before := settings.List(stored)
	for i, now := range settings.List(s.all) {
		if now.String() != before[i].String() && !slices.Contains(changeable, now.Name) {
			return usage.Errorf("--resume: --%s is %q, but the run was started with %.200q; leave it out, or start a new run with --init",
				now.Name, now, before[i])
		}
	}
	return nil
}

// openFolder clears away what an earlier run or a killed one left, and records this one.
func (s *session) openFolder(resuming bool) (err error) {
	entries, _ := os.ReadDir(s.Out) // a folder that is missing has nothing to clear
	for _, name := range runFiles {
		for _, entry := range entries {
			halfWritten, _ := filepath.Match("."+name+".*.tmp", entry.Name())
			if !halfWritten && (resuming || entry.Name() != name) {
				continue
			}
			if err := os.Remove(s.path(entry.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	record := runs.Record{
		Algorithm: s.algorithm, Game: s.policy.Game, GameName: s.policy.GameName,
		Version: s.Version, Repeatable: s.Steps > 0 && !s.reshaped,
	}
	if record.Settings, err = json.Marshal(s.all); err != nil {
		return err
	}
	if err := record.Write(s.Out); err != nil {
		return err
	}
	s.log, err = runs.OpenLog(s.Out, s.state.Log)
	return err
}
