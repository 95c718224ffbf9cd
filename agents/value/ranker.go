package value

import (
	"cmp"

	"github.com/patience-rl/patience/env"
)

// Line is where a line ends, and the Reward on the way. Its Value is that reward and all that is still to come.
type Line struct {
	End           env.Afterstate
	Reward, Value float64
}

// CopyFrom shares no memory with src.
func (l *Line) CopyFrom(src *Line) {
	l.End.CopyFrom(src.End)
	l.Reward, l.Value = src.Reward, src.Value
}

// IsDecided reports whether the rest of the game can make no difference.
func (l *Line) IsDecided() bool {
	least, most := l.End.Bounds()
	return least == most
}

// Best returns the place of the line with the highest value, the first if several tie.
func Best(lines []Line) int {
	best := 0
	for i := range lines {
		if lines[i].Value > lines[best].Value {
			best = i
		}
	}
	return best
}

// Ranker values lines, on one goroutine. It gathers those of many positions, to ask its
// model in full batches: call Reset, then Add after each listing, then Rank, and then Lines.
type Ranker struct {
	env.Lister
	model    Model
	evaluate Evaluate

	// The first count lines are in use. The others keep their memory.
	lines []Line
	count int
	// asked holds the ends that wait for the model, and askers their lines.
	asked  []env.Afterstate
	askers []int
	values []float64
	err    error

	// known is nil unless Remember was called. Only its entries of this era count.
	known []knownValue
	era   uint64
}

type knownValue struct {
	key, era uint64
	value    float64
}

// Listing is the place of one position's lines in a Ranker.
type Listing struct{ from, to int }

// NewRanker returns one that uses the model's weights as they are.
func (m Model) NewRanker() *Ranker {
	return &Ranker{Lister: m.Afterstates.NewLister(), model: m, evaluate: m.NewEvaluate(), values: make([]float64, max(m.BatchSize, 1))}
}

// NewLine returns one to copy into.
func (r *Ranker) NewLine() Line { return Line{End: r.model.Afterstates.NewAfterstate()} }

// Together is how many positions are best ranked at once.
func (r *Ranker) Together() int { return 4*len(r.values) - 3 }

// Remember forgets all values, and keeps those to come. That pays where many lines meet again.
func (r *Ranker) Remember() {
	if r.known == nil {
		r.known = make([]knownValue, 1<<13)
	}
	r.era++
}

// Reset drops all lines.
func (r *Ranker) Reset() { r.count, r.err = 0, nil }

// Add takes the count lines of the latest listing. A position's only line needs
// no value to be chosen, so it gets none but its reward unless that is wanted.
func (r *Ranker) Add(count int, wantsValue bool) Listing {
	from := r.count
	for i := range count {
		if r.count == len(r.lines) {
			r.lines = append(r.lines, r.NewLine())
		}
		line := &r.lines[r.count]
		line.Reward = r.End(line.End, i)
		line.Value = line.Reward
		if count > 1 || wantsValue {
			r.ask(r.count)
		}
		r.count++
		if r.model.GoodEnough > 0 && line.Value >= r.model.GoodEnough {
			break
		}
	}
	return Listing{from, r.count}
}

func (r *Ranker) ask(at int) {
	line := &r.lines[at]
	if least, most := line.End.Bounds(); least == most {
		line.Value += least
		return
	}
	if r.known != nil {
		if known, key := r.entry(line.End); known.key == key && known.era == r.era {
			line.Value += known.value
			return
		}
	}
	r.asked, r.askers = append(r.asked, line.End), append(r.askers, at)
	if len(r.asked) == len(r.values) {
		r.flush()
	}
}

func (r *Ranker) entry(end env.Afterstate) (*knownValue, uint64) {
	key := end.Key()
	return &r.known[key%uint64(len(r.known))], key
}

func (r *Ranker) flush() {
	if len(r.asked) > 0 && r.err == nil {
		r.err = r.evaluate(r.values[:len(r.asked)], r.asked)
	}
	for i, at := range r.askers {
		r.lines[at].Value += r.values[i]
		if r.known != nil && r.err == nil {
			known, key := r.entry(r.asked[i])
			*known = knownValue{key, r.era, r.values[i]}
		}
	}
	r.asked, r.askers = r.asked[:0], r.askers[:0]
}

// Rank values all that was added, and returns any error of the model's since Reset.
func (r *Ranker) Rank() error {
	r.flush()
	return r.err
}

// Lines returns a position's lines in the lister's order. They last until Reset.
func (r *Ranker) Lines(l Listing) []Line { return r.lines[l.from:l.to] }

// RankAlone is all of those calls for the latest listing.
func (r *Ranker) RankAlone(count int, wantsValue bool) ([]Line, error) {
	r.Reset()
	listing := r.Add(count, wantsValue)
	return r.Lines(listing), r.Rank()
}

// bestPlaces overwrites dst with the places of the best few lines, the best first.
func bestPlaces(dst []int, lines []Line, most int) []int {
	dst = dst[:0]
	for i := range lines {
		at := len(dst)
		for at > 0 && cmp.Less(lines[dst[at-1]].Value, lines[i].Value) {
			at--
		}
		if at < most {
			dst = append(dst[:min(len(dst), most-1)], 0)
			copy(dst[at+1:], dst[at:])
			dst[at] = i
		}
	}
	return dst
}
