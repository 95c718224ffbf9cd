package metro

import (
	"bytes"
	_ "embed"
	"regexp"
	"slices"

	"github.com/patience-rl/patience/internal/sheet"
	"github.com/patience-rl/patience/internal/usage"
)

// The size of a pack, and its limits.
const (
	PackSize  = 52
	maxLines  = 32
	maxPoints = 255
)

// Station is one card.
type Station struct {
	Name   string
	Lines  []string
	Points int
}

// Pack lists the stations. A card's number is its index.
type Pack []Station

//go:embed pack.csv
var builtinCSV []byte

// BuiltinPack returns a reconstruction of the Metro pack, whose real cards
// are not published: 52 stations of Zone 1, with one point for each line.
func BuiltinPack() Pack {
	pack, err := ReadPack("the built-in pack", bytes.NewReader(builtinCSV))
	if err != nil {
		panic(err) // the tests read the same embedded bytes
	}
	return pack
}

// lines returns the distinct lines, in order of first appearance.
func (p Pack) lines() []string {
	var lines []string
	for _, station := range p {
		for _, line := range station.Lines {
			if !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func (p Pack) check() error {
	if len(p) != PackSize {
		return usage.Errorf("the pack has %d stations, want %d", len(p), PackSize)
	}
	if n := len(p.lines()); n > maxLines {
		return usage.Errorf("the pack has %d lines, want at most %d; look for misspelt ones", n, maxLines)
	}
	if n := len(p.CSV()); n > maxCSVBytes {
		return usage.Errorf("the pack's names take %d bytes, want at most %d; shorten them", n, maxCSVBytes)
	}
	return nil
}

var finalBracket = regexp.MustCompile(`\s*\([^()]*\)$`)

// matches returns, for each card, the set of other cards that share a line with it.
func (p Pack) matches(joined bool) (sets [64]uint64) {
	key := func(line string) string {
		if joined {
			line = finalBracket.ReplaceAllString(line, "")
		}
		return sheet.Key(line)
	}
	served := map[string]uint64{}
	for card, station := range p {
		for _, line := range station.Lines {
			served[key(line)] |= 1 << card
		}
	}
	for card, station := range p {
		for _, line := range station.Lines {
			sets[card] |= served[key(line)] &^ (1 << card)
		}
	}
	return sets
}
