package datasets

import (
	"encoding/binary"
	"errors"
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/usage"
)

func TestVerifyChecksEveryColumn(t *testing.T) {
	config := configOf("klondike-draw3", 3)
	config.Features = true
	source := exported(t, config)
	for words, edit := range map[string]func(*Step){
		"episode 5, step 2 stands":            func(s *Step) { s.Episode = 5 },
		"episode 100, step 3 stands":          func(s *Step) { s.Number++ },
		"step 2: observation is":              func(s *Step) { s.Observation[9]++ },
		"step 2: legal_actions is":            func(s *Step) { s.Legal = append(s.Legal, 447) },
		"step 2: action is 9000":              func(s *Step) { s.Action = 9000 },
		`step 2: move is "draw"`:              func(s *Step) { s.Move = []byte("draw") },
		"step 2: action_prob is 2":            func(s *Step) { s.Prob = 2 },
		"step 2: action_values has 40":        func(s *Step) { s.Values = make([]float32, 40) },
		"step 2: action_values":               func(s *Step) { s.Values = slices.Repeat([]float32{float32(math.NaN())}, len(s.Legal)) },
		"reward is 1, but the replay gives 0": func(s *Step) { s.Reward = 1 },
		"step 2: terminated is true":          func(s *Step) { s.Terminated = true },
		"step 2: truncated is true":           func(s *Step) { s.Truncated = true },
		"step 2: shared_features is":          func(s *Step) { s.Features.Shared = append(s.Features.Shared, 1) },
		"step 2: action_features is":          func(s *Step) { s.Features.Ends[0]-- },
	} {
		dir := copyOf(t, source)
		rewriteStep(t, dir, 2, edit)
		wantBadInput(t, verified(t, dir), words)
	}
	for words, edit := range map[string]func(*Episode){
		"episode 7 stands":          func(e *Episode) { e.Number = 7 },
		"101: deal: it is":          func(e *Episode) { e.Deal = e.Deal[3:] + " " + e.Deal[:2] },
		`101: agent is "other"`:     func(e *Episode) { e.Agent = "other" },
		"101: won is":               func(e *Episode) { e.Won = !e.Won },
		"its steps add up to":       func(e *Episode) { e.Steps++ },
		"steps is -1":               func(e *Episode) { e.Steps = -1 },
		"101: total_reward is 0.5":  func(e *Episode) { e.TotalReward = 0.5 },
		"101: cards_placed is 53":   func(e *Episode) { e.CardsPlaced = 53 },
		`101: end_reason is "over"`: func(e *Episode) { e.EndReason = "over" },
		"101: blocker is 7":         func(e *Episode) { e.Blocker = new(int32(7)) },
		"101: final_observation is": func(e *Episode) { e.FinalObservation[0]++ },
	} {
		dir := copyOf(t, source)
		rewrite(t, dir, 1, 1, edit)
		wantBadInput(t, verified(t, dir), words)
	}
	dir := copyOf(t, source)
	rewriteStep(t, dir, 2, func(*Step) {})
	check(t, verified(t, dir))
}

func TestVerifyCanAskTheAgent(t *testing.T) {
	config := configOf("metro", 3)
	dir := exported(t, config)
	ask := func(player agents.Player) error {
		return must.Get(Open(dir)).Verify(t.Context(), config.Game, VerifyOptions{Player: &player})
	}
	wantBadInput(t, ask(agents.Random()), `has the agent "valuing", not "random"`)
	wantBadInput(t, ask(agents.Player{New: agents.Random().New}), "episode 100, step ")
	rewriteStep(t, dir, 0, func(s *Step) { s.Values = slices.Repeat([]float32{0.3}, len(s.Legal)) })
	check(t, verified(t, dir))
	wantBadInput(t, ask(valuing), "action_values is [0.3")
}

func TestVerifyChecksTheFolder(t *testing.T) {
	config, source := configOf("metro", 9), t.TempDir()
	for config.Shards = 3; config.Shard < 3; config.Shard++ {
		must.Get(Export(t.Context(), source, config))
	}
	config.Shard, config.Shards = 0, 2
	halves := exported(t, config)
	const steps, manifest = "steps/part-00001-of-00003-00000.parquet", "manifest-00001-of-00003.json"
	remove := func(path string) func(string) error {
		return func(dir string) error { return os.Remove(filepath.Join(dir, path)) }
	}
	double := func(from, to string) func(string) error {
		return func(dir string) error {
			return os.WriteFile(filepath.Join(dir, to), must.Get(os.ReadFile(filepath.Join(dir, from))), 0o666)
		}
	}
	for words, spoil := range map[string]func(dir string) error{
		"00000.parquet is missing":       remove(steps),
		"the first one missing is 1/3":   remove(manifest),
		"the first one missing is 2/3":   remove("manifest-00002-of-00003.json"),
		"copy.parquet is in no manifest": double(steps, "steps/copy.parquet"),
		"copy.json doubles shard 1/3":    double(manifest, "manifest copy.json"),
		"3.json doubles shard 1/3":       double(manifest, "manifest-00002-of-00003.json"),
		"2-of-00003-00000.parquet is da": double(steps, "steps/part-00002-of-00003-00000.parquet"),
		"shards of 2 and of 3":           func(dir string) error { return errors.Join(remove(packName)(dir), os.CopyFS(dir, os.DirFS(halves))) },
		"want a plain file of at most":   func(dir string) error { return os.Truncate(filepath.Join(dir, manifest), maxManifestBytes+1) },
		"want a dataset's folder":        os.RemoveAll,
	} {
		dir := copyOf(t, source)
		check(t, spoil(dir))
		wantBadInput(t, verified(t, dir), words)
	}
	wantBadInput(t, verified(t, t.TempDir()), "has no manifest")
	check(t, must.Get(OpenShard(halves, 0, 2)).Verify(t.Context(), config.Game, VerifyOptions{}))
}

