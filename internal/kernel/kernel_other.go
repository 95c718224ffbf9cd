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

// No level here reaches these.

func poolAVX2(*[PoolWidth]int16, PoolTable, Items)                  {}
func unpoolAVX2(*float32, PoolTable, Items, *[PoolWidth]float32)    {}
func weighAVX2(*int32, PoolTable, Items, *[PoolWidth]int16)         {}
func denseAVX2(*[DenseWidth]int32, []int16, [][DenseWidth][2]int16) {}
func roundAVX2(*int16, []float32, float32, int16)                   {}
func padAVX2(*int32, int, Items)                                    {}
func scaleAVX2([]float32, []uint8, []float32, []float32)            {}
