package tables

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/plaintext"
)

// Heading says what an evaluation is of.
func Heading(r *eval.Report) string {
	repeats := ""
	if r.Repeats > 1 {
		repeats = fmt.Sprintf(", each played %d times", r.Repeats)
	}
	return fmt.Sprintf("%s, %s%s, seed %d", r.Name, Starts(r.Starts), repeats, r.Seed)
}

// Starts words them, as in "100 test deals from number 0".
func Starts(s env.Starts) string {
	return plaintext.Line(fmt.Sprintf("%d %s from number %d", s.Episodes, s.Noun(s.Episodes), s.Start))
}

// Evaluation returns every table of a report that has a row. It shows each agent's label as name has it.
func Evaluation(r *eval.Report, name func(label string) string) []*Table {
	scores := New("AGENT", "WINS", "WIN RATE", "95% INTERVAL", "STEPS/GAME", "TRUNCATED")
	replies := New("AGENT", "BAD REPLIES", "GAMES LOST BY THEM", "CUT OFF AT THE TOKEN LIMIT")
	for _, s := range r.Agents {
		if s.BadReplies > 0 {
			replies.Add(name(s.Agent), s.BadReplies, s.Ends[env.BadReplies.String()], s.CutOffReplies)
		}
		scores.Add(name(s.Agent), s.Wins, Percent(s.WinRate), Percent.Range(s.CI95), fmt.Sprintf("%.1f", float64(s.Steps)/float64(max(s.Episodes, 1))), s.Truncated)
	}
	pairs := New("A", "B", "ONLY A", "ONLY B", "A - B", "95% INTERVAL", "P", "P (HOLM)")
	for _, p := range r.Pairs {
		pairs.Add(name(p.A), name(p.B), p.OnlyA, p.OnlyB, Percent(p.Difference), Percent.Range(p.CI95), PValue(p.PValue), PValue(p.PHolm))
	}
	first, second := []*Table{scores, replies, pairs}, cards(r, name)
	if r.Scale.Cards {
		first, second = second, first
	}
	all := slices.Concat(first, second, []*Table{withoutLuck(r, name), agreement(r, name)}, reviews(r, name))
	if r.Episodes == 1 && (!r.List.UnknownCards || r.Repeats <= 1) {
		for _, t := range all {
			t.dropIntervals()
		}
	}
	return slices.DeleteFunc(all, (*Table).IsEmpty)
}

// dropIntervals leaves out the columns that say nothing about a single deal.
func (t *Table) dropIntervals() {
	for column, heading := range slices.Backward(slices.Clone(t.Rows[0])) {
		if strings.HasSuffix(heading, "INTERVAL") || heading == "P" || heading == "P (HOLM)" {
			for i, row := range t.Rows {
				t.Rows[i] = slices.Delete(row, column, column+1)
			}
		}
	}
}

func cards(r *eval.Report, name func(string) string) []*Table {
	scores, pairs := Scores(r.Scale, "AGENT"), New("A", "B", "CARDS A - B", "95% INTERVAL", "P", "P (HOLM)")
	for _, s := range r.Agents {
		scores.AddScore(name(s.Agent), s.Placed)
	}
	for _, p := range r.Pairs {
		if p.CardsCI95 != (eval.Interval{}) {
			pairs.Add(name(p.A), name(p.B), Cards(p.CardsDifference), Cards.Range(p.CardsCI95), PValue(p.CardsPValue), PValue(p.CardsPHolm))
		}
	}
	return []*Table{scores, pairs}
}

// Scores returns an empty table of the scores of whatever the heading names.
func Scores(scale eval.Scale, heading string) *Table {
	if scale.Stake > 0 {
		return New(heading, "CARDS/GAME", "95% INTERVAL", "DOLLARS/GAME", "95% INTERVAL")
	}
	return New(heading, "CARDS/GAME", "95% INTERVAL")
}

// AddScore adds a row to a table of Scores.
func (t *Table) AddScore(name any, p eval.Placed) {
	cells := []any{name, Cards(p.MeanCards), "cannot tell", "-", "cannot tell"}
	if p.Dollars != nil {
		cells[3] = Dollars(*p.Dollars)
	}
	if p.HasScore() {
		cells[2], cells[4] = Cards.Range(p.CardsCI95), Unit(Dollars).Range(p.DollarsCI95)
	}
	t.Add(cells[:len(t.Rows[0])]...)
}

