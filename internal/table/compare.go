package table

import (
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/parquet-go/parquet-go"
)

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
		if !slices.EqualFunc(c.a, c.b, parquet.DeepEqual) {
			return column
		}
	}
	return nil
}

// Format writes a row's value for a message.
func (c *Column[T]) Format(row *T) string {
	values := c.put(nil, row)
	switch {
	case !c.node.Leaf():
		return fmt.Sprintf("%.200s", fmt.Sprint(values))
	case !isBytes(values[0].Kind()):
		return values[0].String()
	case c.node.Type().LogicalType() == nil:
		return fmt.Sprintf("bytes with CRC %08x", crc32.ChecksumIEEE(values[0].ByteArray()))
	}
	return fmt.Sprintf("%.200q", values[0].ByteArray())
}
