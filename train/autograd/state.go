//go:build torch

package autograd

import (
	"cmp"
	"fmt"

	"github.com/patience-rl/patience/internal/safetensors"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/guard"
	"github.com/patience-rl/patience/train/internal/native"
)

const (
	fileFormat  = "patience-model"
	fileVersion = "1"
	maxFileSize = 1 << 30
)

// eachTensor visits every variable by its name and, for a checkpoint, Adam's two means of it.
func (m *weights) eachTensor(withAdam bool, visit func(o *native.Ops, name string, v variable, tensor native.Tensor)) error {
	return m.do(guard.NoGrad, func(o *native.Ops) {
		for _, v := range m.variables {
			visit(o, v.name, v, v.tensor)
			if withAdam && v.offset >= 0 {
				visit(o, "adam.mean/"+v.name, v, partOf(o, m.optimiser.Mean, v))
				visit(o, "adam.square/"+v.name, v, partOf(o, m.optimiser.Square, v))
			}
		}
	})
}

func (m *weights) read(withAdam bool) (map[string]train.Tensor, error) {
	tensors := map[string]train.Tensor{}
	return tensors, m.eachTensor(withAdam, func(o *native.Ops, name string, v variable, tensor native.Tensor) {
		shape := []int{}
		for _, length := range v.shape {
			shape = append(shape, int(length))
		}
		tensors[name] = train.Tensor{Shape: shape, Data: o.Numbers(tensor, v.size())}
	})
}

func (m *weights) write(tensors map[string]train.Tensor, withAdam bool) error {
	want, err := m.read(withAdam)
	if err := cmp.Or(err, train.CheckState(tensors, want)); err != nil {
		return err
	}
	return m.eachTensor(withAdam, func(o *native.Ops, name string, v variable, tensor native.Tensor) {
		numbers := o.Part(o.Floats(tensors[name].Data), 0, v.shape...)
		o.Assign(tensor, numbers)
		if name == v.name && v.offset >= 0 {
			o.Assign(partOf(o, m.optimiser.Weights, v), numbers)
		}
	})
}

// State implements train.Trainable.
func (m *weights) State() (map[string]train.Tensor, error) { return m.read(true) }

// SetState implements train.Trainable.
func (m *weights) SetState(tensors map[string]train.Tensor) error { return m.write(tensors, true) }

// EncodePolicy implements train.Trainable. The file is safetensors, with the variables under their own names.
func (m *weights) EncodePolicy(training string) ([]byte, error) {
	tensors, err := m.read(false)
	if err != nil {
		return nil, err
	}
	return safetensors.File{Tensors: tensors, Metadata: map[string]string{
		"format": fileFormat, "format_version": fileVersion, "training": training,
		"game": m.spec.ID, "encoding": m.reads, "action_set": m.spec.ActionSet,
	}}.Encode()
}

// Load takes the weights from a policy file that a run of the same module wrote.
func (m *weights) Load(path string) error {
	file, err := safetensors.ReadFile(path, maxFileSize)
	if err != nil {
		return err
	}
	switch meta := file.Metadata; {
	case meta["format"] != fileFormat || meta["format_version"] != fileVersion:
		return usage.Mismatchf("%s has the format %.40q version %.20q, want %s version %s: the policy of a run of this model",
			path, meta["format"], meta["format_version"], fileFormat, fileVersion)
	case meta["encoding"] != m.reads || meta["action_set"] != m.spec.ActionSet:
		return usage.Mismatchf("%s was trained on %.200q, whose observations or actions are not those of %s", path, meta["game"], m.spec.Name)
	}
	if err := m.write(file.Tensors, false); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
