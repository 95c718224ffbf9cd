package kernel

import "golang.org/x/sys/cpu"

var best = func() Level {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasPOPCNT:
		return Portable
	case cpu.X86.HasAVX512F:
		return AVX512
	}
	return AVX2
}()

//go:noescape
func addRowsAVX2(dst, start, table []float32, rows []uint16) bool

//go:noescape
func addRowsAVX512(dst, start, table []float32, rows []uint16) bool

//go:noescape
func addScaledRowsAVX2(dst, start, table []float32, rows []uint16, scale []float32) bool

//go:noescape
func addScaledRowsAVX512(dst, start, table []float32, rows []uint16, scale []float32) bool

// addToRowsAVX2 has the others' arguments and loop, and so also copies start to dst.
//
//go:noescape
func addToRowsAVX2(dst, start, table []float32, rows []uint16) bool

//go:noescape
func positiveAVX2(buf []uint16, x []float32, setBits *[256][8]uint16) int

//go:noescape
func scaleAVX2(dst []float32, cells []uint8, scales, shifts []float32)
