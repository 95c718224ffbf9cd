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
		fan := p.face(top, picked)
		for _, card := range slices.Backward(pile.Cards[pile.Down : len(pile.Cards)-1]) {
			for row, side := range p.sliver(card) {
				fan[row] = side + fan[row]
			}
		}
		return fan
	}
	return p.face(top, picked)
}

// label names the first pile of a group, and shows whether it is picked up or can take a card.
func (p *painter) label(index int) string {
	place := p.Places[index]
	label := faint.Render(place.Name)
	switch {
	case p.group(index) != index:
		return ""
	case index == p.picked:
		label = bold.Render("[" + place.Name + "]")
	case p.targets[index]:
		label = accent.Bold(true).Render("▸" + place.Name + "◂")
	}
	switch place.Fan {
	case env.FansDown:
		return centre(label, cardColumns)
	case env.FansRight:
		return label + faint.Render(fmt.Sprint(" ", p.Piles[index].Size))
	}
	return label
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
	return block{p.edge(card, picked, false), ink.Render("      "), ink.Render("    " + fit(face.Suit, 2)), foot(ink, cardColumns)}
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
	return block{row(cmp.Or(face.Rank, face.Name)), row(face.Suit), row(""), foot(ink, fanColumns)}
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
	if !p.solid {
		return block{"╭────╮", "│" + centre(text, cardColumns-2) + "│", "│░░░░│", "╰────╯"}
	}
	blank, middle := cardBack.Render("      "), cardBack.Foreground(paper).Bold(true).Render(centre(text, cardColumns))
	return block{blank, middle, blank, foot(cardBack, cardColumns)}
}

// foot is the last row of a solid card, which is half as high as the others.
func foot(card lipgloss.Style, columns int) string {
	return plain.Foreground(card.GetBackground()).Render(strings.Repeat("▀", columns))
}
