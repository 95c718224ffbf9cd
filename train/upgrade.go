package train

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/patience-rl/patience/train/runs"
)

// upgrade fills in what the records and checkpoints of earlier releases lack.
func (r *Run) upgrade(saved *savedRun, record *runs.Record, before Config) {
	// The first release recorded no sources, and knew a dataset by its files' bytes.
	hasNoSources := len(record.Sources) == 0
	if hasNoSources && saved.Source != "" {
		record.Sources = []runs.Source{{Setting: "data", Digest: saved.Source}}
		if data := r.algorithm.data; data != nil && saved.Source == data.describeBy(digestOfFiles) {
			record.Sources = data.sources()
		}
	}
	if hasNoSources && before.Init != "" {
		record.Sources = append(record.Sources, runs.Source{Setting: "init", Path: absolute(before.Init)})
	}
	if hasRivals(*record) {
		for _, key := range rivalsRecipe {
			delete(saved.identity.Settings, strings.ReplaceAll(key, "_", "-"))
		}
		r.note("this run began with the TD of release 0.3.0, which played rivals; it goes on from its weights by today's recipe")
	}
	if saved.version == checkpointVersion {
		return
	}
	// Version 1 has no identity, and that of version 2 has other keys for its settings.
	stored := saved.identity
	saved.identity = r.identity(*record, nil)
	if saved.version == "2" {
		saved.identity.Game, saved.identity.Seed = stored.Game, stored.Seed
	}
	// Both called the policy that won most the best.
	saved.Peak, saved.peakFile = saved.Best, runs.BestFile
}

// rivalsRecipe has the settings of release 0.3.0's TD that are gone, or that suited only its rivals.
var rivalsRecipe = []string{"rivals", "rival_noise", "rival_weight", "epochs", "positions", "final_positions", "games", "minibatch", "td_lambda", "decided"}

func hasRivals(record runs.Record) bool {
	return record.Algorithm == "td" && settingsOf(record)["rivals"] != nil
}

// currentSettings returns those of a record that still apply.
func currentSettings(record runs.Record) []byte {
	if !hasRivals(record) {
		return record.Settings
	}
	values := settingsOf(record)
	for _, key := range rivalsRecipe {
		delete(values, key)
	}
	text, _ := json.Marshal(values) // they were just decoded
	return text
}

func digestOfFiles(part *dataPart) string {
	digest := sha256.New()
	for _, manifest := range part.Manifests {
		for _, file := range manifest.Files {
			digest.Write([]byte(file.SHA256))
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)[:8])
}
