package games_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/must"
)

const klondikePosition = `foundations: 2C AD
1: KH QC
2: (QS) KD
3:
4: ?? ?? 9H 8S
5: ?? ?? ?? TD
6: ?? ?? ?? ?? ?? 6S
7: ?? ?? ?? ?? ?? ?? 4C
waste: 5D JC
stock: 7S 2H ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ?? ??
redeals: 2
`

const metroPosition = `1: Bank
2: Baker Street
3: Oxford Circus
4: Waterloo
covered: Euston, Victoria
playing: ??, Green Park, (Holborn), Embankment
stock: ??x42
`

// everyRuleSet names the games with each combination of the options that change how cards move or show.
func everyRuleSet() (names []string) {
	combine := func(preset string, options ...[]string) {
		sets := []string{preset + ":"}
		for _, values := range options {
			var longer []string
			for _, set := range sets {
				for _, value := range values {
					longer = append(longer, set+value+",")
				}
			}
			sets = longer
		}
		for _, set := range sets {
			names = append(names, strings.TrimSuffix(set, ","))
		}
	}
	views := []string{"view=hidden", "view=open"}
	combine("klondike", []string{"draw=1", "draw=3"}, []string{"passes=1", "passes=3", "passes=unlimited"}, []string{"runs=any", "runs=one-or-all"},
		[]string{"return=yes", "return=no"}, []string{"actions=progress", "actions=atomic"}, views)
	combine("metro", []string{"play=forced", "play=optional"}, []string{"northern=split", "northern=joined"}, views)
	return names
}

// visitRandomGame calls visit before each of up to 120 random actions, and after the last.
func visitRandomGame(t testing.TB, game env.Game, number int64, visit func(step int, state env.State)) {
	state, deal, rng := game.NewState(), game.Spec().NewDeal(), env.NewRand(uint64(number))
	env.Train.Fill(deal, number)
	err := state.Reset(deal)
	for step := 0; err == nil && step < 120 && state.Status() != env.Resigned; step++ {
		visit(step, state)
		legal := state.Legal(nil)
		if len(legal) == 0 {
			return
		}
		_, err = state.Apply(legal[rng.IntN(len(legal))])
	}
	if err != nil {
		t.Fatal(err)
	}
}

func viewOf(game env.Game, state env.State) env.View {
	view := game.NewView()
	state.ViewInto(view)
	return view
}

func looksTheSame(game env.Game, a, b env.View) bool {
	size := game.Spec().ObservationSize()
	cellsA, cellsB := make([]uint8, size), make([]uint8, size)
	a.Encode(cellsA)
	b.Encode(cellsB)
	return slices.Equal(cellsA, cellsB) && slices.Equal(a.Legal(nil), b.Legal(nil)) && env.FormatView(game, a) == env.FormatView(game, b)
}

