package screen

import (
	"fmt"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env/metro"
)

const (
	stationColumns = width / metro.Piles
	stationRows    = tableRows / 2
	// stationText is just wide enough for "Hammersmith & City".
	stationText = stationColumns - 2
	nameRows    = 2
)

func (p *painter) metro(panel func(columns, rows int) block) block {
	var stacks []block
	for i := range metro.Piles {
		title := strconv.Itoa(i + 1)
		if p.targets[match.Stacks+i] {
			title += " fits"
		}
		stacks = append(stacks, p.station(match.Stacks+i, title))
	}
	stock := outline("no stock", stationColumns, stationRows)
	if size := p.Piles[match.Stock].Size; size > 0 {
		stock = p.box(faint, "stock", match.Count(size, "card"), p.metroBack())
	}
	const panelColumns = width - 2*stationColumns - 3
	lower := beside(stock, p.station(match.Waste, "playing"), block{}.sized(2, stationRows), panel(panelColumns, stationRows).sized(panelColumns, stationRows))
	return append(append(block{""}, beside(stacks...)...), lower...)
}

func (p *painter) metroBack() block {
	b := make(block, stationRows-2)
	for row := range b {
		if b[row] = padded("", "░", stationText); p.solid {
			b[row] = cardBack.Render(fit("", stationText))
		}
	}
	if p.solid {
		b[len(b)/2-1] = cardBack.Foreground(paper).Bold(true).Render(centre("METRO SOLO", stationText))
	}
	return b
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
func (p *painter) station(index int, title string) block {
	pile := p.Piles[index]
	card, ok := pile.Top()
	if !ok {
		return outline("Playing Pile", stationColumns, stationRows)
	}
	face, ink := p.pack.Faces[card], p.ink(card, false)
	name := wrap(face.Name, nameRows)
	rows := stationRows - 2
	bars := p.lineBars(face.Lines, rows-len(name))
	var inside block
	for _, row := range name.sized(stationText, rows-len(bars)) {
		inside = append(inside, ink.Render(row))
	}
	style := faint
	if p.targets[index] && index != match.Waste {
		style = accent
	}
	note := fmt.Sprintf("%d pt, %s", face.Points, match.Count(pile.Size, "card"))
	if len(note) > stationText-3 {
		note = fmt.Sprintf("%d pt", face.Points)
	}
	return p.box(style, title, note, append(inside, bars...))
}

// lineBars draws as many of the lines as fit, and counts the rest.
func (p *painter) lineBars(lines []int, rows int) block {
	var b block
	for i, index := range lines {
		line := p.pack.Lines[index]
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

// metroKeyAt returns the key that a click on the table stands for.
func metroKeyAt(x, y int) string {
	switch column := x / stationColumns; {
	case y <= stationRows && column < metro.Piles:
		return strconv.Itoa(column + 1)
	case column == 0:
		return "space"
	}
	return ""
}
