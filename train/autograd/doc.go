// Package autograd trains a network of your own, written with gotch's nn and ts.
// Start at [Module] and [New]; examples/ppo is a whole program. It needs the
// build tag torch, which patience-go supplies.
//
// A [Model] goes into a train.Config for PPO or behaviour cloning. For an
// algorithm of your own it has [Model.Infer] and [Model.Differentiate], as in
// examples/a2c. Its [Model.Player] is evaluated and exported like any other,
// and its [Model.Policy] guides the search.
// A [ValueModel], from [NewValue], is the same for train.TD; see examples/td.
// Every call runs inside package guard, so none of gotch's traps is yours to mind.
package autograd