func stateOf(t testing.TB, game env.Game, text string) env.State {
	t.Helper()
	state := game.NewState()
	start, err := env.ParseStart(game, text)
	if err == nil {
		err = state.Reset(start)
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return state
}

func TestAPositionReadsBackAtEveryStep(t *testing.T) {
	decided := 0
	for i, name := range everyRuleSet() {
		game, rng := parse(t, name), env.NewRand(1)
		exact, err := solver.New(game, solver.Options{})
		if err != nil {
			t.Fatal(err)
		}
		visitRandomGame(t, game, int64(i), func(step int, state env.State) {
			view, whole := viewOf(game, state), env.FormatState(game, state)
			again := stateOf(t, game, whole)
			if !looksTheSame(game, view, viewOf(game, again)) || again.Status() != state.Status() || env.FormatState(game, again) != whole {
				t.Fatalf("%s: this comes back changed:\n%s", name, whole)
			}
			if want := exact.Solve(state, 200).Verdict; exact.Solve(again, 200).Verdict != want {
				t.Fatalf("%s: this is no longer %s:\n%s", name, want, whole)
			} else if want != solver.Unknown {
				decided++
			}

			seen := env.FormatView(game, view)
			view.SampleInto(again, &rng)
			if other := env.FormatView(game, viewOf(game, again)); other != seen {
				t.Fatalf("%s: the text shows a hidden card:\n%s\n%s", name, seen, other)
			}
			position, err := env.ParsePosition(game, seen)
			if err != nil {
				t.Fatalf("%s: %v in\n%s", name, err, seen)
			}
			if read, err := position.Views(4, new(env.Rand)); err != nil || len(read) != 1 || !looksTheSame(game, view, read[0]) {
				t.Fatalf("%s: step %d looks different (%v):\n%s", name, step, err, seen)
			}
		})
	}
	if decided < 2000 {
		t.Errorf("only %d verdicts were compared", decided)
	}
}

func dealPositions(game env.Game, text string, seed uint64) (env.Deals, error) {
	positions, err := env.ReadPositions(game, "p.txt", strings.NewReader(text))
	if err != nil {
		return env.Deals{}, err
	}
	return env.DealPositions(positions, seed)
}

func digestOf(t *testing.T, game env.Game, text string, seed uint64) string {
	t.Helper()
	deals, err := dealPositions(game, text, seed)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return deals.Digest()
}

// Stored results name their positions by this digest.
func TestUnknownCardsFollowTheSeed(t *testing.T) {
	for _, c := range []struct{ game, text, digest string }{
		{"klondike:passes=3", klondikePosition, "8f4902ac83841879"},
		{"metro", metroPosition, "a775358c0d261f5f"},
	} {
		game := parse(t, c.game)
		if got := digestOf(t, game, c.text, 7); got[:16] != c.digest || got == digestOf(t, game, c.text, 8) {
			t.Errorf("%s: seed 7 gives %s, want %s, and another with seed 8", c.game, got[:16], c.digest)
		}
	}
}

func asUTF16(text string) string {
	bytes := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		bytes = append(bytes, byte(unit), byte(unit>>8))
	}
	return string(bytes)
}

func TestPositionsAsPeopleTypeThem(t *testing.T) {
	swap := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	habits := []func(string) string{
		strings.ToLower, strings.ToUpper, asUTF16, strings.TrimSpace,
		swap("\n", "\r\n"), swap("\n", "\r"), swap("\n", "  \n\t"), swap(" ", "\u00a0"), swap(": ", ":"), swap(":", " :"),
		swap("\n\n", "\n \n\n# the next\nGame two\n"), swap("\n4:", "\n\n4:"), swap("2:", "Pile 2:"), swap("(", "[", ")", "]"),
		swap("TD", "10♦", "8S", "8♠\ufe0f", "9H ", "9h, ", "3:\n", "3: empty\n", "?? ?? ?? TD", "??x3 TD"),
		swap("Bank", "Bank # on five lines", "Euston, Victoria", "euston victoria"),
		func(text string) string { return "\ufeffMy games\n" + text + "\n\n" },
	}
	for name, text := range map[string]string{"klondike:passes=3": klondikePosition, "metro": metroPosition} {
		game, clean := parse(t, name), text+"\n"+text
		for i, habit := range habits {
			if digestOf(t, game, habit(clean), 0) != digestOf(t, game, clean, 0) {
				t.Errorf("%s: habit %d changes the positions", name, i)
			}
		}
	}
}

