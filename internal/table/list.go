package table

import (
	"math"

	"github.com/parquet-go/parquet-go"
)

// Parquet stores a list as a run of values. The repetition level of each says
// which list goes on, 0 for a new row; its definition level says how many
// lists around it are not empty. An empty list is one null.

// addLevels appends the levels of a list of count items, which lies inside
// depth-1 others. Its first item has the repetition level first.
func (v *values) addLevels(count int, first, depth uint8) {
	if count == 0 {
		v.repetitions = append(v.repetitions, first)
		v.definitions = append(v.definitions, depth-1)
		return
	}
	start := len(v.repetitions)
	for ; count > 0; count -= levelRun {
		run := sameLevels[depth][:min(count, levelRun)]
		v.repetitions = append(v.repetitions, run...)
		v.definitions = append(v.definitions, run...)
	}
	v.repetitions[start] = first
}

const levelRun = 64

// sameLevels holds a run of each level, as one copy is quicker than a loop.
var sameLevels = func() (runs [3][levelRun]uint8) {
	for level := range runs {
		for i := range levelRun {
			runs[level][i] = uint8(level)
		}
	}
	return runs
}()

func addInts[N ~uint16](dst *values, list []N, first, depth uint8) {
	dst.addLevels(len(list), first, depth)
	numbers := dst.numbers
	for _, n := range list {
		numbers = append(numbers, uint64(n))
	}
	dst.numbers = numbers
}

// Int32List is a LIST of small whole numbers.
func Int32List[T any, N ~uint16](name string, field func(*T) *[]N) Column[T] {
	return Column[T]{name, numbers(parquet.Int(32)).inList(),
		func(dst *values, row *T) { addInts(dst, *field(row), 0, 1) },
		func(row *T, values []parquet.Value) { *field(row) = readList(*field(row), values, narrow[N]) }}
}

func readList[Item any](list []Item, values []parquet.Value, read func(parquet.Value) Item) []Item {
	list = list[:0]
	for _, value := range values {
		if !value.IsNull() {
			list = append(list, read(value))
		}
	}
	return list
}

// Float32List is a LIST of FLOAT.
func Float32List[T any](name string, field func(*T) *[]float32) Column[T] {
	return Column[T]{name, layout{node: parquet.Leaf(parquet.FloatType), kind: parquet.Float}.inList(),
		func(dst *values, row *T) {
			dst.addLevels(len(*field(row)), 0, 1)
			for _, x := range *field(row) {
				dst.numbers = append(dst.numbers, uint64(math.Float32bits(x)))
			}
		},
		func(row *T, values []parquet.Value) { *field(row) = readList(*field(row), values, parquet.Value.Float) }}
}

// OptionalBoolList is a LIST of one or more BOOLEANs, which a row holds as 1
// for true, 0 for false and -1 for null.
func OptionalBoolList[T any, B ~int8](name string, field func(*T) *[]B) Column[T] {
	return Column[T]{name, layout{node: parquet.Optional(parquet.Leaf(parquet.BooleanType)), kind: parquet.Boolean, nullable: true}.inList(),
		func(dst *values, row *T) {
			start := len(dst.definitions)
			dst.addLevels(len(*field(row)), 0, 1)
			for i, item := range *field(row) {
				if item >= 0 {
					dst.definitions[start+i]++
					dst.addBool(item > 0)
				}
			}
		},
		func(row *T, values []parquet.Value) {
			list := (*field(row))[:0]
			for _, value := range values {
				switch {
				case value.IsNull():
					list = append(list, -1)
				case value.Boolean():
					list = append(list, 1)
				default:
					list = append(list, 0)
				}
			}
			*field(row) = list
		}}
}

// Int32Lists is a LIST of one or more LISTs, which a row holds as all their
// items and the end of each list among them.
func Int32Lists[T any](name string, field func(*T) (items *[]uint16, ends *[]int32)) Column[T] {
	return Column[T]{name, numbers(parquet.Int(32)).inList().inList(),
		func(dst *values, row *T) {
			items, ends := field(row)
			start := int32(0)
			for i, end := range *ends {
				addInts(dst, (*items)[start:end], uint8(min(i, 1)), 2)
				start = end
			}
		},
		func(row *T, values []parquet.Value) {
			items, ends := field(row)
			*items, *ends = (*items)[:0], (*ends)[:0]
			for i, value := range values {
				if !value.IsNull() {
					*items = append(*items, narrow[uint16](value))
				}
				if i+1 == len(values) || values[i+1].RepetitionLevel() < 2 {
					*ends = append(*ends, int32(len(*items)))
				}
			}
		}}
}
