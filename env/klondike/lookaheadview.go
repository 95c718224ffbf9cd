package klondike

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/internal/cardset"
)

// Lookahead is what the lookahead finds after an action. It plays on with the
// cards in sight, and never looks at one that it uncovers.
type Lookahead struct {
	Move
	// Safe says that the action sends home a card that nothing can need.
	Safe bool
	// FaceDown counts the cards under the one that the action turns, that one included.
	FaceDown int
	// Turnable counts the other face-down cards that can still be turned, and
	// Delay the actions before the first of them can be.
	Turnable, Delay int
	// Reachable counts the cards of the stock and waste that can still come to the top.
	Reachable int
	// Home counts the cards that can get to a foundation, or are there.
	Home int
}

// LookAhead appends one for each legal action. It is the lookahead of klondike-deep-v1.
func (v *View) LookAhead(dst []Lookahead, legal []env.Action) []Lookahead {
	d := describers.Get().(*describer)
	defer describers.Put(d)
	d.View = v
	d.lookAhead(legal, deepInputs)
	d.View = nil
	safe := safeCards(v.toHome, v.home, v.talon, v.mode)
	for i, action := range legal {
		after := &d.outcomes[i]
		o := &after.found
		p := Lookahead{
			Move: v.Move(action), Turnable: cardset.Count(o.turnable), Home: cardset.Count(o.home), Delay: o.delay(),
			Reachable: cardset.Count(o.reach & after.talon),
		}
		p.Safe = p.To == Foundation && safe&cardset.Of(uint8(p.Card)) != 0
		if p.Turns {
			p.FaceDown = int(v.down[p.From])
		}
		dst = append(dst, p)
	}
	return dst
}
