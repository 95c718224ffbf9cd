package table

import "github.com/parquet-go/parquet-go"

// Parquet stores a list as a run of values. The repetition level of each says
// which list goes on, 0 for a new row; its definition level says how many
// lists around it are not empty. An empty list is one null.

// Int32List is a LIST of small whole numbers.
func Int32List[T any, N ~uint16](name string, field func(*T) *[]N) Column[T] {
	ints := intsAt()[1]
	return Column[T]{
		Name: name, node: parquet.List(smallNumbers()), kind: parquet.Int32, depth: 1,
		put: func(dst []parquet.Value, row *T) []parquet.Value {
			return appendInts(dst, *field(row), ints[0], ints[1])
		},
		get: func(row *T, values []parquet.Value) {
			list := (*field(row))[:0]
			for _, value := range values {
				if !value.IsNull() {
					list = append(list, narrow[N](value))
				}
			}
			*field(row) = list
		},
	}
}

// appendInts appends a list, given the levels of its first item and of the rest.
func appendInts[N ~uint16](dst []parquet.Value, list []N, first, rest *readyInts) []parquet.Value {
	if len(list) == 0 {
		return append(dst, readyNull.Level(first[0].RepetitionLevel(), first[0].DefinitionLevel()-1, 0))
	}
	for _, n := range list {
		dst, first = first.append(dst, int(n)), rest
	}
	return dst
}

// Float32List is a LIST of FLOAT.
func Float32List[T any](name string, field func(*T) *[]float32) Column[T] {
	return Column[T]{
		Name: name, node: parquet.List(parquet.Leaf(parquet.FloatType)), kind: parquet.Float, depth: 1,
		put: func(dst []parquet.Value, row *T) []parquet.Value {
			if len(*field(row)) == 0 {
				return append(dst, readyNull)
			}
			for i, x := range *field(row) {
				dst = append(dst, parquet.FloatValue(x).Level(min(i, 1), 1, 0))
			}
			return dst
		},
		get: func(row *T, values []parquet.Value) {
			list := (*field(row))[:0]
			for _, value := range values {
				if !value.IsNull() {
					list = append(list, value.Float())
				}
			}
			*field(row) = list
		},
	}
}

// Int32Lists is a LIST of one or more LISTs, which a row holds as all their
// items and the end of each list among them.
func Int32Lists[T any](name string, field func(*T) (items *[]uint16, ends *[]int32)) Column[T] {
	ints := intsAt()[2]
	return Column[T]{
		Name: name, node: parquet.List(parquet.List(smallNumbers())), kind: parquet.Int32, depth: 2,
		put: func(dst []parquet.Value, row *T) []parquet.Value {
			items, ends := field(row)
			start := int32(0)
			for i, end := range *ends {
				dst, start = appendInts(dst, (*items)[start:end], ints[min(i, 1)], ints[2]), end
			}
			return dst
		},
		get: func(row *T, values []parquet.Value) {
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
		},
	}
}
