//go:build !amd64

package cardset

func writePlanes(dst []uint8, sets []uint64) { writePlanesPortable(dst, sets) }
