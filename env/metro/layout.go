package metro

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/patience-rl/patience/env"
)

// Indices in the look's places.
const (
	stockPlace = iota
	playingPlace
	stackingPlaces
)

// Look implements env.Describer.
func (g *Game) Look() env.Look {
	look := env.Look{
		Places: []env.Place{
			stockPlace:   {Name: "stock", Key: "space", Row: 1, FaceDown: true},
			playingPlace: {Name: "playing", Column: 1, Row: 1, FaceDown: true},
		},
		Help:    "Put the playing card on a pile that shares a line with it.",
		Refusal: "The playing card shares no line with that pile, or there is none: draw.",
	}
	for pile := range Piles {
		number := strconv.Itoa(pile + 1)
		look.Places = append(look.Places, env.Place{Name: number, Key: number, Column: pile})
	}
	pack := g.rules.Pack
	if bytes.Equal(pack.CSV(), builtinCSV) {
		look.Caveat = "reconstructed pack"
		look.Remark = "The built-in pack is a reconstruction: the real pack's cards are not published, so its figures may differ."
	}
	lines := pack.lines()
	for i, name := range lines {
		look.Lines = append(look.Lines, paint(name, i))
	}
	for _, station := range pack {
		face := env.Face{Name: station.Name, Points: station.Points}
		for _, name := range station.Lines {
			face.Lines = append(face.Lines, slices.Index(lines, name))
		}
		look.Faces = append(look.Faces, face)
	}
	return look
}

// Layout implements env.Describer. The view does not hold the Stacking Piles' sizes, so they come from the past actions.
func (g *Game) Layout(view env.View, past []env.Action) env.Layout {
	v := view.(*View)
	layout := env.Layout{Piles: []env.Pile{{Size: int(v.stock), Mark: "no stock"}, {Size: int(v.playing), Mark: "Playing Pile"}}}
	for _, top := range v.tops {
		layout.Piles = append(layout.Piles, env.Pile{Size: 1, Cards: []int{int(top)}})
	}
	for _, action := range past {
		if action < Draw {
			layout.Piles[stackingPlaces+int(action)].Size++
		}
	}
	if v.playing > 0 {
		layout.Piles[playingPlace].Cards = []int{int(v.top())}
	}
	return layout
}

// Describe implements env.Describer.
func (g *Game) Describe(view env.View, action env.Action) env.Description {
	if action == Draw {
		return env.Description{Kind: "draw", Words: "draw", Card: env.NoCard, From: stockPlace, To: playingPlace}
	}
	card := view.(*View).top()
	return env.Description{
		Kind: "play", Words: fmt.Sprintf("%s → pile %d", g.rules.Pack[card].Name, action+1),
		Card: int(card), From: playingPlace, To: stackingPlaces + int(action),
	}
}

const (
	white = "#ffffff"
	navy  = "#10183c"
)

// lineColours follow the Underground's map, by the first word of a line's name.
var lineColours = map[string][2]string{
	"bakerloo": {"#a65a2a", white}, "central": {"#dc241f", white}, "circle": {"#ffd329", navy},
	"district": {"#007d32", white}, "hammersmith": {"#f4a9be", navy}, "jubilee": {"#a1a5a7", navy},
	"metropolitan": {"#9b0058", white}, "northern": {"#000000", white}, "piccadilly": {"#0019a8", white},
	"victoria": {"#0098d8", white}, "waterloo": {"#93ceba", navy}, "elizabeth": {"#6950a1", white},
	"dlr": {"#00afad", navy}, "overground": {"#ef7b10", navy},
}

// spareColours go in turn to the lines of other networks.
var spareColours = [][2]string{
	{"#3b5bdb", white}, {"#e8590c", white}, {"#2b8a3e", white}, {"#c2255c", white}, {"#ffe066", navy}, {"#7048e8", white},
	{"#66d9e8", navy}, {"#795548", white}, {"#c0eb75", navy}, {"#495057", white}, {"#eebefa", navy}, {"#0b7285", white},
}

func paint(name string, index int) env.Line {
	first, _, _ := strings.Cut(strings.ToLower(name), " ")
	colours, known := lineColours[first]
	if !known {
		colours = spareColours[index%len(spareColours)]
	}
	return env.Line{Name: name, Colour: colours[0], Ink: colours[1]}
}
