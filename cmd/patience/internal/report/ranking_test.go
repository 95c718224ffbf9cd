package report

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
)

// answerOf returns the words with which a page opens.
func answerOf(page string) string { return textOf(page[:strings.Index(page, "<section")]) }

func TestTheAnswerNamesABestOnlyIfItBeatsAll(t *testing.T) {
	dir := t.TempDir()
	saved := saveEvaluation(t, filepath.Join(dir, "clear"), metroGame, agents.Random(), agent(metroGame, "heuristic"))
	best, pair := saved.Agents[1], saved.Pairs[0]
	expect(t, answerOf(write(t, filepath.Join(dir, "clear"))), "heuristic is best.", "1. heuristic", "2. random",
		fmt.Sprintf("wins %d.0%% of 100 test deals (95%% interval %.1f%% to %.1f%%)", best.Wins, 100*best.CI95[0], 100*best.CI95[1]),
		fmt.Sprintf("+%d.0 points on the same 100 deals (95%% interval +%.1f to +%.1f)", pair.OnlyB-pair.OnlyA, -100*pair.CI95[1], -100*pair.CI95[0]))

	saveEvaluation(t, filepath.Join(dir, "close"), metroGame, agents.Random(), agent(metroGame, "heuristic"), agent(metroGame, "heuristic:epsilon=0.01"))
	answer := answerOf(write(t, filepath.Join(dir, "close")))
	expect(t, answer, "No agent is clearly best.", "is not clearly ahead of heuristic", "≈", "3. random")
	refuse(t, answer, "is best", "random ≈")
}

func TestEqualAgentsSeldomHaveABest(t *testing.T) {
	named := 0
	for trial := range uint64(200) {
		var all eval.Pairing
		rng := env.NewRand(trial)
		for range 12 {
			wins := 0
			for range 50 {
				wins += int(rng.Uint64() % 2)
			}
			all.Add("", &eval.Contender{Figures: eval.FiguresOfCounts(wins, 50), Starts: env.Starts{Split: env.Test, Episodes: 50}})
		}
		for _, p := range all.Rankings()[0].Pairs {
			if p.PHolm < 0.05 {
				named++
				break
			}
		}
	}
	if named > 10 {
		t.Errorf("%d of 200 rankings of equal agents have a clear difference", named)
	}
}

func TestCopiesOfADealMakeADatasetNoSurer(t *testing.T) {
	dir, spec := t.TempDir(), metroGame.Spec()
	var list []env.Deal
	for i := range 200 {
		list = append(list, spec.NewDeal())
		env.Test.Deals(0, 10).Fill(list[i], i%10)
	}
	made := must(datasets.Export(t.Context(), dir, datasets.Config{Game: metroGame, Player: agent(metroGame, "advice"), Deals: env.ListDeals(list)}))
	if got, want := rowsOf(write(t, dir), "digest")[0], eval.Wilson(made.Wins/20, 10, 0.95); got["low"] != want[0] || got["high"] != want[1] {
		t.Errorf("got %v, want the interval of ten deals, %v", got, want)
	}
}

func TestOtherKindsOfDealsAreNotRankedTogether(t *testing.T) {
	dir := t.TempDir()
	saveEvaluation(t, filepath.Join(dir, "test"), metroGame, agent(metroGame, "advice"), agents.Random())
	saveEvaluationOf(t, filepath.Join(dir, "train"), eval.Config{Game: metroGame, Players: []agents.Player{agent(metroGame, "heuristic")}, Deals: env.Train.Deals(0, 50)})
	expect(t, answerOf(write(t, dir)), "advice is best", "heuristic wins", "of 50 train deals", "No other agent here")
}

func TestSeparateEvaluationsArePairedOnTheDealsThatTheyShare(t *testing.T) {
	dir, players := t.TempDir(), []agents.Player{agent(metroGame, "heuristic"), agent(metroGame, "advice")}
	for i, player := range players {
		saveEvaluationOf(t, filepath.Join(dir, player.Name), eval.Config{Game: metroGame, Players: []agents.Player{player}, Deals: env.Test.Deals(int64(100*i), 300)})
	}
	want := must(eval.Run(t.Context(), eval.Config{Game: metroGame, Players: players, Deals: env.Test.Deals(100, 200)})).Pairs[0]
	page := write(t, dir)
	expect(t, answerOf(page), "heuristic is best.", "on the same 200 deals")
	if got := rowsOf(page, "only_a")[0]; got["only_a"] != float64(want.OnlyA) || got["only_b"] != float64(want.OnlyB) || math.Abs(got["p_holm"].(float64)/want.PValue-1) > 1e-9 {
		t.Errorf("got %v, want %+v", got, want)
	}
}

