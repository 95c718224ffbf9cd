package compare

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

// Setting is the runs that were trained alike, but for their seeds.
type Setting struct {
	// Runs lists their folders.
	Runs []string `json:"runs"`
	// Differs has each setting that varies from one Setting to another, with its value as in run.json.
	Differs map[string]json.RawMessage `json:"differs"`
}

// String writes what differs, as in "learning_rate=0.01 games=64".
func (s Setting) String() string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(s.Differs)) {
		words = append(words, name+"="+strings.Trim(strings.Join(strings.Fields(string(s.Differs[name])), ""), `"`))
	}
	return strings.Join(words, " ")
}

// incidental lists the settings that change no more than the last bits of a policy, or only its luck.
var incidental = []string{"seed", "device", "threads", "eval_every", "eval_episodes", "log_every", "checkpoint_every"}

// recipe is how a run was trained.
type recipe struct {
	algorithm string
	values    map[string]json.RawMessage
	// compared holds each value in one spelling, and a file by its contents.
	compared map[string]string
}

func readRecipe(dir string, record runs.Record) (recipe, error) {
	r := recipe{algorithm: record.Algorithm, compared: map[string]string{}}
	if err := json.Unmarshal(record.Settings, &r.values); err != nil || r.values == nil {
		return r, usage.Damagedf("%s is damaged: it holds no settings", filepath.Join(dir, runs.RecordFile))
	}
	maps.DeleteFunc(r.values, func(name string, _ json.RawMessage) bool { return slices.Contains(incidental, name) })
	r.values["algorithm"], _ = json.Marshal(record.Algorithm)
	if _, observation, has := strings.Cut(record.Game, ",observation="); has {
		r.values["observation"], _ = json.Marshal(observation)
	}
	if record.Model != "" {
		r.values["model"], _ = json.Marshal(record.Model)
	}
	for name, text := range r.values {
		var value any
		_ = json.Unmarshal(text, &value) // it has been read once
		r.compared[name] = fmt.Sprint(value)
	}
	digests := map[string]string{}
	for _, source := range record.Sources {
		digests[source.Setting] += source.Digest
	}
	maps.Copy(r.compared, digests)
	return r, nil
}

// Group sorts runs of one game into settings, in the order in which they first come.
func Group(dirs []string) (settings []Setting, _ error) {
	var recipes []recipe
	var first runs.Record
	for i, dir := range dirs {
		record, err := runs.ReadRecord(dir)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			first = record
		} else if result.Rules(record.Game) != result.Rules(first.Game) {
			return nil, usage.Mismatchf("%s is a run of %.200s, but %s is of %.200s; compare the runs of one game", dir, record.GameName, dirs[0], first.GameName)
		}
		r, err := readRecipe(dir, record)
		if err != nil {
			return nil, err
		}
		place := slices.IndexFunc(recipes, func(other recipe) bool { return maps.Equal(other.compared, r.compared) })
		if place < 0 {
			place = len(recipes)
			recipes = append(recipes, r)
			settings = append(settings, Setting{Differs: map[string]json.RawMessage{}})
		}
		settings[place].Runs = append(settings[place].Runs, dir)
	}
	for i, r := range recipes {
		for name, value := range r.values {
			if slices.ContainsFunc(recipes, func(other recipe) bool { return r.differs(other, name) }) {
				settings[i].Differs[name] = value
			}
		}
	}
	return settings, nil
}

// differs passes over a setting that another algorithm does not have.
func (r recipe) differs(other recipe, name string) bool {
	value, has := other.compared[name]
	return value != r.compared[name] && (has || other.algorithm == r.algorithm)
}
