// Package table moves rows of a Go type to and from Parquet files, column by
// column. Unlike parquet-go's struct tags it needs no reflection for a row,
// and takes a byte width that is known only at run time.
package table

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// Column ties a Parquet column to a field of T.
type Column[T any] struct {
	Name string

	node parquet.Node
	kind parquet.Kind
	// depth is the number of lists around each value.
	depth int
	// put appends a row's values, with their levels.
	put func(dst []parquet.Value, row *T) []parquet.Value
	// get sets the field from the values of one row.
	get func(row *T, values []parquet.Value)
}

// Int64 is a column of numbers that mostly rise.
func Int64[T any](name string, field func(*T) *int64) Column[T] {
	return Column[T]{
		Name: name, node: parquet.Encoded(parquet.Int(64), &parquet.DeltaBinaryPacked), kind: parquet.Int64,
		put: func(dst []parquet.Value, row *T) []parquet.Value { return appendInt64(dst, *field(row)) },
		get: func(row *T, values []parquet.Value) { *field(row) = values[0].Int64() },
	}
}

// Int32 is a column of small whole numbers.
func Int32[T any, N ~int | ~uint16](name string, field func(*T) *N) Column[T] {
	ints := intsAt()[0][0]
	return Column[T]{
		Name: name, node: smallNumbers(), kind: parquet.Int32,
		put: func(dst []parquet.Value, row *T) []parquet.Value { return ints.append(dst, int(*field(row))) },
		get: func(row *T, values []parquet.Value) { *field(row) = narrow[N](values[0]) },
	}
}

func smallNumbers() parquet.Node { return parquet.Encoded(parquet.Int(32), &parquet.RLEDictionary) }

// narrow keeps a number that does not fit N from wrapping round to one that looks right.
func narrow[N ~int | ~uint16](value parquet.Value) N {
	if n := N(value.Int32()); int32(n) == value.Int32() {
		return n
	}
	return math.MaxUint16
}

// Float32 is a FLOAT column.
func Float32[T any](name string, field func(*T) *float32) Column[T] {
	return Column[T]{
		Name: name, node: parquet.Encoded(parquet.Leaf(parquet.FloatType), &parquet.RLEDictionary), kind: parquet.Float,
		put: func(dst []parquet.Value, row *T) []parquet.Value { return append(dst, parquet.FloatValue(*field(row))) },
		get: func(row *T, values []parquet.Value) { *field(row) = values[0].Float() },
	}
}

// Float64 is a DOUBLE column.
func Float64[T any](name string, field func(*T) *float64) Column[T] {
	return Column[T]{
		Name: name, node: parquet.Encoded(parquet.Leaf(parquet.DoubleType), &parquet.RLEDictionary), kind: parquet.Double,
		put: func(dst []parquet.Value, row *T) []parquet.Value {
			return appendFloat64(dst, *field(row))
		},
		get: func(row *T, values []parquet.Value) { *field(row) = values[0].Double() },
	}
}

// Bool is a BOOLEAN column.
func Bool[T any](name string, field func(*T) *bool) Column[T] {
	return Column[T]{
		Name: name, node: parquet.Leaf(parquet.BooleanType), kind: parquet.Boolean,
		put: func(dst []parquet.Value, row *T) []parquet.Value { return appendBool(dst, *field(row)) },
		get: func(row *T, values []parquet.Value) { *field(row) = values[0].Boolean() },
	}
}

// Text is a STRING column whose values mostly differ.
func Text[T any](name string, field func(*T) *string) Column[T] {
	column := Label(name, field)
	column.node = parquet.Encoded(parquet.String(), &parquet.Plain)
	return column
}

// Label is a STRING column whose values repeat. Reading allocates a string, or reuses a slice.
func Label[T any, S string | []byte](name string, field func(*T) *S) Column[T] {
	return Column[T]{
		Name: name, node: parquet.Encoded(parquet.String(), &parquet.RLEDictionary), kind: parquet.ByteArray,
		put: func(dst []parquet.Value, row *T) []parquet.Value {
			return append(dst, parquet.ByteArrayValue([]byte(*field(row))))
		},
		get: func(row *T, values []parquet.Value) {
			switch text := any(field(row)).(type) {
			case *string:
				*text = string(values[0].ByteArray())
			case *[]byte:
				*text = append((*text)[:0], values[0].ByteArray()...)
			}
		},
	}
}

// Bytes is a column whose values all have the same length.
func Bytes[T any](name string, length int, field func(*T) *[]byte) Column[T] {
	return Column[T]{
		Name: name, node: parquet.Compressed(parquet.Leaf(parquet.FixedLenByteArrayType(length)), rowCodec{codec, length}), kind: parquet.FixedLenByteArray,
		put: func(dst []parquet.Value, row *T) []parquet.Value {
			return append(dst, parquet.FixedLenByteArrayValue(*field(row)))
		},
		get: func(row *T, values []parquet.Value) {
			*field(row) = append((*field(row))[:0], values[0].ByteArray()...)
		},
	}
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

// Comparer finds the columns in which rows differ.
type Comparer[T any] struct {
	Columns []Column[T]
	a, b    []parquet.Value
}

// Difference returns the first column in which two rows differ, or nil.
func (c *Comparer[T]) Difference(a, b *T) *Column[T] {
	for i := range c.Columns {
		column := &c.Columns[i]
		c.a, c.b = column.put(c.a[:0], a), column.put(c.b[:0], b)
		if !slices.EqualFunc(c.a, c.b, sameValue) {
			return column
		}
	}
	return nil
}

// sameValue compares numbers by their bits, so that a NaN equals itself.
func sameValue(a, b parquet.Value) bool {
	if a.RepetitionLevel() != b.RepetitionLevel() || a.DefinitionLevel() != b.DefinitionLevel() {
		return false
	}
	if a.Kind() == parquet.ByteArray || a.Kind() == parquet.FixedLenByteArray {
		return parquet.Equal(a, b)
	}
	return a.Uint64() == b.Uint64()
}

// Format writes a row's value for a message.
func (c *Column[T]) Format(row *T) string {
	var cells []string
	for _, value := range c.put(nil, row) {
		switch value.Kind() {
		case parquet.FixedLenByteArray:
			cells = append(cells, fmt.Sprintf("bytes with CRC %08x", crc32.ChecksumIEEE(value.ByteArray())))
		case parquet.ByteArray:
			cells = append(cells, fmt.Sprintf("%.200q", value.ByteArray()))
		case parquet.Double:
			cells = append(cells, fmt.Sprint(value.Double()))
		default:
			if !value.IsNull() {
				cells = append(cells, value.String())
			}
		}
	}
	if c.depth == 0 {
		return cells[0]
	}
	return fmt.Sprintf("[%.200s]", strings.Join(cells, " "))
}
