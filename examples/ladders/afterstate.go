package ladders

import (
	"slices"

	"github.com/patience-rl/patience/env"
)

// The first row of each fact.
const (
	unseenRow = 0
	topRow    = unseenRow + piles + 1
	rows      = topRow + cards + 1
)

// Afterstates implements env.Afterstater, which gives the game train td and the search.
func (Game) Afterstates() (env.Afterstates, error) {
	return env.Afterstates{
		InputSet: env.InputSet{Name: "ladders-lines-v1", Rows: rows, Items: cards + piles, Groups: []env.ItemGroup{
			{Name: "unseen cards", FirstRow: unseenRow, Facts: []string{"the piles that take it"}},
			{Name: "piles", FirstRow: topRow, Facts: []string{"the unseen cards that it takes"}},
		}},
		NewAfterstate: func() env.Afterstate { return &afterstate{} },
		NewLister:     func() env.Lister { return env.NewLister(func() env.Steppable { return &afterstate{} }) },
	}, nil
}

// afterstate is a view whose next card may wait to be turned. It implements env.Steppable.
type afterstate struct{ view }

func (a *afterstate) Read(seen env.View)          { a.view = *seen.(*view) }
func (a *afterstate) CopyFrom(src env.Afterstate) { *a = *src.(*afterstate) }
func (a *afterstate) Show(shown []uint8)          { a.turned, a.unseen[shown[0]] = shown[0]+1, 0 }

func (a *afterstate) Apply(action env.Action) (reward float64, ends bool) {
	a.tops[action], a.turned = a.turned, 0
	if a.Final() {
		return 1, true
	}
	return 0, true
}

func (a *afterstate) Shows() int {
	if a.turned == 0 && slices.Contains(a.unseen[:], 1) {
		return 1
	}
	return 0
}

func (a *afterstate) Final() bool { return a.Shows() == 0 && a.turned <= slices.Min(a.tops[:]) }

func (a *afterstate) Bounds() (least, most float64) {
	if a.Final() {
		return 0, 0
	}
	return 0, 1
}

func (a *afterstate) Unseen(dst []uint8) []uint8 {
	for card, unseen := range a.unseen {
		if unseen == 1 {
			dst = append(dst, uint8(card))
		}
	}
	return dst
}

func (a *afterstate) Key() (key uint64) {
	for _, top := range slices.Sorted(slices.Values(a.tops[:])) {
		key = key<<4 | uint64(top)
	}
	for _, unseen := range a.unseen {
		key = key<<1 | uint64(unseen)
	}
	return key<<4 | uint64(a.turned)
}

func (a *afterstate) Inputs(dst env.Inputs) {
	dst[0], dst[1] = dst[0][:0], append(dst[1][:0], topRow, topRow, topRow)
	for _, card := range a.Unseen(nil) {
		takers := uint16(0)
		for pile, top := range a.tops {
			if top <= card {
				takers++
				dst[1][pile]++
			}
		}
		dst[0] = append(dst[0], unseenRow+takers)
	}
}
