package ladders

import (
	"fmt"
	"strconv"

	"github.com/patience-rl/patience/env"
)

// Indices in the look's places.
const (
	stockPlace = iota
	turnedPlace
	firstPile
)

// Look implements env.Describer. The turned card's place has no key, so one key plays it.
func (g Game) Look() env.Look {
	look := env.Look{
		Places: []env.Place{{Name: "stock", FaceDown: true}, {Name: "turned", Column: 1}},
		Help:   "Put the turned card on an empty pile, or on a lower card.",
	}
	for pile := range piles {
		key := strconv.Itoa(pile + 1)
		look.Places = append(look.Places, env.Place{Name: key, Key: key, Column: pile, Row: 1})
	}
	for _, name := range g.Spec().Cards {
		look.Faces = append(look.Faces, env.Face{Name: name})
	}
	return look
}

// Layout implements env.Describer. The piles' sizes are not in the view, so they come from the past actions.
func (Game) Layout(seen env.View, past []env.Action) env.Layout {
	v := seen.(*view)
	layout := env.Layout{Piles: make([]env.Pile, firstPile+piles)}
	for _, unseen := range v.unseen {
		layout.Piles[stockPlace].Size += int(unseen)
	}
	if v.turned > 0 {
		layout.Piles[turnedPlace] = env.Pile{Size: 1, Cards: []int{int(v.turned) - 1}}
	}
	for _, pile := range past {
		layout.Piles[firstPile+pile].Size++
		layout.Piles[firstPile+pile].Cards = []int{int(v.tops[pile]) - 1}
	}
	return layout
}

// Describe implements env.Describer.
func (Game) Describe(seen env.View, action env.Action) env.Description {
	turned := int(seen.(*view).turned)
	return env.Description{
		Kind: "play", Words: fmt.Sprint(turned, " → pile ", action+1), Card: turned - 1, From: turnedPlace, To: firstPile + int(action),
	}
}
