package kernel

// Scale sets dst[i] to cells[i] * scales[i] + shifts[i], for each of the scales.
func (l Level) Scale(dst []float32, cells []uint8, scales, shifts []float32) {
	n := len(scales)
	dst, cells, shifts = dst[:n], cells[:n], shifts[:n]
	if l >= AVX2 && n >= 8 {
		scaleAVX2(dst, cells, scales, shifts)
		return
	}
	for i, cell := range cells {
		dst[i] = float32(float32(cell)*scales[i]) + shifts[i]
	}
}
