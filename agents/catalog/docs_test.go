package catalog

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/settings"
)

// Update is shared with the golden games.
var Update = flag.Bool("update", false, "rewrite the search's table in the manual, and the golden lines of agents whose digests have changed")

func TestTheManualShowsTheSearchsDefaults(t *testing.T) {
	const path = "../../docs/search.md"
	names := []string{"klondike", "vegas-draw3", "klondike-draw3", "metro", "metro:play=optional"}
	table, rule := "| Option | Sets |", "| --- | --- |"
	var rows []string
	for _, name := range names {
		table, rule = table+" `"+name+"` |", rule+" --- |"
		valued := defaultsFor(must.Get(games.Parse(name))).valued
		for i, full := range settings.List(&valued.full) {
			if i == len(rows) {
				rows = append(rows, fmt.Sprintf("| `%s` | %s |", full.Name, full.Help))
			}
			rows[i] += " " + full.String()
			if quick := settings.List(&valued.quick)[i].String(); quick != full.String() {
				rows[i] += " (" + quick + ")"
			}
			rows[i] += " |"
		}
	}
	table += "\n" + rule + "\n"
	for _, row := range rows {
		table += row + "\n"
	}
	page := must.Get(os.ReadFile(path))
	want := regexp.MustCompile(`(?s)<!-- defaults -->.*?<!-- end -->`).ReplaceAllLiteral(page, []byte("<!-- defaults -->\n"+table+"<!-- end -->"))
	if *Update {
		must.Get(0, os.WriteFile(path, want, 0o600))
	} else if string(want) != string(page) {
		t.Errorf("%s is out of date; run this test with -update", path)
	}
}
