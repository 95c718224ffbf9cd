// Package table moves rows of a Go type to and from Parquet files, column by
// column. Start at [Column], then write.go or read.go.
package table

import (
	"math"

	"github.com/parquet-go/parquet-go"
)

// Column ties a Parquet column to a field of T.
type Column[T any] struct {
	Name string
	node parquet.Node
	// put appends a row's values.
	put func(dst []parquet.Value, row *T) []parquet.Value
	// get sets the field from the values of one row.
	get func(row *T, values []parquet.Value)
}

// repeating stores a column's values as indices into a dictionary.
func repeating(node parquet.Node) parquet.Node { return parquet.Encoded(node, &parquet.RLEDictionary) }

// plain overrides parquet-go's encoding of byte arrays, which not every reader knows.
func plain(node parquet.Node) parquet.Node { return parquet.Encoded(node, &parquet.Plain) }

// Int64 is an INT64 column.
func Int64[T any](name string, field func(*T) *int64) Column[T] {
	return Column[T]{name, parquet.Int(64),
		func(dst []parquet.Value, row *T) []parquet.Value { return append(dst, parquet.Int64Value(*field(row))) },
		func(row *T, values []parquet.Value) { *field(row) = values[0].Int64() }}
}

// Int32 is an INT32 column.
func Int32[T any, N ~int | ~uint16](name string, field func(*T) *N) Column[T] {
	return Column[T]{name, repeating(parquet.Int(32)),
		func(dst []parquet.Value, row *T) []parquet.Value { return appendInt(dst, int(*field(row)), 0, 0) },
		func(row *T, values []parquet.Value) { *field(row) = narrow[N](values[0]) }}
}

// narrow keeps a number that does not fit N from wrapping round to one that looks right.
func narrow[N ~int | ~uint16](value parquet.Value) N {
	if n := N(value.Int32()); int32(n) == value.Int32() {
		return n
	}
	return math.MaxUint16
}

// Float32 is a FLOAT column.
func Float32[T any](name string, field func(*T) *float32) Column[T] {
	return Column[T]{name, repeating(parquet.Leaf(parquet.FloatType)),
		func(dst []parquet.Value, row *T) []parquet.Value { return append(dst, parquet.FloatValue(*field(row))) },
		func(row *T, values []parquet.Value) { *field(row) = values[0].Float() }}
}

// Float64 is a DOUBLE column.
func Float64[T any](name string, field func(*T) *float64) Column[T] {
	return Column[T]{name, parquet.Leaf(parquet.DoubleType),
		func(dst []parquet.Value, row *T) []parquet.Value {
			return append(dst, parquet.DoubleValue(*field(row)))
		},
		func(row *T, values []parquet.Value) { *field(row) = values[0].Double() }}
}

// Bool is a BOOLEAN column.
func Bool[T any](name string, field func(*T) *bool) Column[T] {
	return Column[T]{name, parquet.Leaf(parquet.BooleanType),
		func(dst []parquet.Value, row *T) []parquet.Value { return appendBool(dst, *field(row)) },
		func(row *T, values []parquet.Value) { *field(row) = values[0].Boolean() }}
}

// Text is a STRING column whose values mostly differ.
func Text[T any](name string, field func(*T) *string) Column[T] {
	return byteArrays(name, plain(parquet.String()), field)
}

// Label is a STRING column whose values repeat.
func Label[T any, S string | []byte](name string, field func(*T) *S) Column[T] {
	return byteArrays(name, repeating(parquet.String()), field)
}

// Bytes is a BYTE_ARRAY column. It also reads a FIXED_LEN_BYTE_ARRAY.
func Bytes[T any](name string, field func(*T) *[]byte) Column[T] {
	return byteArrays(name, plain(parquet.Leaf(parquet.ByteArrayType)), field)
}

// byteArrays is a column whose reading allocates a string, or reuses a slice.
func byteArrays[T any, S string | []byte](name string, node parquet.Node, field func(*T) *S) Column[T] {
	return Column[T]{name, node,
		func(dst []parquet.Value, row *T) []parquet.Value {
			return append(dst, parquet.ByteArrayValue([]byte(*field(row))))
		},
		func(row *T, values []parquet.Value) {
			switch text := any(field(row)).(type) {
			case *string:
				*text = string(values[0].ByteArray())
			case *[]byte:
				*text = append((*text)[:0], values[0].ByteArray()...)
			}
		}}
}

// orderedGroup is a group whose fields keep their order: parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func schemaOf[T any](columns []Column[T]) *parquet.Schema {
	root := orderedGroup{Group: parquet.Group{}}
	for _, column := range columns {
		root.Group[column.Name] = column.node
		root.fields = append(root.fields, parquet.Group{column.Name: column.node}.Fields()...)
	}
	return parquet.NewSchema("row", root)
}