func TestBadPositionsAreRefusedWithLineAndCause(t *testing.T) {
	const threePasses = "klondike:passes=3"
	for _, c := range []struct{ game, old, new, want string }{
		{threePasses, "JC", "KH", "line 9: KH is on line 2 already"},
		{threePasses, "JC", "AC", "line 9: AC is on line 1 already"},
		{threePasses, " JC", "", "line 1: the position that begins here has 51 cards, want 52"},
		{threePasses, "JC", "JX", `line 9: "JX" is not a card`},
		{threePasses, "8S", "8D", "line 5: in pile 4, 8D cannot lie on 9H"},
		{threePasses, "KH QC", "?? QC", "line 2: pile 1 was dealt 0 face-down cards"},
		{threePasses, "(QS) KD", "KD (QS)", "line 3: a face-down card lies on KD"},
		{threePasses, "(QS) KD", "(QS KD", "line 3: a bracket has no partner"},
		{threePasses, "?? TD", "?? ??", "line 6: the top card of pile 5 is face down"},
		{threePasses, "2C AD", "2C 3C", "line 1: want only the top card"},
		{threePasses, "3:\n", "", `line 1: the position that begins here has no line "3:"`},
		{threePasses, "3:", "8:", `line 4: "8" is no place`},
		{threePasses, "3:", "2:", "line 4: the position has a line too many"},
		{threePasses, "waste:", "waste", `line 9: "waste 5D JC" has no colon`},
		{threePasses, "QC\n", "\nwaste: QC\n", "line 10: the position has a line too many"},
		{threePasses, "waste:", "waste: ??", "line 10: the stock and the waste have 25 cards"},
		{threePasses, "redeals: 2", "redeals: 3", "line 11: want \"redeals:\" with how many are left, from 0 to 2"},
		{threePasses, "redeals: 2", "", "line 1: want \"redeals:\""},
		{threePasses, "7S", strings.Repeat("??x255 ", 9), "line 10: the position has far more"},
		{threePasses, "7S", strings.Repeat("7S ", 1<<15), "line 10: the line is longer than 64 KiB"},
		{"klondike:passes=3,draw=3", "", "", "line 10: the stock has 22 cards, but drawing threes"},
		{"klondike-draw3", "", "", "line 11: klondike-draw3 has unlimited passes"},
		{"metro", "Euston", "Bank", "line 5: Bank is on line 1 already"},
		{"metro", "Euston", "Eustin", `line 5: "Eustin" does not begin with the name or the number of one card of metro; the nearest are Euston;`},
		{"metro", "1: Bank", "1: ??", "line 1: want a face-up card"},
		{"metro", "1: Bank", "1: Angel, Paddington", "line 1: Paddington cannot lie on Angel"},
		{"metro", "Embankment", "??", "line 6: the last card is the top one"},
		{"metro", "x42", "x41", "line 7: the stock has 41 cards"},
		{"metro", "x42", "x39", "line 1: the position that begins here has 49 cards"},
	} {
		text := klondikePosition
		if c.game == "metro" {
			text = metroPosition
		}
		_, err := dealPositions(parse(t, c.game), strings.Replace(text, c.old, c.new, 1), 0)
		if accepted(t, err) || !strings.Contains(err.Error(), "p.txt "+c.want) {
			t.Errorf("%q for %q gives %v, want %s", c.new[:min(len(c.new), 20)], c.old, err, c.want)
		}
	}
}

func TestUnknownCardsAreNeverMadeUp(t *testing.T) {
	position, err := env.ParsePosition(parse(t, "klondike-draw3"), strings.Replace(klondikePosition, "redeals: 2", "", 1))
	if err != nil {
		t.Fatal(err)
	}
	if views, err := position.Views(4, new(env.Rand)); err != nil || len(views) != 4 {
		t.Errorf("%d views of an unknown stock: %v", len(views), err)
	}
	if _, err := env.WholePositions([]env.Position{position}); accepted(t, err) || !strings.Contains(err.Error(), "advise") {
		t.Errorf("a whole table with unknown cards: %v", err)
	}
}

func TestMovesNameAPosition(t *testing.T) {
	for _, name := range variants {
		game := parse(t, name)
		var start string
		var moves []string
		var before env.State
		visitRandomGame(t, game, 3, func(step int, state env.State) {
			if step == 2 {
				start = env.FormatState(game, state)
			} else if step > 2 {
				moves = append(moves, movesBetween(game, before, state)...)
			}
			before = game.NewState()
			before.CopyFrom(state)
		})
		listed, _ := json.Marshal(moves)
		line := fmt.Sprintf(`{"game": %q, "deal": %q, "moves": %s}`, game.Spec().ID, start, listed)
		position, err := env.ParsePosition(game, line)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		deals, _ := env.WholePositions([]env.Position{position})
		whole := deals.NewDeal(game.Spec())
		deals.Fill(whole, 0)
		if got, want := game.Spec().FormatStart(game, whole), env.FormatState(game, before); got != want {
			t.Errorf("%s: the moves end in\n%s\nwant\n%s", name, got, want)
		}
	}
}

// movesBetween finds the action that leads from one state to the next.
func movesBetween(game env.Game, before, after env.State) []string {
	for _, action := range before.Legal(nil) {
		tried := game.NewState()
		tried.CopyFrom(before)
		if _, err := tried.Apply(action); err == nil && env.FormatState(game, tried) == env.FormatState(game, after) {
			return strings.Fields(string(before.AppendMoves(nil, action)))
		}
	}
	return nil
}

