package kernel

//go:noescape
func poolAVX2(dst *[PoolWidth]int16, table PoolTable, items Items)

//go:noescape
func unpoolAVX2(dst *float32, table PoolTable, items Items, gradient *[PoolWidth]float32)

//go:noescape
func weighAVX2(dst *int32, table PoolTable, items Items, weights *[PoolWidth]int16)

//go:noescape
func denseAVX2(dst *[DenseWidth]int32, x []int16, matrix [][DenseWidth][2]int16)

//go:noescape
func roundAVX2(dst *int16, src []float32, unit float32, limit int16)

//go:noescape
func padAVX2(dst *int32, width int, items Items)
