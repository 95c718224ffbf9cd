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

var compareCommand = &cli.Command{
	Name: "compare", Usage: "compare training settings over seeds, or the agents of saved evaluations",
	ArgsUsage: "DIR…", UsageText: "the folders of training runs or of evaluations",
	Description: "Each DIR comes from train or eval --out, or holds such folders.\n" +
		"Training runs are played on the same deals. Those that differ only in their seed count as one setting.\n" +
		"Saved evaluations are compared on the deals that they share, and nothing is played.\n\n" +
		example("patience compare runs --split validation", "patience compare evals/old evals/new --json", "patience compare --seeds evals/ppo evals/a2c"),
	Flags: withDealFlags(env.Test, compare.DefaultEpisodes,
		switchFlag("seeds", "take each DIR as one setting, and each of your own agents in it as one seed"), workersFlag, jsonFlag),
	Action: steps(compareResults),
}

func searchFor(noun string, holds func(dir string) bool) folders.Search {
	return folders.Search{Holds: holds, Noun: noun, Want: "a folder from train or eval --out, or one that holds such folders", Most: 2000}
}

var (
	runSearch        = searchFor("training run", runs.Is)
	evaluationSearch = searchFor("saved evaluation", eval.IsSaved)
	resultSearch     = searchFor("training run or saved evaluation", func(dir string) bool { return runs.Is(dir) || eval.IsSaved(dir) })
)

func compareResults(c *call) error {
	allHoldRuns := true
	for _, dir := range c.Args().Slice() {
		found, err := resultSearch.Find(c.ctx, []string{dir})
		if err != nil {
			return err
		}
		allHoldRuns = allHoldRuns && slices.ContainsFunc(found, runs.Is)
	}
	if allHoldRuns && !c.Bool("seeds") {
		return compareRuns(c)
	}
	for _, flag := range withDealFlags(env.Test, 1) {
		if name := flag.Names()[0]; c.IsSet(name) {
			return usage.Errorf("--%s is for training runs; evaluations are compared on all the deals that they share", name)
		}
	}
	if c.Bool("seeds") {
		return compareSeeds(c)
	}
	return compareAgents(c)
}

func compareAgents(c *call) error {
	dirs, err := evaluationSearch.Find(c.ctx, c.Args().Slice())
	if err != nil {
		return err
	}
	pairing, err := eval.PairSaved(c.ctx, dirs)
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
		return c.printJSON(pairing)
	}
	c.printf("%s; each pair is compared on the deals that both played", pairing.Name)
	scores := tables.New("", "AGENT", "GAMES", "WIN RATE", "95% INTERVAL", "STARTS")
	cards := tables.Scores(pairing.Scale, "AGENT")
	for i, a := range pairing.Agents {
		cards.AddScore(fmt.Sprint(i+1, "  ", a.Name), a.Placed)
		scores.Add(i+1, a.Name, a.Episodes, tables.Percent(a.WinRate), tables.Percent.Range(a.CI95), a.Starts.Noun(a.Starts.Episodes))
	}
	pairs := tables.New("A", "B", "DEALS", "ONLY A", "ONLY B", "A - B", "95% INTERVAL", "P", "P (HOLM)")
	byCards := tables.New("A", "B", "DEALS", "CARDS A - B", "95% INTERVAL", "P", "P (HOLM)")
	for _, p := range pairing.Pairs {
		byCards.Add(p.AgentA+1, p.AgentB+1, p.Episodes, tables.Cards(p.CardsDifference), tables.Cards.Range(p.CardsCI95), tables.PValue(p.CardsPValue), tables.PValue(p.CardsPHolm))
		pairs.Add(p.AgentA+1, p.AgentB+1, p.Episodes, p.OnlyA, p.OnlyB, tables.Percent(p.Difference), tables.Percent.Range(p.CI95), tables.PValue(p.PValue), tables.PValue(p.PHolm))
	}
	if pairing.Scale.Cards {
		c.printTables(cards, byCards, scores, pairs)
	} else {
		c.printTables(scores, pairs, cards, byCards)
	}
	return nil
}

func compareSeeds(c *call) error {
	var settings []compare.Evaluated
	for _, dir := range c.Args().Slice() {
		found, err := evaluationSearch.Find(c.ctx, []string{dir})
		if err != nil {
			return err
		}
		settings = append(settings, compare.Evaluated{Name: dir, Evaluations: found})
	}
	result, err := compare.Saved(c.ctx, settings)
	if err != nil {
		return err
	}
	return printComparison(c, result, fmt.Sprintf("%d shared %s", result.Episodes, result.Noun(result.Episodes)))
}

func compareRuns(c *call) error {
	dirs, err := runSearch.Find(c.ctx, c.Args().Slice())
	if err != nil {
		return err
	}
	record, err := runs.ReadRecord(dirs[0])
	if err != nil {
		return err
	}
	if c.game, err = games.FromID(record.Game); err != nil {
		return fmt.Errorf("%s: %w", dirs[0], err)
	}
	if err := readDeals(c); err != nil {
		return err
	}
	result, err := compare.Run(c.ctx, compare.Config{
		Game: c.game, Runs: dirs, Deals: c.deals, Workers: c.Int("workers"), Progress: c.counter("games", len(dirs)*c.deals.Len()),
	})
	c.bar.Close()
	if err != nil {
		return err
	}
	return printComparison(c, result, tables.Starts(result.Starts))
}

func printNotes(c *call, notes []string) {
	for _, note := range notes {
		c.note(note)
	}
}

func printComparison(c *call, result *compare.Result, deals string) error {
	printNotes(c, result.Notes)
	if c.Bool("json") {
		return c.printJSON(result)
	}
	c.printf("%s, %s; intervals are over seeds and deals", result.Name, deals)
	settings := tables.New("SETTING", "DIFFERS IN", "SEEDS", "WIN RATE", "95% INTERVAL", "RUNS")
	cards := tables.Scores(result.Scale, "SETTING")
	for i, s := range result.Settings {
		cards.AddScore(i+1, s.Placed)
		settings.Add(i+1, cmp.Or(s.String(), "-"), s.Seeds, tables.Percent(s.WinRate), tables.Percent.RangeIfAny(s.CI95), strings.Join(s.Runs, " "))
	}
	verdict := "VERDICT"
	if result.ByCards {
		verdict = "VERDICT BY CARDS"
	}
	pairs := tables.New("A", "B", "A - B", "95% INTERVAL", "CARDS A - B", "95% INTERVAL", verdict)
	for _, p := range result.Pairs {
		pairs.Add(p.A+1, p.B+1, tables.Percent(p.Difference), tables.Percent.RangeIfAny(p.CI95), tables.Cards(p.CardsDifference), tables.Cards.RangeIfAny(p.CardsCI95), p.Verdict())
	}
	c.printTables(settings, cards, pairs)
	return nil
}
