// Package screen shows games in a terminal: full screen for a person, or line
// by line for a script. Start at [Player] and [Replayer]; painter.go draws any game's table.
package screen

import (
	"image"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// The screen that everything fits, and the rows of it that the table has.
const (
	width     = 80
	height    = 24
	tableRows = height - 3
)

// Text outside the cards keeps the terminal's own colours, or ones that read
// on both dark and light.
var (
	plain  = lipgloss.NewStyle()
	bold   = plain.Bold(true)
	faint  = plain.Foreground(lipgloss.Color("#858b98"))
	accent = plain.Foreground(lipgloss.Color("#2fa866"))
	alarm  = plain.Foreground(lipgloss.Color("#e5534b"))
	badge  = bold.Foreground(lipgloss.Color("#ffffff")).Background(lipgloss.Color("#1f7a4d"))

	paper    = lipgloss.Color("#f7f4ec")
	marked   = lipgloss.Color("#ffe58a")
	blackInk = lipgloss.Color("#16181d")
	redInk   = lipgloss.Color("#c8202b")
	cardBack = plain.Foreground(lipgloss.Color("#6f92d8")).Background(lipgloss.Color("#27478f"))
)

// block is a rectangle of text, row by row.
type block []string

// fit cuts or pads text to a number of columns.
func fit(text string, columns int) string {
	text = ansi.Truncate(text, columns, "…")
	return text + strings.Repeat(" ", max(columns-ansi.StringWidth(text), 0))
}

// atEnds puts two texts at the ends of a row, and cuts the left one if need be.
func atEnds(left, right string, columns int) string {
	return fit(left, max(columns-ansi.StringWidth(right), 0)) + right
}

func centre(text string, columns int) string {
	return lipgloss.PlaceHorizontal(columns, lipgloss.Center, text)
}

// sized cuts or pads the block to a size.
func (b block) sized(columns, rows int) block {
	out := make(block, rows)
	copy(out, b)
	for i, row := range out {
		out[i] = fit(row, columns)
	}
	return out
}

func rectangle(left, top, columns, rows int) image.Rectangle {
	return image.Rect(left, top, left+columns, top+rows)
}

// put draws the rows of a part that fit an area. Each takes the place of all that was to its right.
func (b block) put(area image.Rectangle, part block) {
	for i, row := range part[:min(len(part), area.Dy())] {
		if row != "" {
			b[area.Min.Y+i] = fit(b[area.Min.Y+i], area.Min.X) + row
		}
	}
}

var dashed = lipgloss.Border{Top: "╌", Bottom: "╌", Left: "╎", Right: "╎", TopLeft: "╭", TopRight: "╮", BottomLeft: "╰", BottomRight: "╯"}

// outline draws an empty place, with a mark in the middle.
func outline(mark string, columns, rows int) block {
	style := faint.Border(dashed).BorderForeground(faint.GetForeground()).Width(columns).Height(rows).Align(lipgloss.Center, lipgloss.Center)
	return strings.Split(style.Render(ansi.Truncate(mark, columns-2, "…")), "\n")
}
