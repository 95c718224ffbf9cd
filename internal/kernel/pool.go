package kernel

import "math"

// The shape of the network of package value, whose kernels work in whole numbers.
const (
	PoolWidth = 64
	// PoolRows is a power of two, so that a mask keeps any row in range.
	PoolRows   = 4096
	DenseWidth = 32
)

// PoolTable holds rows that are small enough for an item's to be added without overflow.
type PoolTable [PoolRows][PoolWidth]int16

// Pool adds up each item's rows, and sets dst to the sum over the items of what is
// positive, capped at the largest int16. Each item has perItem of the rows.
func (l Level) Pool(dst *[PoolWidth]int16, table *PoolTable, rows []uint16, perItem int) {
	if perItem < 1 || len(rows)%perItem != 0 {
		panic("kernel: an item lacks rows")
	}
	pool(l, dst, table, rows, perItem)
}

// Unpool carries a gradient by Pool's result back to one item: it sets dst to
// gradient where the sum of the item's rows is positive, and to 0 elsewhere.
func (l Level) Unpool(dst, gradient *[PoolWidth]float32, table *PoolTable, rows []uint16) {
	if len(rows) == 0 {
		panic("kernel: an item lacks rows")
	}
	unpool(l, dst, gradient, table, rows)
}

// Dense multiplies x by a matrix, each of whose entries has the weights of two inputs in turn. Its sums wrap round.
func (l Level) Dense(dst *[DenseWidth]int32, x []int16, matrix [][DenseWidth][2]int16) {
	if len(matrix) == 0 || len(x) != 2*len(matrix) {
		panic("kernel: bad width")
	}
	dense(l, dst, x, matrix)
}

func sumOf(table *PoolTable, rows []uint16) (sum [PoolWidth]int16) {
	for _, r := range rows {
		for i, w := range &table[r%PoolRows] {
			sum[i] += w
		}
	}
	return sum
}

func poolPortable(dst *[PoolWidth]int16, table *PoolTable, rows []uint16, perItem int) {
	*dst = [PoolWidth]int16{}
	for ; len(rows) > 0; rows = rows[perItem:] {
		for i, x := range sumOf(table, rows[:perItem]) {
			dst[i] = int16(min(int32(dst[i])+int32(max(x, 0)), math.MaxInt16))
		}
	}
}

func unpoolPortable(dst, gradient *[PoolWidth]float32, table *PoolTable, rows []uint16) {
	for i, x := range sumOf(table, rows) {
		dst[i] = 0
		if x > 0 {
			dst[i] = gradient[i]
		}
	}
}

func densePortable(dst *[DenseWidth]int32, x []int16, matrix [][DenseWidth][2]int16) {
	*dst = [DenseWidth]int32{}
	for pair := range matrix {
		for i, w := range &matrix[pair] {
			dst[i] += int32(x[2*pair])*int32(w[0]) + int32(x[2*pair+1])*int32(w[1])
		}
	}
}
