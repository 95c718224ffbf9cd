package scale

import "golang.org/x/sys/cpu"

func scaleCells(dst []float32, cells []uint8, scales, shifts []float32) {
	if cpu.X86.HasAVX2 && len(dst) >= 8 {
		scaleAVX2(dst, cells, scales, shifts)
		return
	}
	scalePortable(dst, cells, scales, shifts)
}

//go:noescape
func scaleAVX2(dst []float32, cells []uint8, scales, shifts []float32)
