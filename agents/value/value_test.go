package value

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/klondike/lines"
	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/must"
)

var presets = []string{"klondike-draw1", "klondike-draw3"}

// someEnds returns the ends of the best lines of a few games.
func someEnds(game env.Game, network *Network, deals int64) (ends []lines.Position) {
	ranker, speller := network.NewRanker(), lines.NewSpeller(game)
	state, view, deal := game.NewState(), game.NewView(), game.Spec().NewDeal()
	for number := range deals {
		env.Train.Fill(deal, number)
		_ = state.Reset(deal)
		state.ViewInto(view)
		for p, rng := *speller.Read(view), env.NewRand(uint64(number)); p.Unseen() != 0; {
			logits := ranker.Logits(&p, Width(100))
			if len(logits) == 0 {
				break
			}
			ranker.End(slices.Index(logits, Best(logits)), &p)
			ends = append(ends, p)
			unseen := p.AppendUnseen(nil)
			p.Turn(unseen[rng.IntN(len(unseen))])
		}
	}
	return ends
}

// plainLogit is the network as the manual describes it, in floating point.
func plainLogit(n *Network, end *lines.Position) float64 {
	var inputs lines.Inputs
	inputs.Fill(end)
	tensors := n.tensors()
	var x []float64
	for table := range slices.Chunk(tensors["rows"].Data, lines.Rows*kernel.PoolWidth) {
		for group := range lines.Groups {
			rows, perItem := inputs.Group(group)
			for column := range kernel.PoolWidth {
				total := 0.0
				for item := range slices.Chunk(rows, perItem) {
					sum := 0.0
					for _, row := range item {
						sum += float64(table[int(row)*kernel.PoolWidth+column])
					}
					total += max(sum, 0) / 4
				}
				x = append(x, total)
			}
		}
	}
	for _, layer := range []string{"layers.0.", "layers.1."} {
		var y []float64
		for out, bias := range tensors[layer+"bias"].Data {
			y = append(y, float64(bias))
			for in := range x {
				y[out] += max(x[in], 0) * float64(tensors[layer+"weight"].Data[in*tensors[layer+"bias"].Shape[0]+out])
			}
		}
		x = y
	}
	return x[0]
}

func TestWholeNumbersGiveThePlainNetworksChances(t *testing.T) {
	for _, name := range presets {
		game := must.Get(games.Parse(name))
		for _, network := range []*Network{must.Get(Shipped(game)).Network, must.Get(NewNetwork(Shape{128, 64}, 1))} {
			evaluator := network.Evaluator()
			for _, end := range someEnds(game, network, 5) {
				if got, want := Chance(evaluator.Logit(&end)), Chance(float32(plainLogit(network, &end))); math.Abs(got-want) > 0.02 {
					t.Fatalf("%s: got %v, want %v", name, got, want)
				}
			}
		}
	}
}

// What Embed gives is linear in the rows, between the ReLUs' bends, so the rows times their gradient give it back.
func TestUnembedIsTheGradientOfEmbed(t *testing.T) {
	network, rng := must.Get(NewNetwork(Shape{128, 32}, 2)), env.NewRand(3)
	evaluator, sums := network.Evaluator(), make([]float32, network.Layers()[0].In)
	for _, end := range someEnds(must.Get(games.Parse("klondike-draw3")), network, 2) {
		bySums, byRows := make([]float32, len(sums)), make([]float32, network.Layers()[0].Offset)
		evaluator.Embed(sums, &end)
		var got, want float64
		for i, sum := range sums {
			bySums[i] = float32(rng.Float64())
			want += float64(bySums[i] * sum)
		}
		evaluator.Unembed(byRows, bySums, &end)
		for i, gradient := range byRows {
			got += float64(gradient * network.Weights[i])
		}
		if math.Abs(got-want) > 0.005*want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

// A game's first turned card is swapped with each that was unseen, and the game is cut off there.
func TestLuckAddsUpToNothingOverTheCardsThatMayBeTurned(t *testing.T) {
	for _, name := range presets {
		game := must.Get(games.Parse(name))
		model, speller := must.Get(Shipped(game)), lines.NewSpeller(game)
		runner, luck, spread := agents.NewRunner(game, must.Get(model.Player(game, 100)).New(), 0), model.NewLuck(game), 0.0
		state, view, deal := game.NewState(), game.NewView(), game.Spec().NewDeal()
		unseen := func() []uint8 { state.ViewInto(view); return speller.Read(view).AppendUnseen(nil) }
		for number := range 8 {
			actions := must.Get(runner.Play(t.Context(), env.Train.Deals(0, 8), number)).Actions
			env.Train.Fill(deal, int64(number))
			_ = state.Reset(deal)
			before, steps := unseen(), 0
			for ; steps < len(actions) && len(unseen()) == len(before); steps++ {
				must.Get(state.Apply(actions[steps]))
			}
			turned := slices.IndexFunc(deal, func(card uint8) bool { return slices.Contains(before, card) && !slices.Contains(unseen(), card) })
			sum := 0.0
			for i := 0; i < len(before) && turned >= 0; i++ {
				other := slices.Index(deal, before[i])
				deal[turned], deal[other] = deal[other], deal[turned]
				each := must.Get(luck.Of(deal, actions[:steps]))
				sum, spread = sum+each, max(spread, each)
			}
			if math.Abs(sum) > 1e-9 {
				t.Errorf("%s, deal %d: luck adds up to %v", name, number, sum)
			}
		}
		if spread < 0.01 {
			t.Errorf("%s: no card was luckier than %v", name, spread)
		}
	}
}

func TestAFileKeepsItsNetworkOrIsRefused(t *testing.T) {
	model, path := &Model{Network: must.Get(NewNetwork(Shape{64, 32}, 4))}, filepath.Join(t.TempDir(), "policy.safetensors")
	load := func() (*Model, error) {
		if err := os.WriteFile(path, must.Get(model.Encode()), 0o600); err != nil {
			t.Fatal(err)
		}
		return Load(path)
	}
	if got := must.Get(load()); got.Digest() != model.Digest() {
		t.Error("the weights have changed")
	}
	model.Weights[7] = float32(math.NaN())
	if _, err := load(); !errors.Is(err, env.ErrDamaged) {
		t.Errorf("got %v for a weight that is no number", err)
	}
}

func BenchmarkLines(b *testing.B) {
	game := must.Get(games.Parse("klondike-draw3"))
	network := must.Get(Shipped(game)).Network
	ends, ranker := someEnds(game, network, 200), network.NewRanker()
	b.Run("value", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			ranker.Logit(&ends[i%len(ends)])
		}
	})
	b.Run("list", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			p := ends[i%len(ends)]
			p.Turn(p.AppendUnseen(make([]uint8, 0, 52))[0])
			ranker.List(&p, Width(DefaultPositions))
		}
	})
}
