package policy

import (
	"bytes"
	"context"
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/usage"
)

// untrained returns a policy whose scores are random, but far from equal.
func untrained(game env.Game, hidden ...int) *Policy {
	spec, features := game.Spec(), env.FeatureSets(game)[0]
	network := must.Get(NewNetwork(Shape{Inputs: features.Size, Hidden: hidden}, 1))
	rng := env.NewRand(2)
	for i := range network.Weights {
		network.Weights[i] += float32(rng.IntN(201)-100) / 512
	}
	return &Policy{Network: network, Game: spec.ID, GameName: spec.Name, Features: features.Name, ActionSet: spec.ActionSet, Training: "{}"}
}

// positions returns the features of some random games' positions that offer a choice.
func positions(game env.Game, episodes int) (all []env.Features) {
	fill, random := env.FeatureSets(game)[0].Fill, agents.Random().New()
	runner := agents.NewRunner(game, agents.Func(func(view env.View, rng *env.Rand, d *agents.Decision) error {
		if len(d.Legal) > 1 {
			all = append(all, env.Features{})
			fill(view, d.Legal, &all[len(all)-1])
		}
		return random.Act(view, rng, d)
	}), 1)
	for i := range episodes {
		must.Get(runner.Play(context.Background(), env.Validation.Deals(0, episodes), i))
	}
	return all
}

// plainOutputs is the network as its definition reads: dense, in float64.
func plainOutputs(n *Network, active []uint16) []float64 {
	x := make([]float64, n.Inputs)
	for _, input := range active {
		x[input]++
	}
	for _, layer := range n.Layers() {
		y := make([]float64, layer.Out)
		for j := range y {
			y[j] = float64(n.Weights[layer.BiasOffset()+j])
			for i := range x {
				y[j] += max(x[i], 0) * float64(n.Weights[layer.Offset+i*layer.Out+j])
			}
		}
		x = y
	}
	return x
}

func TestScoresMatchThePlainNetworkAndAreTheSameAtEveryLevel(t *testing.T) {
	game := must.Get(games.Parse("klondike-draw3"))
	for _, hidden := range [][]int{{16}, {80, 48, 16}} {
		network := untrained(game, hidden...).Network
		scorer, portable := network.NewScorer(env.FeatureSet{}), network.NewScorer(env.FeatureSet{})
		portable.level = kernel.Portable
		for _, f := range positions(game, 3) {
			scores, values := scorer.ScoreFeatures(&f)
			if !slices.Equal(slices.Concat(scores, values), slices.Concat(portable.ScoreFeatures(&f))) {
				t.Fatalf("%v: %v and the portable kernels differ", hidden, scorer.level)
			}
			for i := range f.Ends {
				want := plainOutputs(network, slices.Concat(f.Shared, f.Of(i)))
				if math.Abs(want[0]-float64(scores[i]))+math.Abs(want[1]-float64(values[i])) > 1e-4 {
					t.Fatalf("%v: outputs %g and %g, want %v", hidden, scores[i], values[i], want)
				}
			}
		}
	}
}

func TestScoringAllocatesNothing(t *testing.T) {
	game := must.Get(games.Parse("klondike-draw3"))
	p := untrained(game, 32, 16)
	runner := agents.NewRunner(game, must.Get(p.Player(game, 1)).New(), 1)
	if n := testing.AllocsPerRun(20, func() { must.Get(runner.Play(context.Background(), env.Validation.Deals(0, 1), 0)) }); n > 0 {
		t.Errorf("%g allocations a game", n)
	}
}

func TestSoftmaxAndSample(t *testing.T) {
	for x := 0.0; x > -700; x -= 0.0371 {
		if got := Exp(x); math.Abs(got/math.Exp(x)-1) > 1e-8 {
			t.Fatalf("exp(%g) = %g, want %g", x, got, math.Exp(x))
		}
	}
	// At temperature 2 these weigh 1, 3 and nothing.
	probs := Softmax(nil, []float32{50, 50 + 2*float32(math.Log(3)), -1e30}, 2)
	if math.Abs(probs[0]-0.25)+math.Abs(probs[1]-0.75)+probs[2] > 1e-5 {
		t.Fatalf("probabilities %v", probs)
	}
	rng, counts := env.NewRand(1), [3]int{}
	for range 10000 {
		counts[Sample(probs, &rng)]++
	}
	if counts[0] < 2350 || counts[0] > 2650 || counts[2] > 0 {
		t.Errorf("drew %v", counts)
	}
}

