// Package kernel holds the loops that the built-in networks spend their time in, in
// plain Go and in AVX2 and AVX-512, chosen at run time. Start at [Level.AddRows].
//
// Every version adds each column's terms in the same order and rounds every
// product before adding it, so all give the same bits.
package kernel

import "unsafe"

// Lanes divides the width of every table.
const Lanes = 16

// Level is a set of instructions that the kernels may use.
type Level int

// The levels, slowest first.
const (
	Portable Level = iota
	AVX2
	AVX512
)

func (l Level) String() string { return [...]string{"portable", "avx2", "avx512"}[l] }

// Best is the highest level that this CPU runs. GODEBUG=cpu.avx512f=off and
// cpu.avx2=off lower it.
func Best() Level { return best }

// Aligned returns n zeros that start on a cache line, where vector loads are fastest.
func Aligned(n int) []float32 {
	buf := make([]float32, n+Lanes)
	skip := int(-uintptr(unsafe.Pointer(&buf[0])) % 64 / 4)
	return buf[skip : skip+n : skip+n]
}

// AddRows sets dst to start plus the listed rows of a table len(dst) wide.
func (l Level) AddRows(dst, start, table []float32, rows []uint16) {
	checkWidth(dst, start)
	switch l {
	case AVX512:
		checkRows(addRowsAVX512(dst, start, table, rows))
	case AVX2:
		checkRows(addRowsAVX2(dst, start, table, rows))
	default:
		checkRows(addRowsPortable(dst, start, table, rows))
	}
}

// AddScaledRows is AddRows with each row r first multiplied by scale[r].
func (l Level) AddScaledRows(dst, start, table []float32, rows []uint16, scale []float32) {
	checkWidth(dst, start)
	table = table[:len(scale)*len(dst)]
	switch l {
	case AVX512:
		checkRows(addScaledRowsAVX512(dst, start, table, rows, scale))
	case AVX2:
		checkRows(addScaledRowsAVX2(dst, start, table, rows, scale))
	default:
		checkRows(addScaledRowsPortable(dst, start, table, rows, scale))
	}
}

// AddToRows is the reverse of AddRows: it adds src to the listed rows of a table len(src) wide.
func (l Level) AddToRows(table []float32, rows []uint16, src []float32) {
	checkWidth(src, src)
	if l != Portable {
		checkRows(addToRowsAVX2(src, src, table, rows))
		return
	}
	for _, r := range rows {
		checkRows((int(r)+1)*len(src) <= len(table))
		row := table[int(r)*len(src):][:len(src)]
		for i, x := range src {
			row[i] += x
		}
	}
}

// Positive lists the places where x is above zero, in buf, which must be as long as x.
func (l Level) Positive(buf []uint16, x []float32) []uint16 {
	checkWidth(x, x)
	if l != Portable {
		return buf[:positiveAVX2(buf[:len(x)], x, &setBits)]
	}
	n := 0
	for i, v := range x {
		buf[n] = uint16(i)
		if v > 0 {
			n++
		}
	}
	return buf[:n]
}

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

func checkRows(areInTable bool) {
	if !areInTable {
		panic("kernel: an input's number is past the last row of its table")
	}
}

func checkWidth(dst, start []float32) {
	if len(dst) == 0 || len(dst)%Lanes != 0 || len(start) != len(dst) {
		panic("kernel: bad width")
	}
}

func addRowsPortable(dst, start, table []float32, rows []uint16) bool {
	width := len(dst)
	for col := 0; col < width; col += 8 {
		s := (*[8]float32)(start[col:])
		a, b, c, d, e, f, g, h := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
		for _, r := range rows {
			at := int(r)*width + col
			if at+8 > len(table) {
				return false
			}
			w := (*[8]float32)(table[at:])
			a, b, c, d = a+w[0], b+w[1], c+w[2], d+w[3]
			e, f, g, h = e+w[4], f+w[5], g+w[6], h+w[7]
		}
		*(*[8]float32)(dst[col:]) = [8]float32{a, b, c, d, e, f, g, h}
	}
	return true
}

func addScaledRowsPortable(dst, start, table []float32, rows []uint16, scale []float32) bool {
	width := len(dst)
	for col := 0; col < width; col += 4 {
		s := (*[4]float32)(start[col:])
		a, b, c, d := s[0], s[1], s[2], s[3]
		for _, r := range rows {
			if int(r) >= len(scale) {
				return false
			}
			w, x := (*[4]float32)(table[int(r)*width+col:]), scale[r]
			// The conversions forbid fused multiply-adds, which round differently.
			a, b = a+float32(x*w[0]), b+float32(x*w[1])
			c, d = c+float32(x*w[2]), d+float32(x*w[3])
		}
		*(*[4]float32)(dst[col:]) = [4]float32{a, b, c, d}
	}
	return true
}
