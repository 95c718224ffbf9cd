// Package look gets any game's table ready to be drawn, by the terminal, the
// report or Python. Its text holds no control character, though a pack's may.
package look

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/plaintext"
)

// Of returns a game's look, which has no places unless it is an env.Describer.
func Of(game env.Game) env.Look {
	describer, ok := game.(env.Describer)
	if !ok {
		return env.Look{}
	}
	look := describer.Look()
	look.Faces, look.Lines = slices.Clone(look.Faces), slices.Clone(look.Lines)
	for i := range look.Faces {
		look.Faces[i].Name = plaintext.Line(look.Faces[i].Name)
	}
	for i := range look.Lines {
		look.Lines[i].Name = plaintext.Line(look.Lines[i].Name)
	}
	return look
}

// Layout returns a position, always with its Text: the game's own, or else its
// piles, or else its observation field by field.
func Layout(game env.Game, view env.View, past []env.Action) (layout env.Layout) {
	describer, ok := game.(env.Describer)
	if ok {
		layout = describer.Layout(view, past)
	}
	switch position := env.FormatView(game, view); {
	case position != "":
		layout.Text = strings.Split(strings.TrimSuffix(position, "\n"), "\n")
	case !ok:
		layout.Text = fieldLines(game.Spec(), view)
	case len(layout.Text) == 0:
		layout.Text = pileLines(describer.Look(), layout)
	}
	for i, line := range layout.Text {
		layout.Text[i] = strings.TrimRight(plaintext.Line(line), " ")
	}
	return layout
}

func pileLines(look env.Look, layout env.Layout) (lines []string) {
	for i, pile := range layout.Piles {
		line := fmt.Sprintf("%s (%d):", look.Places[i].Name, pile.Size)
		for _, card := range pile.Cards {
			name := "??"
			if card != env.NoCard {
				name = look.Faces[card].Name
			}
			line += " " + name
		}
		lines = append(lines, line)
	}
	return lines
}

func fieldLines(spec env.Spec, view env.View) (lines []string) {
	cells := make([]uint8, spec.ObservationSize())
	view.Encode(cells)
	for _, field := range spec.Fields {
		lines = append(lines, fmt.Sprintf("%s %d", field.Name, cells[field.Offset:][:field.Length]))
	}
	return lines
}
