package lines_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/klondike/lines"
)

// Stored networks depend on every row.
func TestTheInputsNeverChange(t *testing.T) {
	for draw, want := range map[int]string{1: "defa4b33822a79b3", 3: "a049c6ae7ad36b84"} {
		rules := klondike.Draw1()
		rules.Draw = draw
		hash, lister := sha256.New(), new(lines.Lister)
		eachPosition(t, rules, 30, func(_ env.Game, _ *klondike.State, _ *lines.Speller, root *lines.Position) {
			for i := range lister.List(root, lines.Width{Positions: 100, Lines: 7}) {
				var end lines.Position
				var inputs lines.Inputs
				if lister.End(i, &end); !end.Won() {
					inputs.Fill(&end)
					for group := range lines.Groups {
						rows, _ := inputs.Group(group)
						_, _ = fmt.Fprint(hash, rows)
					}
				}
			}
		})
		if got := fmt.Sprintf("%.8x", hash.Sum(nil)); got != want {
			t.Errorf("draw %d: got %s, want %s", draw, got, want)
		}
	}
}
