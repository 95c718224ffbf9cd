package metro

// Table is a position in plain form. Methods that fill one reuse its slices.
type Table struct {
	// Tops holds the top card of each Stacking Pile.
	Tops [Piles]Card
	// Playing is the Playing Pile from the bottom, and Stock is in the order drawn.
	Playing, Stock []Card
	// Unplaced is the set of cards in those two, in which card c is bit c.
	Unplaced uint64
}

// Table fills t, with Unknown for each card that the player has not seen.
func (v *View) Table(t *Table) { v.table(t, &v.seen) }

// Table fills t with every card.
func (s *State) Table(t *Table) { s.table(t, &s.cards) }

func (b *board) table(t *Table, cards *row) {
	for pile, top := range b.tops {
		t.Tops[pile] = Card(top)
	}
	t.Playing, t.Stock = appendCards(t.Playing[:0], cards[:b.playing]), appendCards(t.Stock[:0], cards[stockSize-b.stock:])
	t.Unplaced = allCards &^ b.stacked
}

func appendCards(dst []Card, cards []uint8) []Card {
	for _, card := range cards {
		dst = append(dst, Card(card))
	}
	return dst
}
