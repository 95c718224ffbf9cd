package train

import (
	"math"
	"testing"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/train/torch"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-6 }

func TestAdvantagesAreDiscountedSumsOfSurprises(t *testing.T) {
	const gamma, lambda = 0.9, 0.7
	rng := env.NewRand(1)
	for _, truncated := range []bool{false, true} {
		e := episode{truncated: truncated, consolation: 0.1}
		for range 6 {
			e.decisions = append(e.decisions, decision{value: rng.Float64(), actionValue: 0.6, reward: rng.Float64()})
		}
		e.estimate(gamma, lambda)
		for i, d := range e.decisions {
			want := 0.0
			for k, later := range e.decisions[i:] {
				after := map[bool]float64{false: 0.1, true: 0.6 - later.reward}[truncated]
				if i+k < 5 {
					after = gamma * e.decisions[i+k+1].value
				}
				want += math.Pow(gamma*lambda, float64(k)) * (later.reward + after - later.value)
			}
			if !near(d.advantage, want) || !near(d.target, want+d.value) {
				t.Errorf("truncated %v, decision %d: advantage %g and target %g, want %g and %g", truncated, i, d.advantage, d.target, want, want+d.value)
			}
		}
	}
}

func TestOnlyTruncatedGamesAreBootstrapped(t *testing.T) {
	for name, want := range map[string]float64{"klondike-draw3:actions=atomic,max-steps=10": 0.75, "metro:play=optional": 0} {
		game := must.Get(games.Parse(name))
		features := env.TensorFeatures(game.Spec())
		network := must.Get(policy.NewNetwork(policy.Shape{Inputs: features.Size, Hidden: []int{16}}, 1))
		clear(network.Weights)
		network.Weights[len(network.Weights)-1] = 0.75 // the value of everything
		p, rng := newPlayer(game, network, features), env.NewRand(1)
		env.Train.Fill(p.deal, 0)
		var e episode
		must.Get(0, p.play(&e, &featureStore{}, 0, &rng))
		e.estimate(1, 1)
		if got := e.decisions[0].target; !near(got, want) {
			t.Errorf("%s ended %v: the first target is %g, want %g", name, p.state.Status(), got, want)
		}
	}
}

func TestAReplayIsComparedWithTheOthers(t *testing.T) {
	var g group
	for _, reward := range []float64{1, 0, 0} {
		g.episodes = append(g.episodes, episode{reward: reward, consolation: 0.1 * (1 - reward), decisions: []decision{{advantage: 2}}})
	}
	g.compare(0.75)
	for i, lead := range []float64{0.9, -0.45, -0.45} {
		if got := g.episodes[i].decisions[0].advantage; !near(got, 0.75*lead+0.25*2) {
			t.Errorf("replay %d: advantage %g", i, got)
		}
	}
	if g.allEqual() || !(&group{episodes: g.episodes[1:]}).allEqual() {
		t.Error("allEqual is wrong")
	}
}

// checkSlope compares a loss's slope with its finite differences.
func checkSlope(t *testing.T, loss func(out, slope torch.Outputs) float64) {
	t.Helper()
	zeros := func() torch.Outputs { return torch.Outputs{Scores: make([]float32, 3), Values: make([]float32, 3)} }
	out, slope := torch.Outputs{Scores: []float32{0.5, -1, 1}, Values: []float32{0.25, 0.5, 0.125}}, zeros()
	loss(out, slope)
	for _, pair := range [][2][]float32{{out.Scores, slope.Scores}, {out.Values, slope.Values}} {
		for i, x := range pair[0] {
			const h = 1.0 / 1024
			pair[0][i] = x + h
			above := loss(out, zeros())
			pair[0][i] = x - h
			below := loss(out, zeros())
			pair[0][i] = x
			if want := (above - below) / (2 * h); math.Abs(float64(pair[1][i])-want) > 1e-4 {
				t.Errorf("output %g: slope %g, want %g", x, pair[1][i], want)
			}
		}
	}
}

func TestPPOSlope(t *testing.T) {
	l := ppoLoss{clip: 0.2, value: 3, entropy: 0.1, scale: 0.5}
	// The action's probability is 0.35, so these ratios are above, inside and below the clip.
	for _, prob := range []float64{0.2, 0.33, 0.6} {
		for _, advantage := range []float64{-2, 2} {
			checkSlope(t, func(out, slope torch.Outputs) float64 {
				terms := l.at(&decision{prob: prob, advantage: advantage, target: 1}, out, slope)
				ratio := math.Exp(float64(out.Scores[0])) / prob /
					(math.Exp(float64(out.Scores[0])) + math.Exp(float64(out.Scores[1])) + math.Exp(float64(out.Scores[2])))
				objective := min(ratio*advantage, min(max(ratio, 0.8), 1.2)*advantage)
				return 0.5 * (-objective + 3*terms.value - 0.1*terms.entropy)
			})
		}
	}
}

func TestCloningSlope(t *testing.T) {
	l := bcLoss{temperature: 0.5, value: 3, scale: 0.5}
	for _, values := range [][]float32{nil, {0.2, 0.9, 0.5}} {
		checkSlope(t, func(out, slope torch.Outputs) float64 {
			terms := l.at(&example{lessonStep: lessonStep{action: 1, values: values, toCome: 1}}, out, slope)
			return 0.5 * (terms.policy + 3*terms.value)
		})
	}
}
