package metro

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/shuffle"
)

// FourPileShuffle shuffles deal as the rule sheet advises: deal it to four
// piles and pick them up in a random order, do so again, then cut it into
// unequal parts. From one order it reaches only a few thousand others.
func FourPileShuffle(deal env.Deal, rng *env.Rand) { shuffle.FourPiles(deal, rng) }
