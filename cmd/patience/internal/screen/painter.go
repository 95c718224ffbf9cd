package screen

import (
	"slices"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env"
)

// grid is a game's places, as keys and clicks find them.
type grid struct{ env.Look }

const none = -1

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

// placesIn lists the places of a row from left to right.
func (g grid) placesIn(row int) (places []int) {
	for i, place := range g.Places {
		if place.Row == row {
			places = append(places, i)
		}
	}
	slices.SortFunc(places, func(a, b int) int { return g.Places[a].Column - g.Places[b].Column })
	return places
}

// keyAt returns the key that a click on the table stands for.
func (g grid) keyAt(x, y int) string {
	column, row := (x-1)/pileColumns, min(y/upperRows, 1)
	if g.hasLargeCards() {
		column, row = x/stationColumns, min(y/(stationRows+1), 1)
	}
	for _, place := range g.Places {
		if place.Row == row && (place.Column == column || place.Fan == env.FansRight && place.Column+1 == column) {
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

// table draws the cards, with a panel in the space that they leave.
func (p *painter) table(panel func(columns, rows int) block) block {
	switch {
	case len(p.Places) == 0:
		return beside(block(p.Text).sized(width/2, tableRows), panel(width/2, tableRows).sized(width/2, tableRows))
	case p.hasLargeCards():
		return p.largeTable(panel)
	}
	return p.smallTable(panel)
}
