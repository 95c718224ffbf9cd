package onnx_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/must"
)

// proto writes a message from pairs of a field's number and its int, string, or []byte.
func proto(pairs ...any) (data []byte) {
	for i := 0; i < len(pairs); i += 2 {
		number := protowire.Number(pairs[i].(int))
		switch value := pairs[i+1].(type) {
		case int:
			data = protowire.AppendVarint(protowire.AppendTag(data, number, protowire.VarintType), uint64(value))
		case string:
			data = protowire.AppendString(protowire.AppendTag(data, number, protowire.BytesType), value)
		case []byte:
			data = protowire.AppendBytes(protowire.AppendTag(data, number, protowire.BytesType), value)
		}
	}
	return data
}

func repeated[T any](number int, values ...T) (data []byte) {
	for _, value := range values {
		data = append(data, proto(number, value)...)
	}
	return data
}

const float32Type, uint8Type, boolType = 1, 2, 9

// declare describes an input or an output. A length of 0 is free.
func declare(name string, element int, shape ...int) []byte {
	var dimensions []byte
	for _, length := range shape {
		dimension := proto(1, length)
		if length == 0 {
			dimension = proto(2, "rows")
		}
		dimensions = append(dimensions, proto(1, dimension)...)
	}
	tensor := proto(1, element)
	if len(shape) > 0 {
		tensor = append(tensor, proto(2, dimensions)...)
	}
	return proto(1, name, 2, proto(1, tensor))
}

func node(operator, output string, inputs ...string) []byte {
	return append(repeated(1, inputs...), proto(2, output, 4, operator)...)
}

func bytesOf(numbers []float32) []byte {
	return must.Get(binary.Append(nil, binary.LittleEndian, numbers))
}

// matrix describes a tensor, without its numbers.
func matrix(name string, rows, columns int) []byte {
	return proto(1, rows, 1, columns, 2, float32Type, 8, name)
}

func inside(numbers ...float32) []byte { return proto(9, bytesOf(numbers)) }

func outside(location string, more ...string) []byte {
	data := proto(14, 1, 13, proto(1, "location", 2, location))
	for i := 0; i < len(more); i += 2 {
		data = append(data, proto(13, proto(1, more[i], 2, more[i+1]))...)
	}
	return data
}

// sketch is a model whose parts a test can change.
type sketch struct {
	spec                            env.Spec
	inputs, outputs, nodes, weights [][]byte
	metadata                        map[string]string
	opset                           int
	forLogits, forValue             []float32
}

// linear returns a model whose logits and value are products of the observation with random weights.
func linear(game env.Game, kind string) *sketch {
	spec := must.Get(env.FindEncoding(game, kind)).Spec
	cells, rng := spec.ObservationSize(), env.NewRand(1)
	random := func(count int) (numbers []float32) {
		for range count {
			numbers = append(numbers, float32(rng.Float64()-0.5)/16)
		}
		return numbers
	}
	s := &sketch{spec: spec, opset: 18, forLogits: random(cells * spec.MaskSize()), forValue: random(cells)}
	s.takeRows(0)
	s.outputs = [][]byte{declare("logits", float32Type), declare("value", float32Type)}
	s.nodes = [][]byte{
		node("Flatten", "flat", "observation"), node("MatMul", "value", "flat", "v"),
		node("MatMul", "product", "flat", "w"), node("Identity", "logits", "product"),
	}
	s.weights = [][]byte{nil, append(matrix("v", cells, 1), inside(s.forValue...)...)}
	s.keepWeights(inside(s.forLogits...))
	return s
}

func (s *sketch) takeRows(rows int) {
	s.inputs = [][]byte{
		declare("observation", float32Type, append([]int{rows}, s.spec.ObservationShape...)...),
		declare("mask", boolType, rows, s.spec.MaskSize()),
	}
}

func (s *sketch) keepWeights(place []byte) {
	s.weights[0] = append(matrix("w", s.spec.ObservationSize(), s.spec.MaskSize()), place...)
}

// endWith replaces the last node, which makes "logits" of "product".
func (s *sketch) endWith(nodes ...[]byte) { s.nodes = append(s.nodes[:len(s.nodes)-1], nodes...) }

func (s *sketch) encode() []byte {
	graph := proto(2, "test")
	for _, part := range [][]byte{repeated(1, s.nodes...), repeated(5, s.weights...), repeated(11, s.inputs...), repeated(12, s.outputs...)} {
		graph = append(graph, part...)
	}
	// The IR version is one that no runtime knows.
	data := proto(1, 99, 7, graph, 8, proto(2, s.opset))
	for key, value := range s.metadata {
		data = append(data, proto(14, proto(1, key, 2, value))...)
	}
	return data
}

func write(dir, name string, data []byte) string {
	path := filepath.Join(dir, name)
	must.Get(0, os.MkdirAll(filepath.Dir(path), 0o777))
	must.Get(0, os.WriteFile(path, data, 0o666))
	return path
}

func (s *sketch) save(t testing.TB) string { return write(t.TempDir(), "model.onnx", s.encode()) }
