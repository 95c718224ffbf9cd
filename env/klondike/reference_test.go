package klondike_test

import (
	"compress/gzip"
	"encoding/csv"
	"os"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
)

// The lines were found by other solvers, for deals that Solvitaire (Blake and
// Gent) or lonelybot proved winnable.
func TestAtomicEngineAcceptsReferenceWins(t *testing.T) {
	anyRuns := klondike.OnePass()
	anyRuns.AnyRuns = true
	for _, each := range []struct {
		file  string
		rules klondike.Rules
		wins  int
	}{{"klondike-draw3", klondike.Draw3(), 167}, {"klondike-draw1", klondike.Draw1(), 70}, {"klondike-any-runs", anyRuns, 26}} {
		each.rules.Atomic = true
		game, rows := newGame(t, each.rules), readRows(t, "testdata/"+each.file+"-wins.csv.gz")
		if len(rows) != each.wins {
			t.Errorf("%s has %d lines, want %d", each.file, len(rows), each.wins)
		}
		for _, row := range rows {
			deal, err := game.Spec().ParseDeal(row[0])
			if err != nil {
				t.Fatal(err)
			}
			state := start(t, game, deal)
			if playByHand(t, game, state, row[1]); state.Status() != env.Won {
				t.Errorf("%s: the line for %s ends as %v", each.file, row[0], state.Status())
			}
		}
	}
}

func readRows(t *testing.T, path string) [][]string {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(text).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}
