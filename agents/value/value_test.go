package value

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/kernel"
	"github.com/patience-rl/patience/internal/must"
)

var presets = []string{"klondike", "klondike-draw3", "vegas-draw3", "metro"}

func shippedModel(name string) (*Network, Model) {
	network := must.Get(Shipped(name)).Network
	return network, must.Get(network.Model(must.Get(games.Parse(name))))
}

// someInputs returns those of the best lines of a few games.
func someInputs(m Model, deals int64) (all []env.Inputs) {
	ranker, state, view, deal := m.NewRanker(), m.Game.NewState(), m.Game.NewView(), m.Game.Spec().NewDeal()
	for number := range deals {
		env.Train.Fill(deal, number)
		for _ = state.Reset(deal); state.Status() == env.Playing; {
			state.ViewInto(view)
			lines := must.Get(ranker.RankAlone(ranker.List(view, 100), false))
			if best := lines[Best(lines)]; !best.End.Final() {
				all = append(all, m.Afterstates.NewInputs())
				best.End.Inputs(all[len(all)-1])
			}
			for _, action := range ranker.Actions(nil, Best(lines)) {
				must.Get(state.Apply(action))
			}
		}
	}
	return all
}

// plainLogit is the network as the manual describes it, in floating point.
func plainLogit(n *Network, set env.InputSet, inputs env.Inputs) float64 {
	tensors := n.tensors()
	var x []float64
	for table := range slices.Chunk(tensors["rows"].Data, set.Rows*kernel.PoolWidth) {
		for group, rows := range inputs {
			for column := range kernel.PoolWidth {
				total := 0.0
				for item := range slices.Chunk(rows, len(set.Groups[group].Facts)) {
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
		trained, model := shippedModel(name)
		set := model.Afterstates.InputSet
		for _, network := range []*Network{trained, must.Get(NewNetwork(set, Shape{128, 64}, 1))} {
			evaluator := network.NewEvaluator(set)
			for _, inputs := range someInputs(model, 3) {
				if got, want := Sigmoid(evaluator.Logit(inputs)), 1/(1+math.Exp(-plainLogit(network, set, inputs))); math.Abs(got-want) > 0.02 {
					t.Fatalf("%s: got %v, want %v", name, got, want)
				}
			}
		}
	}
}

// What Embed gives is linear in the rows, between the ReLUs' bends, so the rows times their gradient give it back.
func TestUnembedIsTheGradientOfEmbed(t *testing.T) {
	_, model := shippedModel("klondike-draw3")
	network, rng := must.Get(NewNetwork(model.Afterstates.InputSet, Shape{128, 32}, 2)), env.NewRand(3)
	evaluator, sums, item := network.NewEvaluator(model.Afterstates.InputSet), make([]float32, network.Layers()[0].In), make([]float32, network.Card)
	for _, inputs := range someInputs(model, 2) {
		bySums, byRows, weighed := make([]float32, len(sums)), make([]float32, network.Layers()[0].Offset), make([]float32, 1)
		evaluator.Embed(sums, inputs)
		evaluator.EmbedUnseen(item, inputs, 0)
		var got, ofSums, ofItem float64
		for i, sum := range sums {
			bySums[i] = float32(rng.Float64())
			ofSums += float64(bySums[i] * sum)
		}
		for i, x := range item {
			ofItem += float64(bySums[i] * x)
		}
		if evaluator.WeighUnseen(weighed, bySums, inputs); math.Abs(float64(weighed[0])-ofItem) > 0.005*ofItem {
			t.Fatalf("WeighUnseen gives %v, want %v", weighed[0], ofItem)
		}
		evaluator.Unembed(byRows, bySums, inputs)
		evaluator.UnembedUnseen(byRows, bySums, inputs, 0)
		for i, gradient := range byRows {
			got += float64(gradient*network.Weights[i]) / 4
		}
		if want := ofSums + ofItem; math.Abs(got-want) > 0.003*want {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

// A game is cut off just after a card shows, and that card is swapped with each that was unseen.
func TestLuckAddsUpToNothingOverTheCardsThatMayShow(t *testing.T) {
	for _, name := range presets {
		_, model := shippedModel(name)
		game, lister, end := model.Game, model.Afterstates.NewLister(), model.Afterstates.NewAfterstate()
		runner, luck, spread := agents.NewRunner(game, model.Player(100).New(), 0), model.NewLuck(), 0.0
		state, view, deal := game.NewState(), game.NewView(), game.Spec().NewDeal()
		for number := range 12 {
			actions := must.Get(runner.Play(t.Context(), env.Train.Deals(0, 12), number)).Actions
			env.Train.Fill(deal, int64(number))
			_ = state.Reset(deal)
			steps := 1 + slices.IndexFunc(actions, func(action env.Action) bool {
				state.ViewInto(view)
				must.Get(state.Apply(action))
				return lister.Step(end, view, action)
			})
			if steps == 0 || end.Shows() > 1 || state.Status() != env.Playing {
				continue
			}
			before, after := end.Unseen(nil), model.Afterstates.NewAfterstate()
			state.ViewInto(view)
			lister.List(view, 1)
			lister.End(after, 0)
			shown := slices.IndexFunc(deal, func(card uint8) bool {
				return slices.Contains(before, card) && !slices.Contains(after.Unseen(nil), card)
			})
			sum := 0.0
			for _, card := range before {
				other := slices.Index(deal, card)
				deal[shown], deal[other] = deal[other], deal[shown]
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

func TestGamesPlayedSideBySideAreTheSame(t *testing.T) {
	for _, name := range []string{"vegas-draw3", "metro"} {
		_, model := shippedModel(name)
		var played [2][][]env.Action
		for i, batchSize := range []int{1, 7} {
			model.BatchSize = batchSize
			agent := model.Player(200).New()
			tables, questions := make([]*env.Env, 7), make([]agents.Question, 7)
			played[i] = make([][]env.Action, len(tables))
			for slot := range tables {
				deal := model.Game.Spec().NewDeal()
				env.Train.Fill(deal, int64(slot))
				tables[slot] = env.New(model.Game)
				must.Get(tables[slot].Reset(deal))
			}
			for len(questions) > 0 {
				questions = questions[:0]
				for slot, table := range tables {
					if table.Status() == env.Playing && len(questions) < batchSize {
						questions = append(questions, agents.Question{View: table.View(), Decision: &agents.Decision{Legal: table.View().Legal(nil), Slot: slot}})
					}
				}
				if together, ok := agent.(agents.BatchAgent); ok {
					must.Get(0, together.ActBatch(questions))
				} else if len(questions) > 0 {
					must.Get(0, agent.Act(questions[0].View, nil, questions[0].Decision))
				}
				for _, q := range questions {
					must.Get(tables[q.Slot].Step(q.Action))
					played[i][q.Slot] = append(played[i][q.Slot], q.Action)
				}
			}
		}
		if !reflect.DeepEqual(played[0], played[1]) {
			t.Errorf("%s: the games differ", name)
		}
	}
}

func TestAFileKeepsItsNetworkOrIsRefused(t *testing.T) {
	_, metro := shippedModel("metro")
	file, path := &File{Network: must.Get(NewNetwork(metro.Afterstates.InputSet, Shape{64, 32}, 4))}, filepath.Join(t.TempDir(), "policy.safetensors")
	load := func() (*File, error) {
		must.Get(0, os.WriteFile(path, must.Get(file.Encode()), 0o600))
		return Load(path)
	}
	if got := must.Get(load()); got.Digest() != file.Digest() {
		t.Error("the weights have changed")
	}
	if _, err := file.Model(must.Get(games.Parse("klondike"))); !errors.Is(err, env.ErrMismatch) {
		t.Errorf("got %v for another game", err)
	}
	file.Weights[7] = float32(math.NaN())
	if _, err := load(); !errors.Is(err, env.ErrDamaged) {
		t.Errorf("got %v for a weight that is no number", err)
	}
}

func TestEachShippedFileIsSmall(t *testing.T) {
	for _, entry := range must.Get(shipped.ReadDir("shipped")) {
		if size := must.Get(entry.Info()).Size(); size > 3e6 {
			t.Errorf("%s has %d bytes", entry.Name(), size)
		}
	}
}

func BenchmarkLogit(b *testing.B) {
	for _, name := range presets {
		network, model := shippedModel(name)
		inputs, evaluator := someInputs(model, 100), network.NewEvaluator(model.Afterstates.InputSet)
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				evaluator.Logit(inputs[i%len(inputs)])
			}
		})
	}
}
