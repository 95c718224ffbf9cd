//go:build !amd64

package kernel

const best = Portable

// No level here reaches these.

func addRowsAVX2(_, _, _ []float32, _ []uint16) bool                      { return false }
func addRowsAVX512(_, _, _ []float32, _ []uint16) bool                    { return false }
func addToRowsAVX2(_, _, _ []float32, _ []uint16) bool                    { return false }
func addScaledRowsAVX2(_, _, _ []float32, _ []uint16, _ []float32) bool   { return false }
func addScaledRowsAVX512(_, _, _ []float32, _ []uint16, _ []float32) bool { return false }
func positiveAVX2([]uint16, []float32, *[256][8]uint16) int               { return 0 }

func poolAVX2(*[PoolWidth]int16, PoolTable, Items)                  {}
func unpoolAVX2(*float32, PoolTable, Items, *[PoolWidth]float32)    {}
func weighAVX2(*int32, PoolTable, Items, *[PoolWidth]int16)         {}
func denseAVX2(*[DenseWidth]int32, []int16, [][DenseWidth][2]int16) {}
func roundAVX2(*int16, []float32, float32, int16)                   {}
func padAVX2(*int32, int, Items)                                    {}
func scaleAVX2([]float32, []uint8, []float32, []float32)            {}
