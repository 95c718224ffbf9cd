package shuffle

import (
	"slices"
	"testing"

	"github.com/patience-rl/patience/env"
)

func TestFourPileShuffleReachesFewOrders(t *testing.T) {
	orders, rng := map[string]bool{}, env.NewRand(6)
	for range 100_000 {
		deal := make(env.Deal, 52)
		for i := range deal {
			deal[i] = uint8(i)
		}
		FourPiles(deal, &rng)
		if err := deal.Check(52); err != nil {
			t.Fatal(err)
		}
		orders[string(deal)] = true
	}
	// Two pick-ups of 24 orders and 50 cuts, of which some coincide.
	if len(orders) < 1000 || len(orders) > 24*24*50/2 {
		t.Errorf("reached %d orders, want a few thousand", len(orders))
	}
	t.Log(len(orders), "orders")
}

func TestFourPileShuffleDealsEveryFourthCard(t *testing.T) {
	deal, rng := env.Deal{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31}, env.NewRand(7)
	FourPiles(deal, &rng)
	// After two deals to four piles, cards that were 16 apart are neighbours.
	for card := range uint8(16) {
		if gap := (slices.Index(deal, card+16) - slices.Index(deal, card) + 32) % 32; gap != 1 {
			t.Fatalf("cards %d and %d lie %d apart in %v, want 1", card, card+16, gap, deal)
		}
	}
}
