//go:build torch

package main

import (
	"context"
	"slices"

	"github.com/sugarme/gotch"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/autograd"
)

type a2c struct {
	*settings
	game  env.Game
	model *autograd.Model
}

type step struct {
	observation, mask []uint8
	action            env.Action
	value, reward     float64
}

// batch plays some games and takes one step of the optimiser. It takes its deals
// and its random numbers from run, so a run that is resumed ends as an unbroken one would.
func (a *a2c) batch(_ context.Context, run *train.Run) (int64, error) {
	episodes, err := a.play(run.Deals(a.Games), run.Rand(0, 0))
	if err != nil {
		return 0, err
	}
	actions := a.game.Spec().MaskSize()
	var observations, masks []uint8
	var targets, advantages []float32
	for _, episode := range episodes {
		target, nextValue := 0.0, 0.0
		for _, s := range slices.Backward(episode) {
			target = s.reward + a.Lambda*target + (1-a.Lambda)*nextValue
			nextValue = s.value
			observations, masks = append(observations, s.observation...), append(masks, s.mask...)
			targets = append(targets, float32(target))
			// Each row has the advantage at the action taken, and 0 elsewhere.
			row := make([]float32, actions)
			row[s.action] = float32(target - s.value)
			advantages = append(advantages, row...)
		}
	}
	loss, err := a.model.Differentiate(observations, masks, run.UpdateSeed(), func(logits, values, masks *ts.Tensor) *ts.Tensor {
		return a.loss(logits, values, masks, a.model.Tensor(advantages, int64(len(targets)), int64(actions)), a.model.Tensor(targets))
	})
	if err != nil {
		return 0, err
	}
	run.Observe("losses/total", loss)
	return int64(len(targets)), run.Step(a.model)
}

func (a *a2c) loss(logits, values, masks, advantages, targets *ts.Tensor) *ts.Tensor {
	// Advantages are small here, as a whole game earns at most 1.
	const policyWeight = 10
	logProbs := logits.MustMaskedFill(masks.MustLogicalNot(false), ts.FloatScalar(-1e9), false).MustLogSoftmax(1, gotch.Float, false)
	weights := advantages.MustMulScalar(ts.FloatScalar(-policyWeight), false).
		MustAdd(logProbs.MustExp(false).MustMulScalar(ts.FloatScalar(a.Entropy), false), false)
	policyLoss := weights.MustMul(logProbs, false).MustSumDimIntlist([]int64{1}, false, gotch.Float, false)
	valueLoss := values.MustSub(targets, false).MustSquare(false)
	return policyLoss.MustAdd(valueLoss, false).MustMean(gotch.Float, false)
}

// play takes every deal to its end, with one call of the network for all games that go on.
func (a *a2c) play(deals env.Deals, rng env.Rand) ([][]step, error) {
	spec := a.game.Spec()
	vector, err := env.NewVector(a.game, deals, deals.Len(), 1)
	if err != nil {
		return nil, err
	}
	vector.Autoreset = env.ResetNever
	now, episodes, actions := vector.NewBatch(), make([][]step, deals.Len()), make([]env.Action, deals.Len())
	for err = vector.Reset(now); err == nil; {
		var playing []int
		var observations, masks []uint8
		for i := range episodes {
			if len(vector.Legal(i)) > 0 {
				playing = append(playing, i)
				observations = append(observations, row(now.Observations, i, spec.ObservationSize())...)
				masks = append(masks, row(now.Masks, i, spec.MaskSize())...)
			}
		}
		if len(playing) == 0 {
			break
		}
		logits, values, err := a.model.Infer(observations, masks)
		if err != nil {
			return nil, err
		}
		for r, i := range playing {
			// With observation=moves, an action is a row, and the legal ones come first.
			ofLegal := row(logits, r, spec.MaskSize())[:len(vector.Legal(i))]
			actions[i] = env.Action(policy.Sample(policy.Softmax(nil, ofLegal, 1), &rng))
		}
		if err := vector.Step(actions, now); err != nil {
			return nil, err
		}
		for r, i := range playing {
			episodes[i] = append(episodes[i], step{
				row(observations, r, spec.ObservationSize()), row(masks, r, spec.MaskSize()), actions[i], float64(values[r]), float64(now.Rewards[i]),
			})
		}
	}
	return episodes, err
}

func row[T any](rows []T, i, length int) []T { return rows[i*length:][:length] }
