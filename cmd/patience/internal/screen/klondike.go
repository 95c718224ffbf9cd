package screen

import (
	"fmt"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env/klondike"
)

const (
	cardColumns = 6
	cardRows    = 4
	pileColumns = cardColumns + 1
	// upperRows hold the stock, the waste and the foundations, with their labels.
	upperRows = cardRows + 2
	// A pile has one row for its number, and needs 14 more at its longest.
	pileRows     = tableRows - upperRows - 1
	boardColumns = 1 + klondike.Piles*pileColumns
	fanColumns   = 3
)

func (p *painter) klondike(panel func(columns, rows int) block) block {
	upper := []block{block{}.sized(1, upperRows), p.stock().sized(pileColumns, upperRows), p.waste().sized(2*pileColumns, upperRows), p.foundations()}
	lower := []block{block{}.sized(1, 1+pileRows)}
	for i := range klondike.Piles {
		label := centre(p.label(strconv.Itoa(i+1), match.Tableau+i), cardColumns)
		lower = append(lower, append(block{label}, p.pile(match.Tableau+i)...).sized(pileColumns, 1+pileRows))
	}
	board := append(beside(upper...), beside(lower...)...)
	const panelColumns = width - boardColumns - 2
	return beside(board.sized(boardColumns+1, tableRows), append(block{""}, panel(panelColumns, tableRows-1)...).sized(panelColumns, tableRows))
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

func (p *painter) stock() block {
	size := p.Piles[match.Stock].Size
	b := block{"", faint.Render("stock")}
	switch {
	case size > 0:
		return append(b, p.back(strconv.Itoa(size))...)
	case p.Redeals == klondike.Unlimited:
		return append(b, outline("↻", cardColumns, cardRows)...)
	case p.Redeals > 0:
		return append(b, outline(fmt.Sprint("↻", p.Redeals), cardColumns, cardRows)...)
	}
	return append(b, outline("", cardColumns, cardRows)...)
}

func (p *painter) waste() block {
	waste := p.Piles[match.Waste]
	label := block{"", p.label("waste", match.Waste) + faint.Render(fmt.Sprint(" ", waste.Size))}
	top, ok := waste.Top()
	if !ok {
		return append(label, outline("", cardColumns, cardRows)...)
	}
	var fan []block
	for _, card := range waste.Cards[:len(waste.Cards)-1] {
		fan = append(fan, p.sliver(card))
	}
	return append(label, beside(append(fan, p.face(top, p.picked == match.Waste))...)...)
}

func (p *painter) foundations() block {
	var all []block
	for suit := range 4 {
		b := outline(p.pack.Faces[suit].Suit, cardColumns, cardRows)
		if top, ok := p.Piles[match.Foundations+suit].Top(); ok {
			b = p.face(top, false)
		}
		all = append(all, b.sized(pileColumns, cardRows))
	}
	return append(block{"", p.label("foundations", match.Foundations)}, beside(all...)...).sized(4*pileColumns, upperRows)
}

// pile draws a row for each covered card. One that is too long has its
// face-down cards counted in one row, and then its top card cut short.
func (p *painter) pile(index int) block {
	pile := p.Piles[index]
	top, ok := pile.Top()
	if !ok {
		return outline("K", cardColumns, cardRows)
	}
	var b block
	if pile.Down > 0 && pile.Size-1+cardRows > pileRows {
		b = block{p.backEdge(fmt.Sprint("×", pile.Down))}
	} else {
		for _, card := range pile.Cards[:pile.Down] {
			b = append(b, p.backEdge(p.name(card)))
		}
	}
	for _, card := range pile.Cards[pile.Down : pile.Size-1] {
		b = append(b, p.edge(card, p.picked == index, true))
	}
	return append(b, p.face(top, p.picked == index)...)
}

func (p *painter) name(card int) string {
	if card == match.Hidden {
		return ""
	}
	return p.pack.Faces[card].Name
}

func (p *painter) ink(card int, picked bool) lipgloss.Style {
	style := bold.Foreground(blackInk).Background(paper)
	if p.pack.Faces[card].Red {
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
	if p.pack.Faces[card].Red {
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
	face := p.pack.Faces[card]
	if !p.solid {
		return block{p.edge(card, picked, false), "│    │", "│   " + p.pen(card, false).Render(face.Suit) + "│", "╰────╯"}
	}
	ink := p.ink(card, picked)
	foot := plain.Foreground(ink.GetBackground()).Render("▀▀▀▀▀▀")
	return block{p.edge(card, picked, false), ink.Render("      "), ink.Render("    " + face.Suit + " "), foot}
}

// sliver draws the left side of a card in the waste's fan.
func (p *painter) sliver(card int) block {
	face := p.pack.Faces[card]
	if !p.solid {
		pen := p.pen(card, false)
		return block{"╭──", "│" + pen.Render(fit(face.Rank, 2)), "│" + pen.Render(face.Suit) + " ", "╰──"}
	}
	ink := p.ink(card, false)
	rim := plain.Foreground(faint.GetForeground()).Background(ink.GetBackground()).Render("▕")
	row := func(text string) string { return ink.Render(fit(text, fanColumns-1)) + rim }
	return block{row(face.Rank), row(face.Suit), row(""), plain.Foreground(ink.GetBackground()).Render("▀▀▀")}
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

func (p *painter) back(text string) block { return p.sizedBack(text, cardColumns, cardRows) }

// sizedBack draws a face-down card with a text in the middle.
func (p *painter) sizedBack(text string, columns, rows int) block {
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

// klondikeKeyAt returns the key that a click on the table stands for.
func klondikeKeyAt(x, y int) string {
	switch column := (x - 1) / pileColumns; {
	case column >= klondike.Piles:
		return ""
	case y >= upperRows:
		return strconv.Itoa(column + 1)
	default:
		return [...]string{"space", "w", "w", "f", "f", "f", "f"}[column]
	}
}
