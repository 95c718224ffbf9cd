package sheet

import (
	"errors"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var (
	errOpenQuote  = errors.New(`a cell opens a quote (") and never closes it`)
	errAfterQuote = errors.New(`text follows a cell's closing quote; write a quote inside a quoted cell twice ("")`)
)

// split cuts a row into trimmed cells, without the empty ones at its end. It
// calls more when a quoted cell runs past the line.
func split(line, delimiter string, more func() (string, bool)) (cells []string, err error) {
	isPadding := func(c rune) bool { return unicode.IsSpace(c) && c != rune(delimiter[0]) }
	budget := maxRowBytes
	for found := true; found; {
		var cell, after string
		if rest, quoted := strings.CutPrefix(strings.TrimLeftFunc(line, isPadding), `"`); quoted {
			if cell, line, err = unquote(rest, more, &budget); err != nil {
				return nil, err
			}
			after, line, found = strings.Cut(line, delimiter)
			if strings.TrimSpace(after) != "" {
				return nil, errAfterQuote
			}
		} else {
			cell, line, found = strings.Cut(line, delimiter)
		}
		cells = append(cells, unguard(strings.TrimSpace(cell)))
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells, nil
}

// unquote reads up to a closing quote, and takes further lines out of budget.
func unquote(line string, more func() (string, bool), budget *int) (cell, rest string, err error) {
	var text strings.Builder
	for {
		part, after, closed := strings.Cut(line, `"`)
		text.WriteString(part)
		switch {
		case closed && !strings.HasPrefix(after, `"`):
			return text.String(), after, nil
		case closed:
			text.WriteByte('"')
			line = after[1:]
		default:
			var ok bool
			line, ok = more()
			if !ok || *budget < len(line) {
				return "", "", errOpenQuote
			}
			*budget -= len(line) + 1
			text.WriteByte('\n')
		}
	}
}

// Guard keeps a spreadsheet from running a cell as a formula, by the usual
// apostrophe. A Reader takes it off again.
func Guard(cell string) string {
	if looksLikeFormula(cell) {
		return "'" + cell
	}
	return cell
}

func unguard(cell string) string {
	if looksLikeFormula(cell) {
		return strings.TrimPrefix(cell, "'")
	}
	return cell
}

// looksLikeFormula sees past apostrophes, so that Guard can be undone.
func looksLikeFormula(cell string) bool {
	return strings.IndexAny(strings.TrimLeft(cell, "'"), "=+-@") == 0
}

// Clean returns a name without stray spaces or invisible marks, and with its
// accents in one form.
func Clean(name string) string {
	visible := strings.Map(dropInvisible, strings.ToValidUTF8(name, "\ufffd"))
	return norm.NFC.String(strings.Join(strings.Fields(visible), " "))
}

// dropInvisible removes what copying and pasting leaves in text: byte order
// marks, soft hyphens, zero-width spaces and direction marks.
func dropInvisible(c rune) rune {
	switch c {
	case 0, '\ufeff', '\u00ad', '\u200b', '\u2060', '\u200e', '\u200f':
		return -1
	}
	return c
}

var sameSpelling = strings.NewReplacer(" ", "", "&", "and", "’", "'", "‘", "'", "–", "-", "—", "-")

// Key is equal for names that differ only in letter case, spacing, "&" for
// "and", or the shape of an apostrophe or a dash.
func Key(name string) string { return sameSpelling.Replace(strings.ToLower(Clean(name))) }
