//go:build torch

package native

import (
	"math"

	"github.com/sugarme/gotch/libtch"
)

// Optimiser is Adam on flat tensors, so that a step is a few long operations
// whatever the network's depth. gotch's own cannot be saved.
type Optimiser struct {
	// Mean and Square are the running mean and mean square of the gradients.
	Weights, Mean, Square Tensor
	// Gradients holds the parts of the next step's gradient, one for each thread that works on it.
	Gradients []Tensor
	Size      int
}

// GradientFloor is what a gradient starts from. It is not quite zero: Adam's means for
// a weight that is rarely used would decay to subnormal numbers, which are very slow.
const GradientFloor = 1e-15

// NewOptimiser makes the tensors for that many weights, all 0. They last until Close.
func NewOptimiser(o *Ops, size, parts int) Optimiser {
	zeros := func() Tensor { return o.Keep(o.Zeros(size)) }
	a := Optimiser{Weights: zeros(), Mean: zeros(), Square: zeros(), Size: size}
	for range parts {
		a.Gradients = append(a.Gradients, zeros())
	}
	return a
}

// Close frees the tensors, if there are any.
func (a *Optimiser) Close() {
	for _, t := range append(a.Gradients, a.Weights, a.Mean, a.Square) {
		libtch.AtFree(t)
	}
	*a = Optimiser{}
}

// Step moves the weights against the sum of the Gradients, which it overwrites,
// and returns its length. If the length is not finite, nothing moves.
func (a *Optimiser) Step(o *Ops, adam Adam) (norm float64) {
	gradient := a.Gradients[0]
	for _, part := range a.Gradients[1:] {
		o.Binary(libtch.AtgAdd_, gradient, part)
	}
	squared := o.Numbers(o.Binary(libtch.AtgDot, gradient, gradient), 1)
	norm = math.Sqrt(float64(squared[0]))
	if math.IsNaN(norm) || math.IsInf(norm, 0) {
		return norm
	}
	if adam.MaxNorm > 0 && norm > adam.MaxNorm {
		o.WithNumber(libtch.AtgMulScalar_, gradient, adam.MaxNorm/norm)
	}
	o.blend(a.Mean, gradient, 1-adam.Beta1)
	o.blend(a.Square, o.Binary(libtch.AtgMul_, gradient, gradient), 1-adam.Beta2)
	if adam.Rate == 0 {
		return norm
	}
	if adam.WeightDecay > 0 {
		o.WithNumber(libtch.AtgMulScalar_, a.Weights, 1-adam.Rate*adam.WeightDecay)
	}
	// The rate and both corrections for bias are folded into the divisor.
	meanBias := 1 - math.Pow(adam.Beta1, float64(adam.Step))
	rootBias := math.Sqrt(1 - math.Pow(adam.Beta2, float64(adam.Step)))
	divisor := o.Binary(libtch.AtgSqrtOut, gradient, a.Square)
	o.WithNumber(libtch.AtgAddScalar_, divisor, adam.Epsilon*rootBias)
	o.WithNumber(libtch.AtgMulScalar_, divisor, -meanBias/(adam.Rate*rootBias))
	if adam.SlowShare > 0 {
		o.WithNumber(libtch.AtgMulScalar_, o.Part(divisor, adam.SlowFrom, int64(a.Size-adam.SlowFrom)), 1/adam.SlowShare)
	}
	o.Ternary(libtch.AtgAddcdiv_, a.Weights, a.Mean, divisor)
	return norm
}

// blend moves dst a share of the way to target.
func (o *Ops) blend(dst, target Tensor, share float64) {
	o.do(func(out *Tensor) { libtch.AtgLerp_(out, dst, target, o.scalar(share)) })
}
