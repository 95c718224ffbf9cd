package kernel

import (
	"math"
	"unsafe"
)

// The shape of the network of package value, whose kernels work in whole numbers.
const (
	PoolWidth  = 64
	DenseWidth = 32
)

// PoolTable holds rows that are small enough for an item's to be added without
// overflow. The kernels read a row past its end as its last.
type PoolTable [][PoolWidth]int16

// NewPoolTable returns zeros that start on a cache line.
func NewPoolTable(rows int) PoolTable {
	return unsafe.Slice((*[PoolWidth]int16)(unsafe.Pointer(&Aligned(rows * PoolWidth / 2)[0])), rows)
}

// Items is a list of rows, of which each item has Facts.
type Items struct {
	Rows  []uint16
	Facts int
}

// vectorised reports whether this level has its own kernels for a table, which must not be empty.
func (l Level) vectorised(table PoolTable, facts int) bool {
	if len(table) == 0 || facts < 1 {
		panic("kernel: no rows")
	}
	return l != Portable
}

// Pool adds up each item's rows, and sets dst to the sum over the items of what is
// positive, capped at the largest int16.
func (l Level) Pool(dst *[PoolWidth]int16, table PoolTable, items Items) {
	if l.vectorised(table, items.Facts) {
		poolAVX2(dst, table, items)
		return
	}
	*dst = [PoolWidth]int16{}
	table.eachItem(items, func(_ []uint16, positive [PoolWidth]int16) {
		for i, x := range positive {
			dst[i] = int16(min(int32(dst[i])+int32(x), math.MaxInt16))
		}
	})
}

// Unpool carries a gradient by Pool's result back to the rows: it adds it to each
// item's rows of dst, a table of floats, where their sum is positive.
func (l Level) Unpool(dst []float32, gradient *[PoolWidth]float32, table PoolTable, items Items) {
	if l.vectorised(table, items.Facts) {
		unpoolAVX2(&dst[:len(table)*PoolWidth][0], table, items, gradient)
		return
	}
	table.eachItem(items, func(rows []uint16, positive [PoolWidth]int16) {
		for _, r := range rows {
			for i, x := range positive {
				if x > 0 {
					dst[min(int(r), len(table)-1)*PoolWidth+i] += gradient[i]
				}
			}
		}
	})
}

// Weigh adds to each item's entry of dst its part in Pool's result, times some weights.
func (l Level) Weigh(dst []int32, weights *[PoolWidth]int16, table PoolTable, items Items) {
	if l.vectorised(table, items.Facts) {
		weighAVX2(unsafe.SliceData(dst[:len(items.Rows)/items.Facts]), table, items, weights)
		return
	}
	table.eachItem(items, func(_ []uint16, positive [PoolWidth]int16) {
		for i, x := range positive {
			dst[0] += int32(x) * int32(weights[i])
		}
		dst = dst[1:]
	})
}

// Dense multiplies x by a matrix, each of whose entries has the weights of two inputs in turn. Its sums wrap round.
func (l Level) Dense(dst *[DenseWidth]int32, x []int16, matrix [][DenseWidth][2]int16) {
	if len(matrix) == 0 || len(x) != 2*len(matrix) {
		panic("kernel: bad width")
	}
	if l != Portable {
		denseAVX2(dst, x, matrix)
		return
	}
	*dst = [DenseWidth]int32{}
	for pair := range matrix {
		for i, w := range &matrix[pair] {
			dst[i] += int32(x[2*pair])*int32(w[0]) + int32(x[2*pair+1])*int32(w[1])
		}
	}
}

// Round fills a table from the start of src, as RoundOne does.
func (l Level) Round(dst PoolTable, src []float32, unit float32, limit int16) {
	src = src[:len(dst)*PoolWidth]
	if l.vectorised(dst, 1) {
		roundAVX2(&dst[0][0], src, unit, limit)
		return
	}
	for i, x := range src {
		dst[i/PoolWidth][i%PoolWidth] = RoundOne(x, unit, limit)
	}
}

// Pad writes each item's rows, plus 1, at the start of its own width of dst. It leaves the rest as it is.
func Pad[Row int16 | int32 | int64](l Level, dst []Row, width int, items Items) {
	count := len(items.Rows) / items.Facts
	dst = dst[:count*width]
	if wide, ok := any(dst).([]int32); ok && l != Portable && items.Facts >= 4 && items.Facts <= width {
		padAVX2(unsafe.SliceData(wide), width, items)
		return
	}
	for item := range count {
		padded := dst[item*width:][:items.Facts]
		for fact, row := range items.Rows[item*items.Facts:][:len(padded)] {
			padded[fact] = Row(row) + 1
		}
	}
}

// RoundOne returns the nearest whole number to x units, within a limit.
func RoundOne(x, unit float32, limit int16) int16 {
	const offset = 1 << 16 // makes it positive, so that it is cut downwards
	return int16(min(max(int32(float32(x*unit)+(offset+0.5))-offset, -int32(limit)), int32(limit)))
}

// eachItem gives the rows of each item, and their sum where it is positive.
func (t PoolTable) eachItem(items Items, visit func(rows []uint16, positive [PoolWidth]int16)) {
	for rows := items.Rows; len(rows) >= items.Facts; rows = rows[items.Facts:] {
		var sum [PoolWidth]int16
		for _, r := range rows[:items.Facts] {
			for i, w := range &t[min(int(r), len(t)-1)] {
				sum[i] += w
			}
		}
		for i, x := range sum {
			sum[i] = max(x, 0)
		}
		visit(rows[:items.Facts], sum)
	}
}