func TestAPolicyFitsGamesWithItsInputsAndActions(t *testing.T) {
	trainedOn := must.Get(games.Parse("klondike-draw3"))
	p := untrained(trainedOn, 16)
	rewarded := must.Get(games.Parse("klondike-draw3:reward=cards"))
	if _, err := p.Player(rewarded, 0); err != nil || p.Note(rewarded) == "" || p.Note(trainedOn) != "" {
		t.Errorf("error %v, notes %q and %q", err, p.Note(rewarded), p.Note(trainedOn))
	}
	for _, name := range []string{"metro", "klondike-draw3:actions=atomic"} {
		_, err := p.Player(must.Get(games.Parse(name)), 0)
		if !usage.Is(err) || !strings.Contains(err.Error(), `"klondike-draw3"`) || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v, want an error that names both games", name, err)
		}
	}
}

var update = flag.Bool("update", false, "write testdata's policy again")

const version1 = "testdata/v1.safetensors"

func TestFormatVersion1(t *testing.T) {
	want := &Policy{must.Get(NewNetwork(Shape{3, []int{16}}, 1)), "toy/v1", "toy", "toy-inputs/v1", "toy-actions/v1", `{"steps":0}`}
	for i := range want.Weights {
		want.Weights[i] = float32(i%7-2) / 4
	}
	path := filepath.Join(t.TempDir(), "p.safetensors")
	if *update {
		path = version1
	}
	if err := want.Save(path); err != nil || !bytes.Equal(must.Get(os.ReadFile(path)), must.Get(os.ReadFile(version1))) {
		t.Errorf("Save wrote other bytes than %s holds (error: %v)", version1, err)
	}
	got := must.Get(Load(version1))
	if !slices.Equal(got.Weights, want.Weights) || !slices.Equal(got.Hidden, want.Hidden) {
		t.Errorf("loaded %v", got.Network)
	}
	if got.Network = want.Network; *got != *want {
		t.Errorf("loaded %v", got)
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	good := must.Get(os.ReadFile(version1))
	swap := func(old, with string) []byte { return bytes.Replace(good, []byte(old), []byte(with), 1) }
	flipped := slices.Clone(good)
	flipped[len(flipped)-9] ^= 1
	path := filepath.Join(t.TempDir(), "p.safetensors")
	check := func(want string) {
		t.Helper()
		if _, err := Load(path); !usage.Is(err) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want the path and %q", err, want)
		}
	}
	check("")
	for _, data := range [][]byte{nil, good[:len(good)-1], append(slices.Clone(good), 0), swap(`[3,16]`, `[9,16]`)} {
		must.Get(0, os.WriteFile(path, data, 0o666))
		check("damaged, or not a safetensors file")
	}
	for want, data := range map[string][]byte{
		"header claims":         []byte("<html>Not found</html>"),
		"crc32":                 flipped,
		"want F32":              swap(`"F32"`, `"I32"`),
		"not a Patience policy": swap("patience-policy", "something-else!"),
		"format version":        swap(`"format_version":"1"`, `"format_version":"2"`),
		"want [3 16]":           swap(`[3,16]`, `[16,3]`),
		"multiple of 16":        swap(`\"hidden\":[16]`, `\"hidden\":[-1]`),
	} {
		must.Get(0, os.WriteFile(path, data, 0o666))
		check(want)
	}
	must.Get(0, os.Truncate(path, 40<<20+1))
	check("the limit is 40 MiB")

	p := must.Get(Load(version1))
	p.Weights[5] = float32(math.Inf(-1))
	must.Get(0, p.Save(path))
	check("not finite")
}

func FuzzDecode(f *testing.F) {
	f.Add(must.Get(os.ReadFile(version1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Decode(data)
		if err != nil {
			return
		}
		last := []uint16{uint16(p.Inputs - 1)}
		if scores, _ := p.NewScorer(env.FeatureSet{}).ScoreFeatures(&env.Features{Shared: last, Index: last, Ends: []int32{1}}); len(scores) != 1 {
			t.Errorf("scores %v", scores)
		}
	})
}

// BenchmarkKernels scores the positions of real games at each level that this CPU runs.
func BenchmarkKernels(b *testing.B) {
	for _, name := range []string{"klondike-draw3", "metro"} {
		game := must.Get(games.Parse(name))
		network, all := untrained(game, 128, 64).Network, positions(game, 50)
		for level := kernel.Portable; level <= kernel.Best(); level++ {
			b.Run(name+"/"+level.String(), func(b *testing.B) {
				scorer := network.NewScorer(env.FeatureSet{})
				scorer.level = level
				for i := 0; b.Loop(); i++ {
					scorer.ScoreFeatures(&all[i%len(all)])
				}
			})
		}
	}
}
