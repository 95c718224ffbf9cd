//go:build torch

package autograd_test

import (
	"math"
	"testing"

	"github.com/sugarme/gotch/nn"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/train/autograd"
)

// zoo has a layer of each kind, and plays with two.
type zoo struct {
	logits, value *nn.Linear
	unused        []any
}

func (z *zoo) Forward(observations, _ *ts.Tensor, _ bool) (logits, values *ts.Tensor) {
	flat := observations.MustFlatten(1, -1, false)
	return z.logits.Forward(flat), z.value.Forward(flat)
}

// The spreads that are wanted are those of reset_parameters in torch.nn's layers.
func TestFirstWeightsHavePyTorchsScales(t *testing.T) {
	spec := metro.Spec()
	inputs := int64(spec.ObservationSize())
	model := must.Get(autograd.New(metro, func(path *nn.Path) autograd.Module {
		nn.NewLinear(path.Sub("shared"), 4, 400, nn.DefaultLinearConfig())
		nn.NewLinear(path.Sub("shared"), 16, 400, nn.DefaultLinearConfig())
		return &zoo{
			logits: nn.NewLinear(path.Sub("logits"), inputs, int64(spec.Actions), nn.DefaultLinearConfig()),
			value:  nn.NewLinear(path.Sub("value"), inputs, 1, nn.DefaultLinearConfig()),
			unused: []any{
				nn.NewEmbedding(path.Sub("embedding"), 52, 64, nn.DefaultEmbeddingConfig()),
				nn.NewGRU(path.Sub("gru"), 8, 64, nn.DefaultRNNConfig()),
				nn.NewLSTM(path.Sub("lstm"), 8, 32, nn.DefaultRNNConfig()),
				nn.NewConv1D(path.Sub("conv"), 5, 400, 3, nn.DefaultConv1DConfig()),
				path.MustKaimingUniform("own", []int64{30, 50}),
				path.MustRandn("chosen", []int64{30, 50}, 0, 0.02),
			},
		}
	}, autograd.Options{}))
	state := must.Get(model.State())
	uniform := func(fanIn float64) float64 { return 1 / math.Sqrt(3*fanIn) }
	for name, want := range map[string]float64{
		"shared.weight": uniform(4), "shared.bias": uniform(4), "shared.weight__3": uniform(16), "shared.bias__2": uniform(16),
		"embedding.weight": 1, "gru.w_ih": uniform(64), "gru.w_hh": uniform(64), "lstm.weight_ih_l0": uniform(32), "lstm.weight_hh_l0": uniform(32),
		"conv.weight": uniform(15), "conv.bias": uniform(15), "own": uniform(50), "chosen": 0.02,
	} {
		squares := 0.0
		for _, x := range state[name].Data {
			squares += float64(x * x)
		}
		if got := math.Sqrt(squares / float64(len(state[name].Data))); !(math.Abs(got/want-1) < 0.15) {
			t.Errorf("%s has a spread of %.4f, want %.4f", name, got, want)
		}
	}
	if bias := float64(state["value.bias"].Data[0]); math.Abs(bias) > 1/math.Sqrt(float64(inputs)) {
		t.Errorf("the value starts at %.3f", bias)
	}
}
