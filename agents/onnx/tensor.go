package onnx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// tensor is an input or an output, as the model declares it.
type tensor struct {
	name, element string
	// shape has 0 for a length that is not fixed.
	shape []int
}

var elementNames = map[int64]string{
	1: "float32", 2: "uint8", 3: "int8", 6: "int32", 7: "int64", 9: "bool", 10: "float16", 11: "float64", bfloat16: "bfloat16",
}

// declaredIn leaves out the weights, which some exporters list as inputs too.
func declaredIn(graph message) (inputs, outputs tensors) {
	isWeight := map[string]bool{}
	for _, weight := range graph.children(graphInitializer) {
		isWeight[weight.text(tensorName)] = true
	}
	inputs, outputs = tensorsOf(graph.children(graphInput)), tensorsOf(graph.children(graphOutput))
	return slices.DeleteFunc(inputs, func(t tensor) bool { return isWeight[t.name] }), outputs
}

func tensorsOf(values []message) (list tensors) {
	for _, value := range values {
		kind := value.child(valueType).child(typeTensor)
		t := tensor{name: value.text(valueName), element: cmp.Or(elementNames[kind.number(typeElement)], "of another type")}
		for _, dimension := range kind.child(typeShape).children(shapeDimension) {
			t.shape = append(t.shape, int(max(dimension.number(dimensionValue), 0)))
		}
		list = append(list, t)
	}
	return list
}

func (t tensor) String() string {
	return fmt.Sprintf("%.40q (%s, %.60s)", t.name, t.element, shapeText(t.shape))
}

func shapeText(shape []int) string {
	var lengths []string
	for i, length := range shape {
		switch {
		case length > 0:
			lengths = append(lengths, fmt.Sprint(length))
		case i == 0:
			lengths = append(lengths, "rows")
		default:
			lengths = append(lengths, "any")
		}
	}
	return cmp.Or(strings.Join(lengths, " × "), "no shape")
}

type tensors []tensor

func (list tensors) String() string {
	var texts []string
	for _, t := range list[:min(len(list), 6)] {
		texts = append(texts, t.String())
	}
	return cmp.Or(strings.Join(texts, ", "), "none")
}

func (list tensors) find(name string) (tensor, bool) {
	if i := slices.IndexFunc(list, func(t tensor) bool { return t.name == name }); i >= 0 {
		return list[i], true
	}
	return tensor{}, false
}

// array is an input or an output of a run, with its last dimension adjacent in data.
type array[T float32 | int64 | bool] struct {
	shape []int
	data  []T
}

func newArray[T float32 | int64 | bool](shape ...int) array[T] {
	size := 1
	for _, length := range shape {
		size *= length
	}
	return array[T]{shape, make([]T, size)}
}

func (a array[T]) row(i int) []T {
	width := len(a.data) / a.shape[0]
	return a.data[i*width:][:width]
}
