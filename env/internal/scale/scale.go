// Package scale turns an observation's bytes into floats. Start at [Cells].
package scale

// Cells sets dst[i] to cells[i] * scales[i] + shifts[i], for each of the scales.
// The product is rounded first, so every machine gives the same bits.
func Cells(dst []float32, cells []uint8, scales, shifts []float32) {
	n := len(scales)
	scaleCells(dst[:n], cells[:n], scales, shifts[:n])
}

func scalePortable(dst []float32, cells []uint8, scales, shifts []float32) {
	for i, cell := range cells {
		dst[i] = float32(float32(cell)*scales[i]) + shifts[i]
	}
}
