package cardset

import "golang.org/x/sys/cpu"

func writePlanes(dst []uint8, sets []uint64) {
	if cpu.X86.HasAVX2 && len(sets) > 0 {
		writePlanesAVX2(dst, sets)
		return
	}
	writePlanesPortable(dst, sets)
}

//go:noescape
func writePlanesAVX2(dst []uint8, sets []uint64)
