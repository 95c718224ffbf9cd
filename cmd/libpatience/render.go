//go:build cgo

package main

import (
	"fmt"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/plaintext"
)

// render writes what the player knows. A game without a layout of its own
// shows its observation, field by field.
func render(spec env.Spec, view env.View) string {
	var lines []string
	switch view := view.(type) {
	case *klondike.View:
		lines = klondikeLines(view)
	case *metro.View:
		lines = metroLines(view)
	default:
		cells := make([]uint8, spec.ObservationSize())
		view.Encode(cells)
		for _, field := range spec.Fields {
			lines = append(lines, fmt.Sprintf("%s %d", field.Name, cells[field.Offset:][:field.Length]))
		}
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(plaintext.Line(line), " ") + "\n"
	}
	return strings.Join(lines, "")
}

func klondikeLines(view *klondike.View) []string {
	var table klondike.Table
	view.Table(&table)
	spaced := func(cards []klondike.Card) string { return strings.Trim(fmt.Sprintf("%v", cards), "[]") }
	var homes []klondike.Card
	for suit, count := range table.Foundations {
		if count > 0 {
			homes = append(homes, klondike.Card(4*(count-1)+suit))
		}
	}
	lines := []string{"foundations " + spaced(homes), "stock       " + spaced(table.Stock), "waste       " + spaced(table.Waste)}
	for i, pile := range table.Piles {
		down := ""
		if len(pile.Down) > 0 {
			down = "[" + spaced(pile.Down) + "] "
		}
		lines = append(lines, fmt.Sprintf("pile %d      %s%s", i+1, down, spaced(pile.Up)))
	}
	if table.RedealsLeft != klondike.Unlimited {
		lines = append(lines, fmt.Sprint("redeals     ", table.RedealsLeft))
	}
	return lines
}

func metroLines(view *metro.View) (lines []string) {
	var table metro.Table
	view.Table(&table)
	station := func(card metro.Card) string {
		s := view.Game().Rules().Pack[card]
		return fmt.Sprintf("%s (%s)", s.Name, strings.Join(s.Lines, ", "))
	}
	for i, top := range table.Tops {
		lines = append(lines, fmt.Sprintf("pile %d   %s", i+1, station(top)))
	}
	playing := "empty"
	if n := len(table.Playing); n > 0 {
		playing = fmt.Sprintf("%s, on %d more", station(table.Playing[n-1]), n-1)
	}
	return append(lines, "playing  "+playing, fmt.Sprintf("stock    %d cards", len(table.Stock)))
}