func TestTwoRangesOfDealsAreOneSet(t *testing.T) {
	dir, players := t.TempDir(), []agents.Player{agent(metroGame, "heuristic"), agent(metroGame, "advice")}
	for start := range int64(2) {
		saveEvaluationOf(t, filepath.Join(dir, fmt.Sprint(start)), eval.Config{Game: metroGame, Players: players, Deals: env.Test.Deals(80*start, 120)})
	}
	whole := must(eval.Run(t.Context(), eval.Config{Game: metroGame, Players: players, Deals: env.Test.Deals(0, 200)}))
	expect(t, answerOf(write(t, dir)), "wins "+percent(whole.Agents[0].WinRate)+" of 200 test deals", "on the same 200 deals", "Win rate on 200 test deals")
}

func TestListsWithOneNameHaveTitlesOfTheirOwn(t *testing.T) {
	dir, spec := t.TempDir(), metroGame.Spec()
	for i := range 2 {
		deal := spec.NewDeal()
		env.Train.Fill(deal, int64(i))
		saveEvaluationOf(t, filepath.Join(dir, fmt.Sprint(i)), eval.Config{Game: metroGame, Players: []agents.Player{agents.Random()}, Deals: env.ListDeals([]env.Deal{deal}).Named("/home/me/mine.txt")})
	}
	page := write(t, dir)
	expect(t, answerOf(page), "Win rate on 1 listed deal in mine.txt 1.", "Win rate on 1 listed deal in mine.txt #")
	refuse(t, page, "/home/me", "1 deals")
}

func TestAVerdictShowsThePValueThatDecidedIt(t *testing.T) {
	dir := t.TempDir()
	saved := saveEvaluation(t, dir, metroGame, agent(metroGame, "heuristic"), agent(metroGame, "heuristic:epsilon=0.3"), agent(metroGame, "heuristic:epsilon=0.31"), agent(metroGame, "heuristic:epsilon=0.32"))
	nearest := slices.MinFunc(saved.Pairs[:3], func(a, b eval.Pair) int { return cmp.Compare(a.Difference, b.Difference) })
	expect(t, answerOf(write(t, dir)), "not clearly ahead", pValue(nearest.PHolm)+" after Holm's correction")
}

func TestOnlyStationsThatBlockedAreNamed(t *testing.T) {
	dir := t.TempDir()
	saveEvaluationOf(t, dir, eval.Config{Game: metroGame, Players: []agents.Player{agents.Random()}, Deals: env.Test.Deals(0, 2)})
	_, stuck, _ := strings.Cut(textOf(write(t, dir)), "Most often stuck: ")
	if stuck, _, _ = strings.Cut(stuck, "%."); stuck == "" || strings.Contains(stuck, " 0.0") {
		t.Errorf("most often stuck are %q", stuck)
	}
}

func TestWhereCardsAreTheRewardTheScoreRanks(t *testing.T) {
	dir, game := t.TempDir(), must(games.Parse("vegas-draw1"))
	players := []agents.Player{agents.Random(), agent(game, "heuristic")}
	saved := saveEvaluationOf(t, dir, eval.Config{Game: game, Players: players, Deals: env.Test.Deals(0, 150)})
	best, pair := saved.Agents[1], saved.Pairs[0]
	if pair.PValue < 0.05 {
		t.Fatalf("the wins alone tell them apart: %+v", pair)
	}
	expect(t, answerOf(write(t, dir)), "heuristic is best.", "Cards placed on 150 test deals",
		fmt.Sprintf("places %.2f cards a game in 150 test deals (95%% interval %.2f to %.2f), which is -$%.2f a game", best.MeanCards, best.CardsCI95[0], best.CardsCI95[1], 52-5*best.MeanCards),
		fmt.Sprintf("+%.2f cards on the same 150 deals (95%% interval +%.2f to +%.2f)", -pair.CardsDifference, -pair.CardsCI95[1], -pair.CardsCI95[0]))
}
