package env_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
)

func startVector(tb testing.TB, name string, deals env.Deals, n, workers int) (env.Game, *env.Vector, *env.Batch) {
	tb.Helper()
	game, err := games.Parse(name)
	if err != nil {
		tb.Fatal(err)
	}
	vector, err := env.NewVector(game, deals, n, workers)
	if err != nil {
		tb.Fatal(err)
	}
	batch := vector.NewBatch()
	if err := vector.Reset(batch); err != nil {
		tb.Fatal(err)
	}
	return game, vector, batch
}

func pickLegal(vector *env.Vector, rng *env.Rand, actions []env.Action) {
	for i := range actions {
		if legal := vector.Legal(i); len(legal) > 0 {
			actions[i] = legal[rng.IntN(len(legal))]
		}
	}
}

// vectorRow is one game's part of a Batch.
type vectorRow struct {
	Observation, Mask, Final            []uint8
	Reward                              float32
	Terminated, Truncated, Won, Illegal bool
}

func rowOf(vector *env.Vector, batch *env.Batch, i int) vectorRow {
	part := func(all []uint8) []uint8 { return all[i*len(all)/vector.Len() : (i+1)*len(all)/vector.Len()] }
	row := vectorRow{part(batch.Observations), part(batch.Masks), nil, batch.Rewards[i], batch.Terminated[i], batch.Truncated[i], batch.Won[i], batch.Illegal[i]}
	if vector.Autoreset == env.ResetSameStep && (row.Terminated || row.Truncated) {
		row.Final = part(batch.FinalObservations)
	}
	return row
}

// plainSlot is what one game of a Vector should do, written over Env.
type plainSlot struct {
	*env.Env
	deals        env.Deals
	next, stride int
	now          env.TimeStep
}

func (p *plainSlot) deal() {
	deal := make(env.Deal, 52)
	p.deals.Fill(deal, p.next%p.deals.Len())
	p.now, _ = p.Reset(deal)
	p.next += p.stride
}

func (p *plainSlot) step(action env.Action, mode env.Autoreset, rule env.OnIllegal) (row vectorRow) {
	over := p.now.Terminated || p.now.Truncated
	p.now.Reward, row.Illegal = 0, !over && p.now.Mask[action] == 0
	switch {
	case over && mode == env.ResetNextStep:
		p.deal()
	case over, row.Illegal && rule == env.IllegalIgnored:
	case row.Illegal && rule == env.IllegalLoses:
		p.now.Terminated = true
		clear(p.now.Mask)
	case row.Illegal:
		legal := p.View().Legal(nil)
		p.now, _ = p.Step(legal[int(action)%len(legal)])
	default:
		p.now, _ = p.Step(action)
	}
	row.Reward, row.Terminated, row.Truncated, row.Won = float32(p.now.Reward), p.now.Terminated, p.now.Truncated, p.Status() == env.Won
	if mode == env.ResetSameStep && (row.Terminated || row.Truncated) {
		row.Final = slices.Clone(p.now.Observation)
		p.deal()
	}
	row.Observation, row.Mask = p.now.Observation, p.now.Mask
	return row
}

func TestVectorEqualsSingleEnvs(t *testing.T) {
	for _, name := range []string{"metro", "klondike-draw3:reward=cards", "klondike:actions=atomic,max-steps=25"} {
		for mode := range env.ResetNever + 1 {
			for rule := range env.IllegalReplaced + 1 {
				t.Run(fmt.Sprint(name, mode, rule), func(t *testing.T) { compareWithEnvs(t, name, mode, rule) })
			}
		}
	}
}

func compareWithEnvs(t *testing.T, name string, mode env.Autoreset, rule env.OnIllegal) {
	const n, watchEvery = 777, 13
	deals := env.Test.Deals(5, 1000)
	game, vector, batch := startVector(t, name, deals, n, 3)
	vector.Autoreset, vector.OnIllegal = mode, rule
	plain := map[int]*plainSlot{}
	for i := 0; i < n; i += watchEvery {
		plain[i] = &plainSlot{Env: env.New(game), deals: deals, next: i, stride: n}
		plain[i].deal()
	}
	rng, actions, ends := env.NewRand(1), make([]env.Action, n), 0
	for step := range 90 {
		pickLegal(vector, &rng, actions)
		for i := 0; i < n && rule != env.IllegalFails; i += 1 + rng.IntN(60) {
			actions[i] = env.Action(rng.IntN(game.Spec().Actions))
		}
		if err := vector.Step(actions, batch); err != nil {
			t.Fatal(err)
		}
		for i, p := range plain {
			got, want := rowOf(vector, batch, i), p.step(actions[i], mode, rule)
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("step %d, game %d:\n got %v\nwant %v", step, i, got, want)
			}
			if got.Terminated || got.Truncated {
				ends++
			}
		}
	}
	if ends == 0 {
		t.Fatal("no game ended")
	}
}

