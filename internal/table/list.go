package table

import "github.com/parquet-go/parquet-go"

// Parquet stores a list as a run of values. The repetition level of each says
// which list goes on, 0 for a new row; its definition level says how many
// lists around it are not empty. An empty list is one null.

// appendInts appends a list that lies inside depth-1 others. Its first value has the repetition level first.
func appendInts[N ~uint16](dst []parquet.Value, list []N, first, depth int) []parquet.Value {
	if len(list) == 0 {
		return append(dst, parquet.NullValue().Level(first, depth-1, 0))
	}
	dst = appendInt(dst, int(list[0]), first, depth)
	for _, n := range list[1:] {
		dst = appendInt(dst, int(n), depth, depth)
	}
	return dst
}

// Int32List is a LIST of small whole numbers.
func Int32List[T any, N ~uint16](name string, field func(*T) *[]N) Column[T] {
	return Column[T]{name, parquet.List(repeating(parquet.Int(32))),
		func(dst []parquet.Value, row *T) []parquet.Value { return appendInts(dst, *field(row), 0, 1) },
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
	return Column[T]{name, parquet.List(parquet.Leaf(parquet.FloatType)),
		func(dst []parquet.Value, row *T) []parquet.Value {
			if len(*field(row)) == 0 {
				return append(dst, parquet.Value{})
			}
			for i, item := range *field(row) {
				dst = append(dst, parquet.FloatValue(item).Level(min(i, 1), 1, 0))
			}
			return dst
		},
		func(row *T, values []parquet.Value) { *field(row) = readList(*field(row), values, parquet.Value.Float) }}
}

// OptionalBoolList is a LIST of one or more BOOLEANs, which a row holds as 1
// for true, 0 for false and -1 for null.
func OptionalBoolList[T any, B ~int8](name string, field func(*T) *[]B) Column[T] {
	return Column[T]{name, parquet.List(parquet.Optional(parquet.Leaf(parquet.BooleanType))),
		func(dst []parquet.Value, row *T) []parquet.Value {
			for i, item := range *field(row) {
				value := parquet.BooleanValue(item > 0).Level(min(i, 1), 2, 0)
				if item < 0 {
					value = parquet.NullValue().Level(min(i, 1), 1, 0)
				}
				dst = append(dst, value)
			}
			return dst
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
	return Column[T]{name, parquet.List(parquet.List(repeating(parquet.Int(32)))),
		func(dst []parquet.Value, row *T) []parquet.Value {
			items, ends := field(row)
			start := int32(0)
			for i, end := range *ends {
				dst = appendInts(dst, (*items)[start:end], min(i, 1), 2)
				start = end
			}
			return dst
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
