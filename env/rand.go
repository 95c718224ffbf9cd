package env

import "math/bits"

// Rand is a SplitMix64 generator (Steele, Lea and Flood, 2014). Its output is
// pinned by tests, since deals and seeded games depend on it. It satisfies
// math/rand/v2's Source, and copying a Rand copies its position.
type Rand struct{ state uint64 }

// NewRand returns the generator for a list of keys, such as a seed and an
// episode's number.
func NewRand(keys ...uint64) Rand {
	var r Rand
	for _, key := range keys {
		r.state = r.Uint64() ^ key
	}
	return Rand{r.Uint64()}
}

// Uint64 returns 64 random bits.
func (r *Rand) Uint64() uint64 {
	r.state += 0x9e3779b97f4a7c15
	z := r.state
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// IntN returns a number from 0 to n-1, with a bias below n/2^64.
func (r *Rand) IntN(n int) int {
	high, _ := bits.Mul64(r.Uint64(), uint64(n))
	return int(high)
}

// Float64 returns a number from 0 up to, but not including, 1.
func (r *Rand) Float64() float64 {
	return float64(r.Uint64()>>11) / (1 << 53)
}

// Shuffle puts cards in a random order, by Fisher and Yates's method.
func (r *Rand) Shuffle(cards []uint8) {
	// A word's low product is still random, so one word serves four swaps:
	// for 52 cards the bias is below 2^-41.
	for n := len(cards); n > 1; {
		word := r.Uint64()
		for stop := max(n-4, 1); n > stop; n-- {
			var pick uint64
			pick, word = bits.Mul64(word, uint64(n))
			cards[n-1], cards[pick] = cards[pick], cards[n-1]
		}
	}
}
