package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
)

const (
	// maxCards is the most that a game can have.
	maxCards      = 256
	namedStations = 3
)

// Endings has a chart of how each agent's games ended.
func (s *section) Endings() panel {
	p := panel{Title: "How games end", About: "A bar is the share of games that ended that way, and a whisker its 95% interval. " +
		"The columns count the lost games by their cards placed: those to the right came closest to a win."}
	for _, o := range s.outcomes {
		games := total(o.Ends)
		about := fmt.Sprintf("%s: %s, with %.1f steps and %.1f cards placed on average",
			o.from.name, someOf(games, o.Episodes, "game"), share(int(o.Steps), games), share(int(o.CardsPlaced), games))
		c := newChart(o.player, about, "agent", "counted_by", "value", "games")
		c.add(bar{Name: "won", Colour: o.Colour, Value: o.WinRate, CI95: o.CI95}, o.Name, "end_reason", "won", o.Ends["won"])
		for _, reason := range slices.DeleteFunc(byCount(o.Ends), func(reason string) bool { return reason == "won" }) {
			c.add(bar{Name: label(reason), Colour: o.Colour, Value: share(o.Ends[reason], games)}, o.Name, "end_reason", label(reason), o.Ends[reason])
		}
		most := slices.Max(append(byCount(o.lost.Placed), s.Viewer.Total))
		for placed := range min(most, maxCards) + 1 {
			lost := o.lost.Placed[placed]
			c.Columns, c.Tallest = append(c.Columns, lost), max(c.Tallest, lost)
			if lost > 0 {
				c.Data = append(c.Data, []any{o.Name, "cards_placed_in_a_loss", placed, lost})
			}
		}
		p.Charts = append(p.Charts, c)
	}
	return p
}

// Blocking has a chart of the lines of the cards that ended each agent's lost games.
func (s *section) Blocking() panel {
	p := panel{Title: "Which lines block", About: "A lost game ends on a card that fits no pile. " +
		"A bar is the share of those cards that are on the line, and its tick the line's share of the whole pack."}
	pack := s.Viewer.Look
	for _, o := range s.outcomes {
		lost := total(o.lost.Blockers)
		if len(pack.Lines) == 0 || lost == 0 {
			continue
		}
		stuck, inPack, stations := map[int]int{}, map[int]int{}, map[string]int{}
		for card, face := range pack.Faces {
			if count := o.lost.Blockers[card]; count > 0 {
				stations[face.Name] += count
			}
			for _, line := range face.Lines {
				stuck[line] += o.lost.Blockers[card]
				inPack[line]++
			}
		}
		c := newChart(o.player, o.from.name+": "+someOf(lost, o.Episodes-o.Wins, "lost game"), "agent", "line", "blocked", "lost_games", "share_of_pack")
		for _, i := range byCount(stuck) {
			b := bar{Name: pack.Lines[i].Name, Colour: pack.Lines[i].Colour, Value: share(stuck[i], lost), Mark: share(inPack[i], len(pack.Faces))}
			c.add(b, o.Name, b.Name, stuck[i], lost, b.Mark)
		}
		var names []string
		for _, name := range byCount(stations)[:min(len(stations), namedStations)] {
			names = append(names, name+" "+percent(share(stations[name], lost)))
		}
		c.Note = "Most often stuck: " + strings.Join(names, ", ") + "."
		p.Charts = append(p.Charts, c)
	}
	shareAxis(p.Charts...)
	return p
}

// someOf says so if not all were counted.
func someOf(some, all int, noun string) string {
	if some < all {
		return grouped(some) + " of its " + match.Count(all, noun)
	}
	return match.Count(some, noun)
}

func total[K comparable](counts map[K]int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

// byCount returns the keys, that with the largest count first.
func byCount[K cmp.Ordered](counts map[K]int) []K {
	keys := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(keys, func(a, b K) int { return cmp.Compare(counts[b], counts[a]) })
	return keys
}
