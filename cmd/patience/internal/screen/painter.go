package screen

import (
	"image"
	"slices"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env"
)

// grid is a game's places, as keys and clicks find them.
type grid struct{ env.Look }

const (
	none     = -1
	gridRows = 2
)

func (g grid) hasLargeCards() bool { return len(g.Lines) > 0 }

// withKey returns the first place that has a key, or none.
func (g grid) withKey(key string) int {
	return slices.IndexFunc(g.Places, func(place env.Place) bool { return place.Key == key })
}

// group returns the place that stands for all those with the same key.
func (g grid) group(place int) int {
	if key := g.Places[place].Key; key != "" {
		return g.withKey(key)
	}
	return place
}

// area returns the part of the table that a place has. A small card's begins with a row for its label.
func (g grid) area(place env.Place) image.Rectangle {
	if g.hasLargeCards() {
		return rectangle(place.Column*stationColumns, 1+place.Row*stationRows, stationColumns, stationRows)
	}
	left, columns := 1+place.Column*pileColumns, pileColumns
	if place.Fan == env.FansRight {
		columns *= 2
	}
	if place.Row == 0 {
		return rectangle(left, 1, columns, 1+cardRows)
	}
	return rectangle(left, upperRows, columns, 1+pileRows)
}

// keyAt returns the key that a click on the table stands for.
func (g grid) keyAt(x, y int) string {
	for _, place := range g.Places {
		if image.Pt(x, y).In(g.area(place)) {
			return place.Key
		}
	}
	return ""
}

// routes returns the legal actions that start at a group. With none, those are
// the ones from a place without a key, which need no picking up.
func (g grid) routes(m *match.Match, from int) []match.Spelling {
	if len(g.Places) == 0 {
		return nil
	}
	return slices.DeleteFunc(m.Legal(), func(action match.Spelling) bool {
		if from == none {
			return g.Places[action.From].Key != ""
		}
		return g.group(action.From) != from
	})
}

// painter draws one position.
type painter struct {
	grid
	env.Layout
	// solid draws cards as blocks of colour. Without colour, or on a light
	// background, they are outlined.
	solid bool
	// picked is the group that the player has picked up, or none, and targets
	// are the groups that can take a card now.
	picked  int
	targets map[int]bool
	// marked is a card to draw the eye to, or env.NoCard.
	marked int
}

func newPainter(m *match.Match, picked int) *painter {
	p := &painter{grid: grid{m.Look}, Layout: m.Layout(), picked: picked, targets: map[int]bool{}, marked: env.NoCard}
	for _, route := range p.routes(m, picked) {
		p.targets[p.group(route.To)] = true
	}
	return p
}

// table draws the cards from left to right, and then a panel in the space that they leave.
func (p *painter) table(panel func(columns, rows int) block) block {
	b := make(block, tableRows)
	if len(p.Places) == 0 {
		copy(b, p.Text)
	}
	for column := range smallColumns {
		for index, place := range p.Places {
			if place.Column == column && place.Row < gridRows {
				b.put(p.area(place), p.pile(index))
			}
		}
	}
	if free := p.freeArea(); !free.Empty() {
		b.put(free, panel(free.Dx(), free.Dy()).sized(free.Dx(), free.Dy()))
	}
	return b
}

func (p *painter) pile(index int) block {
	if p.hasLargeCards() {
		return p.largePile(index)
	}
	return append(block{p.label(index)}, p.smallPile(index)...)
}

// freeArea is to the right of small cards, and of the lower row of large ones.
func (g grid) freeArea() image.Rectangle {
	switch {
	case len(g.Places) == 0:
		return rectangle(width/2, 0, width/2, tableRows)
	case !g.hasLargeCards():
		return rectangle(boardColumns+1, 1, width-boardColumns-2, tableRows-1)
	}
	left := 2
	for _, place := range g.Places {
		if place.Row == 1 {
			left = max(left, g.area(place).Max.X+2)
		}
	}
	return rectangle(left, 1+stationRows, max(width-left-1, 0), stationRows)
}
