// Package inputs numbers a network's inputs in named blocks. Start at [Layout].
package inputs

// Layout hands out consecutive blocks. Their order is part of a feature set's
// version.
type Layout struct{ size int }

// After returns a layout that goes on after another's last block.
func After(last Block) Layout { return Layout{last.first + last.rows*last.columns} }

// Size returns the number of inputs handed out.
func (l *Layout) Size() int { return l.size }

// Line returns a block with one input for each of n values.
func (l *Layout) Line(n int) Block { return l.Grid(1, n) }

// Grid returns a block with one input for each pair of values.
func (l *Layout) Grid(rows, columns int) Block {
	block := Block{first: l.size, rows: rows, columns: columns}
	l.size += rows * columns
	return block
}

// Block is a range of inputs. Values past its end count as its last.
type Block struct{ first, rows, columns int }

// Of returns the input for a value of a Line.
func (b *Block) Of(value int) uint16 { return uint16(b.first + min(value, b.columns-1)) }

// At returns the input for a pair of values of a Grid.
func (b *Block) At(row, column int) uint16 {
	return uint16(b.first + min(row, b.rows-1)*b.columns + min(column, b.columns-1))
}

// Flag returns 1 for true and 0 for false.
func Flag(on bool) int {
	if on {
		return 1
	}
	return 0
}

// Repeat appends an input count times. It may write past the new length, within the capacity.
func Repeat(dst []uint16, input uint16, count int) []uint16 {
	n := len(dst)
	if count > 4 || cap(dst)-n < 4 {
		return repeatSlowly(dst, input, count)
	}
	// One store of four, as the end of a loop would be mispredicted.
	room := dst[n : n+4]
	room[0], room[1], room[2], room[3] = input, input, input, input
	return dst[:n+count]
}

func repeatSlowly(dst []uint16, input uint16, count int) []uint16 {
	for range count {
		dst = append(dst, input)
	}
	return dst
}
