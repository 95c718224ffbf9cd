package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/metro"
)

// maxCards is the most that a game can have.
const maxCards = 256

// losses tallies where lost games stopped.
type losses struct {
	// games counts all that were added, and count the lost ones.
	games, count int
	placed       [maxCards + 1]int
	// stuck counts, in Metro Solo, the games that each card ended by fitting no pile.
	stuck [metro.PackSize]int

	game env.Game
	// order is the field that numbers the Playing Pile from its top, if the game has it.
	order env.Field
}

// newLosses takes a game that may be nil.
func newLosses(game env.Game) *losses {
	l := &losses{game: game}
	if game, ok := game.(*metro.Game); ok {
		fields := game.Spec().Fields
		l.order = fields[slices.IndexFunc(fields, func(f env.Field) bool { return f.Name == "order" })]
	}
	return l
}

func (l *losses) add(won bool, placed int, observation []uint8) {
	if l.games++; won {
		return
	}
	l.count++
	l.placed[min(max(placed, 0), maxCards)]++
	if end := l.order.Offset + l.order.Length; end <= len(observation) {
		if card := slices.Index(observation[l.order.Offset:end], 1); card >= 0 {
			l.stuck[card]++
		}
	}
}

func (l *losses) addState(state env.State) {
	view, observation := l.game.NewView(), make([]uint8, l.game.Spec().ObservationSize())
	state.ViewInto(view)
	view.Encode(observation)
	l.add(state.Status() == env.Won, state.Placed(), observation)
}

// ending is how one agent's games ended.
type ending struct {
	winRate
	Source string
	// Length and Progress are the mean steps and cards placed.
	Length, Progress string
	Reasons          []slice
	// Causes says what the solver made of the losses, if it was asked.
	Causes string
	// Placed is a histogram of the cards placed in Lost games, from 0 to MostPlaced.
	Placed           []slice
	Lost, MostPlaced int
	// Sampled is the number of games looked at for it, if not all.
	Sampled int
}

// slice is a labelled part of a bar, or one bar of a histogram.
type slice struct {
	Name        string
	Count       int
	From, Width float64
	Height      float64
}

var reasons = []string{env.Won.String(), env.Stuck.String(), env.Resigned.String(), env.Truncated.String(), "other"}

func knownReason(reason string) string {
	if i := slices.Index(reasons, reason); i >= 0 {
		return reasons[i]
	}
	return reasons[len(reasons)-1]
}

// addEnding takes losses that may be nil.
func (s *section) addEnding(row winRate, source string, lost *losses) {
	mean := func(total int64) string { return fmt.Sprintf("%.1f", float64(total)/float64(max(row.Episodes, 1))) }
	e := ending{winRate: row, Source: source, Length: mean(row.Steps), Progress: mean(row.CardsPlaced), Causes: causes(row.Review)}
	from := 0.0
	for _, reason := range reasons {
		if count := row.Ends[reason]; count > 0 {
			part := slice{Name: reason, Count: count, From: from, Width: share(count, row.Episodes)}
			e.Reasons, from = append(e.Reasons, part), from+part.Width
		}
	}
	if lost != nil && lost.count > 0 {
		e.Lost, e.Placed = lost.count, lost.histogram()
		if e.MostPlaced = len(e.Placed) - 1; lost.games < row.Episodes {
			e.Sampled = lost.games
		}
		s.addBlocking(row.Agent, source, lost)
	}
	s.Endings = append(s.Endings, e)
}

func causes(review *eval.Review) string {
	if review == nil {
		return ""
	}
	var parts []string
	for _, cause := range slices.Sorted(maps.Keys(review.Losses)) {
		parts = append(parts, label(strings.ReplaceAll(string(cause), "_", " "))+" "+grouped(review.Losses[cause]))
	}
	return strings.Join(parts, ", ")
}

func (l *losses) histogram() (bars []slice) {
	most := maxCards
	for most > 0 && l.placed[most] == 0 {
		most--
	}
	if l.game != nil {
		most = max(most, l.game.Spec().CardsToPlace)
	}
	tallest := slices.Max(l.placed[:])
	for placed, count := range l.placed[:most+1] {
		bars = append(bars, slice{match.Count(placed, "card"), count, share(placed, most+1), 0.82 * share(1, most+1), share(count, tallest)})
	}
	return bars
}

// blocking is which lines the cards were on that ended an agent's lost games.
type blocking struct {
	Agent, Source string
	Lost          int
	Lines         []blockingLine
	Stations      string
}

type blockingLine struct {
	match.Line
	// Stuck is the share of lost games whose last card is on the line, and
	// InPack the share of all stations that are.
	Stuck, InPack float64
}

const namedStations = 3

func (s *section) addBlocking(agent, source string, lost *losses) {
	pack := s.Viewer.Pack
	if pack.Kind != match.Metro || lost.count == 0 {
		return
	}
	b := blocking{Agent: label(agent), Source: source, Lost: lost.count}
	for _, line := range pack.Lines {
		b.Lines = append(b.Lines, blockingLine{Line: line})
	}
	var cards []int
	for card, face := range pack.Faces {
		for _, line := range face.Lines {
			b.Lines[line].Stuck += share(lost.stuck[card], lost.count)
			b.Lines[line].InPack += share(1, len(pack.Faces))
		}
		if lost.stuck[card] > 0 {
			cards = append(cards, card)
		}
	}
	slices.SortStableFunc(b.Lines, func(x, y blockingLine) int { return cmp.Compare(y.Stuck, x.Stuck) })
	slices.SortStableFunc(cards, func(x, y int) int { return lost.stuck[y] - lost.stuck[x] })
	var names []string
	for _, card := range cards[:min(len(cards), namedStations)] {
		names = append(names, pack.Faces[card].Name+" "+percent(share(lost.stuck[card], lost.count)))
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
