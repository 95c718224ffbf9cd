package main

import (
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/mitchellh/go-wordwrap"
	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/tables"
)

const (
	// maxWidth is the most columns that a table takes.
	maxWidth = 100
	gap      = 2
)

// table is rows with the same number of cells, the first of them the heading.
type table [][]string

func (t *table) add(cells ...any) { *t = append(*t, tables.Row(cells...)) }

func (t table) isTooWide() bool {
	_, total := t.widths()
	return total > maxWidth
}

// widths returns what each column needs, and the whole table.
func (t table) widths() (widths []int, total int) {
	for column := range t[0] {
		widths = append(widths, 0)
		for _, row := range t {
			widths[column] = max(widths[column], ansi.StringWidth(row[column]))
		}
		total += gap + widths[column]
	}
	return widths, total - gap
}

// String lays the table out. Where it would be too wide, its widest cells go on in further lines.
func (t table) String() string {
	if len(t) == 0 {
		return ""
	}
	widths, total := t.widths()
	for ; total > maxWidth; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	var text strings.Builder
	for _, row := range t {
		var lines []string
		indent := 0
		for column, cell := range row {
			for i, part := range strings.Split(wrap(cell, widths[column]), "\n") {
				if i == len(lines) {
					lines = append(lines, "")
				}
				lines[i] += strings.Repeat(" ", max(indent-ansi.StringWidth(lines[i]), 0)) + part
			}
			indent += widths[column] + gap
		}
		for _, line := range lines {
			text.WriteString(strings.TrimRight(line, " ") + "\n")
		}
	}
	return text.String()
}

// wrap breaks lines between words, or else within one.
func wrap(text string, width int) string {
	return ansi.Hardwrap(wordwrap.WrapString(text, uint(width)), width, true)
}

func (t table) print(c *cli.Context) { _, _ = io.WriteString(c.App.Writer, t.String()) }
