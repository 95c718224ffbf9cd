package screen

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
)

const (
	largeColumns   = 4 // of the grid
	stationColumns = width / largeColumns
	stationRows    = tableRows / gridRows
	// stationText is just wide enough for "Hammersmith & City".
	stationText = stationColumns - 2
	nameRows    = 2
)

func (p *painter) largePile(index int) block {
	pile, title := p.Piles[index], p.Places[index].Name
	card, isFaceUp := pile.Top()
	switch {
	case pile.Size == 0:
		return outline(pile.Mark, stationColumns, stationRows)
	case !isFaceUp:
		return p.box(faint, title, match.Count(pile.Size, "card"), p.largeBack())
	case p.targets[p.group(index)]:
		return p.station(card, pile.Size, accent, title+" fits")
	}
	return p.station(card, pile.Size, faint, title)
}

func (p *painter) largeBack() block {
	row := padded("", "░", stationText)
	if p.solid {
		row = cardBack.Render(fit("", stationText))
	}
	return slices.Repeat(block{row}, stationRows-2)
}

// box puts a border round a card, with a title above and a note below.
func (p *painter) box(style lipgloss.Style, title, note string, inside block) block {
	b := block{style.Render("╭─") + style.Bold(true).Render(" "+title+" ") + style.Render(padded("", "─", stationText-len(title)-3)+"╮")}
	for _, row := range inside {
		b = append(b, style.Render("│")+row+style.Render("│"))
	}
	return append(b, style.Render("╰"+padded("", "─", stationText-len(note)-3)+" "+note+" ─╯"))
}

// station draws a pile's top card: its name, then a bar for each line.
func (p *painter) station(card, size int, border lipgloss.Style, title string) block {
	face, ink := p.Faces[card], p.ink(card, false)
	name := wrap(face.Name, nameRows)
	rows := stationRows - 2
	bars := p.lineBars(face.Lines, rows-len(name))
	var inside block
	for _, row := range name.sized(stationText, rows-len(bars)) {
		inside = append(inside, ink.Render(row))
	}
	note := fmt.Sprintf("%d pt, %s", face.Points, match.Count(size, "card"))
	if len(note) > stationText-3 {
		note = fmt.Sprintf("%d pt", face.Points)
	}
	return p.box(border, title, note, append(inside, bars...))
}

// lineBars draws as many of the lines as fit, and counts the rest.
func (p *painter) lineBars(lines []int, rows int) block {
	var b block
	for i, index := range lines {
		line := p.Lines[index]
		later := len(lines) - i - 1
		if later > 0 && len(b) == rows-1 {
			return append(b, plain.Foreground(blackInk).Background(paper).Render(fit(fmt.Sprintf("and %d more", later+1), stationText)))
		}
		style := plain.Foreground(lipgloss.Color(line.Ink)).Background(lipgloss.Color(line.Colour))
		for _, row := range wrap(line.Name, min(max(rows-len(b)-later, 1), nameRows)) {
			b = append(b, style.Render(fit(row, stationText)))
		}
	}
	return b
}

// wrap breaks a name into at most that many rows, before a bracket if it has one.
func wrap(name string, rows int) block {
	if ansi.StringWidth(name) <= stationText {
		return block{name}
	}
	b := block(strings.Split(ansi.Wrap(name, stationText, ""), "\n"))
	if head, tail, found := strings.Cut(name, " ("); found && ansi.StringWidth(head) <= stationText {
		b = block{head, "(" + tail}
	}
	if len(b) > rows {
		b = append(b[:rows-1], strings.Join(b[rows-1:], " "))
	}
	return b
}
