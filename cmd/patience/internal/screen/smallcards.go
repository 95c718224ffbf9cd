package screen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/patience-rl/patience/env"
)

const (
	smallColumns = 7 // of the grid
	cardColumns  = 6
	cardRows     = 4
	pileColumns  = cardColumns + 1
	// upperRows hold the upper row of the grid, with its labels.
	upperRows = cardRows + 2
	// A pile has one row for its number, and needs 14 more at its longest.
	pileRows     = tableRows - upperRows - 1
	boardColumns = 1 + smallColumns*pileColumns
	fanColumns   = 3
)

// smallTable draws two rows of playing cards, with the panel to their right.
func (p *painter) smallTable(panel func(columns, rows int) block) block {
	board := slices.Concat(block{""}, p.smallRow(0, cardRows), p.smallRow(1, pileRows))
	const panelColumns = width - boardColumns - 2
	return beside(board.sized(boardColumns+1, tableRows), append(block{""}, panel(panelColumns, tableRows-1)...).sized(panelColumns, tableRows))
}

// smallRow draws a line of labels, and under it the piles of one row of the grid.
func (p *painter) smallRow(row, rows int) block {
	labels, piles := "", make(block, rows)
	for _, index := range p.placesIn(row) {
		place := p.Places[index]
		left := 1 + place.Column*pileColumns
		pile := p.smallPile(index)
		for i, line := range pile[:min(len(pile), rows)] {
			piles[i] = fit(piles[i], left) + line
		}
		if p.group(index) != index {
			continue
		}
		label := p.label(place.Name, index)
		switch place.Fan {
		case env.FansDown:
			label = centre(label, cardColumns)
		case env.FansRight:
			label += faint.Render(fmt.Sprint(" ", p.Piles[index].Size))
		}
		labels = fit(labels, left) + label
	}
	return append(block{labels}, piles...)
}

func (p *painter) smallPile(index int) block {
	pile, picked := p.Piles[index], p.picked == p.group(index)
	top, isFaceUp := pile.Top()
	switch fan := p.Places[index].Fan; {
	case pile.Size == 0:
		return outline(pile.Mark, cardColumns, cardRows)
	case !isFaceUp:
		return p.back(strconv.Itoa(pile.Size))
	case fan == env.FansDown:
		return append(p.covered(pile, picked), p.face(top, picked)...)
	case fan == env.FansRight:
		var cards []block
		for _, card := range pile.Cards[pile.Down : len(pile.Cards)-1] {
			cards = append(cards, p.sliver(card))
		}
		return beside(append(cards, p.face(top, picked))...)
	}
	return p.face(top, picked)
}

// label names a pile, and shows whether it is picked up or can take a card.
func (p *painter) label(text string, pile int) string {
	switch {
	case pile == p.picked:
		return bold.Render("[" + text + "]")
	case p.targets[pile]:
		return accent.Bold(true).Render("▸" + text + "◂")
	}
	return faint.Render(text)
}

// covered draws a row for each card under the top one. A pile that is too long
// has its face-down cards counted in one row, and then its top card cut short.
func (p *painter) covered(pile env.Pile, picked bool) (b block) {
	if pile.Down > 0 && len(pile.Cards)-1+cardRows > pileRows {
		b = block{p.backEdge(fmt.Sprint("×", pile.Down))}
	} else {
		for _, card := range pile.Cards[:pile.Down] {
			b = append(b, p.backEdge(p.name(card)))
		}
	}
	for _, card := range pile.Cards[pile.Down : len(pile.Cards)-1] {
		b = append(b, p.edge(card, picked, true))
	}
	return b
}

func (p *painter) name(card int) string {
	if card == env.NoCard {
		return ""
	}
	return ansi.Truncate(p.Faces[card].Name, cardColumns-2, "")
}

func (p *painter) ink(card int, picked bool) lipgloss.Style {
	style := bold.Foreground(blackInk).Background(paper)
	if p.Faces[card].Red {
		style = style.Foreground(redInk)
	}
	if picked || card == p.marked {
		style = style.Background(marked)
	}
	return style
}

// pen is ink for a card that is only outlined.
func (p *painter) pen(card int, picked bool) lipgloss.Style {
	style := bold.Reverse(picked || card == p.marked)
	if p.Faces[card].Red {
		return style.Foreground(redInk)
	}
	return style
}

// padded fills text out to a number of columns with a pattern.
func padded(text, pattern string, columns int) string {
	return text + strings.Repeat(pattern, max(columns-lipgloss.Width(text), 0))
}

// edge draws a card's first row, which is all that shows of a covered one.
func (p *painter) edge(card int, picked, covered bool) string {
	if !p.solid {
		return "╭" + padded(p.pen(card, picked).Render(p.name(card)), "─", cardColumns-2) + "╮"
	}
	return p.ink(card, picked).Underline(covered).Render(fit(" "+p.name(card), cardColumns))
}

func (p *painter) face(card int, picked bool) block {
	face := p.Faces[card]
	if !p.solid {
		return block{p.edge(card, picked, false), "│    │", "│   " + p.pen(card, false).Render(fit(face.Suit, 1)) + "│", "╰────╯"}
	}
	ink := p.ink(card, picked)
	foot := plain.Foreground(ink.GetBackground()).Render("▀▀▀▀▀▀")
	return block{p.edge(card, picked, false), ink.Render("      "), ink.Render("    " + fit(face.Suit, 2)), foot}
}

// sliver draws the left side of a card in a fan.
func (p *painter) sliver(card int) block {
	face := p.Faces[card]
	if !p.solid {
		pen := p.pen(card, false)
		return block{"╭──", "│" + pen.Render(fit(cmp.Or(face.Rank, face.Name), 2)), "│" + pen.Render(fit(face.Suit, 1)) + " ", "╰──"}
	}
	ink := p.ink(card, false)
	rim := plain.Foreground(faint.GetForeground()).Background(ink.GetBackground()).Render("▕")
	row := func(text string) string { return ink.Render(fit(text, fanColumns-1)) + rim }
	return block{row(cmp.Or(face.Rank, face.Name)), row(face.Suit), row(""), plain.Foreground(ink.GetBackground()).Render("▀▀▀")}
}

func (p *painter) backEdge(text string) string {
	switch {
	case !p.solid:
		return "╭" + padded(text, "░", cardColumns-2) + "╮"
	case text == "":
		return cardBack.Underline(true).Render(fit("", cardColumns))
	}
	return cardBack.Foreground(paper).Underline(true).Render(fit(" "+text, cardColumns))
}

// back draws a face-down card with a text in the middle.
func (p *painter) back(text string) block {
	const columns, rows = cardColumns, cardRows
	b := make(block, rows)
	inner := columns - 2
	for row := range b {
		switch middle := row == (rows-1)/2; {
		case p.solid && row == rows-1:
			b[row] = plain.Foreground(cardBack.GetBackground()).Render(padded("", "▀", columns))
		case p.solid && middle:
			b[row] = cardBack.Foreground(paper).Bold(true).Render(centre(text, columns))
		case p.solid:
			b[row] = cardBack.Render(fit("", columns))
		case row == 0:
			b[row] = "╭" + padded("", "─", inner) + "╮"
		case row == rows-1:
			b[row] = "╰" + padded("", "─", inner) + "╯"
		case middle:
			b[row] = "│" + centre(text, inner) + "│"
		default:
			b[row] = "│" + padded("", "░", inner) + "│"
		}
	}
	return b
}
