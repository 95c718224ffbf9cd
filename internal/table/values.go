package table

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// values holds some rows of one column: numbers by their bits, or byte arrays
// in Parquet's plain encoding. Only lists have levels.
type values struct {
	numbers                  []uint64
	bytes                    []byte
	repetitions, definitions []uint8
}

func (v *values) reset() {
	v.numbers, v.bytes, v.repetitions, v.definitions = v.numbers[:0], v.bytes[:0], v.repetitions[:0], v.definitions[:0]
}

func (v *values) addBool(b bool) {
	var bit uint64
	if b {
		bit = 1
	}
	v.numbers = append(v.numbers, bit)
}

// sizeBytes is the length of the size that comes before a byte array.
const sizeBytes = 4

func appendSized[S string | []byte](dst []byte, value S) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(value))), value...)
}

// Comparer finds the columns in which rows differ.
type Comparer[T any] struct {
	Columns []Column[T]
	a, b    values
}

// Difference returns the first column in which two rows differ, or nil. It
// compares numbers by their bits, so that a NaN equals itself.
func (c *Comparer[T]) Difference(a, b *T) *Column[T] {
	for i := range c.Columns {
		column := &c.Columns[i]
		c.a.reset()
		c.b.reset()
		column.put(&c.a, a)
		column.put(&c.b, b)
		sameLevels := bytes.Equal(c.a.repetitions, c.b.repetitions) && bytes.Equal(c.a.definitions, c.b.definitions)
		if !sameLevels || !slices.Equal(c.a.numbers, c.b.numbers) || !bytes.Equal(c.a.bytes, c.b.bytes) {
			return column
		}
	}
	return nil
}

// Format writes a row's value for a message.
func (c *Column[T]) Format(row *T) string {
	var v values
	c.put(&v, row)
	if c.width > 0 {
		return fmt.Sprintf("bytes with CRC %08x", crc32.ChecksumIEEE(v.bytes))
	}
	if c.kind == parquet.ByteArray {
		return fmt.Sprintf("%.200q", v.bytes[sizeBytes:])
	}
	var cells []string
	for _, bits := range v.numbers {
		cells = append(cells, fmt.Sprint(c.number(bits)))
	}
	if c.depth == 0 {
		return cells[0]
	}
	return fmt.Sprintf("[%.200s]", strings.Join(cells, " "))
}

func (l *layout) number(bits uint64) any {
	switch l.kind {
	case parquet.Boolean:
		return bits != 0
	case parquet.Float:
		return math.Float32frombits(uint32(bits))
	case parquet.Double:
		return math.Float64frombits(bits)
	}
	return int64(bits)
}

// appendPlain appends numbers in Parquet's plain encoding.
func (l *layout) appendPlain(dst []byte, numbers ...uint64) []byte {
	switch l.kind {
	case parquet.Boolean:
		for eight := range slices.Chunk(numbers, 8) {
			var packed byte
			for i, bit := range eight {
				packed |= byte(bit) << i
			}
			dst = append(dst, packed)
		}
	case parquet.Int64, parquet.Double:
		for _, bits := range numbers {
			dst = binary.LittleEndian.AppendUint64(dst, bits)
		}
	default:
		for _, bits := range numbers {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(bits))
		}
	}
	return dst
}
