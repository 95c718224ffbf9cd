package ladders

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/agents/policy"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/envtest"
	"github.com/patience-rl/patience/train"
	"github.com/patience-rl/patience/train/runs"
	"github.com/patience-rl/patience/train/torch"
)

// snug covers the highest top that it can.
var snug = agents.Shared("snug", agents.Func(func(seen env.View, _ *env.Rand, d *agents.Decision) error {
	tops := seen.(*view).tops
	d.Action = slices.MaxFunc(d.Legal, func(a, b env.Action) int { return int(tops[a]) - int(tops[b]) })
	return nil
}))

func TestConforms(t *testing.T) {
	if err := envtest.Check(Game{}, 200); err != nil {
		t.Fatal(err)
	}
}

func evaluate(t *testing.T, players ...agents.Player) *eval.Result {
	t.Helper()
	result, err := eval.Run(t.Context(), eval.Config{Game: Game{}, Players: players, Deals: env.Test.Deals(0, 2000)})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// A deal can be won just when no four of its cards descend, and snug then wins it.
func TestEvaluation(t *testing.T) {
	result, deal := evaluate(t, snug, agents.Random()), Game{}.Spec().NewDeal()
	for i := range result.Episodes {
		if env.Test.Fill(deal, int64(i)); result.Won(0, i) != (longestDescent(deal) <= piles) {
			t.Fatalf("snug won deal %v: %v", deal, result.Won(0, i))
		}
	}
	if pair := result.Pairs[0]; pair.OnlyB != 0 || pair.PValue > 1e-6 {
		t.Errorf("snug against random: %+v", pair)
	}
}

func longestDescent(deal env.Deal) int {
	lengths := make([]int, len(deal))
	for i, card := range deal {
		lengths[i] = 1
		for j, earlier := range deal[:i] {
			if earlier > card {
				lengths[i] = max(lengths[i], lengths[j]+1)
			}
		}
	}
	return slices.Max(lengths)
}

func TestExport(t *testing.T) {
	dir := t.TempDir()
	manifest, err := datasets.Export(t.Context(), dir, datasets.Config{Game: Game{}, Player: snug, Deals: env.Test.Deals(0, 2000), Features: true})
	if err != nil {
		t.Fatal(err)
	}
	if wins := evaluate(t, snug).Agents[0].Wins; manifest.Wins != wins {
		t.Errorf("the dataset has %d wins, and the evaluation %d", manifest.Wins, wins)
	}
	dataset, err := datasets.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	if err := dataset.Verify(t.Context(), Game{}, datasets.VerifyOptions{Player: &snug}); err != nil {
		t.Error(err)
	}
}

func TestTraining(t *testing.T) {
	if !torch.Built {
		t.Skip("needs libtorch: run make test")
	}
	config, dir := train.DefaultPPO(), t.TempDir()
	config.Steps = 300_000
	if _, err := train.PPO(t.Context(), Game{}, config, train.Options{Out: dir}); err != nil {
		t.Fatal(err)
	}
	trained, err := policy.Load(filepath.Join(dir, runs.PolicyFile))
	if err != nil {
		t.Fatal(err)
	}
	player, err := trained.Player(Game{}, 0)
	if err != nil {
		t.Fatal(err)
	}
	scores := evaluate(t, agents.Random(), player, snug).Agents
	random, learned, best := scores[0].WinRate, scores[1].WinRate, scores[2].WinRate
	if t.Logf("random %.3f, learned %.3f, best possible %.3f", random, learned, best); learned < (random+best)/2 {
		t.Error("training did not come halfway from random play to the best")
	}
}

func TestAfterstatesAreLearntAndSearched(t *testing.T) {
	if !torch.Built {
		t.Skip("needs libtorch: run make test")
	}
	config, dir := train.DefaultTD(Game{}), t.TempDir()
	config.Steps = 100_000
	if _, err := train.TD(t.Context(), Game{}, config, train.Options{Out: dir}); err != nil {
		t.Fatal(err)
	}
	players := []agents.Player{snug}
	for _, prefix := range []string{"", "search:effort=quick,policy="} {
		player, err := catalog.Parse(Game{}, prefix+filepath.Join(dir, runs.PolicyFile), nil)
		if err != nil {
			t.Fatal(err)
		}
		players = append(players, player)
	}
	scores := evaluate(t, players...).Agents
	if best := scores[0].WinRate; min(scores[1].WinRate, scores[2].WinRate) < best-0.01 {
		t.Errorf("the network wins %.3f and its search %.3f, where %.3f can be won", scores[1].WinRate, scores[2].WinRate, best)
	}
}
