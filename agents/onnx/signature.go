package onnx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patience-rl/patience/env"
)

// The names of a model's inputs and outputs.
const observationName, maskName, logitsName, valueOutput = "observation", "mask", "logits", "value"

// maxFixedRows bounds the batch of a model that takes only one size.
const maxFixedRows = 4096

// tensor is an input or an output, as the model declares it.
type tensor struct {
	name, element string
	// shape has 0 for a length that is not fixed.
	shape []int
}

var elementNames = map[int64]string{
	1: "float32", 2: "uint8", 3: "int8", 6: "int32", 7: "int64", 9: "bool", 10: "float16", 11: "float64", bfloat16: "bfloat16",
}

func tensorsOf(values []message) (tensors []tensor) {
	for _, value := range values {
		kind := value.child(valueType).child(typeTensor)
		t := tensor{name: value.text(valueName), element: cmp.Or(elementNames[kind.number(typeElement)], "of another type")}
		for _, dimension := range kind.child(typeShape).children(shapeDimension) {
			t.shape = append(t.shape, int(max(dimension.number(dimensionValue), 0)))
		}
		tensors = append(tensors, t)
	}
	return tensors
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

func list(tensors []tensor) string {
	var texts []string
	for _, t := range tensors[:min(len(tensors), 6)] {
		texts = append(texts, t.String())
	}
	return cmp.Or(strings.Join(texts, ", "), "none")
}

func find(tensors []tensor, name string) (tensor, bool) {
	if i := slices.IndexFunc(tensors, func(t tensor) bool { return t.name == name }); i >= 0 {
		return tensors[i], true
	}
	return tensor{}, false
}

// signature is how a model is called for one game.
type signature struct {
	encoding env.Encoding
	// fixedRows is the one size of batch that it takes, or 0 for any.
	fixedRows         int
	hasMask, hasValue bool
}

// readSignature leaves the outputs' shapes to be checked when the model runs, as many files do not state them.
func readSignature(model message, game env.Game) (s signature, err error) {
	graph := model.child(modelGraph)
	inputs, outputs := inputsOf(graph), tensorsOf(graph.children(graphOutput))
	observation, _ := find(inputs, observationName)
	mask, hasMask := find(inputs, maskName)
	isOther := func(t tensor) bool { return t.name != observationName && t.name != maskName }
	if observation.element != "float32" || len(observation.shape) == 0 || hasMask && mask.element != "bool" || slices.ContainsFunc(inputs, isOther) {
		return s, fmt.Errorf(`its inputs are %s; want "observation" (float32, rows × the observation's shape), and perhaps "mask" (bool)`, list(inputs))
	}
	logits, _ := find(outputs, logitsName)
	value, hasValue := find(outputs, valueOutput)
	if logits.element != "float32" || hasValue && value.element != "float32" {
		return s, fmt.Errorf(`its outputs are %s; want "logits" (float32, rows × actions), and perhaps "value" (float32)`, list(outputs))
	}
	s = signature{fixedRows: observation.shape[0], hasMask: hasMask, hasValue: hasValue}
	if s.encoding, err = matchEncoding(game, observation, model.entries(modelMetadata)); err != nil {
		return s, err
	}
	if hasMask {
		if width := s.encoding.Spec.MaskSize(); len(mask.shape) != 2 || mask.shape[1] != width {
			return s, fmt.Errorf("its input is %s, want a mask of rows × %d", mask, width)
		}
		s.fixedRows = max(s.fixedRows, mask.shape[0])
	}
	if s.fixedRows > maxFixedRows {
		return s, fmt.Errorf("it takes %d rows at a time, want any number, or at most %d", s.fixedRows, maxFixedRows)
	}
	return s, nil
}

// inputsOf leaves out the weights, which some exporters list as inputs too.
func inputsOf(graph message) []tensor {
	isWeight := map[string]bool{}
	for _, weight := range graph.children(graphInitializer) {
		isWeight[weight.text(tensorName)] = true
	}
	return slices.DeleteFunc(tensorsOf(graph.children(graphInput)), func(t tensor) bool { return isWeight[t.name] })
}

// matchEncoding goes by the observation's shape, and by whatever the metadata says.
func matchEncoding(game env.Game, observation tensor, metadata map[string]string) (env.Encoding, error) {
	agrees := func(key, want string) bool { return cmp.Or(metadata[key], want) == want }
	var offered []string
	for _, encoding := range env.Encodings(game) {
		spec := encoding.Spec
		shape := append([]int{0}, spec.ObservationShape...)
		if slices.Equal(observation.shape[1:], shape[1:]) && agrees("encoding", spec.Encoding) && agrees("action_set", spec.ActionSet) {
			return encoding, nil
		}
		offered = append(offered, fmt.Sprintf("%s (%s)", shapeText(shape), encoding.Kind))
	}
	found := "it reads " + observation.String()
	for _, key := range []string{"game_name", "encoding", "action_set"} {
		if metadata[key] != "" {
			found += fmt.Sprintf(", with %s %.100q", key, metadata[key])
		}
	}
	spec := game.Spec()
	return env.Encoding{}, fmt.Errorf("%s; %s has the actions %s, and observations of %s; give the `game` that the model is for",
		found, spec.Name, spec.ActionSet, strings.Join(offered, " or "))
}
