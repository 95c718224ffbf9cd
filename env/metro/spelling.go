package metro

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/patience-rl/patience/internal/sheet"
	"github.com/patience-rl/patience/internal/usage"
)

// spellings maps a name's sheet.Key to the way that it is written.
type spellings map[string]string

var builtinSpellings = sync.OnceValues(func() (stations, lines spellings) {
	stations, lines = spellings{}, spellings{}
	pack, _, _ := readStations("", bytes.NewReader(builtinCSV)) // BuiltinPack reports an error
	for _, station := range pack {
		stations[sheet.Key(station.Name)] = station.Name
		for _, line := range station.Lines {
			lines[sheet.Key(line)] = line
		}
	}
	return stations, lines
})

// standard checks a pack and returns the one form that all its untidy copies
// share, and so their game's id. With an error comes the card at fault, or -1.
func (p Pack) standard() (pack Pack, card int, err error) {
	stationNames, _ := builtinSpellings()
	lineNames := p.lineSpellings()
	cards := map[string]int{}
	for card, station := range p {
		key := sheet.Key(station.Name)
		station.Name = cmp.Or(stationNames[key], sheet.Clean(station.Name))
		if first, twice := cards[key]; twice {
			return nil, card, usage.Errorf("station %.60q stands twice, as cards %d and %d; give each card its own name", station.Name, first, card)
		}
		cards[key] = card
		if station.Lines, err = lineNames.spell(station.Lines); err == nil {
			err = station.check()
		}
		if err != nil {
			return nil, card, err
		}
		pack = append(pack, station)
	}
	return pack, -1, pack.check()
}

func (s Station) check() error {
	switch {
	case s.Name == "":
		return usage.Errorf("a station has no name")
	case len(s.Lines) == 0:
		return usage.Errorf("station %.60q has no lines; want at least one, as in Circle|District", s.Name)
	case s.Points < 0 || s.Points > maxPoints:
		return usage.Errorf("points of %.60q is %d, want a whole number from 0 to %d", s.Name, s.Points, maxPoints)
	}
	err := checkName("station", s.Name)
	for _, line := range s.Lines {
		err = cmp.Or(err, checkName("line", line))
	}
	return err
}

// lineSpellings takes the built-in pack's spelling of a line, or else this pack's commonest.
func (p Pack) lineSpellings() spellings {
	names, uses := spellings{}, map[string]int{}
	for _, station := range p {
		for _, line := range station.Lines {
			line, key := sheet.Clean(line), sheet.Key(line)
			if key == "" {
				continue
			}
			uses[line]++
			if uses[line] > uses[names[key]] {
				names[key] = line
			}
		}
	}
	_, builtin := builtinSpellings()
	maps.Copy(names, builtin)
	return names
}

// spell returns a station's lines in alphabetical order, each once.
func (s spellings) spell(written []string) (lines []string, err error) {
	for _, line := range written {
		// People also write "Circle, District" and "Circle/District".
		var known []string
		parts := strings.FieldsFunc(sheet.Key(line), func(c rune) bool { return strings.ContainsRune(",;/|", c) })
		for _, part := range parts {
			if name, ok := s[part]; ok {
				known = append(known, name)
			}
		}
		switch {
		case len(known) == len(parts):
			lines = append(lines, known...)
		case len(known) > 0 || strings.Contains(line, "|"):
			return nil, usage.Errorf("%.60q could be one line or several; separate lines with |, as in Circle|District", line)
		default:
			lines = append(lines, s[sheet.Key(line)])
		}
	}
	slices.SortFunc(lines, func(a, b string) int { return cmp.Compare(sheet.Key(a), sheet.Key(b)) })
	return slices.Compact(lines), nil
}

// Warnings implements env.Warner, for what is allowed in a pack but is probably a typing mistake.
func (g *Game) Warnings() (warnings []string) {
	p := g.rules.Pack
	for _, line := range p.lines() {
		isOn := func(s Station) bool { return slices.Contains(s.Lines, line) }
		if first := slices.IndexFunc(p, isOn); !slices.ContainsFunc(p[first+1:], isOn) {
			warnings = append(warnings, fmt.Sprintf("in the pack, only one station, %q, is on the line %q; is the line misspelt?", p[first].Name, line))
		}
	}
	return warnings
}
