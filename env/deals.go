package env

import (
	"crypto/sha256"
	"encoding/hex"
	"math/bits"

	"github.com/patience-rl/patience/internal/usage"
)

// Split is one of three endless, separate sequences of deals.
type Split string

// The splits: train on the first, tune on the second, report on the third.
const (
	Train      Split = "train"
	Validation Split = "validation"
	Test       Split = "test"
)

// ParseSplit checks a split's name.
func ParseSplit(name string) (Split, error) {
	if split := Split(name); split.isKnown() {
		return split, nil
	}
	return "", usage.Errorf("unknown split %.40q; the splits are train, validation, test", name)
}

func (s Split) isKnown() bool { return s == Train || s == Validation || s == Test }

// dealsKey sets the deals' generators apart from those of agents.
const dealsKey = 0x6465616c73

// Fill overwrites deal with the deal of that number. Each split and number
// seeds its own shuffle of the pack. An unknown split leaves a deal that no State accepts.
func (s Split) Fill(deal Deal, number int64) {
	if !s.isKnown() {
		clear(deal)
		return
	}
	var key uint64
	for i := range min(len(s), 8) {
		key = key<<8 | uint64(s[i])
	}
	rng := NewRand(dealsKey, key, uint64(number))
	copy(deal, inOrder[:])
	rng.Shuffle(deal)
}

// Deals returns count deals of the split, from number start on.
func (s Split) Deals(start int64, count int) Deals {
	return Deals{split: s, start: start, count: count}
}

// Deals is a run of consecutively numbered deals, from a split or a list. A list
// may hold positions in their place.
type Deals struct {
	split Split
	list  []Deal
	// first is the number of the list's first deal.
	first int64
	start int64
	count int
	name  string
	// hadMoves says that the list's file also held moves.
	hadMoves bool

	// positions has a list of positions as it was read. The unknown cards in list were drawn by listSeed.
	positions       []Position
	hasUnknownCards bool
	seed, listSeed  uint64
	round           int
}

// HadMoves reports whether the file that these deals were read from also held
// moves, with which ReadPositions would have read other tables.
func (d Deals) HadMoves() bool { return d.hadMoves }

// ListDeals returns the given deals, numbered from 0.
func ListDeals(list []Deal) Deals { return Deals{list: list, count: len(list)} }

// NumberedFrom returns a whole list's deals with their numbers starting at first.
func (d Deals) NumberedFrom(first int64) Deals {
	d.first, d.start, d.count = first, first, len(d.list)
	return d
}

// Split returns the deals' split, or "" for a list.
func (d Deals) Split() Split { return d.split }

// Len returns the number of deals.
func (d Deals) Len() int { return d.count }

// Number returns the episode number of the i-th deal: its number in the
// split, or its place in the whole list.
func (d Deals) Number(i int) int64 { return d.start + int64(i) }

// ArePositions reports whether these are games in progress.
func (d Deals) ArePositions(spec Spec) bool {
	return len(d.list) > 0 && len(d.list[0]) > len(spec.Cards)
}

// NewDeal returns a buffer for Fill, which is longer than a deal if these are positions.
func (d Deals) NewDeal(spec Spec) Deal {
	if d.ArePositions(spec) {
		return make(Deal, len(d.list[0]))
	}
	return spec.NewDeal()
}

// Fill overwrites deal with the i-th deal. If a listed deal has another
// length, it leaves one that no State accepts.
func (d Deals) Fill(deal Deal, i int) {
	switch {
	case d.split != "":
		d.split.Fill(deal, d.Number(i))
	case len(d.list[d.Number(i)-d.first]) == len(deal):
		copy(deal, d.listed(d.Number(i)-d.first))
	default:
		clear(deal)
	}
}

// Slice returns the deals from low up to high, which keep their numbers.
func (d Deals) Slice(low, high int) Deals {
	d.start, d.count = d.Number(low), high-low
	return d
}

// Whole returns all of the list that these deals are from. A split's deals stay as they are.
func (d Deals) Whole() Deals {
	if d.split != "" {
		return d
	}
	return d.NumberedFrom(d.first)
}

// Check returns an error if the deals are of no known split, or lie outside their split or list.
func (d Deals) Check() error {
	if d.split != "" {
		if _, err := ParseSplit(string(d.split)); err != nil {
			return err
		}
	}
	switch {
	case d.start < 0 || d.count < 0 || d.start+int64(d.count) < 0:
		return usage.Errorf("got %d deals from number %d, want neither below 0", d.count, d.start)
	case d.split == "" && (d.start < d.first || d.start+int64(d.count) > d.first+int64(len(d.list))):
		return usage.Errorf("got %d deals from number %d, but their list has %d", d.count, d.start, len(d.list))
	}
	return nil
}

// Shard returns the i-th of n consecutive ranges of nearly equal length.
func (d Deals) Shard(i, n int) Deals {
	edge := func(k int) int {
		high, low := bits.Mul64(uint64(d.count), uint64(k))
		quotient, _ := bits.Div64(high, low, uint64(n))
		return int(quotient)
	}
	return d.Slice(edge(i), edge(i+1))
}

// Digest tells one list of deals from another. It is "" for a split's deals,
// which their numbers identify.
func (d Deals) Digest() string {
	if d.split != "" || d.Check() != nil {
		return ""
	}
	hash := sha256.New()
	for i := range d.count {
		hash.Write(d.listed(d.Number(i) - d.first))
	}
	return hex.EncodeToString(hash.Sum(nil))
}
