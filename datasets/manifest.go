package datasets

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

const (
	formatName    = "patience-dataset"
	formatVersion = 3

	maxManifestBytes    = 8 << 20
	maxEpisodes         = 1 << 30
	maxObservationBytes = 1 << 16
	maxFileBytes        = 1 << 30
)

// Header is what all shards of a dataset have in common. Each manifest holds
// it, and so does each Parquet file's key-value metadata.
type Header struct {
	Format  string `json:"format"`
	Version int    `json:"format_version"`
	// Game is the game's id, and GameName its short name.
	Game             string `json:"game"`
	GameName         string `json:"game_name"`
	ObservationShape []int  `json:"observation_shape"`
	Actions          int    `json:"actions"`
	// Features names the stored env.FeatureSet, or is "". Its indices are below FeatureSize.
	Features    string `json:"features"`
	FeatureSize int    `json:"feature_size"`

	// SolveStates is the solver's budget for each label, or 0 if the steps have none.
	SolveStates int64 `json:"solve_states,omitempty"`

	Agent string `json:"agent"`
	// AgentKind and List are left out by earlier releases.
	AgentKind string `json:"agent_kind,omitempty"`
	// AgentDigest is the agents.Player's Digest. Earlier releases stored none for some agents.
	AgentDigest string `json:"agent_digest,omitempty"`
	Seed        uint64 `json:"seed"`
	// Split is "" for listed deals, which DealsDigest then identifies.
	Split       env.Split `json:"split"`
	List        env.List  `json:"list,omitzero"`
	DealsDigest string    `json:"deals_digest"`
	// The episodes of all shards are numbered from Start on.
	Start         int64 `json:"start"`
	TotalEpisodes int   `json:"total_episodes"`
	Shards        int   `json:"shards"`
}

// Manifest describes one finished shard.
type Manifest struct {
	Header
	Shard    int   `json:"shard"`
	Episodes int   `json:"episodes"`
	Steps    int64 `json:"steps"`
	Wins     int   `json:"wins"`
	// BadReplies counts those of an agent that played by text.
	BadReplies int `json:"bad_replies,omitempty"`
	// CutOffReplies counts those of them that were stopped at a token limit.
	CutOffReplies int `json:"cut_off_replies,omitempty"`
	// Files come in pairs: a steps file, then the episodes file of the same games.
	Files []File `json:"files"`
	// Cards is the table of playing cards, from format 3 on.
	Cards *File `json:"cards,omitempty"`
}

