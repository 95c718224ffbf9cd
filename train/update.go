package train

import (
	"iter"

	"github.com/patience-rl/patience/env"
)

// minibatches shuffles some samples, and cuts them into n even parts, or fewer if there are too few.
func minibatches[T any](samples []T, n int, rng *env.Rand) iter.Seq[[]T] {
	for left := len(samples); left > 1; left-- {
		pick := rng.IntN(left)
		samples[left-1], samples[pick] = samples[pick], samples[left-1]
	}
	n = min(n, len(samples))
	return func(yield func([]T) bool) {
		for i := range n {
			if !yield(samples[len(samples)*i/n : len(samples)*(i+1)/n]) {
				return
			}
		}
	}
}

// These name the terms. Each is a part of a sample's loss, or a sign of how the learning goes.
const (
	policyLoss = iota
	valueLoss
	luckLoss
	entropy
	approxKL
	clipped
	accuracy
)

var termMetrics = [...]string{
	policyLoss: "losses/policy_loss", valueLoss: "losses/value_loss", luckLoss: "losses/luck_loss",
	entropy: "losses/entropy", approxKL: "losses/approx_kl", clipped: "losses/clipfrac", accuracy: "charts/accuracy",
}

// terms holds those of one sample.
type terms [len(termMetrics)]float64

// differentiable is a Model or a ValueModel.
type differentiable[I any] interface {
	Backward(inputs []I, seed uint64, loss Loss) error
	Step(Adam) (norm float64, err error)
}

// update takes one optimiser step on a minibatch, and logs the means of some terms. The loss
// returns the terms of one sample, and sets the gradient by the model's outputs for it.
func update[I any, S interface{ input() I }](run *Run, model differentiable[I], minibatch []S, loss func(S, Outputs, Outputs) terms, logged ...int) error {
	inputs, each := make([]I, len(minibatch)), make([]terms, len(minibatch))
	for i, sample := range minibatch {
		inputs[i] = sample.input()
	}
	err := model.Backward(inputs, run.UpdateSeed(), func(i int, out, gradient Outputs) { each[i] = loss(minibatch[i], out, gradient) })
	if err != nil {
		return err
	}
	for _, term := range logged {
		sum := 0.0
		for i := range each {
			sum += each[i][term]
		}
		if !isFinite(sum) {
			return ErrNotFinite
		}
		run.observeSum(termMetrics[term], sum, len(each))
	}
	return run.Step(model)
}

func (in *Input) input() *Input        { return in }
func (s *ValueStep) input() *ValueStep { return s }

// Step has a model take one step of Adam on the gradient that it has just
// worked out, with the run's settings and its schedule for the learning rate.
func (r *Run) Step(model interface{ Step(Adam) (float64, error) }) error {
	c := r.config
	rate := r.Schedule(c.LearningRate, c.FinalLearningRate)
	if done := r.counters.Done; done < c.Warmup {
		rate *= max(done/c.Warmup, 0.1)
	}
	r.counters.AdamSteps++
	norm, err := model.Step(Adam{
		Rate: rate, Beta1: c.AdamBeta1, Beta2: c.AdamBeta2, Epsilon: c.AdamEpsilon,
		WeightDecay: c.WeightDecay, MaxNorm: c.MaxGradNorm, Step: r.counters.AdamSteps,
	})
	if err != nil {
		return err
	}
	if !isFinite(norm) {
		return ErrNotFinite
	}
	r.Observe("charts/learning_rate", rate)
	r.Observe("losses/grad_norm", norm)
	return nil
}
