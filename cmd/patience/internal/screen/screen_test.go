package screen

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/datasets/recordings"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/examples/ladders"
	"github.com/patience-rl/patience/internal/must"
)

func sit(game env.Game, deal int64) *Player {
	coach := match.Coach{Game: game, Player: must.Get(agents.Heuristic(game))}
	return must.Get(NewPlayer(context.Background(), coach, env.Test.Deals(deal, 2), 0))
}

// send delivers a message, and then the ones that it leads to.
func send(model tea.Model, msg tea.Msg) {
	for msg != nil {
		_, next := model.Update(msg)
		if msg = nil; next != nil {
			msg = next()
		}
	}
}

func press(model tea.Model, keys string) {
	special := map[rune]rune{' ': tea.KeySpace, '\n': tea.KeyEnter, '>': tea.KeyRight, '<': tea.KeyLeft}
	for _, key := range keys {
		if code, ok := special[key]; ok {
			send(model, tea.KeyPressMsg{Code: code})
		} else {
			send(model, tea.KeyPressMsg{Code: key, Text: string(key)})
		}
	}
}

var colourCodes = regexp.MustCompile(`\x1b\[[0-9;:]*m`)

// look returns the screen's text, which must fill 80 by 24 and hold no code but colours.
func look(t *testing.T, model tea.Model) string {
	t.Helper()
	text := colourCodes.ReplaceAllString(model.View().Content, "")
	rows := strings.Split(text, "\n")
	if len(rows) != height || strings.ContainsAny(text, "\x1b\a\r") || slices.ContainsFunc(rows, func(row string) bool { return ansi.StringWidth(row) != width }) {
		t.Fatalf("the screen is not %d by %d of plain text:\n%s", width, height, text)
	}
	return text
}

func expect(t *testing.T, model tea.Model, texts ...string) {
	t.Helper()
	screen := look(t, model)
	for _, text := range texts {
		if !strings.Contains(screen, text) {
			t.Fatalf("want %q in:\n%s", text, screen)
		}
	}
}

func firstWin(t *testing.T, game env.Game) (won *eval.Playthrough) {
	must.Get(eval.Run(t.Context(), eval.Config{
		Game: game, Players: []agents.Player{must.Get(agents.Heuristic(game))}, Deals: env.Test.Deals(0, 30),
		Record: func(p *eval.Playthrough) error {
			if p.Won && won == nil {
				won = p
			}
			return nil
		},
	}))
	return won
}

func TestEveryFaceUpCardShowsThroughAWholeGame(t *testing.T) {
	for _, name := range []string{"klondike-draw3", "metro"} {
		game := must.Get(games.Parse(name))
		won := firstWin(t, game)
		p := sit(game, won.Episode)
		for step := range won.Actions {
			p.colour = step%2 == 0
			press(p, "h")
			var names []string
			for index, pile := range p.Match.Layout().Piles {
				if top, ok := pile.Top(); ok && p.Match.Look.Places[index].Fan != env.FansDown {
					names = append(names, wrap(p.Match.Look.Faces[top].Name, nameRows)...)
					continue
				}
				for _, card := range pile.Cards[pile.Down:] {
					names = append(names, p.Match.Look.Faces[card].Name)
				}
			}
			expect(t, p, append(names, "Hint from heuristic", "100%")...)
			press(p, "\n")
		}
		expect(t, p, fmt.Sprintf("Won in %d moves", len(won.Moves)))
		press(p, "ra")
		if !slices.Equal(p.Match.Moves(), won.Moves) {
			t.Errorf("%s: the agent took over with %v, want %v", name, p.Match.Moves(), won.Moves)
		}
	}
}

