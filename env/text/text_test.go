package text_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/text"
	"github.com/patience-rl/patience/internal/must"
)

var update = flag.Bool("update", false, "write the golden texts; only for a new Version")

var gameNames = []string{
	"klondike", "klondike-draw3", "klondike-draw1:passes=3,reward=cards", "klondike-draw3:actions=atomic,max-steps=60,view=open",
	"metro", "metro:play=optional,northern=joined,reward=cards",
}

// play takes random actions by their names, and returns the text before each and after the last.
func play(t *testing.T, game env.Game, deal env.Deal, most int) (said []string, last env.View) {
	t.Helper()
	texts, table, rng := must.Get(text.New(game)), env.New(game), env.NewRand(1)
	must.Get(table.Reset(deal))
	var dialogue text.Dialogue
	for {
		said = append(said, texts.Turn(dialogue, table.View(), table.Status()))
		legal := table.View().Legal(nil)
		if len(legal) == 0 || len(said) == most {
			return said, table.View()
		}
		row := rng.IntN(len(legal))
		move := texts.Moves(legal)[row]
		if action, isLegal := texts.Hear(&dialogue, move, legal); !isLegal || action != legal[row] {
			t.Fatalf("%q was read as action %d, want %d", move, action, legal[row])
		}
		must.Get(table.Step(legal[row]))
	}
}

func TestTheTextsAreThoseOfTheirVersion(t *testing.T) {
	var got strings.Builder
	for _, name := range gameNames {
		game := must.Get(games.Parse(name))
		deal := game.Spec().NewDeal()
		env.Test.Fill(deal, 7)
		said, last := play(t, game, deal, -1)
		texts, dialogue := must.Get(text.New(game)), text.Dialogue{}
		texts.Hear(&dialogue, "draw", nil)
		fmt.Fprintf(&got, "-- %s\n%s\n--\n%s\n--\n%s\n", name, said[0], said[len(said)/2], texts.Turn(dialogue, last, env.Stuck))
		if all := strings.Join(said, "\n"); strings.Count(all, "\n\n") != 1 {
			t.Errorf("%s: want one blank line, after the rules, in:\n%s", name, all)
		}
	}
	path := "testdata/" + text.Version + ".txt"
	if *update {
		_ = os.WriteFile(path, []byte(got.String()), 0o666)
	}
	if got.String() != string(must.Get(os.ReadFile(path))) {
		t.Errorf("the texts are not those of %s; keep them, or raise Version", path)
	}
}

func TestUnseenCardsChangeNoText(t *testing.T) {
	rng := env.NewRand(2)
	for _, name := range gameNames {
		game, changed := must.Get(games.Parse(name)), 0
		deal, cells := game.Spec().NewDeal(), make([]uint8, game.Spec().ObservationSize())
		for number := range int64(100) {
			env.Train.Fill(deal, number)
			want, last := play(t, game, deal, 1+rng.IntN(40))
			// A card's first cell is 0 while it is unseen.
			last.Encode(cells)
			unseen := slices.DeleteFunc(slices.Clone(deal), func(card uint8) bool { return cells[card] != 0 })
			rng.Shuffle(unseen)
			other := slices.Clone(deal)
			for i, card := range deal {
				if cells[card] == 0 {
					other[i], unseen = unseen[0], unseen[1:]
				}
			}
			if !slices.Equal(deal, other) {
				changed++
			}
			if got, _ := play(t, game, other, len(want)); !slices.Equal(got, want) {
				t.Fatalf("%s, deal %d: the texts changed with the unseen cards", name, number)
			}
		}
		if changed < 90 && !strings.Contains(name, "view=open") {
			t.Errorf("%s: only %d deals were reshuffled", name, changed)
		}
	}
}

func TestAReplyIsReadByItsAnswer(t *testing.T) {
	game := must.Get(klondike.New(klondike.OnePass()))
	texts := must.Get(text.New(game))
	var legal []env.Action
	for _, move := range []string{"9S-3", "TH-f", "draw"} {
		legal = append(legal, must.Get(game.ParseMove(move)))
	}
	const none, illegal = "is not one move", "2C-1 is not legal"
	junk := strings.Repeat("so [ \\ é ", 1<<20)
	for _, c := range []struct{ reply, want string }{
		{"9S-3", "9S-3"}, {" 9s-3.\r\n", "9S-3"}, {"[9S-3]", "9S-3"}, {`$\boxed{9S-3}$`, "9S-3"}, {"FINAL ANSWER: 9S-3", "9S-3"},
		{`\boxed{\text{9S-3}} and no draw`, "9S-3"}, {"**Final Answer**: `9S-3`.\nThen I draw", "9S-3"},
		{"[10♥\ufe0f\u2011F]", "TH-f"}, {"[10h - f]", "TH-f"}, {"\\[ \\boxed{9S-3} \\]", "9S-3"}, {"[[9S-3]]", "9S-3"},
		{`[draw] no, \boxed{TH-f} no, [9S-3]`, "9S-3"}, {"[9S-3], as a draw can wait", "9S-3"},
		{"Final answer:\n\n**9S-3**", "9S-3"}, {"Final answer: [9S-3], not a draw", "9S-3"}, {"[draw]? Final answer: 9S-3", "9S-3"},
		{"I could draw.\n9S-3\n", "9S-3"}, {"I will not draw.", none}, {junk + "[9S-3]", "9S-3"},
		{"<think>[draw]</think>9S-3.", "9S-3"}, {"[draw], or?</think>\n9S-3", "9S-3"}, {"[9S-3] <THINKING>[draw]", "9S-3"},
		{"[THINK]draw[/THINK]9S-3", "9S-3"}, {"<think>So [draw], as", none}, {"<think>draw</think>", none},
		{"9S-3 is a blunder, so [TH to f]", none}, {"9S-3 is a blunder.\n[TH-9]", none}, {"[9S-3] no: [pass]", none},
		{"9S-3 is a blunder, so [TH-", none}, {"9S-3 is a blunder.\nFinal answer: the ten", none}, {"[9S-3 or draw]", none},
		{"Final answer: not 9S-3", none}, {"I could draw, or play TH-f. I take 9S-3", none},
		{"", none}, {"withdraw 9S-33 redrawn", none}, {`I might draw. \boxed{pass}`, none}, {junk, none},
		{"9S-3 is a blunder, so TH to f", none}, {"[9S-3] or rather [2c-1]", illegal},
	} {
		var dialogue text.Dialogue
		action, isLegal := texts.Hear(&dialogue, c.reply, legal)
		got := dialogue.Complaint
		if isLegal {
			got = texts.Moves([]env.Action{action})[0]
		}
		if !strings.Contains(got, c.want) || isLegal == (dialogue.BadReplies == 1) || len(got) > 200 {
			t.Errorf("%.60q gave %.200q, want %q", c.reply, got, c.want)
		}
	}
}
