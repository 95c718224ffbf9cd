package games_test

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"hash"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
)

var update = flag.Bool("update", false, "write the golden files; only for a new game or a new version")

func fileName(name string) string {
	return strings.NewReplacer(":", "_", "=", "-", ",", "_").Replace(name)
}

func compareGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	gotLines, wantLines := strings.Split(got+"\nEND", "\n"), strings.Split(string(want)+"\nEND", "\n")
	for i, line := range wantLines {
		if gotLines[i] != line {
			t.Fatalf("%s line %d:\n got %s\nwant %s", path, i+1, gotLines[i], line)
		}
	}
}

// A game's id always means the same deals, rules, encoding and inputs. Each
// golden file shows one game in full, and digests of many more.
func TestGoldenGames(t *testing.T) {
	var laterInputs string
	for _, name := range variants {
		played, inputs := playthroughs(t, parse(t, name))
		compareGolden(t, filepath.Join("testdata", "golden", fileName(name)+".txt"), played)
		laterInputs += name + "\n" + inputs
	}
	compareGolden(t, filepath.Join("testdata", "golden", "later-inputs.txt"), laterInputs)
}

func playthroughs(t *testing.T, game env.Game) (played, laterInputs string) {
	const episodes, stepsShown = 40, 60
	var out, laterOut strings.Builder
	spec, sets, rng := game.Spec(), env.FeatureSets(game), env.NewRand(9)
	state, view, deal, observation := game.NewState(), game.NewView(), spec.NewDeal(), make([]uint8, spec.ObservationSize())
	fmt.Fprintln(&out, spec.ID)
	for _, split := range []env.Split{env.Train, env.Validation, env.Test} {
		split.Fill(deal, 0)
		fmt.Fprintf(&out, "%s 0: %s\n", split, spec.FormatDeal(deal))
	}
	play, inputs := sha256.New(), sha256.New()
	// Sets that came after the game's first release have a digest each.
	later := map[string]hash.Hash{}
	for _, set := range sets[1 : len(sets)-1] {
		later[set.Name] = sha256.New()
	}
	var features env.Features
	for number := range int64(episodes) {
		env.Test.Fill(deal, number)
		if err := state.Reset(deal); err != nil {
			t.Fatal(err)
		}
		for step := 0; state.Status() == env.Playing; step++ {
			state.ViewInto(view)
			view.Encode(observation)
			legal := view.Legal(nil)
			for _, set := range sets {
				set.Fill(view, legal, &features)
				_, _ = fmt.Fprintln(cmp.Or(later[set.Name], inputs), set.Name, set.Size, features)
			}
			action := legal[rng.IntN(len(legal))]
			moves := state.AppendMoves(nil, action)
			reward, _ := state.Apply(action)
			line := fmt.Sprintf("%v -> %d %q reward %.4f %v\n", legal, action, moves, reward, state.Status())
			_, _ = fmt.Fprintf(play, "%d%s", observation, line)
			if number == 0 && step == 0 {
				fmt.Fprintf(&out, "first observation: %d\n", observation)
			}
			if number == 0 && step < stepsShown {
				out.WriteString(line)
			}
		}
	}
	fmt.Fprintf(&out, "%d games: %x\ntheir inputs: %x\n", episodes, play.Sum(nil), inputs.Sum(nil))
	for _, set := range sets[1 : len(sets)-1] {
		fmt.Fprintf(&laterOut, "%s: %x\n", set.Name, later[set.Name].Sum(nil))
	}
	return out.String(), laterOut.String()
}

func TestSavedStatesOfVersion1Open(t *testing.T) {
	for _, name := range []string{"klondike", "metro"} {
		game, path := parse(t, name), filepath.Join("testdata", name+"-state-v1.bin")
		want, deal := env.New(game), game.Spec().NewDeal()
		env.Test.Fill(deal, 0)
		step, err := want.Reset(deal)
		for range 10 {
			step, err = want.Step(want.View().Legal(nil)[0])
		}
		if saved, _ := want.Save(); *update {
			err = os.WriteFile(path, saved, 0o666)
		}
		saved, readErr := os.ReadFile(path)
		got, restoreErr := env.New(game).Restore(saved)
		if err != nil || readErr != nil || restoreErr != nil || fmt.Sprint(got) != fmt.Sprint(step) {
			t.Errorf("%s: restored %v, want %v; errors %v, %v, %v", path, got, step, err, readErr, restoreErr)
		}
	}
}

func TestSavedStatesThatDoNotOpenSayWhy(t *testing.T) {
	for name, other := range map[string]string{"klondike": "metro", "metro": "klondike"} {
		saved := must.Get(os.ReadFile(filepath.Join("testdata", name+"-state-v1.bin")))
		if err := parse(t, name).NewState().UnmarshalBinary(saved[:len(saved)-1]); !errors.Is(err, env.ErrDamaged) {
			t.Errorf("a cut state of %s gives %v, want ErrDamaged", name, err)
		}
		if err := parse(t, other).NewState().UnmarshalBinary(saved); !errors.Is(err, env.ErrMismatch) {
			t.Errorf("a state of %s in %s gives %v, want ErrMismatch", name, other, err)
		}
	}
}

func TestNamesAndIDsReadBack(t *testing.T) {
	ids := map[string]bool{}
	for _, name := range variants {
		spec := parse(t, name).Spec()
		byID, err := games.FromID(spec.ID)
		if err != nil || byID.Spec().Name != spec.Name || parse(t, spec.Name).Spec().ID != spec.ID || ids[spec.ID] {
			t.Errorf("%s: name %s and id %s do not mean one game of their own: %v", name, spec.Name, spec.ID, err)
		}
		ids[spec.ID] = true
	}
	for _, notID := range []string{"metro", "metro-v1:pack=mine.csv", "klondike-v2:draw=1"} {
		if _, err := games.FromID(notID); err == nil {
			t.Errorf("%s is taken for an id", notID)
		}
	}
}

func TestStepsAllocateNothing(t *testing.T) {
	for _, name := range variants {
		game := parse(t, name)
		table, deal, legal := env.New(game), game.Spec().NewDeal(), make([]env.Action, 0, 64)
		play := func() {
			env.Train.Fill(deal, 1)
			for _, _ = table.Reset(deal); table.Status() == env.Playing; {
				_, _ = table.Step(table.View().Legal(legal)[0])
			}
		}
		if allocations := testing.AllocsPerRun(3, play); allocations > 0 {
			t.Errorf("%s: %v allocations in a game", name, allocations)
		}
	}
}
