package solver

import "math/bits"

// deadlocked reports that some card can never move. It plays an easier game in
// which nothing is ever used up: a card that could once be a parent stays one,
// wherever it goes, and any number of newcomers can share it. If that game
// cannot turn every card and empty the stock, the real one cannot.
func (s *search) deadlocked(p *position, now places) bool {
	home, up, heads, locked, stock := p.home, p.up, p.heads(), p.locked, p.stock
	lying := p.lying()
	var taken set
	var gone places
	// In the last pass, it is best to draw only when nothing else can move.
	lastPass := p.redeals() == 0
	var waste, undrawn set
	if lastPass {
		undrawn = set(p.key & (1<<stockSize - 1))
		turn(&waste, &undrawn, p.drawn)
	}
	for {
		open := room(up, lying&^home)
		clearable := up & open.straightParents()
		if (heads | up&kings&^p.locked&^p.stock&^home).count() < piles {
			open |= kings
		}
		next := home.next()
		for cards := stock & (open | next); cards != 0 && !lastPass; cards &= cards - 1 {
			card := cards.first()
			if place := s.place(p, card); s.mightReach(place, now, gone) {
				gone |= 1 << place
				taken |= only(card)
			}
		}
		homed := next & (clearable | taken)
		turned := taken & open
		if s.canReturn {
			turned |= open & p.home &^ ((p.home &^ up) >> 1)
		}
		// A card that lay under its twin finds a parent taken, unless the twin went home.
		crowded := s.twinAbove & (p.locked &^ home).twins() &^ up.straightChildren().both() &^ kings
		moved := heads & (open&^crowded | homed)
		if homed|moved|turned&^up|taken&stock == 0 {
			if !lastPass {
				return true
			}
			card := s.drawUntil(&waste, &undrawn, open|next)
			if card == 0 {
				return true
			}
			taken |= card
			homed, turned = next&card, open&card
		}
		heads &^= moved
		locked &^= moved
		for ; moved != 0; moved &= moved - 1 {
			under := s.under[moved.first()&63]
			if s.turns != nil {
				under = s.turnUnder(moved.first(), locked&^up&^turned)
				locked &^= under & s.bottoms & kings
			}
			turned |= under
			heads |= under & locked
		}
		home, up, stock = home|homed, up|turned, stock&^taken
		if locked&^s.bottoms|stock == 0 {
			return false
		}
	}
}

// turn moves cards to the waste. Both sets hold indices into layout.order.
func turn(waste, undrawn *set, cards uint8) {
	rest := *undrawn
	for range cards {
		rest &= rest - 1
	}
	*waste, *undrawn = *waste|*undrawn&^rest, rest
}

// drawUntil draws until a playable card is on top of the waste, and takes it.
func (s *search) drawUntil(waste, undrawn *set, playable set) set {
	for {
		if top := waste.last(); *waste != 0 && playable.has(s.order[top]) {
			*waste &^= only(top)
			return only(s.order[top])
		}
		if *undrawn == 0 {
			return 0
		}
		turn(waste, undrawn, s.draw)
	}
}

// mightReach reports whether a place could come to the top of the waste, if any
// of the cards at the places in gone may be taken first.
func (s *search) mightReach(place uint8, now, gone places) bool {
	at := places(1) << place
	if (now|gone>>1)&at != 0 {
		return true
	}
	before := gone & (at - 1)
	if s.draw == 1 || everyThird&at != 0 || bits.OnesCount32(uint32(before)) > 1 {
		return true
	}
	// One card gone brings the next pass a place forward, or this pass in line with it.
	return before != 0 && (at|before)&(everyThird>>1) != at
}
