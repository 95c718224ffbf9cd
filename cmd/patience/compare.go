package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/folders"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/compare"
	"github.com/patience-rl/patience/train/runs"
)

func compareCommand() *cli.Command {
	seeds := &cli.BoolFlag{Name: "seeds", Usage: "take each DIR as one setting, and your agents in its evaluations as its seeds"}
	return &cli.Command{
		Name: "compare", Usage: "compare training settings over seeds, or the agents of saved evaluations", ArgsUsage: "DIR…",
		Description: "Each DIR comes from train or eval --out, or holds such folders. Runs that differ only in their seed are one setting.\n" +
			"If a DIR holds no run, the evaluations are compared on the deals that they share, and nothing is played.\n\n" +
			example("patience compare runs --split validation", "patience compare evals/old evals/new --json", "patience compare --seeds evals/ppo evals/a2c"),
		Flags:  append([]cli.Flag{seeds, workersFlag(), jsonFlag()}, unshardedDealFlags(env.Test, compare.DefaultEpisodes)...),
		Action: compareResults,
	}
}

func searchFor(noun string, holds func(dir string) bool) folders.Search {
	return folders.Search{Holds: holds, Noun: noun, Want: "a folder from train or eval --out, or one that holds such folders", Most: 2000}
}

var (
	runSearch        = searchFor("training run", runs.Is)
	evaluationSearch = searchFor("saved evaluation", eval.IsSaved)
	resultSearch     = searchFor("training run or saved evaluation", func(dir string) bool { return runs.Is(dir) || eval.IsSaved(dir) })
)

func compareResults(c *cli.Context) error {
	if !c.Args().Present() {
		return usage.Errorf("compare needs the folders of training runs or of evaluations, as in patience compare runs")
	}
	allHoldRuns := true
	for _, dir := range c.Args().Slice() {
		found, err := resultSearch.Find(c.Context, []string{dir})
		if err != nil {
			return err
		}
		allHoldRuns = allHoldRuns && slices.ContainsFunc(found, runs.Is)
	}
	if allHoldRuns && !c.Bool("seeds") {
		return compareRuns(c)
	}
	for _, flag := range unshardedDealFlags(env.Test, 1) {
		if name := flag.Names()[0]; c.IsSet(name) {
			return usage.Errorf("--%s is for training runs; evaluations are compared on all the deals that they share", name)
		}
	}
	if c.Bool("seeds") {
		return compareSeeds(c)
	}
	return compareAgents(c)
}

func compareAgents(c *cli.Context) error {
	dirs, err := evaluationSearch.Find(c.Context, c.Args().Slice())
	if err != nil {
		return err
	}
	pairing, err := eval.PairSaved(c.Context, dirs)
	if err != nil {
		return err
	}
	printNotes(c, pairing.Notes)
	switch {
	case len(pairing.Agents) < 2:
		return usage.Errorf("the number of different agents with games in these evaluations is %d, want two or more", len(pairing.Agents))
	case len(pairing.Pairs) == 0:
		return usage.Mismatchf("no two of these agents share a deal; evaluate them on the same split and range, or the same list")
	case c.Bool("json"):
		return printJSON(c, pairing)
	}
	printf(c, "%s; each pair is compared on the deals that both played", pairing.Name)
	scores := table{{"", "AGENT", "GAMES", "WIN RATE", "95% INTERVAL", "STARTS"}}
	cards := tables.Scores(pairing.Scale, "AGENT")
	for i, a := range pairing.Agents {
		cards.AddScore(fmt.Sprint(i+1, "  ", a.Name), a.Placed)
		scores.add(i+1, a.Name, a.Episodes, percent(a.WinRate), percentRange(a.CI95), a.Starts.Noun(a.Starts.Episodes))
	}
	pairs := table{{"A", "B", "DEALS", "ONLY A", "ONLY B", "A - B", "95% INTERVAL", "P", "P (HOLM)"}}
	byCards := table{{"A", "B", "DEALS", "CARDS A - B", "95% INTERVAL", "P", "P (HOLM)"}}
	for _, p := range pairing.Pairs {
		byCards.add(p.AgentA+1, p.AgentB+1, p.Episodes, tables.Cards(p.CardsDifference), tables.CardsRange(p.CardsCI95), tables.PValue(p.CardsPValue), tables.PValue(p.CardsPHolm))
		pairs.add(p.AgentA+1, p.AgentB+1, p.Episodes, p.OnlyA, p.OnlyB, percent(p.Difference), percentRange(p.CI95), tables.PValue(p.PValue), tables.PValue(p.PHolm))
	}
	if pairing.Scale.Cards {
		printTables(c, cards.Rows, byCards, scores, pairs)
	} else {
		printTables(c, scores, pairs, cards.Rows, byCards)
	}
	return nil
}

