package value

import (
	"cmp"
	"math"
	"slices"

	"github.com/patience-rl/patience/env"
)

// Candidate is a line, with its actions.
type Candidate struct {
	Line
	Actions []env.Action
}

// Shortlist finds the best few lines of a position. One that stops at a draw of known
// cards runs on, by a beam search, until a new card shows or the game ends.
type Shortlist struct {
	*Ranker
	// Positions bounds each listing, and Most the lines that are kept.
	Positions, Most int

	kept, next, spare []*Candidate
	places            []int
}

// mostKnownDraws bounds the search through a stock that may be passed through very often.
const mostKnownDraws = 32

// Find returns the lines, the best first. They last until the next call. It keeps those that trail by at most
// margin times the best one's Openness. The only line of a position has no value unless that is wanted.
func (s *Shortlist) Find(view env.View, margin float64, wantsValue bool) ([]*Candidate, error) {
	s.spare, s.next = append(s.spare, s.kept...), s.next[:0]
	s.kept = s.kept[:0]
	count := s.List(view, s.Positions)
	err := s.extend(&Candidate{}, count, margin, wantsValue)
	s.keepBest(margin)
	isPaused := func(c *Candidate) bool { return c.End.Shows() == 0 && !c.End.Final() }
	for draws := 0; (count > 1 || wantsValue) && err == nil && draws < mostKnownDraws && slices.ContainsFunc(s.kept, isPaused); draws++ {
		for _, c := range s.kept {
			if isPaused(c) {
				err = cmp.Or(err, s.extend(c, s.ListAfter(c.End, nil, s.Positions), margin, true))
				s.spare = append(s.spare, c)
			} else {
				s.next = append(s.next, c)
			}
		}
		s.keepBest(margin)
	}
	return s.kept, err
}

// Openness is 1 in an even game for the win, and 0 in one that is decided. Differences between lines scale with it.
func Openness(line *Line) float64 {
	least, most := line.End.Bounds()
	toCome := line.Value - line.Reward
	return float64(2 * math.Sqrt(max(float64((toCome-least)*(most-toCome)), 0)))
}

func floorOf(best *Line, margin float64) float64 {
	if math.IsInf(margin, 1) {
		return -margin
	}
	return best.Value - float64(margin*Openness(best))
}

// extend goes on from a candidate by the best lines of the latest listing.
func (s *Shortlist) extend(from *Candidate, count int, margin float64, wantsValue bool) error {
	lines, err := s.RankAlone(count, wantsValue)
	s.places = bestPlaces(s.places, lines, s.Most)
	floor := floorOf(&lines[s.places[0]], margin)
	for _, place := range s.places {
		if lines[place].Value < floor {
			break
		}
		if len(s.spare) == 0 {
			s.spare = append(s.spare, &Candidate{Line: s.NewLine()})
		}
		c := s.spare[len(s.spare)-1]
		s.next, s.spare = append(s.next, c), s.spare[:len(s.spare)-1]
		c.CopyFrom(&lines[place])
		c.Reward, c.Value = from.Reward+c.Reward, from.Reward+c.Value
		c.Actions = s.Actions(append(c.Actions[:0], from.Actions...), place)
	}
	return err
}

func (s *Shortlist) keepBest(margin float64) {
	SortByValue(s.next)
	s.kept = s.kept[:0]
	floor := floorOf(&s.next[0].Line, margin)
	for _, c := range s.next {
		endsAlike := func(other *Candidate) bool { return other.End.Key() == c.End.Key() }
		if len(s.kept) == s.Most || c.Value < floor || slices.ContainsFunc(s.kept, endsAlike) {
			s.spare = append(s.spare, c)
		} else {
			s.kept = append(s.kept, c)
		}
	}
	s.next = s.next[:0]
}

// SortByValue puts the best first, and keeps the order of those that tie.
func SortByValue(candidates []*Candidate) {
	slices.SortStableFunc(candidates, func(a, b *Candidate) int { return cmp.Compare(b.Value, a.Value) })
}
