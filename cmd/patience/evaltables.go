package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
)

func printEvaluation(c *cli.Context, report *eval.Report) error {
	if c.Bool("json") {
		return printJSON(c, report)
	}
	repeats := ""
	if report.Repeats > 1 {
		repeats = fmt.Sprintf(", each played %d times", report.Repeats)
	}
	printf(c, "%s, %d %s deals from number %d%s, seed %d", report.Name, report.Episodes, cmp.Or(report.Split, "listed"), report.Start, repeats, report.Seed)
	scores := table{{"AGENT", "WINS", "WIN RATE", "95% INTERVAL", "STEPS/GAME", "TRUNCATED"}}
	replies := table{{"AGENT", "BAD REPLIES", "GAMES LOST BY THEM"}}
	for _, s := range report.Agents {
		if s.BadReplies > 0 {
			replies.add(s.Agent, s.BadReplies, s.Ends[env.BadReplies.String()])
		}
		scores.add(s.Agent, s.Wins, percent(s.WinRate), percentRange(s.CI95), fmt.Sprintf("%.1f", float64(s.Steps)/float64(max(s.Episodes, 1))), s.Truncated)
	}
	pairs := table{{"A", "B", "ONLY A", "ONLY B", "A - B", "95% INTERVAL", "P", "P (HOLM)"}}
	for _, p := range report.Pairs {
		pairs.add(p.A, p.B, p.OnlyA, p.OnlyB, percent(p.Difference), percentRange(p.CI95), pValue(p.PValue), pValue(p.PHolm))
	}
	if _, width := pairs.widths(); width > maxWidth {
		numberAgents(scores, pairs)
	}
	if report.Episodes == 1 {
		scores, pairs = scores.withoutIntervals(), pairs.withoutIntervals()
	}
	// Its rows are those of pairs, so it takes their names or numbers.
	luckFree := table{{"A", "B", "A - B WITHOUT LUCK", "95% INTERVAL", "P"}}
	for i, p := range report.WithoutLuck {
		luckFree.add(pairs[i+1][0], pairs[i+1][1], percent(p.Difference), percentRange(p.CI95), pValue(p.PValue))
	}
	printTables(c, scores, replies, pairs, luckFree, agreementTable(report))
	printReviews(c, report)
	return nil
}

// numberAgents has the pairs name their agents by numbers, which the scores explain.
func numberAgents(scores, pairs table) {
	numbers := map[string]string{}
	for i, row := range scores[1:] {
		numbers[row[0]] = fmt.Sprint("#", i+1)
		row[0] = numbers[row[0]] + " " + row[0]
	}
	for _, row := range pairs[1:] {
		row[0], row[1] = numbers[row[0]], numbers[row[1]]
	}
}

// printTables prints those that have a row, each after a blank line.
func printTables(c *cli.Context, tables ...table) {
	for _, t := range tables {
		if len(t) > 1 {
			printf(c, "")
			t.print(c)
		}
	}
}

func pValue(p float64) string {
	if p < 1e-300 {
		return "<1e-300"
	}
	return fmt.Sprintf("%.2g", p)
}

func agreementTable(report *eval.Report) table {
	rows := table{{"GAMES OF", "ASKED", "WHERE", "CHOICES", "AGREES"}}
	for _, a := range report.Agreement {
		rows.add(a.Player, a.Asked, "everywhere", a.Positions, percent(a.Share))
		for _, stage := range eval.Stages() {
			if tally, found := a.ByStage[stage]; found {
				rows.add("", "", stage+" game", tally.Positions, percent(tally.Share))
			}
		}
		for _, kind := range slices.Sorted(maps.Keys(a.ByKind)) {
			rows.add("", "", kind, a.ByKind[kind].Positions, percent(a.ByKind[kind].Share))
		}
	}
	return rows
}

// shownMistakes is how many of an agent's mistakes are printed for people.
const shownMistakes = 3

// printReviews adds the solver's view to an evaluation, if it has one.
func printReviews(c *cli.Context, report *eval.Report) {
	if report.Solver == nil {
		return
	}
	printf(c, "\nsolver: %s", solvabilityText(report.Solver))
	shares := table{{"AGENT", "OF WINNABLE", "95% INTERVAL"}}
	causes := table{{"LOSSES OF", "UNWINNABLE", "MISTAKE", "ACTION SET", "STEP LIMIT", "UNKNOWN"}}
	kinds := table{{"AGENT", "KIND OF MISTAKE", "GAMES LOST", "SHARE"}}
	mistakes := table{{"MISTAKES OF", "DEAL", "STEP", "MOVE"}}
	for _, s := range report.Agents {
		r := s.Review
		if r == nil {
			continue
		}
		shares.add(s.Agent, percent(r.ShareOfWinnable), percentRange(r.CI95))
		causes.add(s.Agent, r.Losses[eval.CauseDeal], r.Losses[eval.CauseMistake], r.Losses[eval.CauseActionSet], r.Losses[eval.CauseStepLimit], r.Losses[eval.CauseUnknown])
		for _, kind := range slices.Sorted(maps.Keys(r.MistakeKinds)) {
			kinds.add(s.Agent, kind, r.MistakeKinds[kind], share(r.MistakeKinds[kind], r.Losses[eval.CauseMistake]))
		}
		for _, loss := range r.FirstMistakes[:min(len(r.FirstMistakes), shownMistakes)] {
			if loss.Fatal != nil {
				// People count steps from 1, as replay and the report do.
				mistakes.add(s.Agent, loss.Episode, loss.Fatal.Step+1, loss.Fatal.Move)
			}
		}
	}
	if report.Episodes == 1 {
		shares = shares.withoutIntervals()
	}
	printTables(c, shares, causes, kinds, mistakes)
	if len(mistakes) > 1 {
		printf(c, "These are the first mistakes; --trace FILE explains every lost game.")
	}
}