func TestVectorRefusesAndChangesNothing(t *testing.T) {
	const n = 600
	game, vector, batch := startVector(t, "metro", env.Test.Deals(0, n), n, 2)
	before, _ := vector.Save()
	actions := slices.Repeat([]env.Action{4}, n)
	short := vector.NewBatch()
	short.Masks = short.Masks[1:]
	fresh, _ := env.NewVector(game, env.Test.Deals(0, n), n, 1)
	for name, err := range map[string]error{
		"few actions":   vector.Step(actions[1:], batch),
		"short batch":   vector.Step(actions, short),
		"few choices":   vector.Restart([]bool{true}, batch),
		"damaged save":  vector.Restore(bytes.Replace(before, []byte(`"episode":599`), []byte(`"episode":600`), 1), batch),
		"cut save":      vector.Restore(before[:100], batch),
		"not yet dealt": fresh.Step(actions, batch),
	} {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	actions[n-1] = 0
	if err := vector.Step(actions, batch); !errors.Is(err, env.ErrIllegalAction) {
		t.Errorf("an illegal action gave %v", err)
	}
	if after, _ := vector.Save(); !bytes.Equal(before, after) {
		t.Error("a refused call changed the games")
	}
	actions[n-1] = 4
	if err := vector.Step(actions, batch); err != nil {
		t.Errorf("after the refusals: %v", err)
	}
}

func TestVectorRestartsTheChosenGames(t *testing.T) {
	_, vector, batch := startVector(t, "metro", env.Test.Deals(10, 5), 3, 1)
	if err := errors.Join(vector.Step([]env.Action{4, 4, 4}, batch), vector.Restart([]bool{true, false, true}, batch)); err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(vector.Episode(0), vector.Episode(1), vector.Episode(2), vector.Steps(0), vector.Steps(1))
	if want := "13 11 10 0 1"; got != want {
		t.Errorf("episodes and steps are %s, want %s", got, want)
	}
}

// The file was saved after the actions 4, 0 and 4, of which the 0 is illegal.
func TestVectorRestoresVersion1(t *testing.T) {
	_, played, want := startVector(t, "metro", env.Test.Deals(0, 100), 3, 1)
	_, restored, got := startVector(t, "metro", env.Test.Deals(0, 100), 3, 1)
	for _, vector := range []*env.Vector{played, restored} {
		vector.Autoreset, vector.OnIllegal = env.ResetNextStep, env.IllegalLoses
	}
	if err := played.Step([]env.Action{4, 0, 4}, want); err != nil {
		t.Fatal(err)
	}
	stored, err := os.ReadFile("testdata/vector-v1.json")
	if err = errors.Join(err, restored.Restore(stored, got)); err != nil {
		t.Fatal(err)
	}
	if saved, _ := played.Save(); !bytes.Equal(saved, stored) {
		t.Errorf("Save wrote %s, want %s", saved, stored)
	}
	rng, actions := env.NewRand(2), make([]env.Action, 3)
	for step := range 200 {
		pickLegal(played, &rng, actions)
		if err := errors.Join(played.Step(actions, want), restored.Step(actions, got)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("step %d differs after Restore (%v)", step, err)
		}
	}
}

func TestVectorStepAllocatesNothing(t *testing.T) {
	for _, name := range []string{"klondike-draw3", "metro", "klondike-draw3:observation=moves", "metro:observation=moves"} {
		for _, workers := range []int{1, 2} {
			_, vector, batch := startVector(t, name, env.Train.Deals(0, 1<<30), 512, workers)
			rng, actions := env.NewRand(3), make([]env.Action, vector.Len())
			allocations := testing.AllocsPerRun(100, func() {
				pickLegal(vector, &rng, actions)
				if err := vector.Step(actions, batch); err != nil {
					t.Fatal(err)
				}
			})
			if allocations != 0 {
				t.Errorf("%s, %d workers: %v allocations a step", name, workers, allocations)
			}
		}
	}
}