// FuzzPositionText demands that whatever is read can be written, read again and played.
func FuzzPositionText(f *testing.F) {
	var all []env.Game
	for i, name := range []string{"klondike:passes=3", "metro", "klondike-draw3", "klondike:draw=3,actions=atomic,max-steps=9", "metro:play=optional,view=open"} {
		game := parse(f, name)
		all = append(all, game)
		visitRandomGame(f, game, 1, func(step int, state env.State) {
			if step%15 == 0 {
				f.Add(uint8(i), env.FormatState(game, state)+"\n"+env.FormatView(game, viewOf(game, state)))
				f.Add(uint8(i), fmt.Sprintf(`{"deal": %q, "moves": ["draw"]}`, env.FormatState(game, state)))
			}
		})
	}
	f.Add(uint8(0), klondikePosition)
	f.Add(uint8(1), metroPosition)

	f.Fuzz(func(t *testing.T, pick uint8, text string) {
		game := all[int(pick)%len(all)]
		deals, err := dealPositions(game, text, 0)
		if !accepted(t, err) {
			return
		}
		start := deals.NewDeal(game.Spec())
		deals.Fill(start, deals.Len()-1)
		state := stateOf(t, game, game.Spec().FormatStart(game, start))
		if again, _ := env.ParseStart(game, game.Spec().FormatStart(game, start)); !slices.Equal(again, start) {
			t.Fatalf("%v reads back as %v", start, again)
		}
		if _, err := state.Apply(state.Legal(nil)[0]); err != nil {
			t.Fatal(err)
		}
	})
}

func TestTheManualsPositionsAreRead(t *testing.T) {
	page, err := os.ReadFile("../../docs/positions.md")
	shown := regexp.MustCompile("(?s)```((?:klondike|metro).*?)\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if err != nil || len(shown) < 2 {
		t.Fatalf("found %d positions, %v", len(shown), err)
	}
	for _, block := range shown {
		position, err := env.ParsePosition(parse(t, block[1]), block[2])
		if err == nil {
			_, err = position.Views(1, new(env.Rand))
		}
		if err != nil {
			t.Errorf("%s: %v", block[1], err)
		}
	}
}

func TestAStoredStartKeepsWhatItsPlayerSaw(t *testing.T) {
	game := parse(t, "klondike-draw1:passes=3")
	typed := must.Get(dealPositions(game, klondikePosition, 0)).Text(game, game.Spec(), 0)
	if !strings.Contains(typed, "stock: (7S) (2H) (") {
		t.Fatalf("in the first pass, the position reads as %s", typed)
	}
	stored := strings.Replace(typed, "(7S) (2H)", "7S 2H", 1)
	if again := game.Spec().FormatStart(game, must.Get(env.ParseStart(game, stored))); again != stored {
		t.Errorf("a start that an earlier release stored reads as %s", again)
	}
}

func TestAnotherSeedDrawsOnlyThePositionsThatAreUsed(t *testing.T) {
	game := parse(t, "metro")
	text := strings.Repeat(metroPosition+"\n", 200)
	deals, start := must.Get(dealPositions(game, text, 0)), make(env.Deal, 62)
	if allocations := testing.AllocsPerRun(3, func() { deals.WithSeed(7).Fill(start, 5) }); allocations > 20 {
		t.Errorf("one of 200 positions took %v allocations", allocations)
	}
	if got, want := deals.WithSeed(7).Digest(), digestOf(t, game, text, 7); got != want || got == deals.Digest() {
		t.Errorf("got the digest %s, want %s", got, want)
	}
}

func TestTooManyPositionsAreRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "many.txt")
	must.Get(0, os.WriteFile(path, []byte(strings.Repeat("1: no card\n\n", limits.ListedPositions+1)), 0o666))
	file := must.Get(os.Open(path))
	defer func() { _ = file.Close() }()
	if _, err := env.ReadPositions(parse(t, "metro"), "many.txt", file); err == nil || !strings.Contains(err.Error(), "may hold 1000000 positions") {
		t.Errorf("got %v", err)
	}
}
