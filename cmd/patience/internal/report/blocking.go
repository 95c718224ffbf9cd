package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/patience-rl/patience/env"
)

// blocking is which lines the cards were on that ended an agent's lost games.
type blocking struct {
	Player   *player
	Source   string
	Lost     int
	Lines    []blockingLine
	Stations string
}

type blockingLine struct {
	env.Line
	// Stuck is the share of lost games whose last card is on the line, and
	// InPack the share of all stations that are.
	Stuck, InPack float64
}

const namedStations = 3

func (s *section) addBlocking(of *player, source string, blockers map[int]int) {
	pack, lost := s.Viewer.Look, total(blockers)
	if len(pack.Lines) == 0 || lost == 0 {
		return
	}
	b := blocking{Player: of, Source: source, Lost: lost}
	for _, line := range pack.Lines {
		b.Lines = append(b.Lines, blockingLine{Line: line})
	}
	var cards []int
	for card, face := range pack.Faces {
		for _, line := range face.Lines {
			b.Lines[line].Stuck += share(blockers[card], lost)
			b.Lines[line].InPack += share(1, len(pack.Faces))
		}
		if blockers[card] > 0 {
			cards = append(cards, card)
		}
	}
	slices.SortStableFunc(b.Lines, func(x, y blockingLine) int { return cmp.Compare(y.Stuck, x.Stuck) })
	slices.SortStableFunc(cards, func(x, y int) int { return blockers[y] - blockers[x] })
	var names []string
	for _, card := range cards[:min(len(cards), namedStations)] {
		names = append(names, pack.Faces[card].Name+" "+percent(share(blockers[card], lost)))
	}
	b.Stations = strings.Join(names, ", ")
	s.Blocking = append(s.Blocking, b)
}

// Shares returns the axis of all the charts of blocking lines.
func (s *section) Shares() axis {
	high := 0.0
	for _, b := range s.Blocking {
		for _, line := range b.Lines {
			high = max(high, line.Stuck, line.InPack)
		}
	}
	return axis{high: 1.02 * high}
}
