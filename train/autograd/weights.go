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
	// store keeps the tensors of the variables alive. It is nil once the model is closed.
	store     *nn.VarStore
	variables []variable
	// The optimiser works on flat copies of the trainable variables.
	optimiser native.Optimiser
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

var errNoModule = usage.Errorf("a model needs a game, a function that builds its module, and no negative BatchSize")

// open builds the module and checks it on the CPU, where a leak shows. It then moves to the model's device.
func (m *weights) open(trial forwardPass) error {
	err := m.Start(train.Setup{Game: m.game, Device: "cpu", Threads: 2})
	if err == nil {
		err = m.check(trial)
	}
	if err == nil {
		err = m.Start(train.Setup{Game: m.game, Device: m.Device(), Threads: 2})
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
	guard.Seed(uint64(setup.Seed) << 1)
	m.store = nn.NewVarStore(gotch.CPU)
	if m.device != native.CPU {
		m.store = nn.NewVarStore(gotch.CudaBuilder(uint(m.device)))
	}
	if err := m.do(guard.Do, m.buildModule); err != nil {
		m.Close()
		return fmt.Errorf("building the model: %w", err)
	}
	if err := m.do(guard.NoGrad, m.prepareWeights); err != nil || setup.Init == "" {
		return err
	}
	if err := m.Load(setup.Init); err != nil {
		return fmt.Errorf("`init`: %w", err)
	}
	return nil
}

func (m *weights) buildModule(o *native.Ops) {
	if o.Err = native.CheckDevice(m.device); o.Err != nil {
		return
	}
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
		o.Err = usage.Errorf("it has no weights; return a Module whose layers are made on the nn.Path that is given")
	}
	m.optimiser = native.NewOptimiser(o, size, 1)
}

// Close frees the optimiser's memory. Go's collector frees the module's.
func (m *weights) Close() {
	m.optimiser.Close()
	m.store, m.module = nil, nil
}

// do runs one step of work in guard.Do or guard.NoGrad, with operations of our own. To fail, work sets their Err.
func (m *weights) do(inGuard func(func()) error, work func(o *native.Ops)) error {
	if m.store == nil {
		return usage.Errorf("the model is closed")
	}
	var failure error
	err := inGuard(func() { failure = native.Do(m.device, work) })
	runtime.KeepAlive(m.store)
	return cmp.Or(err, failure)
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

// Step implements train.Model and train.ValueModel.
func (m *weights) Step(adam train.Adam) (norm float64, _ error) {
	err := m.do(guard.NoGrad, func(o *native.Ops) {
		norm = m.optimiser.Step(o, adam)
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