func TestTheLongestPileFits(t *testing.T) {
	p := newPainter(sit(must.Get(games.Parse("klondike")), 0).Match, none)
	cards := slices.Repeat([]int{env.NoCard}, 6)
	for rank := 12; rank >= 0; rank-- {
		cards = append(cards, 4*rank+rank%2)
	}
	p.Piles[len(p.Piles)-1] = env.Pile{Size: len(cards), Cards: cards, Down: 6}
	text := ansi.Strip(strings.Join(p.table(func(int, int) block { return nil }), "\n"))
	for _, want := range []string{"×6", "K♣", "A♣"} {
		if !strings.Contains(text, want) {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

func TestKeysClicksAndTypingMakeTheSameMove(t *testing.T) {
	p := sit(must.Get(games.Parse("klondike-draw3")), 0)
	click := func(x, y int) { send(p, tea.MouseClickMsg{X: x, Y: y, Button: tea.MouseLeft}) }
	for _, move := range []func(){
		func() { press(p, " 56") },
		func() { press(p, "d5\n") },
		func() { press(p, ":draw\n:8d-6\n") },
		func() { click(3, 4); click(31, 12); click(38, 13) },
	} {
		move()
		if got := p.Match.Moves(); !slices.Equal(got, []string{"draw", "8D-6"}) {
			t.Errorf("played %v, want draw 8D-6", got)
		}
		press(p, "uu")
	}
	press(p, "u")
	expect(t, p, "nothing to undo")
	press(p, "51")
	expect(t, p, "No card of that pile can go there")
	press(p, "nn")
	expect(t, p, "test deal 1", "the last of the deals")
}

func TestLateAdviceIsDropped(t *testing.T) {
	p := sit(must.Get(games.Parse("metro")), 0)
	_, thinking := p.Update(tea.KeyPressMsg{Code: 'a', Text: "a"})
	press(p, "x ")
	send(p, thinking())
	if got := p.Match.Moves(); len(got) != 1 || p.advice != nil {
		t.Errorf("after the person took over, the moves are %v and the advice is %v", got, p.advice)
	}
}

func TestOddNamesStayText(t *testing.T) {
	pack := metro.BuiltinPack()
	for i := range pack {
		pack[i].Name = fmt.Sprint("\x1b[2J\a", i, strings.Repeat("東京", i%9))
		pack[i].Points = 255
		for line := range i % 12 {
			pack[i].Lines = append(pack[i].Lines, fmt.Sprint("\x1b]0;title\a a long line ", line))
		}
	}
	p := sit(must.Get(metro.New(metro.Rules{Pack: pack})), 0)
	for p.Match.Status() == env.Playing {
		press(p, "h")
		expect(t, p, `\x1b[2J\a`)
		press(p, "\n")
	}
	if strings.Contains(look(t, p), "reconstructed") {
		t.Error("a user's pack is called a reconstruction")
	}
}

func TestReplaySteps(t *testing.T) {
	game := must.Get(games.Parse("klondike-draw3"))
	won := firstWin(t, game)
	r := must.Get(NewReplayer(t.Context(), match.Coach{Game: game, Player: agents.Random()}, must.Get(recordings.FromPlaythrough(game, won)), 0))
	opening := look(t, r)
	press(r, ">>><h")
	expect(t, r, fmt.Sprintf("Step 2 of %d. Next: ", len(won.Actions)), "Hint from random")
	press(r, "h ")
	expect(t, r, "Won in", "placed 52/52")
	press(r, "g")
	expect(t, r, opening)
}

func TestAThirdGameIsPlayedAndReplayed(t *testing.T) {
	coach := match.Coach{Game: ladders.Game{}, Player: agents.Random()}
	p := must.Get(NewPlayer(t.Context(), coach, env.ListDeals([]env.Deal{{4, 6, 0, 1, 2, 3, 5, 7}}), 0))
	expect(t, p, "ladders", "stock", "turned", "│ 7  │", "╭5───╮", "1-3 play")
	press(p, "2")
	send(p, tea.MouseClickMsg{X: 10, Y: 9, Button: tea.MouseLeft})
	press(p, "2")
	expect(t, p, "7 → pile 2", "No card can go there")
	press(p, "111133")
	expect(t, p, "Won in 8 moves")

	recording := must.Get(recordings.FromPlaythrough(coach.Game, p.Match.Playthrough("person", 0)))
	r := must.Get(NewReplayer(t.Context(), coach, recording, 0))
	press(r, ">>h")
	expect(t, r, "Next: 1 → pile 1", "╭7───╮", "Hint from random")
}

// bare hides every optional interface of a game.
type bare struct{ env.Game }

func TestAGameWithNoLayoutShowsItsObservation(t *testing.T) {
	p := must.Get(NewPlayer(t.Context(), match.Coach{Game: bare{ladders.Game{}}, Player: agents.Random()}, env.Test.Deals(0, 1), 0))
	press(p, "1 :pile-2\n")
	expect(t, p, "tops [0 ", "1 pile-2")
}