func withoutLuck(r *eval.Report, name func(string) string) *Table {
	t, write := New("A", "B", "A - B WITHOUT LUCK", "95% INTERVAL", "P"), Percent
	for _, p := range r.WithoutLuck {
		if p.OfCards {
			t.Rows[0][2], write = "CARDS A - B WITHOUT LUCK", Cards
		}
		if p.PValue == nil {
			t.Add(name(p.A), name(p.B), write(p.Difference), "too few deals", "-")
		} else {
			t.Add(name(p.A), name(p.B), write(p.Difference), write.Range(p.CI95), PValue(*p.PValue))
		}
	}
	return t
}

func agreement(r *eval.Report, name func(string) string) *Table {
	t := New("GAMES OF", "ASKED", "WHERE", "CHOICES", "AGREES")
	for _, a := range r.Agreement {
		t.Add(name(a.Player), name(a.Asked), "everywhere", a.Positions, Percent(a.Share))
		for _, stage := range eval.Stages() {
			if tally, found := a.ByStage[stage]; found {
				t.Add("", "", stage+" game", tally.Positions, Percent(tally.Share))
			}
		}
		for _, kind := range slices.Sorted(maps.Keys(a.ByKind)) {
			t.Add("", "", kind, a.ByKind[kind].Positions, Percent(a.ByKind[kind].Share))
		}
	}
	return t
}

// shownMistakes is how many of an agent's mistakes are shown to people.
const shownMistakes = 3

func reviews(report *eval.Report, name func(string) string) []*Table {
	if report.Solver == nil {
		return nil
	}
	shares := New("AGENT", "OF WINNABLE", "95% INTERVAL")
	causes := New("LOSSES OF", "UNWINNABLE", "MISTAKE", "ACTION SET", "STEP LIMIT", "UNKNOWN")
	kinds := New("AGENT", "KIND OF MISTAKE", "GAMES LOST", "SHARE")
	mistakes := New("MISTAKES OF", "DEAL", "STEP", "MOVE")
	shares.Title, mistakes.Title = "solver: "+Solvability(report.Solver), "These are the first mistakes; --trace FILE explains every lost game."
	for _, s := range report.Agents {
		r, agent := s.Review, name(s.Agent)
		shares.Add(agent, Percent(r.ShareOfWinnable), Percent.Range(r.CI95))
		causes.Add(agent, r.Losses[eval.CauseDeal], r.Losses[eval.CauseMistake], r.Losses[eval.CauseActionSet], r.Losses[eval.CauseStepLimit], r.Losses[eval.CauseUnknown])
		for _, kind := range slices.Sorted(maps.Keys(r.MistakeKinds)) {
			kinds.Add(agent, kind, r.MistakeKinds[kind], Share(r.MistakeKinds[kind], r.Losses[eval.CauseMistake]))
		}
		for _, loss := range r.FirstMistakes[:min(len(r.FirstMistakes), shownMistakes)] {
			if loss.Fatal != nil {
				// People count steps from 1, as replay and the report do.
				mistakes.Add(agent, loss.Episode, loss.Fatal.Step+1, loss.Fatal.Move)
			}
		}
	}
	return []*Table{shares, causes, kinds, mistakes}
}

// Solvability words the solver's verdicts on some deals.
func Solvability(s *eval.Solvability) string {
	text := fmt.Sprintf("%d winnable, %d unwinnable, %d unknown", s.Winnable, s.Unwinnable, s.Unknown)
	if s.Deals() == 1 {
		return text
	}
	return text + "; 95% interval of the winnable share: " + Percent.Range(s.CI95)
}

// Unit writes one kind of figure.
type Unit func(float64) string

// Percent writes a rate, and Cards a mean number of them.
var (
	Percent Unit = func(rate float64) string { return fmt.Sprintf("%.2f%%", 100*rate) }
	Cards   Unit = func(mean float64) string { return fmt.Sprintf("%.2f", mean) }
)

// Range writes an interval.
func (u Unit) Range(bounds eval.Interval) string { return u(bounds[0]) + " to " + u(bounds[1]) }

// RangeIfAny is Range for one that may be missing.
func (u Unit) RangeIfAny(bounds *eval.Interval) string {
	if bounds == nil {
		return "cannot tell"
	}
	return u.Range(*bounds)
}

// Dollars writes a profit, as in +$1.25 or -$11.00.
func Dollars(profit float64) string {
	text := fmt.Sprintf("%+.2f", profit)
	return text[:1] + "$" + text[1:]
}

// Share writes a part of a whole as a rate.
func Share(part, whole int) string { return Percent(float64(part) / float64(max(whole, 1))) }

// PValue writes one in two digits.
func PValue(p float64) string {
	if p < 1e-300 {
		return "<1e-300"
	}
	return fmt.Sprintf("%.2g", p)
}
