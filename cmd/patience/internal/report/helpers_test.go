package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/train/runs"
)

var metroGame = must(games.Parse("metro"))

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func agent(game env.Game, name string) agents.Player { return must(catalog.Parse(game, name, nil)) }

func saveEvaluation(t *testing.T, dir string, game env.Game, players ...agents.Player) eval.Saved {
	return saveEvaluationOf(t, dir, eval.Config{Game: game, Players: players, Deals: env.Test.Deals(0, 100), Agreement: len(players) > 1})
}

func saveEvaluationOf(t *testing.T, dir string, config eval.Config) eval.Saved {
	must(eval.RunAndSave(t.Context(), config, eval.Outputs{Out: dir}))
	return *must(eval.Load(dir))
}

func writeJSON(dir, name string, value any) {
	check(os.MkdirAll(dir, 0o777))
	check(os.WriteFile(filepath.Join(dir, name), must(json.Marshal(value)), 0o666))
}

// saveRun writes a run that has logged these win rates, each after so many more steps.
func saveRun(dir string, spec env.Spec, settings string, steps int, rates ...float64) {
	settings = fmt.Sprintf(`{"eval_episodes":200,"lr":1%s}`, strings.TrimSuffix(","+settings, ","))
	check(runs.Record{Algorithm: "ppo", Game: spec.ID, GameName: spec.Name, Settings: json.RawMessage(settings)}.Write(dir))
	log := must(runs.OpenLog(dir, runs.Mark{}))
	for i, rate := range rates {
		for name, offset := range map[string]float64{runs.WinRate: 0, runs.WinRate + runs.Low: -0.01, runs.WinRate + runs.High: 0.01, "losses/entropy": 1} {
			check(log.Add(name, runs.Point{Step: int64(steps * i), Seconds: float64(i), Value: rate + offset}))
		}
	}
	check(log.Add("losses/once", runs.Point{Step: int64(steps), Value: 0.003}))
	check(log.Close())
	if len(rates) > 0 {
		winning := func(rate float64) runs.Outcomes {
			wins := int(min(max(200*rate+0.5, 0), 200))
			if math.IsNaN(rate) {
				wins = 0
			}
			return runs.Outcomes(strings.Repeat("1", wins) + strings.Repeat("0", 200-wins))
		}
		writeJSON(dir, runs.ValidationFile, runs.Validation{Policy: winning(rates[len(rates)-1]), Heuristic: winning(0.25)})
	}
}

// savePolicy gives a run the shipped policy, with one weight changed.
func savePolicy(dir string, change float32) string {
	p, path := must(catalog.Shipped(metroGame)), filepath.Join(dir, runs.PolicyFile)
	p.Weights[0] += change
	check(p.Save(path))
	return path
}

func export(t *testing.T, dir string, game env.Game, player agents.Player, seed uint64) {
	must(datasets.Export(t.Context(), dir, datasets.Config{Game: game, Player: player, Deals: env.Test.Deals(0, 100), Seed: seed}))
}

func write(t *testing.T, dirs ...string) string {
	var page bytes.Buffer
	check(Write(t.Context(), &page, must(Find(t.Context(), dirs)), "test"))
	return page.String()
}

var (
	unseen = regexp.MustCompile(`(?s)<(script|style).*?</(script|style)>|<[^>]*>`)
	data   = regexp.MustCompile(`(?s)<script type="application/json">(\[.*?)</script>`)
)

// textOf returns the words of a page.
func textOf(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(unseen.ReplaceAllString(page, ""))), " ")
}

// rowsOf returns the data of every chart that has such a column.
func rowsOf(page, column string) (all []map[string]any) {
	for _, found := range data.FindAllStringSubmatch(page, -1) {
		var rows [][]any
		check(json.Unmarshal([]byte(found[1]), &rows))
		for _, cells := range rows[1:] {
			row := map[string]any{}
			for i, cell := range cells {
				row[rows[0][i].(string)] = cell
			}
			if _, has := row[column]; has {
				all = append(all, row)
			}
		}
	}
	return all
}

func expect(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(page, text) {
			t.Errorf("the page lacks %q: %.900s", text, page)
		}
	}
}

func refuse(t *testing.T, page string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if i := strings.Index(page, text); i >= 0 {
			t.Errorf("the page has %q: %.200s", text, page[max(i-100, 0):])
		}
	}
}
