package metro

import (
	"slices"

	"github.com/patience-rl/patience/env"
)

// FourPileShuffle shuffles deal as the rule sheet advises: deal it to four
// piles and pick them up in a random order, do so again, then cut it into
// unequal parts. From one order it reaches only a few thousand others.
func FourPileShuffle(deal env.Deal, rng *env.Rand) {
	for range 2 {
		dealt, order := slices.Clone(deal), []uint8{0, 1, 2, 3}
		rng.Shuffle(order)
		next := 0
		for _, pile := range order {
			// The last card dealt to a pile is its top, and so comes first.
			for i := len(dealt) - 1; i >= 0; i-- {
				if i%len(order) == int(pile) {
					deal[next] = dealt[i]
					next++
				}
			}
		}
	}
	cut := 1 + rng.IntN(len(deal)-1)
	for 2*cut == len(deal) && len(deal) > 2 {
		cut = 1 + rng.IntN(len(deal)-1)
	}
	copy(deal, slices.Concat(deal[cut:], deal[:cut]))
}
