// Package tables words figures once, for the terminal and the page to draw. Start at [Table] and [Evaluation].
package tables

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/mitchellh/go-wordwrap"

	"github.com/patience-rl/patience/internal/plaintext"
)

const (
	// MaxWidth is the most columns that a table takes in a terminal.
	MaxWidth = 100
	gap      = 2
)

// Table is rows with the same number of cells. It may have a sentence above it.
type Table struct {
	Title string
	Rows  [][]string
}

// New starts a table with its headings.
func New(headings ...string) *Table { return &Table{Rows: [][]string{headings}} }

// Add adds a row, with each cell made fit to show.
func (t *Table) Add(cells ...any) {
	var row []string
	for _, cell := range cells {
		row = append(row, plaintext.Line(fmt.Sprint(cell)))
	}
	t.Rows = append(t.Rows, row)
}

// IsEmpty reports whether it has only its headings.
func (t *Table) IsEmpty() bool { return len(t.Rows) == 1 }

// IsTooWide reports whether String would have to wrap a cell.
func (t *Table) IsTooWide() bool {
	_, total := t.widths()
	return total > MaxWidth
}

// widths returns what each column needs, and the whole table.
func (t *Table) widths() (widths []int, total int) {
	for column := range t.Rows[0] {
		widths = append(widths, 0)
		for _, row := range t.Rows {
			widths[column] = max(widths[column], ansi.StringWidth(row[column]))
		}
		total += gap + widths[column]
	}
	return widths, total - gap
}

// String lays the table out. Where it would be too wide, its widest cells go on in further lines.
func (t *Table) String() string {
	if len(t.Rows) == 0 {
		return ""
	}
	widths, total := t.widths()
	for ; total > MaxWidth; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	lines := slices.Collect(strings.Lines(t.Title))
	for _, row := range t.Rows {
		var cells []string
		for column, cell := range row {
			cells = append(cells, lipgloss.PlaceHorizontal(widths[column]+gap, lipgloss.Left, Wrap(cell, widths[column])))
		}
		for line := range strings.SplitSeq(lipgloss.JoinHorizontal(lipgloss.Top, cells...), "\n") {
			lines = append(lines, strings.TrimRight(line, " "))
		}
	}
	return strings.Join(lines, "\n")
}

// Wrap breaks lines between words, or else within one. Unlike lipgloss, it keeps a --flag whole.
func Wrap(text string, width int) string {
	return ansi.Hardwrap(wordwrap.WrapString(text, uint(width)), width, true)
}