func compareSeeds(c *cli.Context) error {
	var settings []compare.Evaluated
	for _, dir := range c.Args().Slice() {
		found, err := evaluationSearch.Find(c.Context, []string{dir})
		if err != nil {
			return err
		}
		settings = append(settings, compare.Evaluated{Name: dir, Evaluations: found})
	}
	result, err := compare.Saved(c.Context, settings)
	if err != nil {
		return err
	}
	return printComparison(c, result, fmt.Sprintf("%d shared %s", result.Episodes, result.Noun(result.Episodes)))
}

func compareRuns(c *cli.Context) (err error) {
	config := compare.Config{Workers: c.Int("workers")}
	if config.Runs, err = runSearch.Find(c.Context, c.Args().Slice()); err != nil {
		return err
	}
	record, err := runs.ReadRecord(config.Runs[0])
	if err != nil {
		return err
	}
	if config.Game, err = games.FromID(record.Game); err != nil {
		return fmt.Errorf("%s: %w", config.Runs[0], err)
	}
	if config.Deals, err = readAllDeals(c, config.Game); err != nil {
		return err
	}
	bar := newProgressBar("games", len(config.Runs)*config.Deals.Len())
	config.Progress = bar.add
	result, err := compare.Run(c.Context, config)
	bar.close()
	if err != nil {
		return err
	}
	return printComparison(c, result, tables.Starts(result.Starts))
}

// printTables prints those that have a row, each after a blank line.
func printTables(c *cli.Context, all ...table) {
	for _, t := range all {
		if len(t) > 1 {
			printf(c, "")
			t.print(c)
		}
	}
}

func printNotes(c *cli.Context, notes []string) {
	for _, note := range notes {
		notef(c, "note: %s", note)
	}
}

func printComparison(c *cli.Context, result *compare.Result, deals string) error {
	printNotes(c, result.Notes)
	if c.Bool("json") {
		return printJSON(c, result)
	}
	interval := func(bounds *eval.Interval, write func([2]float64) string) string {
		if bounds == nil {
			return "cannot tell"
		}
		return write(*bounds)
	}
	printf(c, "%s, %s; intervals are over seeds and deals", result.Name, deals)
	settings := table{{"SETTING", "DIFFERS IN", "SEEDS", "WIN RATE", "95% INTERVAL", "RUNS"}}
	cards := tables.Scores(result.Scale, "SETTING")
	for i, s := range result.Settings {
		cards.AddScore(i+1, s.Placed)
		settings.add(i+1, cmp.Or(s.String(), "-"), s.Seeds, percent(s.WinRate), interval(s.CI95, percentRange), strings.Join(s.Runs, " "))
	}
	verdict := "VERDICT"
	if result.ByCards {
		verdict = "VERDICT BY CARDS"
	}
	pairs := table{{"A", "B", "A - B", "95% INTERVAL", "CARDS A - B", "95% INTERVAL", verdict}}
	for _, p := range result.Pairs {
		pairs.add(p.A+1, p.B+1, percent(p.Difference), interval(p.CI95, percentRange), tables.Cards(p.CardsDifference), interval(p.CardsCI95, tables.CardsRange), p.Verdict())
	}
	printTables(c, settings, cards.Rows, pairs)
	return nil
}
