package eval

import (
	"iter"

	"github.com/patience-rl/patience/internal/stats"
)

// outcomes says who won which deal.
type outcomes struct {
	// won has a set for each player, and in that for each repeat.
	won [][]dealSet
	// A deal that is listed again counts as a repeat. For each place in a list, earlier has the
	// place of the copy before it, or -1. The last copies are those in lastPlace, by their deals.
	earlier   []int32
	lastPlace map[string]int32
}

// dealSet has a bit for each deal, by its index.
type dealSet []uint64

func (s dealSet) has(i int) bool { return i/64 < len(s) && s[i/64]>>(i%64)&1 != 0 }

func (s *dealSet) put(i int, isIn bool) {
	for i/64 >= len(*s) {
		*s = append(*s, 0)
	}
	if isIn {
		(*s)[i/64] |= 1 << (i % 64)
	}
}

// addListed notes the next deal of a list.
func (o *outcomes) addListed(deal string) {
	if o.lastPlace == nil {
		o.lastPlace = map[string]int32{}
	}
	earlier, isCopy := o.lastPlace[deal]
	if !isCopy {
		earlier = -1
	}
	o.lastPlace[deal] = int32(len(o.earlier))
	o.earlier = append(o.earlier, earlier)
}

// Won reports whether a player won the i-th deal, in its first repeat.
func (r *Result) Won(player, i int) bool { return r.won[player][0].has(i) }

// wins counts the repeats in which a player won the i-th deal.
func (o *outcomes) wins(player, i int) (count int) {
	for _, won := range o.won[player] {
		if won.has(i) {
			count++
		}
	}
	return count
}

// Differing yields the index of each deal that some players won more often than others.
func (r *Result) Differing() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range r.Episodes {
			differs := false
			for player := range r.won {
				differs = differs || r.wins(player, i) != r.wins(0, i)
			}
			if differs && !yield(i) {
				return
			}
		}
	}
}

// tallies yields, for each different deal, every player's wins and the games that each played.
func (r *Result) tallies() iter.Seq2[[]int, int] {
	return func(yield func([]int, int) bool) {
		var isCopiedLater dealSet
		for _, place := range r.earlier {
			if place >= 0 {
				isCopiedLater.put(int(place), true)
			}
		}
		wins := make([]int, len(r.won))
		for last := range r.Episodes {
			if isCopiedLater.has(last) {
				continue
			}
			clear(wins)
			games := 0
			for place := last; place >= 0; place = r.earlierCopy(place) {
				for player := range wins {
					wins[player] += r.wins(player, place)
				}
				games += r.repeats()
			}
			if !yield(wins, games) {
				return
			}
		}
	}
}

func (o *outcomes) earlierCopy(place int) int {
	if o.earlier == nil {
		return -1
	}
	return int(o.earlier[place])
}

// compare fills in the pairs and every figure, from the deals that each player won.
func (r *Result) compare() {
	players := len(r.won)
	rates, pairs := make([]stats.Rate, players), make([]stats.Paired, players*(players-1)/2)
	distinctDeals := 0
	for wins, games := range r.tallies() {
		distinctDeals++
		pair := 0
		for a := range players {
			rates[a].Add(wins[a], games)
			for b := a + 1; b < players; b++ {
				pairs[pair].Add(wins[a], wins[b], games)
				pair++
			}
		}
	}
	r.setFigures(rates, pairs, distinctDeals)
}
