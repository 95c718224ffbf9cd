package value

import (
	"slices"

	"github.com/patience-rl/patience/env"
)

// Walk is a game that a model plays on in imagination. Its Line runs from where it began.
type Walk struct {
	Line
	// Deck has the cards that are to show, the first at its end, wherever they lie. A fair player
	// cannot tell that from a deal, and walks that share a deck share their luck.
	Deck []uint8

	listing Listing
}

// Follow shows each walk its next cards, and takes the best line after them. It passes over one that
// is decided. Unless values are wanted, that of a walk which had no choice is left out of date.
func (r *Ranker) Follow(walks []*Walk, positions int, wantsValues bool) error {
	for together := range slices.Chunk(walks, r.Together()) {
		r.Reset()
		for _, w := range together {
			w.listing = Listing{}
			if least, most := w.End.Bounds(); least == most {
				w.Value = w.Reward + least
				continue
			}
			left := len(w.Deck) - w.End.Shows()
			w.listing, w.Deck = r.Add(r.ListAfter(w.End, w.Deck[left:], positions), wantsValues), w.Deck[:left]
		}
		if err := r.Rank(); err != nil {
			return err
		}
		for _, w := range together {
			if lines := r.Lines(w.listing); len(lines) > 0 {
				best := &lines[Best(lines)]
				w.End.CopyFrom(best.End)
				w.Reward, w.Value = w.Reward+best.Reward, w.Reward+best.Value
			}
		}
	}
	return nil
}

// Walks keeps the memory of any number of walks.
type Walks struct {
	InUse []*Walk
	spare []*Walk
}

// Reset ends all walks.
func (ws *Walks) Reset() { ws.InUse, ws.spare = ws.InUse[:0], append(ws.spare, ws.InUse...) }

// Start adds a walk from the end of a line. It does not change the deck.
func (ws *Walks) Start(r *Ranker, from *Line, deck []uint8) *Walk {
	if len(ws.spare) == 0 {
		ws.spare = append(ws.spare, &Walk{Line: r.NewLine()})
	}
	w := ws.spare[len(ws.spare)-1]
	ws.InUse, ws.spare = append(ws.InUse, w), ws.spare[:len(ws.spare)-1]
	w.CopyFrom(from)
	w.Deck = deck
	return w
}

// AppendDeck appends the unseen cards in an order that shows one of them first. So many others follow at random.
func AppendDeck(dst, unseen []uint8, first, others int, rng *env.Rand) []uint8 {
	dst = append(dst, unseen...)
	deck, last := dst[len(dst)-len(unseen):], len(unseen)-1
	deck[first], deck[last] = deck[last], deck[first]
	for place := last - 1; place > 0 && place >= last-others; place-- {
		pick := rng.IntN(place + 1)
		deck[place], deck[pick] = deck[pick], deck[place]
	}
	return dst
}

// Outcomes looks past each card that may show at the end of some lines from one position.
type Outcomes struct {
	walks  Walks
	unseen []uint8
	decks  []uint8
}

// Find takes the best line after each. Where several cards show, those under the top one are drawn by rng.
func (o *Outcomes) Find(r *Ranker, lines []*Line, positions int, rng *env.Rand) error {
	o.walks.Reset()
	o.unseen, o.decks = lines[0].End.Unseen(o.unseen[:0]), o.decks[:0]
	shows := 1
	for _, line := range lines {
		shows = max(shows, line.End.Shows())
	}
	for first := range o.unseen {
		o.decks = AppendDeck(o.decks, o.unseen, first, shows-1, rng)
	}
	for _, line := range lines {
		for deck := range slices.Chunk(o.decks, max(len(o.unseen), 1)) {
			o.walks.Start(r, line, deck)
		}
	}
	return r.Follow(o.walks.InUse, positions, true)
}

// Unseen returns the cards that may show.
func (o *Outcomes) Unseen() []uint8 { return o.unseen }

// Of returns the i-th line's walks, one for each of those cards.
func (o *Outcomes) Of(i int) []*Walk { return o.walks.InUse[i*len(o.unseen):][:len(o.unseen)] }

// Mean returns the mean of their values.
func (o *Outcomes) Mean(i int) (mean float64) {
	for _, w := range o.Of(i) {
		mean += w.Value / float64(len(o.unseen))
	}
	return mean
}
