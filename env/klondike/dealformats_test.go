package klondike_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/internal/must"
)

// Every sample holds deal A, or A and then B.
var sampleDeals = []string{
	"9D KH 2C KS 2D 3S TH 7C 6C JS 5C AD AH 8H 4H QC 2S 5S 8S 3C 6D 7D TC JH 4D 4S 4C 7S JC 3H 6H QH 2H QD AC TD JD 8C 9C 5D 3D AS QS 6S KC 7H 5H KD TS 8D 9S 9H",
	"TD JC 3S 4C 7C 2H TH AC QS 2S 5S JD 7D AH 2D JH 5D 9C 3D 4H KS AS 8D 8S 8H 6D KC 3H 7S 7H 9H JS 6C 5H 2C QD 8C 4D TC KH 9D 6H 9S 4S 5C QC AD TS 3C QH 6S KD",
}

func sample(name string) string { return string(must.Get(os.ReadFile("testdata/deals/" + name))) }

func readDeals(text, order string) (lines []string, _ error) {
	game := must.Get(klondike.New(klondike.Draw3()))
	deals, err := env.ReadGameDeals(game, "d.txt", strings.NewReader(text), order)
	deal := game.Spec().NewDeal()
	for i := range deals.Len() {
		deals.Fill(deal, i)
		lines = append(lines, game.Spec().FormatDeal(deal))
	}
	return lines, err
}

func TestEveryFormatGivesTheSameDeals(t *testing.T) {
	for _, c := range []struct {
		file, order string
		deals       int
	}{
		{"digits.txt", "", 2}, {"talon.txt", "", 2}, {"solvitaire.json", "", 1}, {"own-order-eight-lines.txt", "", 1},
		{"python-list.txt", "", 1}, {"json-list.txt", "", 1}, {"suit-first.txt", "piles", 1},
		{"glued-then-own.txt", "piles", 2}, {"mixed-digits-then-own.txt", "", 2},
		{"rows-one-line.txt", "rows", 2}, {"stock-reversed.txt", "reversed-stock", 2},
		// A format that names its order keeps it.
		{"digits.txt", "reversed-stock", 2}, {"talon.txt", "rows", 2}, {"solvitaire.json", "rows", 1}, {"own-order-eight-lines.txt", "rows", 1},
	} {
		text := sample(c.file)
		forms := []string{text, "\ufeffMy deals\r\n\r\n" + strings.ReplaceAll(text, "\n", " ;;\r\n# next\r\n")}
		var indented bytes.Buffer
		if json.Indent(&indented, []byte(text), "", "  ") == nil {
			forms = append(forms, indented.String())
		}
		for _, form := range forms {
			if got, err := readDeals(form, c.order); !slices.Equal(got, sampleDeals[:c.deals]) {
				t.Errorf("%q in order %q gave %q, %v", form, c.order, got, err)
			}
		}
	}
}

func TestSolvitairesEmptyPlacesHoldNoCards(t *testing.T) {
	for _, empty := range []string{`""`, `" "`, `[]`, `["", ""]`, `[[], []]`, `[0, 0]`, `null`} {
		text := strings.Replace(sample("solvitaire.json"), `"stock"`, `"waste":`+empty+`,"foundations":`+empty+`,"stock"`, 1)
		if got, err := readDeals(text, ""); !slices.Equal(got, sampleDeals[:1]) {
			t.Errorf("with %s: got %q, %v", empty, got, err)
		}
	}
}

func TestWhatIsNoDealIsRefusedByItsCause(t *testing.T) {
	edited := func(file, old, new string) string { return strings.Replace(sample(file), old, new, 1) }
	for text, want := range map[string]string{
		sample("mixed-numbers-then-own.txt"):                           "is a game number",
		"Ran: 5\n" + sampleDeals[0]:                                    `"Ran: 5" is a game number`,
		sample("suit-first.txt"):                                       "give `deal-order`",
		sample("glued-then-own.txt"):                                   "give `deal-order`",
		sample("digits.txt")[1:]:                                       "it has 155 digits",
		edited("digits.txt", "092", "142"):                             `"142" is not a card`,
		edited("talon.txt", "9D\n", "Foundations: H-A C-0\n9D\n"):      "game in progress, as it has cards on the foundations",
		edited("talon.txt", " 9H\n", "\nWaste: 9H\n"):                  "game in progress, as it has cards on the waste",
		edited("talon.txt", "<KS> <2D>", "<KS> 2D"):                    "game in progress, as the face-up cards of pile 3",
		edited("talon.txt", "9D\n<KH> 2C", "9D 2C\nKH"):                "game in progress, as pile 1 has 2 cards",
		edited("talon.txt", "<KH>", "<??>"):                            `"??" is not a card`,
		edited("talon.txt", "9D\n", ""):                                "another Talon comes after 6 piles",
		edited("solvitaire.json", `"stock"`, `"waste":["AS"],"stock"`): "game in progress, as it has cards on the waste",
		edited("solvitaire.json", `"Kh", "2C"`, `"2C", "Kh"`):          "game in progress, as the face-up cards of pile 2",
		edited("own-order-eight-lines.txt", "KS 2D 3S", "KS 2D"):       "pile 3 has 2 cards, want 3",
		edited("glued-then-own.txt", "7C6C", "7C6X"):                   `"6X" is not a card`,
		edited("glued-then-own.txt", "9DKH", "9XKH"):                   "d.txt line 1",
		edited("suit-first.txt", "hk", "d9"):                           "card 9D stands twice",
	} {
		if _, err := readDeals(text, ""); !errors.Is(err, env.ErrBadInput) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

// Whatever is read can be dealt, and is read the same with a deal before it, unless it has titles.
func FuzzDealFormats(f *testing.F) {
	for _, entry := range must.Get(os.ReadDir("testdata/deals")) {
		f.Add(sample(entry.Name()))
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := readDeals(text, "")
		if err != nil && !errors.Is(err, env.ErrBadInput) {
			t.Fatal(err)
		}
		again, _ := readDeals(strings.Join(got, "\n"), "")
		if !slices.Equal(again, got) {
			t.Errorf("got %q, which reads as %q", got, again)
		}
		if more, err := readDeals(sampleDeals[1]+"\n"+text, ""); err == nil && got != nil && !slices.Equal(more[1:], got) {
			t.Errorf("got %q, but after a deal %q", got, more[1:])
		}
	})
}
