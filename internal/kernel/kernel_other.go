//go:build !amd64

package kernel

const best = Portable

func addRows(_ Level, dst, start, table []float32, rows []uint16) bool {
	return addRowsPortable(dst, start, table, rows)
}

func addScaledRows(_ Level, dst, start, table []float32, rows []uint16, scale []float32) bool {
	return addScaledRowsPortable(dst, start, table, rows, scale)
}

func addToRows(_ Level, src, table []float32, rows []uint16) bool {
	return addToRowsPortable(src, table, rows)
}

func positive(_ Level, buf []uint16, x []float32) int { return positivePortable(buf, x) }

func pool(_ Level, dst *[PoolWidth]int16, table *PoolTable, rows []uint16, perItem int) {
	poolPortable(dst, table, rows, perItem)
}

func unpool(_ Level, dst, gradient *[PoolWidth]float32, table *PoolTable, rows []uint16) {
	unpoolPortable(dst, gradient, table, rows)
}

func dense(_ Level, dst *[DenseWidth]int32, x []int16, matrix [][DenseWidth][2]int16) {
	densePortable(dst, x, matrix)
}
