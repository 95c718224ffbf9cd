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

// setBits lists, for each byte, the places of its ones.
var setBits = func() (table [256][8]uint16) {
	for mask := range table {
		places := table[mask][:0]
		for bit := range uint16(8) {
			if mask>>bit&1 == 1 {
				places = append(places, bit)
			}
		}
	}
	return table
}()

func addRows(l Level, dst, start, table []float32, rows []uint16) bool {
	switch l {
	case AVX512:
		return addRowsAVX512(dst, start, table, rows)
	case AVX2:
		return addRowsAVX2(dst, start, table, rows)
	}
	return addRowsPortable(dst, start, table, rows)
}

func addScaledRows(l Level, dst, start, table []float32, rows []uint16, scale []float32) bool {
	switch l {
	case AVX512:
		return addScaledRowsAVX512(dst, start, table, rows, scale)
	case AVX2:
		return addScaledRowsAVX2(dst, start, table, rows, scale)
	}
	return addScaledRowsPortable(dst, start, table, rows, scale)
}

func addToRows(l Level, src, table []float32, rows []uint16) bool {
	if l == Portable {
		return addToRowsPortable(src, table, rows)
	}
	return addToRowsAVX2(src, src, table, rows)
}

func positive(l Level, buf []uint16, x []float32) int {
	if l == Portable {
		return positivePortable(buf, x)
	}
	return positiveAVX2(buf, x, &setBits)
}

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
