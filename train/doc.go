// Package train teaches a model to play. It has three pieces, each usable
// without those after it:
//
//   - a [Model] is the built-in network, or yours through package autograd;
//   - an [Algorithm] is [PPO], [TD], behaviour cloning ([BC]), or your own;
//   - [Train] runs one, and keeps its folder, metrics, validation and checkpoints.
//
// Start reading at ppo.go, which holds that whole algorithm, or at td.go.
//
// Games are played in Go and updates are computed in libtorch, so training
// needs the build tag torch and the flags of scripts/with-torch.sh. Every random
// choice comes from a generator keyed by the seed and a counter, so a run
// depends neither on its workers nor on where it was stopped and resumed.
package train
