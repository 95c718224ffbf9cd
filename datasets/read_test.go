package datasets

import (
	"bytes"
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

func TestPlaythroughsAreThoseOfEval(t *testing.T) {
	smallFiles(t)
	config := configOf("klondike-draw3", 80)
	d := must.Get(Open(exported(t, config)))
	result := must.Get(eval.Run(t.Context(), eval.Config{
		Game: config.Game, Players: []agents.Player{config.Player}, Deals: config.Deals, Seed: config.Seed,
		Record: func(want *eval.Playthrough) error {
			got, err := d.Playthrough(want.Episode)
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
			return err
		},
	}))
	if totals, score := d.Totals(), result.Agents[0]; totals.Steps != score.Steps || totals.Wins != score.Wins || totals.Episodes != 80 {
		t.Errorf("got %+v, want %+v", totals, score)
	}
	_, err := d.Playthrough(99)
	wantBadInput(t, err, "its episodes are 100 to 179")
}

func TestSlices(t *testing.T) {
	smallFiles(t)
	config := configOf("metro", 50)
	d := must.Get(Open(exported(t, config))).Slice(5, 1000)
	for _, bounds := range [][2]int{{0, 1}, {9, 30}, {44, 45}, {7, 7}} {
		slice := config
		slice.Deals = config.Deals.Slice(5+bounds[0], 5+bounds[1])
		if got := rowsOf(t, d.Slice(bounds[0], bounds[1])); !slices.Equal(got, playedRows(slice)) {
			t.Errorf("slice %v has the wrong rows", bounds)
		}
	}
}

func TestReplayYieldsTheViewBeforeEachAction(t *testing.T) {
	config := configOf("klondike-draw3", 10)
	d := must.Get(Open(exported(t, config)))
	observation, steps := make([]uint8, d.observationSize()), int64(0)
	for position, err := range d.Replay(config.Game) {
		check(t, err)
		position.View.Encode(observation)
		if !bytes.Equal(observation, position.Step.Observation) || position.Episode.Number != position.Step.Episode {
			t.Fatalf("step %d has another's view", steps)
		}
		steps++
	}
	if steps != d.Totals().Steps {
		t.Errorf("got %d steps, want %d", steps, d.Totals().Steps)
	}
	for range d.Replay(config.Game) {
		break // and nothing more is yielded
	}
	for _, err := range d.Replay(must.Get(games.Parse("klondike"))) {
		wantBadInput(t, err, "the dataset's game is klondike-v1:draw=3")
	}
}

func TestTransitionsAreThoseOfEnv(t *testing.T) {
	for _, name := range []string{"klondike", "klondike-draw3:reward=cards", "metro:observation=planes", "klondike-draw1:actions=atomic,max-steps=40"} {
		config := configOf(name, 200)
		spec, played := config.Game.Spec(), env.New(config.Game)
		var rewards, returns []float64
		games, mask := 0, make([]uint8, spec.Actions)
		for got, err := range must.Get(Open(exported(t, config))).Transitions(config.Game) {
			check(t, err)
			if got.Step.Number == 0 {
				must.Get(played.Reset(must.Get(spec.ParseDeal(got.Episode.Deal))))
				rewards, returns = rewards[:0], returns[:0]
			}
			want := must.Get(played.Step(got.Step.Action))
			spec.FillMask(mask, got.NextLegal)
			if !bytes.Equal(got.NextObservation, want.Observation) || !bytes.Equal(mask, want.Mask) {
				t.Fatalf("%s: episode %d, step %d leads elsewhere", name, got.Episode.Number, got.Step.Number)
			}
			rewards, returns = append(rewards, want.Reward), append(returns, got.Return)
			if played.Status() == env.Playing {
				continue
			}
			games++
			toGo := 0.0
			for step, reward := range slices.Backward(rewards) {
				if toGo += reward; math.Abs(toGo-returns[step]) > 1e-9 {
					t.Fatalf("%s: episode %d, step %d has the return %v, want %v", name, got.Episode.Number, step, returns[step], toGo)
				}
			}
		}
		if games != 200 {
			t.Errorf("%s: got %d games", name, games)
		}
	}
}

func TestAMixtureHoldsOneGame(t *testing.T) {
	cells, planes := exported(t, configOf("metro", 1)), exported(t, configOf("metro:observation=planes", 1))
	if _, err := OpenAll(cells, planes); !errors.Is(err, env.ErrMismatch) || !strings.Contains(err.Error(), cells) || !strings.Contains(err.Error(), planes) {
		t.Errorf("got %v, want a mismatch that names both", err)
	}
}

// The folder "rewritten" is v1 after pyarrow has read it and written it with
// its own defaults and nullable columns. v2 and v3 hold the same games, with labels.
func TestEveryFormatVersionHoldsTheSameRows(t *testing.T) {
	var first []string
	for _, name := range []string{"v1", "rewritten", "v2", "v3"} {
		dir := filepath.Join("testdata", name)
		check(t, verified(t, dir))
		d := must.Get(Open(dir))
		if totals := d.Totals(); totals.Episodes != 3 || d.Agent != "heuristic:epsilon=0.1" || d.GameName != "klondike-draw3:reward=cards" {
			t.Errorf("%s has %+v of %+v", name, totals, d.Header)
		}
		if first == nil {
			first = rowsOf(t, d)
		} else if !slices.Equal(rowsOf(t, d), first) {
			t.Errorf("the rows of %s differ", name)
		}
	}
}