func TestVerifyChecksTheManifest(t *testing.T) {
	source := exported(t, configOf("metro", 3))
	for words, edit := range map[string]func(*Manifest){
		"get a newer one":            func(m *Manifest) { m.Version = formatVersion + 1 },
		"not a dataset's manifest":   func(m *Manifest) { m.Format = "other" },
		`it has split "train"`:       func(m *Manifest) { m.Split = "test" },
		"it counts 4 wins":           func(m *Manifest) { m.Wins = 4 },
		"it has 3 episodes, want 4":  func(m *Manifest) { m.TotalEpisodes++ },
		`it lists "../other.parquet`: func(m *Manifest) { m.Files[0].Path = "../other.parquet" },
		"the observation's shape":    func(m *Manifest) { m.ObservationShape = []int{1 << 32, 1 << 32} },
		"its steps add up to":        func(m *Manifest) { m.Files[0].Rows++; m.Steps++ },
		"the number of shards is 0":  func(m *Manifest) { m.Shards = 0 },
	} {
		dir := copyOf(t, source)
		editManifest(t, dir, edit)
		wantBadInput(t, verified(t, dir), words)
	}
}

func TestVerifyChecksTheDigestOfListedDeals(t *testing.T) {
	listed := func(number int64) Config {
		config := configOf("metro", 1)
		deal := config.Game.Spec().NewDeal()
		env.Train.Fill(deal, number)
		config.Deals = env.ListDeals([]env.Deal{deal})
		return config
	}
	dir := exported(t, listed(2))
	editManifest(t, dir, func(m *Manifest) { m.DealsDigest = listed(1).Deals.Digest() })
	rewriteStep(t, dir, 0, func(*Step) {})
	rewrite(t, dir, 1, 0, func(*Episode) {})
	wantBadInput(t, verified(t, dir), "its deals have the digest")
}

func TestManyWorkersCostVerifyLittleMemory(t *testing.T) {
	config := configOf("metro", 2000)
	d := must.Get(Open(exported(t, config)))
	allocated := func(workers int) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		check(t, d.Verify(t.Context(), config.Game, VerifyOptions{Workers: workers}))
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if usual, many := allocated(0), allocated(1024); many > 2*usual {
		t.Errorf("1024 workers allocate %d MB, and the default %d", many>>20, usual>>20)
	}
}

func TestVerifyNoticesAFlippedBit(t *testing.T) {
	dir, rng := exported(t, configOf("metro", 2)), rand.New(rand.NewPCG(1, 2))
	check(t, os.Remove(filepath.Join(dir, cardName)))
	for name, contents := range filesOf(t, dir) {
		for range 100 {
			data, at := []byte(contents), rng.IntN(len(contents))
			data[at] ^= 1 << rng.IntN(8)
			check(t, os.WriteFile(filepath.Join(dir, name), data, 0o666))
			if err := verified(t, dir); !usage.Is(err) {
				t.Errorf("a flip in byte %d of %s gives %v", at, name, err)
			}
		}
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(contents), 0o666))
	}
}

// spoil cuts data, or overwrites a little of it.
func spoil(rng *rand.Rand, data []byte) []byte {
	data, at := slices.Clone(data), rng.IntN(len(data))
	switch rng.IntN(8) {
	case 0:
		return data[:at]
	case 1:
		return slices.Delete(data, at, min(len(data), at+1+rng.IntN(50)))
	case 2, 3:
		data[at] ^= 1 << rng.IntN(8)
	case 4:
		clear(data[at:min(len(data), at+512)])
	default:
		copy(data[at:], binary.AppendUvarint([]byte{0xfc}[:rng.IntN(2)], uint64(rng.Uint32()>>rng.IntN(3))))
	}
	return data
}

var damageTrials = flag.Int("damage", 400, "how many damaged files to read")

// With the checksum mended, the Parquet reader itself meets the damage.
func TestDamagedFilesGiveAnErrorOrTheSameRows(t *testing.T) {
	dir, rng := exported(t, configOf("klondike-draw3", 2)), rand.New(rand.NewPCG(3, 4))
	sound, files := must.Get(Open(dir)), filesOf(t, dir)
	want, refused := rowsOf(t, sound), 0
	for trial := range *damageTrials {
		i := trial % 2
		original := []byte(files[sound.Manifests[0].Files[i].Path])
		replaceFile(t, dir, i, spoil(rng, original))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		d := must.Get(Open(dir))
		err := d.Verify(t.Context(), must.Get(games.FromID(d.Game)), VerifyOptions{Workers: 1})
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 200<<20 {
			t.Errorf("trial %d allocates %d MB", trial, (after.TotalAlloc-before.TotalAlloc)>>20)
		}
		if err != nil {
			refused++
			wantBadInput(t, err, ".parquet")
		} else if !slices.Equal(rowsOf(t, d), want) {
			t.Errorf("trial %d passes with other rows", trial)
		}
		replaceFile(t, dir, i, original)
	}
	if refused < *damageTrials/2 {
		t.Errorf("only %d files are refused", refused)
	}
}
