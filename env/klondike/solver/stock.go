package solver

// places is a set of places in the waste and the stock, which are numbered as
// one row from the bottom of the waste.
type places uint32

const (
	// anyWaste stands for the lines of play that the size of the waste does
	// not affect: those that take no card before a redeal.
	anyWaste  places = 1 << stockSize
	allPlaces        = anyWaste<<1 - 1

	// everyThird holds the places 2, 5, 8 and so on, which a pass of threes shows.
	everyThird places = 0x924924
)

func (p places) has(place uint8) bool { return p>>place&1 != 0 }

// firstPlaces returns the first n places.
func firstPlaces(n int) places { return 1<<n - 1 }

// lastOfFirst returns the last of the first n places, or none if n is 0.
func lastOfFirst(n int) places { return 1 << n >> 1 }

// threesAfter returns the top of a waste of that size, and every third place from it.
func threesAfter(waste uint8) places { return (everyThird<<1 | 1) << waste >> 1 }

// reach returns the places whose cards drawing can bring to the top of the
// waste: now those that cost no redeal, and later those that need one.
func (s *search) reach(p *position) (now, later places) {
	all, waste := firstPlaces(p.stock.count()), firstPlaces(int(p.drawn))
	if s.draw == 1 {
		now, later = all&^(waste>>1), all
	} else {
		last := all ^ all>>1
		now = threesAfter(p.drawn)&all | last
		later = everyThird&all | last
	}
	switch p.redeals() {
	case 0:
		return now, 0
	case endless:
		return now | later, 0
	}
	return now, later &^ now
}

// reserve reports that any stock card can be taken at any time.
func (s *search) reserve(p *position) bool { return s.draw == 1 && p.redeals() == endless }

// cardsAt returns those of some stock cards that lie at the given places.
func (s *search) cardsAt(p *position, cards set, at places) (found set) {
	for ; cards != 0; cards &= cards - 1 {
		card := cards.first()
		found |= set(at>>(s.place(p, card)&31)&1) << (card & 63)
	}
	return found
}

// takeFromStock draws until the card is on top of the waste, and removes it.
func (s *search) takeFromStock(p *position, card uint8) {
	place := s.place(p, card)
	if redeals := p.redeals(); redeals != 0 && redeals != endless {
		if now, _ := s.reach(p); !now.has(place) {
			p.key -= 1 << redealsAt
		}
	}
	p.drawn = place
	p.stock &^= only(card)
	p.key -= s.step[card&63]
}
