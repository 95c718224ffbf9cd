package env_test

import (
	"testing"

	"github.com/patience-rl/patience/env"
)

func TestRandIsSplitMix64(t *testing.T) {
	// The first outputs of Vigna's reference code for the state 0.
	var rng env.Rand
	for _, want := range []uint64{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4, 0x06c45d188009454f} {
		if got := rng.Uint64(); got != want {
			t.Fatalf("got %#x, want %#x", got, want)
		}
	}
}

func TestDealsAreUniformAndSplitsDoNotOverlap(t *testing.T) {
	const each = 26_000
	var counts [52][52]float64
	seen, deal := map[string]bool{}, make(env.Deal, 52)
	for _, split := range []env.Split{env.Train, env.Validation, env.Test} {
		for number := range int64(each) {
			split.Fill(deal, number)
			seen[string(deal)] = true
			for place, card := range deal {
				counts[place][card]++
			}
		}
	}
	const expected = 3 * each / 52
	chiSquare := 0.0
	for _, row := range counts {
		for _, count := range row {
			chiSquare += (count - expected) * (count - expected) / expected
		}
	}
	// The mean is 52 × 51 = 2,652, with a standard deviation of 74.
	if len(seen) != 3*each || chiSquare < 2350 || chiSquare > 2950 {
		t.Errorf("%d distinct deals of %d, chi-square %.0f", len(seen), 3*each, chiSquare)
	}
}

func TestShardsCoverTheDealsOnce(t *testing.T) {
	for _, shards := range []int{1, 3, 7, 20} {
		next := int64(5)
		for i := range shards {
			shard := env.Test.Deals(5, 10).Shard(i, shards)
			if shard.Number(0) != next || shard.Len() > (10+shards-1)/shards {
				t.Fatalf("shard %d/%d has %d deals from %d, want from %d", i, shards, shard.Len(), shard.Number(0), next)
			}
			next += int64(shard.Len())
		}
		if next != 15 {
			t.Errorf("%d shards end at deal %d, want 15", shards, next)
		}
	}
}
