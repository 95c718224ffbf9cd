package train

import (
	"math"
	"slices"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-6 }

func TestAdvantagesAreDiscountedSumsOfTDErrors(t *testing.T) {
	const gamma, lambda = 0.9, 0.7
	rng := env.NewRand(1)
	for _, truncated := range []bool{false, true} {
		e := episode{truncated: truncated, consolation: 0.1}
		for range 6 {
			e.decisions = append(e.decisions, decision{value: rng.Float64(), actionValue: 0.6, reward: rng.Float64()})
		}
		e.gae(gamma, lambda)
		for i, d := range e.decisions {
			want := 0.0
			for k, later := range e.decisions[i:] {
				after := map[bool]float64{false: 0.1, true: 0.6 - later.reward}[truncated]
				if i+k < 5 {
					after = gamma * e.decisions[i+k+1].value
				}
				want += math.Pow(gamma*lambda, float64(k)) * (later.reward + after - later.value)
			}
			if !near(d.advantage, want) || !near(d.valueTarget, want+d.value) {
				t.Errorf("truncated %v, decision %d: advantage %g and target %g, want %g and %g", truncated, i, d.advantage, d.valueTarget, want, want+d.value)
			}
		}
	}
}

// constantValue is a Predictor that likes all actions equally.
type constantValue float32

func (constantValue) BatchSize() int             { return 1 }
func (constantValue) Read(env.View, *Input) bool { return true }

func (v constantValue) Predict(inputs []*Input, each func(int, Outputs)) error {
	for i, input := range inputs {
		each(i, Outputs{Scores: make([]float32, len(input.Legal)), Values: slices.Repeat([]float32{float32(v)}, len(input.Legal))})
	}
	return nil
}

func TestOnlyTruncatedGamesAreBootstrapped(t *testing.T) {
	for name, want := range map[string]float64{"klondike-draw3:actions=atomic,max-steps=10": 0.75, "metro:play=optional": 0} {
		game := must.Get(games.Parse(name))
		s := newSeat(&Run{game: game, spec: game.Spec()})
		s.group, s.rng = &group{start: start{deal: game.Spec().NewDeal()}}, env.NewRand(1)
		env.Train.Fill(s.group.deal, 0)
		player := actor{config: &PPOConfig{Replays: 1}, predictor: constantValue(0.75)}
		must.Get(0, player.play(t.Context(), []*seat{s}))
		e := s.group.episodes[0]
		e.gae(1, 1)
		if got := e.decisions[0].valueTarget; !near(got, want) {
			t.Errorf("%s ended %v: the first target is %g, want %g", name, s.state.Status(), got, want)
		}
	}
}

func TestAReplayIsComparedWithTheOthers(t *testing.T) {
	var g group
	for _, reward := range []float64{1, 0, 0} {
		g.episodes = append(g.episodes, episode{reward: reward, consolation: 0.1 * (1 - reward), decisions: []decision{{advantage: 2}}})
	}
	g.applyGroupBaseline(0.75)
	for i, lead := range []float64{0.9, -0.45, -0.45} {
		if got := g.episodes[i].decisions[0].advantage; !near(got, 0.75*lead+0.25*2) {
			t.Errorf("replay %d: advantage %g", i, got)
		}
	}
	if g.allEndAlike() || !(&group{episodes: g.episodes[1:]}).allEndAlike() {
		t.Error("allEndAlike is wrong")
	}
}

// checkGradient compares a loss's gradient with its finite differences.
func checkGradient(t *testing.T, loss func(out, gradient Outputs) float64) {
	t.Helper()
	zeros := func() Outputs { return Outputs{Scores: make([]float32, 3), Values: make([]float32, 3)} }
	out, gradient := Outputs{Scores: []float32{0.5, -1, 1}, Values: []float32{0.25, 0.5, 0.125}}, zeros()
	loss(out, gradient)
	for _, pair := range [][2][]float32{{out.Scores, gradient.Scores}, {out.Values, gradient.Values}} {
		for i, x := range pair[0] {
			const h = 1.0 / 1024
			pair[0][i] = x + h
			above := loss(out, zeros())
			pair[0][i] = x - h
			below := loss(out, zeros())
			pair[0][i] = x
			if want := (above - below) / (2 * h); math.Abs(float64(pair[1][i])-want) > 1e-4 {
				t.Errorf("output %g: gradient %g, want %g", x, pair[1][i], want)
			}
		}
	}
}

func TestPPOGradient(t *testing.T) {
	l := ppoLoss{clip: 0.2, valueWeight: 3, entropyWeight: 0.1, scale: 0.5}
	// The action's probability is 0.35, so these ratios are above, inside and below the clip.
	for _, prob := range []float64{0.2, 0.33, 0.6} {
		for _, advantage := range []float64{-2, 2} {
			checkGradient(t, func(out, gradient Outputs) float64 {
				terms := l.at(&decision{prob: prob, advantage: advantage, valueTarget: 1}, out, gradient)
				ratio := math.Exp(float64(out.Scores[0])) / prob /
					(math.Exp(float64(out.Scores[0])) + math.Exp(float64(out.Scores[1])) + math.Exp(float64(out.Scores[2])))
				objective := min(ratio*advantage, min(max(ratio, 0.8), 1.2)*advantage)
				return 0.5 * (-objective + 3*terms[valueLoss] - 0.1*terms[entropy])
			})
		}
	}
}

func TestCloningGradient(t *testing.T) {
	l := bcLoss{temperature: 0.5, valueWeight: 3, scale: 0.5}
	for _, values := range [][]float32{nil, {0.2, 0.9, 0.5}} {
		checkGradient(t, func(out, gradient Outputs) float64 {
			terms := l.at(&sample{target: target{action: 1, actionValues: values, returnToGo: 1}}, out, gradient)
			return 0.5 * (terms[policyLoss] + 3*terms[valueLoss])
		})
	}
}
