//go:build unix

package report

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
)

// printed is what eval --json prints, read as a user's program would.
type printed struct {
	Agents, Pairs []map[string]any
	WithoutLuck   []map[string]any `json:"without_luck"`
}

func printedOf(report eval.Report) (p printed) {
	check(json.Unmarshal(must(json.Marshal(report)), &p))
	return p
}

func ends(interval any) (low, high float64) {
	return interval.([]any)[0].(float64), interval.([]any)[1].(float64)
}

// expectTables looks for each figure in the table cells of the page.
func (b *browser) expectTables(p printed) {
	rate := func(value any) string { return fmt.Sprintf("%.2f%%", 100*value.(float64)) }
	rates := func(interval any) string {
		low, high := ends(interval)
		return rate(low) + " to " + rate(high)
	}
	var want []string
	for _, a := range p.Agents {
		want = append(want, fmt.Sprintf("%s|%v|%s|%s|", a["agent"], a["wins"], rate(a["win_rate"]), rates(a["ci95"])))
	}
	for _, d := range p.Pairs {
		want = append(want, fmt.Sprintf("%s|%s|%v|%v|%s|%s|%.2g|%.2g|", d["a"], d["b"], d["only_a"], d["only_b"], rate(d["difference"]), rates(d["ci95"]), d["p_value"], d["p_holm"]))
	}
	for _, a := range p.Agents {
		low, high := ends(a["cards_ci95"])
		want = append(want, fmt.Sprintf("%s|%.2f|%.2f to %.2f|", a["agent"], a["mean_cards"], low, high))
	}
	for _, d := range p.Pairs {
		low, high := ends(d["cards_ci95"])
		want = append(want, fmt.Sprintf("%s|%s|%.2f|%.2f to %.2f|%.2g|", d["a"], d["b"], d["cards_difference"], low, high, d["cards_p_value"]))
	}
	for _, d := range p.WithoutLuck {
		want = append(want, fmt.Sprintf("%s|%s|%s|%s|%.2g|", d["a"], d["b"], rate(d["difference"]), rates(d["ci95"]), d["p_value"]))
	}
	expect(b.t, b.eval(`all(".printed tr", row => [...row.cells].map(cell => cell.textContent + "|").join("")).join("\n")`), want...)
}

// expectAnswer compares the ranking of two agents, of which the second is the better, with their figures.
func (b *browser) expectAnswer(p printed, starts string) {
	best, pair := p.Agents[1], slices.Concat(p.WithoutLuck, p.Pairs)[0]
	low, high := ends(best["ci95"])
	behind, ahead := ends(pair["ci95"])
	expect(b.t, strings.Join(strings.Fields(b.eval(`document.querySelector(".answer").innerText`)), " "),
		fmt.Sprintf("wins %.1f%% of %s (95%% interval %.1f%% to %.1f%%)", 100*best["win_rate"].(float64), starts, 100*low, 100*high),
		fmt.Sprintf("difference is %+.1f points", -100*pair["difference"].(float64)), fmt.Sprintf("(95%% interval %s to %s)", points(-ahead), points(-behind)))
	var rows [][]any
	check(json.Unmarshal([]byte(b.eval(`JSON.stringify(rowsOf(document.querySelector("figure:has(table)")))`)), &rows))
	if got := rows[1][slices.Index(rows[0], "p_value")].(float64); math.Abs(got/pair["p_value"].(float64)-1) > 1e-9 {
		b.t.Errorf("the verdict has p = %v, want %v", got, pair["p_value"])
	}
}

func TestThePageHasTheFiguresOfEval(t *testing.T) {
	b, game := openBrowser(t), must(games.Parse("klondike-draw3"))
	var positions []env.Position
	state, view, deal := game.NewState(), game.NewView(), game.Spec().NewDeal()
	for number := range int64(40) {
		env.Train.Fill(deal, number)
		check(state.Reset(deal))
		state.ViewInto(view)
		positions = append(positions, must(env.ParsePosition(game, env.FormatView(game, view))))
	}
	listed := must(env.DealPositions(positions, 0)).Named("mine.txt")
	for starts, config := range map[string]eval.Config{
		"100 test deals":                        {Deals: env.Test.Deals(0, 100)},
		"101 test deals":                        {Deals: env.Test.Deals(0, 101), Luck: true},
		"40 positions in mine.txt":              {Deals: listed},
		"40 positions in mine.txt, in 80 games": {Deals: listed, Repeats: 2},
		"50 test deals, in 150 games":           {Deals: env.Test.Deals(0, 50), Repeats: 3},
		"110 test deals from number 5":          {Deals: env.Test.Deals(5, 110), Shards: 2},
		"120 validation deals":                  {Deals: env.Validation.Deals(0, 120), Shards: 2, Luck: true},
	} {
		config.Game, config.Players = game, []agents.Player{agents.Random(), agent(game, "lookahead")}
		dir := t.TempDir()
		var shards []eval.Saved
		for config.Shard = range max(config.Shards, 1) {
			shards = append(shards, saveEvaluationOf(t, filepath.Join(dir, fmt.Sprint(config.Shard)), config))
		}
		whole := shards[0].Report
		if config.Shards > 1 {
			config.Shard, config.Shards = 0, 0
			whole = must(eval.Run(t.Context(), config)).Report
		}
		b.open(dir)
		b.expectAnswer(printedOf(whole), starts)
		for _, shard := range shards {
			if shard.Episodes < 100 {
				shard.WithoutLuck = nil // it has no test
			}
			b.expectTables(printedOf(shard.Report))
		}
	}
}
