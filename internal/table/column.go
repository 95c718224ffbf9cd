// Package table moves rows of a Go type to and from Parquet files, column by
// column. Start at [Column], then write.go or read.go.
//
// parquet-go gives the schema, the encodings, the footer and the reading of
// pages. Rows are put into pages here, for speed. Release 0.1.0 used parquet-go's
// writer, and takes 1.26 times the CPU time to export 20,000 random games of
// klondike-draw3 in format version 1, and 1.38 times for metro (one worker,
// medians of five runs by turns).
package table

import (
	"math"

	"github.com/parquet-go/parquet-go"
)

// Column ties a Parquet column to a field of T.
type Column[T any] struct {
	Name string
	layout
	// put appends a row's values.
	put func(dst *values, row *T)
	// get sets the field from the values of one row.
	get func(row *T, values []parquet.Value)
}

// layout is how a column is stored.
type layout struct {
	node parquet.Node
	kind parquet.Kind
	// depth is the number of lists around each value.
	depth int
	// nullable says that a list's items may be null.
	nullable bool
	// dictionary says that values repeat, and are stored as indices.
	dictionary bool
	// width, if not 0, is the size of each stored value, each of which resembles the last.
	width int
}

func numbers(node parquet.Node) layout {
	return layout{node: node, kind: node.Type().Kind(), dictionary: true}
}

func (l layout) inList() layout {
	l.node = parquet.List(l.node)
	l.depth++
	return l
}

// Int64 is an INT64 column.
func Int64[T any](name string, field func(*T) *int64) Column[T] {
	return Column[T]{name, numbers(parquet.Int(64)),
		func(dst *values, row *T) { dst.numbers = append(dst.numbers, uint64(*field(row))) },
		func(row *T, values []parquet.Value) { *field(row) = values[0].Int64() }}
}

// Int32 is an INT32 column.
func Int32[T any, N ~int | ~uint16](name string, field func(*T) *N) Column[T] {
	return Column[T]{name, numbers(parquet.Int(32)),
		func(dst *values, row *T) { dst.numbers = append(dst.numbers, uint64(*field(row))) },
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
	return Column[T]{name, numbers(parquet.Leaf(parquet.FloatType)),
		func(dst *values, row *T) { dst.numbers = append(dst.numbers, uint64(math.Float32bits(*field(row)))) },
		func(row *T, values []parquet.Value) { *field(row) = values[0].Float() }}
}

// Float64 is a DOUBLE column.
func Float64[T any](name string, field func(*T) *float64) Column[T] {
	return Column[T]{name, numbers(parquet.Leaf(parquet.DoubleType)),
		func(dst *values, row *T) { dst.numbers = append(dst.numbers, math.Float64bits(*field(row))) },
		func(row *T, values []parquet.Value) { *field(row) = values[0].Double() }}
}

// Bool is a BOOLEAN column.
func Bool[T any](name string, field func(*T) *bool) Column[T] {
	return Column[T]{name, layout{node: parquet.Leaf(parquet.BooleanType), kind: parquet.Boolean},
		func(dst *values, row *T) { dst.addBool(*field(row)) },
		func(row *T, values []parquet.Value) { *field(row) = values[0].Boolean() }}
}

// Text is a STRING column whose values mostly differ.
func Text[T any](name string, field func(*T) *string) Column[T] {
	column := Label(name, field)
	column.dictionary = false
	return column
}

// Label is a STRING column whose values repeat. Reading allocates a string, or reuses a slice.
func Label[T any, S string | []byte](name string, field func(*T) *S) Column[T] {
	return Column[T]{name, layout{node: parquet.String(), kind: parquet.ByteArray, dictionary: true},
		func(dst *values, row *T) { dst.bytes = appendSized(dst.bytes, *field(row)) },
		func(row *T, values []parquet.Value) {
			switch text := any(field(row)).(type) {
			case *string:
				*text = string(values[0].ByteArray())
			case *[]byte:
				*text = append((*text)[:0], values[0].ByteArray()...)
			}
		}}
}

// Bytes is a BYTE_ARRAY column whose values all have that length.
func Bytes[T any](name string, length int, field func(*T) *[]byte) Column[T] {
	return Column[T]{name, layout{node: parquet.Leaf(parquet.ByteArrayType), kind: parquet.ByteArray, width: sizeBytes + length},
		func(dst *values, row *T) { dst.bytes = appendSized(dst.bytes, *field(row)) },
		func(row *T, values []parquet.Value) {
			*field(row) = append((*field(row))[:0], values[0].ByteArray()...)
		}}
}

// FixedBytes is Bytes as a FIXED_LEN_BYTE_ARRAY, which some readers refuse or misread.
func FixedBytes[T any](name string, length int, field func(*T) *[]byte) Column[T] {
	column := Bytes(name, length, field)
	column.layout = layout{node: parquet.Leaf(parquet.FixedLenByteArrayType(length)), kind: parquet.FixedLenByteArray, width: length}
	column.put = func(dst *values, row *T) { dst.bytes = append(dst.bytes, *field(row)...) }
	return column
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
