//go:build torch

package torch

import (
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/sugarme/gotch/libtch"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/internal/native"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fixture returns a network with lively outputs, and positions of up to 12
// actions with up to twice active inputs each.
func fixture(t testing.TB, shape policy.Shape, count, active int) (*policy.Network, []env.Features) {
	network, err := policy.NewNetwork(shape, 1)
	must(t, err)
	rng := env.NewRand(2)
	for i := range network.Weights {
		network.Weights[i] += float32(rng.Float64()-0.5) / 4
	}
	draw := func(dst []uint16) []uint16 {
		for range rng.IntN(2*active + 1) {
			dst = append(dst, uint16(rng.IntN(shape.Inputs)))
		}
		return dst
	}
	positions := make([]env.Features, count)
	for i := range positions {
		f := &positions[i]
		f.Shared = draw(nil)
		for range 1 + rng.IntN(12) {
			f.Index = draw(f.Index)
			f.EndAction()
		}
	}
	return network, positions
}

func open(t testing.TB, network *policy.Network, threads int) *learner {
	l, err := New(network.Weights, network.Layers()[1:], Options{Device: "cpu", Threads: threads})
	must(t, err)
	t.Cleanup(l.Close)
	return l.(*learner)
}

// squares is the slope of the sum of score²/2 + 3 value.
func squares(_ int, out, slope Outputs) {
	copy(slope.Scores, out.Scores)
	for i := range slope.Values {
		slope.Values[i] = 3
	}
}

func gradientOf(t *testing.T, l *learner, size int) []float32 {
	total, part := make([]float32, size), make([]float32, size)
	for _, s := range l.shards {
		must(t, native.Do(l.device, func(o *native.Ops) { o.Download(part, s.gradient) }))
		for i, g := range part {
			total[i] += g
		}
	}
	return total
}

func TestLibtorchAndGoAgreeOnOutputs(t *testing.T) {
	for _, hidden := range [][]int{{16}, {512, 48, 16}} {
		network, positions := fixture(t, policy.Shape{Inputs: 90, Hidden: hidden}, 300, 8)
		got := make([][]float32, len(positions))
		must(t, open(t, network, 3).Backward(Sparse(positions), func(i int, out, _ Outputs) {
			got[i] = slices.Concat(out.Scores, out.Values)
		}))
		scorer := network.NewScorer(env.FeatureSet{})
		for i := range positions {
			want := slices.Concat(scorer.ScoreFeatures(&positions[i]))
			if !slices.EqualFunc(got[i], want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
				t.Fatalf("%v, position %d: libtorch gives %v, Go %v", hidden, i, got[i], want)
			}
		}
	}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	network, positions := fixture(t, policy.Shape{Inputs: 20, Hidden: []int{32, 16}}, 5, 4)
	l := open(t, network, 2)
	must(t, l.Backward(Sparse(positions), squares))
	scorer := network.NewScorer(env.FeatureSet{})
	loss := func() (sum float64) {
		for i := range positions {
			scores, values := scorer.ScoreFeatures(&positions[i])
			for j, score := range scores {
				sum += float64(score*score)/2 + 3*float64(values[j])
			}
		}
		return sum
	}
	const h = 1.0 / 4096
	here := loss()
	for i, got := range gradientOf(t, l, len(network.Weights)) {
		w := network.Weights[i]
		network.Weights[i] = w + h
		right := (loss() - here) / h
		network.Weights[i] = w - h
		left := (here - loss()) / h
		network.Weights[i] = w
		// The two sides differ where a ReLU bends within h.
		if g := float64(got); g < min(left, right)-0.01 || g > max(left, right)+0.01 {
			t.Errorf("weight %d: gradient %g, differences %g and %g", i, got, left, right)
		}
	}
}

func TestChunksAndThreadsAddUpToTheSameGradient(t *testing.T) {
	network, positions := fixture(t, policy.Shape{Inputs: 20, Hidden: []int{1024}}, 60, 4)
	var sums [][]float32
	for _, threads := range []int{1, 64} { // several chunks; at most a position each
		l := open(t, network, threads)
		must(t, l.Backward(Sparse(positions), squares))
		sums = append(sums, gradientOf(t, l, len(network.Weights)))
	}
	if !slices.EqualFunc(sums[0], sums[1], func(a, b float32) bool { return math.Abs(float64(a-b)) < 2e-3 }) {
		t.Error("the gradients differ")
	}
}

func TestStepIsAdam(t *testing.T) {
	network, positions := fixture(t, policy.Shape{Inputs: 20, Hidden: []int{16}}, 5, 4)
	l, size := open(t, network, 2), len(network.Weights)
	adam := Adam{Rate: 0.01, Beta1: 0.9, Beta2: 0.99, Epsilon: 1e-3, WeightDecay: 0.1, MaxNorm: 2}
	mean, square, got := make([]float64, size), make([]float64, size), network.Weights
	for adam.Step = 1; adam.Step <= 3; adam.Step++ {
		must(t, l.Backward(Sparse(positions), squares))
		gradient, before := gradientOf(t, l, size), slices.Clone(got)
		norm, err := l.Step(adam)
		must(t, err)
		length, n := 0.0, float64(adam.Step)
		for _, g := range gradient {
			length = math.Hypot(length, float64(g))
		}
		if math.Abs(norm/length-1) > 1e-5 || length < adam.MaxNorm {
			t.Fatalf("norm %g, want %g, and above the cap", norm, length)
		}
		for i, w := range before {
			g := float64(gradient[i]) * 2 / length
			mean[i], square[i] = 0.9*mean[i]+0.1*g, 0.99*square[i]+0.01*g*g
			want := float64(w)*0.999 - 0.01*mean[i]/(1-math.Pow(0.9, n))/(math.Sqrt(square[i]/(1-math.Pow(0.99, n)))+1e-3)
			if math.Abs(float64(got[i])-want) > 1e-6 {
				t.Fatalf("step %d, weight %d: %g, want %g", adam.Step, i, got[i], want)
			}
		}
	}
}

func TestMemoryStaysFlat(t *testing.T) {
	resident := func() (pages int) {
		debug.FreeOSMemory()
		text, err := os.ReadFile("/proc/self/statm")
		if err != nil {
			t.Skip("no /proc here")
		}
		_, err = fmt.Sscan(string(text), &pages, &pages)
		must(t, err)
		return pages * os.Getpagesize()
	}
	network, positions := fixture(t, policy.Shape{Inputs: 100, Hidden: []int{32, 16}}, 32, 4)
	l := open(t, network, 1)
	train := func(updates int) {
		for i := range updates {
			must(t, l.Backward(Sparse(positions[i%16:]), squares))
			_, err := l.Step(Adam{Rate: 1e-4, Beta1: 0.9, Beta2: 0.99, Epsilon: 1e-8, Step: 1})
			must(t, err)
		}
	}
	train(500)
	before := resident()
	train(3000)
	// Leaking only the handles of tensors would add 8 MB.
	if grown := resident() - before; grown > 3<<20 {
		t.Errorf("resident memory grew by %d bytes in 3,000 updates", grown)
	}
}

func TestAGPUMakesTheCPUsUpdates(t *testing.T) {
	if !libtch.AtcCudaIsAvailable() {
		t.Skip("this machine has no GPU")
	}
	network, positions := fixture(t, policy.Shape{Inputs: 90, Hidden: []int{64, 32}}, 300, 8)
	trained := func(device string) []float32 {
		weights := kernel.Aligned(len(network.Weights))
		copy(weights, network.Weights)
		l, err := New(weights, network.Layers()[1:], Options{Device: device, Threads: 3})
		must(t, err)
		defer l.Close()
		for step := range int64(5) {
			must(t, l.Backward(Sparse(positions), squares))
			_, err := l.Step(Adam{Rate: 0.01, Beta1: 0.9, Beta2: 0.99, Epsilon: 1e-3, WeightDecay: 0.1, MaxNorm: 2, Step: step + 1})
			must(t, err)
		}
		return weights
	}
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }
	if got := trained("cuda"); !slices.EqualFunc(got, trained("cpu"), near) || slices.EqualFunc(got, network.Weights, near) {
		t.Error("the weights differ from the CPU's, or did not move")
	}
}

func TestAMissingGPUIsExplained(t *testing.T) {
	if libtch.AtcCudaIsAvailable() {
		t.Skip("this machine has a GPU")
	}
	network, _ := fixture(t, policy.Shape{Inputs: 20, Hidden: []int{16}}, 0, 0)
	if _, err := New(network.Weights, network.Layers()[1:], Options{Device: "cuda"}); !usage.Is(err) || !strings.Contains(err.Error(), "DEVICE=cuda") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkUpdate(b *testing.B) {
	for _, hidden := range [][]int{{64, 32}, {128, 64}} {
		b.Run(fmt.Sprint(hidden), func(b *testing.B) {
			network, positions := fixture(b, policy.Shape{Inputs: 1500, Hidden: hidden}, 2048, 50)
			l := open(b, network, 1)
			for b.Loop() {
				must(b, l.Backward(Sparse(positions), squares))
				_, err := l.Step(Adam{Rate: 1e-9, Beta1: 0.9, Beta2: 0.99, Epsilon: 1e-8, Step: 1})
				must(b, err)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(positions)), "ns/position")
		})
	}
}
