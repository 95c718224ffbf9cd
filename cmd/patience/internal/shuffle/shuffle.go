// Package shuffle has the ways to shuffle a pack other than a split's own.
package shuffle

import (
	cryptorand "crypto/rand"
	"math/rand/v2"
	"slices"

	"github.com/patience-rl/patience/env"
)

// Secretly shuffles from the system's random source, so that no seed can give the deal again.
func Secretly(deal env.Deal) {
	var seed [32]byte
	_, _ = cryptorand.Read(seed[:]) // it never fails
	rand.New(rand.NewChaCha8(seed)).Shuffle(len(deal), func(i, j int) { deal[i], deal[j] = deal[j], deal[i] })
}

// FourPiles shuffles as Metro Solo's rule sheet advises: deal to four piles and
// pick them up in a random order, do so again, then cut into unequal parts.
// From one order it reaches only a few thousand others.
func FourPiles(deal env.Deal, rng *env.Rand) {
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
