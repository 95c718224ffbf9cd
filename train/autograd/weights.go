//go:build torch

package autograd

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"github.com/sugarme/gotch"
	"github.com/sugarme/gotch/nn"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/guard"
	"github.com/patience-rl/patience/train/internal/native"
)

// Options may all be left zero.
type Options struct {
	// Device is cpu, cuda or cuda:N. A run uses it, unless its own setting names one.
	Device string
	// BatchSize is how many positions go through the network at once: 64 on the
	// CPU and 1,024 on a GPU, unless it is set. It changes results' last bits.
	BatchSize int
	// KeepInit leaves the first weights as gotch draws them. Its default is N(0, 1)
	// whatever a layer's size, so such weights are otherwise scaled as PyTorch's are.
	KeepInit bool
}

// weights is a module of either kind, with its variables and its optimiser.
type weights struct {
	game env.Game
	spec env.Spec
	// reads is the versioned name of the module's input.
	reads   string
	build   func(*nn.Path) any
	options Options

	device           int32
	threads, workers int
	module           any
	// store keeps the tensors of the variables alive.
	store     *nn.VarStore
	variables []variable
	// The optimiser works on flat copies of the trainable variables, which ops owns.
	ops       *native.Ops
	optimiser native.Optimiser
	gradient  native.Tensor
}

// variable is a named tensor of the module.
type variable struct {
	name   string
	tensor native.Tensor
	shape  []int64
	// offset is its place in the flat tensors, or -1 if it is not trained.
	offset int
}

func (v variable) size() int { return int(ts.FlattenDim(v.shape)) }

func newWeights[M any](game env.Game, build func(*nn.Path) M, options Options) (weights, error) {
	if game == nil || build == nil || options.BatchSize < 0 {
		return weights{}, usage.Errorf("a model needs a game, a function that builds its module, and no negative BatchSize")
	}
	return weights{game: game, spec: game.Spec(), build: func(path *nn.Path) any { return build(path) }, options: options}, nil
}

// startChecked makes the check on the CPU, where a leak shows, and then moves to the model's device.
func (m *weights) startChecked(start func(train.Setup) error, check func() error) error {
	err := start(train.Setup{Game: m.game, Device: "cpu", Threads: 2})
	if err == nil {
		err = check()
	}
	if err == nil {
		err = start(train.Setup{Game: m.game, Device: m.Device(), Threads: 2})
	}
	if err != nil {
		m.Close()
	}
	return err
}

// Device returns Options.Device, or cpu. A run asks for it.
func (m *weights) Device() string { return cmp.Or(m.options.Device, "cpu") }

// Start implements train.Trainable.
func (m *weights) Start(setup train.Setup) (err error) {
	if id := setup.Game.Spec().ID; id != m.spec.ID {
		return usage.Mismatchf("the model was made for %s, but the run plays %s", m.spec.ID, id)
	}
	m.Close()
	m.threads, m.workers = max(setup.Threads, 1), setup.Workers
	if m.device, err = native.ParseDevice(setup.Device); err != nil {
		return err
	}
	var refusal error
	err = guard.Do(func() {
		refusal = native.CheckDevice(m.device)
		if refusal == nil {
			guard.Seed(uint64(setup.Seed) << 1)
			refusal = m.buildModule()
		}
	})
	if err = cmp.Or(err, refusal); err != nil {
		m.module = nil
		return fmt.Errorf("building the model: %w", err)
	}
	if err := m.do(m.prepareWeights); err != nil || setup.Init == "" {
		return err
	}
	if err := m.Load(setup.Init); err != nil {
		return fmt.Errorf("`init`: %w", err)
	}
	return nil
}

func (m *weights) buildModule() error {
	device := gotch.CPU
	if m.device != native.CPU {
		device = gotch.CudaBuilder(uint(m.device))
	}
	m.store = nn.NewVarStore(device)
	m.module = m.build(m.store.Root())
	tensors, size := m.store.Variables(), 0
	m.variables = nil
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		tensor := tensors[name]
		v := variable{name: name, tensor: native.Tensor(tensor.Ctensor()), shape: tensor.MustSize(), offset: -1}
		if tensor.MustRequiresGrad() {
			v.offset = size
			size += v.size()
		}
		m.variables = append(m.variables, v)
	}
	if m.module == nil || size == 0 {
		return usage.Errorf("it has no weights; return a Module whose layers are made on the nn.Path that is given")
	}
	m.ops = native.NewOps(m.device)
	m.optimiser, m.gradient = native.NewOptimiser(m.ops, size), m.ops.Zeros(size)
	return m.ops.Err
}

// Close frees the optimiser's memory. Go's collector frees the module's.
func (m *weights) Close() {
	if m.ops != nil {
		_ = guard.NoGrad(m.ops.Free)
	}
	m.ops, m.module = nil, nil
}

// do runs operations of our own, and frees the tensors that they make.
func (m *weights) do(work func(o *native.Ops)) error {
	if m.module == nil {
		return usage.Errorf("the model is closed")
	}
	o := native.NewOps(m.device)
	err := guard.NoGrad(func() {
		defer o.Free()
		work(o)
	})
	runtime.KeepAlive(m.store)
	return cmp.Or(err, o.Err)
}

func (m *weights) trainable() []variable {
	return slices.DeleteFunc(slices.Clone(m.variables), func(v variable) bool { return v.offset < 0 })
}

// partOf views a variable's numbers within a flat tensor.
func partOf(o *native.Ops, flat native.Tensor, v variable) native.Tensor {
	return o.Part(flat, v.offset, v.shape...)
}

// prepareWeights scales the first weights, and copies them to the optimiser.
func (m *weights) prepareWeights(o *native.Ops) {
	if !m.options.KeepInit {
		m.scaleFirstWeights(o)
	}
	for _, v := range m.trainable() {
		o.Assign(partOf(o, m.optimiser.Weights, v), v.tensor)
	}
}

func download(o *native.Ops, tensor native.Tensor, size int) []float32 {
	numbers := make([]float32, size)
	o.Download(numbers, o.Convert(tensor, gotch.Float.CKind()))
	return numbers
}

// Step implements train.Model and train.ValueModel.
func (m *weights) Step(adam train.Adam) (norm float64, _ error) {
	err := m.do(func(o *native.Ops) {
		norm = m.optimiser.Step(o, m.gradient, adam)
		for _, v := range m.trainable() {
			o.Assign(v.tensor, partOf(o, m.optimiser.Weights, v))
		}
	})
	return norm, err
}

func (m *weights) batchSize() int {
	if m.device == native.CPU {
		return cmp.Or(m.options.BatchSize, 64)
	}
	return cmp.Or(m.options.BatchSize, 1024)
}