// File is a manifest's record of a Parquet file.
type File struct {
	// Path is relative to the dataset's folder, with slashes.
	Path   string `json:"path"`
	Rows   int64  `json:"rows"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

func (h *Header) observationSize() int {
	return env.Spec{ObservationShape: h.ObservationShape}.ObservationSize()
}

// Starts says where the games of all shards start.
func (h *Header) Starts() env.Starts {
	starts := env.Starts{Split: h.Split, List: h.List, Start: h.Start, Episodes: h.TotalEpisodes}
	starts.List.Digest = cmp.Or(h.List.Digest, h.DealsDigest)
	return starts
}

// deals numbers the shard's episodes. Only a split's can be filled.
func (m *Manifest) deals() env.Deals {
	return m.Split.Deals(m.Start, m.TotalEpisodes).Shard(m.Shard, m.Shards)
}

// metadata returns the fields by their JSON names: strings as they are, the rest as JSON.
func (h *Header) metadata() map[string]string {
	var fields map[string]json.RawMessage
	encoded, _ := json.Marshal(h)
	_ = json.Unmarshal(encoded, &fields)
	metadata := map[string]string{}
	for key, field := range fields {
		text := string(field)
		_ = json.Unmarshal(field, &text)
		metadata[key] = text
	}
	return metadata
}

// difference words the first field that lookup has otherwise, or returns "".
func (h *Header) difference(lookup func(key string) string) string {
	metadata := h.metadata()
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if other := lookup(key); other != metadata[key] {
			return fmt.Sprintf("%s %.120q, not %.120q", key, other, metadata[key])
		}
	}
	return ""
}

// identity is what the dataset is of.
func (h *Header) identity() result.Identity {
	return result.Identity{
		Game: h.Game, Seed: h.Seed, Agents: []result.Agent{{Label: h.Agent, Digest: h.AgentDigest}},
		Deals:    result.Deals{Split: string(h.Split), Range: result.Range{Start: h.Start, Count: h.TotalEpisodes}, Digest: h.DealsDigest},
		Settings: map[string]string{"shard": fmt.Sprint("I/", h.Shards), "features": h.Features, "solve": fmt.Sprint("with a budget of ", h.SolveStates)},
	}
}

func (h *Header) check() error {
	size := 1
	for _, length := range h.ObservationShape {
		size = min(size*min(max(length, 0), maxObservationBytes+1), maxObservationBytes+1)
	}
	switch {
	case h.Version < 1 || h.Version > formatVersion:
		return fmt.Errorf("the format version is %d, want 1 to %d", h.Version, formatVersion)
	case h.SolveStates < 0 || h.SolveStates > 0 && h.Version == 1:
		return errors.New("the solver's labels need a budget above 0, and format version 2")
	case size < 1 || size > maxObservationBytes:
		return fmt.Errorf("the observation's shape is %v, want 1 to %d cells", h.ObservationShape[:min(len(h.ObservationShape), 8)], maxObservationBytes)
	case h.Shards < 1 || h.Shards > limits.Shards:
		return fmt.Errorf("the number of shards is %d, want 1 to %d", h.Shards, limits.Shards)
	case h.TotalEpisodes < 1 || h.TotalEpisodes > maxEpisodes:
		return fmt.Errorf("the number of episodes is %d, want 1 to %d", h.TotalEpisodes, maxEpisodes)
	}
	return nil
}

// shardName is the part of a file's name that says whose it is.
func (m *Manifest) shardName() string { return fmt.Sprintf("%05d-of-%05d", m.Shard, m.Shards) }

func (m *Manifest) fileName() string { return "manifest-" + m.shardName() + ".json" }

func isManifestName(name string) bool {
	return strings.HasPrefix(name, "manifest") && strings.HasSuffix(name, ".json")
}

// filePath returns the path of the i-th of Files.
func (m *Manifest) filePath(i int) string {
	return fmt.Sprintf("%s/part-%s-%05d.parquet", [...]string{stepsTable, episodesTable}[i%2], m.shardName(), i/2)
}

// check tests a manifest against itself. Its shard may be unfinished.
func (m *Manifest) check() error {
	if err := m.Header.check(); err != nil {
		return err
	}
	if m.Shard < 0 || m.Shard >= m.Shards {
		return fmt.Errorf("the shard is %d, want 0 to %d", m.Shard, m.Shards-1)
	}
	var rows [2]int64
	for i, file := range m.Files {
		if file.Path != m.filePath(i) {
			return fmt.Errorf("it lists %.80q, want %s", file.Path, m.filePath(i))
		}
		if file.Rows < 0 || file.Rows > maxEpisodes || file.Bytes > maxFileBytes {
			return fmt.Errorf("it gives %s %d rows and %d bytes, want 0 to %d rows and at most %d bytes", file.Path, file.Rows, file.Bytes, maxEpisodes, maxFileBytes)
		}
		rows[i%2] += file.Rows
	}
	if len(m.Files)%2 != 0 || rows != [2]int64{m.Steps, int64(m.Episodes)} {
		return fmt.Errorf("it counts %d steps and %d episodes, but its files have %d and %d", m.Steps, m.Episodes, rows[0], rows[1])
	}
	return nil
}

func (m *Manifest) encode() []byte {
	encoded, _ := json.MarshalIndent(m, "", "  ") // strings and whole numbers always encode
	return append(encoded, '\n')
}

func readManifest(path string) (*Manifest, error) {
	file, err := openPlainFile(path, maxManifestBytes)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	encoded, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	m := new(Manifest)
	err = json.Unmarshal(encoded, m)
	if m.Format == formatName && m.Version > formatVersion {
		return nil, usage.Errorf("%s has format version %d, and this program reads up to version %d; get a newer one", path, m.Version, formatVersion)
	}
	if err == nil && (m.Format != formatName || m.Version < 1) {
		err = errors.New("it is not a dataset's manifest")
	}
	if err == nil && (!m.hasAllOf(encoded) || m.hasCards() && (m.Cards == nil || m.Cards.Path != packName)) {
		err = errors.New("a field is missing or misspelt")
	}
	if err = cmp.Or(err, m.check()); err != nil {
		return nil, damaged(path, "%w", err)
	}
	if m.Version == 1 && m.AgentDigest == "" && len(m.Files) > 0 {
		m.AgentDigest = footerValue(filepath.Join(filepath.Dir(path), m.Files[0].Path), "agent_digest") // its manifest has no room for it
	}
	return m, nil
}

// hasAllOf reports whether m and the JSON have the same fields, spelt alike.
func (m *Manifest) hasAllOf(encoded []byte) bool {
	var read, written any
	again, _ := json.Marshal(m)
	return json.Unmarshal(encoded, &read) == nil && json.Unmarshal(again, &written) == nil && reflect.DeepEqual(read, written)
}
