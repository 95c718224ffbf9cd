package cardset

import "encoding/binary"

// planeSize is the number of columns in a plane: one for each card.
const planeSize = 52

// WritePlanes overwrites the start of dst with one plane for each set, which
// has 1 in the column of each of the set's cards and 0 elsewhere.
func WritePlanes(dst []uint8, sets []uint64) {
	writePlanes(dst[:planeSize*len(sets)], sets)
}

func writePlanesPortable(dst []uint8, sets []uint64) {
	const lastWord = planeSize - 8
	for i, set := range sets {
		plane := dst[i*planeSize:][:planeSize]
		for column := 0; column < lastWord; column += 8 {
			binary.LittleEndian.PutUint64(plane[column:], Spread(set>>column))
		}
		binary.LittleEndian.PutUint64(plane[lastWord:], Spread(set>>lastWord))
	}
}

// AddDigits adds cards to digits[i] for each binary digit i of number that is 1.
func AddDigits(digits []uint64, number uint8, cards uint64) {
	for i := range digits {
		digits[i] |= cards & -uint64(number>>i&1)
	}
}
