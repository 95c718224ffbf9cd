package env_test

import (
	"strings"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/usage"
)

// dealFileOf fills <1> and <2> in form with two deals of a game, which it returns too.
func dealFileOf(t *testing.T, name, form string, spell func(string) string) (env.Game, string, env.Deals) {
	t.Helper()
	game, err := games.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	spec := game.Spec()
	first, second := spec.NewDeal(), spec.NewDeal()
	env.Test.Fill(first, 1)
	env.Test.Fill(second, 2)
	text := strings.NewReplacer("<1>", spell(spec.FormatDeal(first)), "<2>", spell(spec.FormatDeal(second))).Replace(form)
	return must.Get(games.Parse(name)), text, env.ListDeals([]env.Deal{first, second})
}

func TestReadDealsAsPeopleSaveThem(t *testing.T) {
	forms := []string{
		"<1>\n<2>",
		"\ufeffMy 2 deals\r\n\r\n  <1> ,,\r\n# the second\r\n\"<2>\"\r\n",
		"Deal\n<1>\n<2>\n",
		"deal,verdict\n<1>,winnable\n<2>\n",
		"Deals of May;;\nid; DEAL ;note\n1;<1>;\"a;b\"\n;;\n2;\"<2>\";\n",
		"id,deal,moves\n1,<1>,draw\n2,\"<2>\",draw\n",
		"[<1>]\n[\n<2>\n]\n",
		"[draft] Deals of 2026-12-01\n" + strings.Repeat("=", 70) + "\n<1>\n<2>\n",
		`{"episode":0,"deal":"<1>"}` + "\n" + `{"moves":["` + strings.Repeat("draw", 100_000) + `"], "deal": "<2>"}`,
		"id\tdeal\n1\t<1>\n2\t<2>\n",
		strings.Repeat("a long title ", 20) + "\nid,deal\n1,<1>\n2,<2>\n",
	}
	spellings := []func(string) string{
		strings.Clone,
		strings.NewReplacer(" ", ", ").Replace,
		strings.NewReplacer("T", "10", "H", "h", "K", "k", " ", "  ").Replace,
		strings.NewReplacer("T", "10", "H", "♥", "S", "♠️", " ", ",").Replace,
	}
	for _, name := range []string{"klondike", "metro"} {
		for _, form := range forms {
			for _, spell := range spellings {
				game, text, want := dealFileOf(t, name, form, spell)
				got, err := env.ReadGameDeals(game, "d.txt", strings.NewReader(text), "")
				if err != nil || got.Digest() != want.Digest() {
					t.Errorf("%q gave %d deals, %v", text, got.Len(), err)
				}
			}
		}
	}
}

// A deal that was skipped would change the number of every later episode.
func TestReadDealsSkipsNoBadDeal(t *testing.T) {
	for form, want := range map[string]string{
		"":                                      "d.txt holds no deal",
		"id,deal\n":                             "d.txt holds no deal",
		"hello\n":                               `d.txt line 1: "hello" is not a card`,
		"AC 2C\n<1>\n":                          "d.txt line 1: the deal has 2 cards, want 52",
		"<1> ZZ\n<2>\n":                         `d.txt line 1: "ZZ" is not a card`,
		strings.Repeat("17 ", 52) + "\n<1>\n":   `d.txt line 1: "17" is not a card`,
		"Game: 37547\n<1>\n":                    `d.txt line 1: "Game: 37547" is a game number`,
		"9.21331E+154\n<1>\n":                   "is a game number",
		strings.Repeat("aB3", 17) + "\n<1>\n":   "d.txt line 1: ",
		"[[<1>]]\n<2>\n":                        "d.txt line 1: ",
		"[<1>\n<2>\n":                           "d.txt line 2: a [ is not closed",
		`{"cards": "<1>"}` + "\n<2>\n":          `d.txt line 1: want JSON with a "deal"`,
		"<1>\n\nthe end\n":                      `d.txt line 3: "the" is not a card`,
		"<1>\nid,deal\n1,<2>\n":                 `d.txt line 2: "id" is not a card`,
		"id,deal\n1,<1>\n2,\n":                  "d.txt line 3: the deal has 0 cards",
		"deal,note\n<1>,\"unclosed\n<2>,x\n":    "d.txt line 2: a cell opens a quote",
		"deal,deal\n<1>,<2>\n":                  "d.txt line 1: two columns are named deal",
		"id,deal\n1,<1>\n\n\n2,<2> AC\n3,<1>\n": "d.txt line 5: card AC stands twice",
	} {
		game, text, _ := dealFileOf(t, "klondike", form, strings.Clone)
		if _, err := env.ReadGameDeals(game, "d.txt", strings.NewReader(text), ""); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", form, err, want)
		}
	}
}
