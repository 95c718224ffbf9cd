//go:build torch

package autograd

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/sugarme/gotch/libtch"
	"github.com/sugarme/gotch/nn"
	"github.com/sugarme/gotch/ts"

	"github.com/patience-rl/patience/train/internal/native"
)

// scaleFirstWeights gives each layer PyTorch's scale. gotch draws every matrix
// from N(0, 1), which is right for an embedding alone, and bounds a linear layer's
// bias by its outputs, not its inputs. Weights that were drawn otherwise stay.
func (m *weights) scaleFirstWeights(o *native.Ops) {
	finder := embeddingFinder{visited: map[uintptr]bool{}}
	finder.search(reflect.ValueOf(m.module))
	variables := m.trainable()
	for _, v := range variables {
		if len(v.shape) < 2 || slices.Contains(finder.tables, v.tensor) || !isStandardNormal(o.Numbers(v.tensor, v.size())) {
			continue
		}
		// PyTorch draws from U(-b, b), whose variance is b²/3.
		bound := 1 / math.Sqrt(float64(fanIn(v)))
		o.WithNumber(libtch.AtgMulScalar_, v.tensor, bound/math.Sqrt(3))

		place := slices.IndexFunc(variables, func(other variable) bool { return other.name == biasName(v.name) })
		if place < 0 || len(v.shape) > 2 {
			continue
		}
		bias, gotchBound := variables[place], 1/math.Sqrt(float64(v.shape[0]))
		if numbers := o.Numbers(bias.tensor, bias.size()); float64(max(slices.Max(numbers), -slices.Min(numbers))) < gotchBound {
			o.WithNumber(libtch.AtgMulScalar_, bias.tensor, bound/gotchBound)
		}
	}
}

// fanIn is the number of a layer's inputs. For a recurrent one PyTorch takes the size of its state.
func fanIn(v variable) int {
	const gruGates, lstmGates = 3, 4
	rows, name := int(v.shape[0]), v.name[strings.LastIndex(v.name, ".")+1:]
	switch {
	case strings.HasPrefix(name, "w_ih") && rows >= gruGates:
		return rows / gruGates
	case strings.HasPrefix(name, "weight_ih") && rows >= lstmGates:
		return rows / lstmGates
	}
	return v.size() / rows
}

// biasName names the bias of a linear layer's weight. Where layers share a path,
// gotch numbers their variables, as in bias__2 and weight__3.
func biasName(weight string) string {
	name, suffix, _ := strings.Cut(weight, "__")
	path, isLayer := strings.CutSuffix(name, "weight")
	if !isLayer {
		return ""
	}
	if number, err := strconv.Atoi(suffix); err == nil {
		return path + "bias__" + strconv.Itoa(number-1)
	}
	return path + "bias"
}

// isStandardNormal reports whether numbers have a mean square that N(0, 1) could well give.
func isStandardNormal(numbers []float32) bool {
	squares, n := 0.0, float64(len(numbers))
	for _, x := range numbers {
		squares += float64(x) * float64(x)
	}
	return math.Abs(math.Log(squares/n)) < 6*math.Sqrt(2/n)
}

// embeddingFinder looks through a module's fields, as an embedding's table has the same name as any layer's weight.
type embeddingFinder struct {
	tables  []native.Tensor
	visited map[uintptr]bool
}

func (f *embeddingFinder) search(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if v.Type() != reflect.TypeFor[*ts.Tensor]() && !f.visited[v.Pointer()] {
			f.visited[v.Pointer()] = true
			f.search(v.Elem())
		}
	case reflect.Interface:
		f.search(v.Elem())
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[nn.Embedding]() && !v.IsZero() {
			f.tables = append(f.tables, handle((*ts.Tensor)(v.FieldByName("Ws").UnsafePointer())))
		}
		for _, field := range v.Fields() {
			f.search(field)
		}
	case reflect.Slice, reflect.Array, reflect.Map:
		for _, item := range v.Seq2() {
			f.search(item)
		}
	}
}
