package kernel

func pool(l Level, dst *[PoolWidth]int16, table *PoolTable, rows []uint16, perItem int) {
	if l == Portable {
		poolPortable(dst, table, rows, perItem)
	} else {
		poolAVX2(dst, table, rows, perItem)
	}
}

func unpool(l Level, dst, gradient *[PoolWidth]float32, table *PoolTable, rows []uint16) {
	if l == Portable {
		unpoolPortable(dst, gradient, table, rows)
	} else {
		unpoolAVX2(dst, gradient, table, rows)
	}
}

func dense(l Level, dst *[DenseWidth]int32, x []int16, matrix [][DenseWidth][2]int16) {
	if l == Portable {
		densePortable(dst, x, matrix)
	} else {
		denseAVX2(dst, x, matrix)
	}
}

//go:noescape
func poolAVX2(dst *[PoolWidth]int16, table *PoolTable, rows []uint16, perItem int)

//go:noescape
func unpoolAVX2(dst, gradient *[PoolWidth]float32, table *PoolTable, rows []uint16)

//go:noescape
func denseAVX2(dst *[DenseWidth]int32, x []int16, matrix [][DenseWidth][2]int16)
