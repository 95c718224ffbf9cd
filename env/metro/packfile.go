package metro

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/patience-rl/patience/internal/sheet"
	"github.com/patience-rl/patience/internal/usage"
)

// The limits of a pack's text. A game's id holds the whole pack.
const (
	maxFileMiB    = 1
	maxNameLength = 100
	maxCSVBytes   = 32 << 10
)

var packColumns = []string{"station", "lines", "points"}

// CSV writes the pack in the form that ReadPack reads. A name that a
// spreadsheet would run as a formula gets an apostrophe, which ReadPack drops.
func (p Pack) CSV() []byte {
	rows := [][]string{packColumns}
	for _, station := range p {
		rows = append(rows, []string{sheet.Guard(station.Name), sheet.Guard(strings.Join(station.Lines, "|")), strconv.Itoa(station.Points)})
	}
	var out bytes.Buffer
	_ = csv.NewWriter(&out).WriteAll(rows) // a Buffer cannot fail
	return out.Bytes()
}

// ReadPack reads a table with the columns station, lines and points, in which
// lines are separated by "|", as any editor or spreadsheet saves it. Names that
// differ only in letter case or spacing get one spelling. Errors begin with name.
func ReadPack(name string, r io.Reader) (Pack, error) {
	pack, fileLines, err := readStations(name, r)
	if err != nil {
		return nil, err
	}
	pack, card, err := pack.standard()
	switch {
	case err == nil:
		return pack, nil
	case card >= 0:
		return nil, usage.Errorf("%s line %d: %w", name, fileLines[card], err)
	}
	return nil, usage.Errorf("%s: %w", name, err)
}

// readStations returns the stations as they are written, and where each stands.
func readStations(name string, r io.Reader) (pack Pack, fileLines []int, err error) {
	file := sheet.NewReader(name, r, sheet.Limits{FileMiB: maxFileMiB, LineKiB: 256})
	header, err := findPackHeader(name, file)
	if err != nil {
		return nil, nil, err
	}
	for row := file.Row(header); row != nil; row = file.Row(header) {
		station, lines, points := row[header.Columns[0]], row[header.Columns[1]], row[header.Columns[2]]
		if len(row) > header.Width {
			return nil, nil, file.Errorf("the row has %d cells and the header %d; name every column, separate lines with |, and put a name that holds a comma in quotes", len(row), header.Width)
		}
		number, ok := parsePoints(points)
		if !ok {
			return nil, nil, file.Errorf("points of %.60q is %.20q, want a whole number from 0 to %d", station, points, maxPoints)
		}
		pack = append(pack, Station{station, strings.Split(lines, "|"), number})
		fileLines = append(fileLines, file.Line())
	}
	return pack, fileLines, file.Err()
}

func findPackHeader(name string, file *sheet.Reader) (*sheet.Header, error) {
	var nearMiss error
	for titles := 0; titles < sheet.MaxTitleLines && file.Next(); titles++ {
		if header, err := file.Header(packColumns...); header != nil || err != nil {
			return header, err
		}
		var missing []string
		for _, column := range packColumns {
			if header, err := file.Header(column); header == nil && err == nil {
				missing = append(missing, column)
			}
		}
		if nearMiss == nil && len(missing) < len(packColumns) {
			nearMiss = file.Errorf("the header has no column %s; want station,lines,points", strings.Join(missing, " or "))
		}
	}
	return nil, cmp.Or(file.Err(), nearMiss, usage.Errorf("%s has no header; want station,lines,points on line 1, above the stations", name))
}

// A spreadsheet may write 3 as 3.0, 3,00 or 3E+00; but 3,000 could be three thousand.
var decimal = regexp.MustCompile(`^\+?[0-9]+([.,][0-9]{0,2})?([eE]\+?[0-9]+)?$`)

func parsePoints(text string) (int, bool) {
	points, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil || !decimal.MatchString(text) || points > maxPoints {
		return 0, false
	}
	return int(points), points == math.Trunc(points)
}

func checkName(kind, name string) error {
	if utf8.RuneCountInString(name) > maxNameLength {
		return usage.Errorf("the name of %s %.30q… is longer than %d characters", kind, name, maxNameLength)
	}
	return nil
}
