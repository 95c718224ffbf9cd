package metro

import (
	"bytes"
	"encoding/csv"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/patience-rl/patience/internal/usage"
)

func idOfPackFile(t *testing.T, text string) string {
	t.Helper()
	pack, err := ReadPack("p.csv", strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v in\n%.200s", err, text)
	}
	game, err := New(Rules{Pack: pack})
	if err != nil {
		t.Fatal(err)
	}
	return game.Spec().ID
}

func TestUntidyPacksGiveTheCleanID(t *testing.T) {
	builtin := string(builtinCSV)
	if id := idOfPackFile(t, builtin); !strings.Contains(id, "pack=builtin") {
		t.Fatalf("the built-in pack's file has the id %s", id)
	}
	custom := strings.NewReplacer("Angel", "Café", "Jubilee", "Fleet Line").Replace(builtin)
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	row := regexp.MustCompile(`(?m)^(.*),(.*),(.*)$`)
	for form, untidy := range map[string]func(string) string{
		"spaces":         replace(",", " , ", "|", " | ", " ", " \u00a0"),
		"semicolons":     replace(",", ";", "\n", ";\r\n"),
		"case of lines":  replace("Circle|", "CIRCLE|", "(Bank)", "(bank)", "Southwark,Fleet Line", "Southwark,fleetline"),
		"autocorrect":    replace("'", "’", "Hammersmith &", "Hammersmith and", "é", "e\u0301"),
		"order of lines": replace("Circle|District", "District|Circle|Circle|"),
		"slashes":        replace("Circle|District", "Circle / District"),
		"decimals":       replace(",2\n", ",2.0\n", ",3\n", ",\"3,00\"\n", ",1\n", ",1E+00\n"),
		"title":          func(s string) string { return "Stations, by me\n\n" + s + ",,\n" },
		"columns":        func(s string) string { return row.ReplaceAllString(s, "$3\tzone\t$2\t$1") },
	} {
		for _, clean := range []string{builtin, custom} {
			if got, want := idOfPackFile(t, untidy(clean)), idOfPackFile(t, clean); got != want {
				t.Errorf("%s: the id is %.80s, want %.80s", form, got, want)
			}
		}
	}
	if id := idOfPackFile(t, strings.ToUpper(builtin)); !strings.Contains(id, "pack=builtin") {
		t.Errorf("the built-in pack in capitals has the id %.80s", id)
	}
}

func TestBadPacksNameLineAndCause(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"(Bank),1", "(Bank),three", `p.csv line 4: points of "Angel" is "three", want a whole number from 0 to 255`},
		{"(Bank),1", "(Bank),256", `line 4: points of "Angel" is "256"`},
		{"(Bank),1", "(Bank),1.5", `line 4: points of "Angel" is "1.5"`},
		{"(Bank),1", "(Bank),1.000", `line 4: points of "Angel" is "1.000"`},
		{"Angel,Northern (Bank)", "Angel, | ", `line 4: station "Angel" has no lines`},
		{"Angel,", ",", "line 4: a station has no name"},
		{"Angel,", "ALDGATE,", `line 4: station "Aldgate" stands twice, as cards 0 and 2`},
		{"Angel,", "Terminal 1,2,", "line 4: the row has 4 cells and the header 3"},
		{"Angel,Northern (Bank)", "Angel,Circle/Fleet", `line 4: "Circle/Fleet" could be one line or several`},
		{"Angel,", strings.Repeat("x", 101) + ",", "line 4: the name of station"},
		{"Angel,Northern (Bank),1\n", "", "p.csv: the pack has 51 stations, want 52"},
		{"Angel,", "Angel,a|b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u|", "p.csv: the pack has 33 lines, want at most 32"},
		{",points", ",score", "line 1: the header has no column points"},
		{"station,lines,points\n", "", "p.csv has no header"},
	} {
		_, err := ReadPack("p.csv", strings.NewReader(strings.Replace(string(builtinCSV), c.old, c.new, 1)))
		if !usage.Is(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestPackCSVHoldsNoFormulaAndReadsBack(t *testing.T) {
	pack := BuiltinPack()
	for card, name := range []string{"=1+1", "'=1+1", "@SUM(A1)", "-2", "+3", "<script>alert(1)</script>", "\x1b[1;31mRed", `"Quoted", once`, "# 1"} {
		pack[card] = Station{Name: name, Lines: []string{name}}
	}
	rows, err := csv.NewReader(bytes.NewReader(pack.CSV())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		for _, cell := range row {
			if strings.ContainsAny(cell[:1], "=+-@") {
				t.Errorf("a spreadsheet would run %q", cell)
			}
		}
	}
	if back, err := ReadPack("p.csv", bytes.NewReader(pack.CSV())); err != nil || !reflect.DeepEqual(back, pack) {
		t.Errorf("read back %v, %v", back, err)
	}
}
