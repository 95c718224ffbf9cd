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

// Module is a network. Several goroutines may call Forward at once, as nn's layers allow.
type Module interface {
	// Forward takes a batch: observations as floats of shape [rows, the game's
	// shape…], and masks as bools of shape [rows, actions]. It returns logits of
	// shape [rows, actions], of which only the legal ones count, and values of
	// shape [rows] or [rows, 1]. It need not drop any tensor.
	// With observation=moves, an action is its place among the legal ones.
	Forward(observations, masks *ts.Tensor, train bool) (logits, values *ts.Tensor)
}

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

// Model is a Module with its weights and its optimiser. It implements train.Model.
// Do not call its methods concurrently, nor train it while its players play.
type Model struct {
	game     env.Game
	spec     env.Spec
	encoding env.Encoding
	build    func(*nn.Path) Module
	options  Options

	device           int32
	threads, workers int
	module           Module
	// store keeps the tensors of the variables alive.
	store     *nn.VarStore
	variables []variable
	// The optimiser works on flat copies of the trainable variables, which ops owns.
	ops       *native.Ops
	optimiser native.Optimiser
	gradient  native.Tensor
	// scales and shifts turn an observation's bytes into the module's input.
	scales, shifts native.Tensor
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

// New builds a module and checks it, on some positions of the game. A run builds
// it again, with its own seed and device, so build must keep nothing.
func New(game env.Game, build func(*nn.Path) Module, options Options) (*Model, error) {
	if game == nil || build == nil || options.BatchSize < 0 {
		return nil, usage.Errorf("a model needs a game, a function that builds its module, and no negative BatchSize")
	}
	encoding, err := env.FindEncoding(game, "")
	if err != nil {
		return nil, err
	}
	m := &Model{game: game, spec: game.Spec(), encoding: encoding, build: build, options: options}
	// The check is made on the CPU, where a leak shows.
	err = m.Start(train.Setup{Game: game, Device: "cpu", Threads: 2})
	if err == nil {
		err = m.check()
	}
	if err == nil {
		err = m.Start(train.Setup{Game: game, Device: m.Device(), Threads: 2})
	}
	if err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Device returns Options.Device, or cpu. A run asks for it.
func (m *Model) Device() string { return cmp.Or(m.options.Device, "cpu") }

// Start implements train.Trainable.
func (m *Model) Start(setup train.Setup) (err error) {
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

func (m *Model) buildModule() error {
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
	scales, shifts := m.spec.Scaling()
	m.scales, m.shifts = m.ops.Floats(scales, m.observationShape()...), m.ops.Floats(shifts, m.observationShape()...)
	return m.ops.Err
}

// Close frees the optimiser's memory. Go's collector frees the module's.
func (m *Model) Close() {
	if m.ops != nil {
		_ = guard.NoGrad(m.ops.Free)
	}
	m.ops, m.module = nil, nil
}

// do runs operations of our own, and frees the tensors that they make.
func (m *Model) do(work func(o *native.Ops)) error {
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

func (m *Model) trainable() []variable {
	return slices.DeleteFunc(slices.Clone(m.variables), func(v variable) bool { return v.offset < 0 })
}

// partOf views a variable's numbers within a flat tensor.
func partOf(o *native.Ops, flat native.Tensor, v variable) native.Tensor {
	return o.Part(flat, v.offset, v.shape...)
}

// prepareWeights scales the first weights, and copies them to the optimiser.
func (m *Model) prepareWeights(o *native.Ops) {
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

// Step implements train.Model.
func (m *Model) Step(adam train.Adam) (norm float64, _ error) {
	err := m.do(func(o *native.Ops) {
		norm = m.optimiser.Step(o, m.gradient, adam)
		for _, v := range m.trainable() {
			o.Assign(v.tensor, partOf(o, m.optimiser.Weights, v))
		}
	})
	return norm, err
}

func (m *Model) batchSize() int {
	if m.device == native.CPU {
		return cmp.Or(m.options.BatchSize, 64)
	}
	return cmp.Or(m.options.BatchSize, 1024)
}
