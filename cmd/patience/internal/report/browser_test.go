//go:build unix

package report

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/examples/ladders"
)

const markup = "<script>alert(1)</script>"

// open shows the report on a folder.
func (b *browser) open(dir string) {
	path := filepath.Join(dir, "report.html")
	check(os.WriteFile(path, []byte(write(b.t, dir)), 0o666))
	b.visit((&url.URL{Scheme: "file", Path: path}).String())
}

func (b *browser) resize(width int) {
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 844, "deviceScaleFactor": 1, "mobile": width < 700}, new(any))
}

func (b *browser) theme(scheme string) {
	b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}}, new(any))
}

func TestInChromium(t *testing.T) {
	b, dir := openBrowser(t), t.TempDir()
	pack := metro.BuiltinPack()
	for i := range pack {
		pack[i].Name = fmt.Sprint(markup, "=1+1\x1b[31m<!--", i)
		pack[i].Lines[0] = strings.Replace(pack[i].Lines[0], "Bakerloo", "<img src=x onerror=alert(2)>", 1)
	}
	klondike, odd := must(games.Parse("klondike-draw3")), must(metro.New(metro.Rules{Pack: pack}))
	saveRun(filepath.Join(dir, "a"), klondike.Spec(), "", 1000, 0.05, 0.2, 0.3)
	saveEvaluation(t, filepath.Join(dir, "a"), klondike, must(agents.Heuristic(klondike)), agents.Random())
	saveEvaluation(t, filepath.Join(dir, "b"), odd, must(agents.Heuristic(odd)), agents.Player{Name: markup, New: agents.Random().New})
	export(t, filepath.Join(dir, "c"), odd, agents.Random(), 0)
	b.open(dir)
	click := func(button string) { b.eval(`all("[data-go=` + button + `]", e => e.click())`) }
	b.expect(`all(".line polyline", e => e.getBoundingClientRect().width > 200)[0]`, "true")
	b.expect(`all(".verdict")`, "wins,loses,wins,loses")
	b.expect(`all("#game-0 .side:first-child .corner").length`, "7")

	click("next")
	b.expect(`all(".steps output").map(text => text.split(" of")[0])`, "step 1,step 1")
	b.expect(`all("#game-1 .words")`, "draw,draw")
	b.eval(`document.querySelector("#game-1 select").focus()`)
	b.call("Input.dispatchKeyEvent", object{"type": "keyDown", "key": "ArrowLeft", "windowsVirtualKeyCode": 37}, new(any))
	b.expect(`all("#game-1 .words")`, "The start,The start")
	b.call("Input.dispatchKeyEvent", object{"type": "keyDown", "key": "ArrowRight", "windowsVirtualKeyCode": 39}, new(any))
	b.expect(`[all("#game-1 .words"), all("#game-1 .deals", e => e.selectedIndex)]`, "draw,draw,0")
	click("fork")
	b.expect(`new Set(all("#game-1 .words")).size`, "2")
	click("end")
	b.expect(`all("#game-0 .side:first-child .corner").sort()`, "K♠,K♣,K♥,K♦")
	b.expect(`all(".words").map(text => text.match(/Won|Lost/))`, "Won,Lost,Won,Lost")
	b.eval(`all(".deals", select => [...select.options].forEach((_, i) => { select.selectedIndex = i; select.onchange(); all("[data-go=end]", e => e.click()) }))`)

	b.expect(`all(".station b span").map(name => name.startsWith("<script>alert(1)<\/script>=1+1\\x1b[31m<!--")).join().includes("false")`, "false")
	b.expect(`all(".station").length >= 4 && document.body.innerText.includes("<img src=x onerror=alert(2)>")`, "true")
	b.expect(`[all("img").length, all("script:not([type='application/json'])").length]`, "0,1")

	for _, width := range []int{320, 390, 768, 1280, 2560} {
		b.resize(width)
		b.expect(fmt.Sprint(`Math.max(document.documentElement.scrollWidth - `, width, `, 0)`), "0")
	}
	b.expectQuiet()
}

// cutOff draws every card of the pack in turn, and lists those with text that is too small, or outside the card, or uncounted.
const cutOff = `(() => {
	const { look } = JSON.parse(document.querySelector(".viewer script").textContent), table = new LargeTable(look);
	document.querySelector(".side .table").replaceWith(table.root);
	return look.faces.filter((face, card) => {
		table.draw(look.places.map(() => ({ size: 1, down: 0, cards: [card] })), -1);
		const shown = table.root.querySelector(".station"), box = shown.getBoundingClientRect(), range = new Range();
		const counted = shown.querySelectorAll(":scope > span").length;
		return counted !== face.lines.length || box.bottom > table.root.getBoundingClientRect().bottom || [...shown.querySelectorAll("span")].some(text => {
			range.selectNodeContents(text);
			const { left, right, top, bottom } = range.getBoundingClientRect();
			return left < box.left || right > box.right || top < box.top || bottom > box.bottom || parseFloat(getComputedStyle(text).fontSize) < 11;
		});
	}).map(face => face.name);
})()`

func TestCardsAreReadable(t *testing.T) {
	b, dir, pack := openBrowser(t), t.TempDir(), metro.BuiltinPack()
	pack[0].Name, pack[0].Lines = strings.Repeat("Llanfairpwllgwyngyll ", 3), pack[1].Lines
	for line := range 19 {
		pack[2].Lines = append(pack[2].Lines, fmt.Sprint("The long way round ", line))
	}
	game := must(metro.New(metro.Rules{Pack: pack}))
	saveEvaluation(t, filepath.Join(dir, "eval"), game, must(agents.Heuristic(game)), agents.Random())
	b.open(dir)
	b.eval(`document.body.style.fontFamily = '"DejaVu Sans", Verdana, monospace'`)
	for _, scheme := range []string{"light", "dark"} {
		b.theme(scheme)
		for _, width := range []int{390, 1200} {
			b.resize(width)
			b.expect(cutOff, "")
		}
	}
}

func TestEachLoserShowsWhyItLost(t *testing.T) {
	withLadders(t)
	b, dir := openBrowser(t), t.TempDir()
	saved := saveEvaluation(t, dir, ladders.Game{}, agents.Random(), agents.Random())
	deal, lost := "8 1 7 2 6 5 4 3", []env.Action{0, 1, 1, 2, 2}
	mistake := func(step int) *eval.Playthrough {
		return &eval.Playthrough{Agent: "random", Deal: deal, Actions: lost, Loss: &eval.Loss{Cause: eval.CauseMistake, Fatal: &eval.FatalAction{Step: step}}}
	}
	blameless := &eval.Playthrough{Agent: "random", Deal: "8 1 7 2 6 5 3 4", Actions: lost, Loss: &eval.Loss{Cause: eval.CauseActionSet}}
	saved.Examples = [][]*eval.Playthrough{{mistake(1), mistake(3)}, {blameless}}
	writeJSON(dir, eval.SavedFile, saved)
	b.open(dir)
	b.resize(390)
	b.expect(`all(".to-fatal", button => { button.click(); return all(".fatal") })`,
		"1 → pile 2: no win is left after this,2 → pile 3: no win is left after this")
	b.expect(`all(".fatal", e => { e.scrollIntoView(); const { x, y } = e.getBoundingClientRect(); return document.elementFromPoint(x + 2, y + 5) === e })`, "true")
	b.eval(`all(".deals", select => { select.selectedIndex = 1; select.onchange() })`)
	b.expect(`all(".cause")[0].startsWith("Outside the action set")`, "true")
}

func TestTheMenuAgreesWithTheCardsAfterBack(t *testing.T) {
	b, dir := openBrowser(t), t.TempDir()
	for seed := range uint64(2) {
		export(t, filepath.Join(dir, fmt.Sprint("seed", seed)), metroGame, agents.Random(), seed)
	}
	b.open(dir)
	b.expect(`all(".deals option").slice(0, 8).every(text => /: random in seed\d won, random in seed\d lost$/.test(text))`, "true")
	b.eval(`all(".deals", select => { select.selectedIndex = select.length - 1; select.onchange() })`)
	b.eval(`addEventListener("unload", () => {})`) // so that Back loads the page again
	b.visit("about:blank")
	b.eval(`history.back()`)
	b.await(`location.protocol == "file:" && document.readyState == "complete"`)
	b.settle()
	const shown = `all(".side", side => side.querySelector("select").value + (side.querySelector(".won") ? " won" : " lost")).join(", ")`
	b.expect(`document.querySelector(".deals").value.split(": ")[1]`, b.eval(shown))
}

func TestBothTablesCanBeUsedOnAPhone(t *testing.T) {
	b, dir, klondike := openBrowser(t), t.TempDir(), must(games.Parse("klondike-draw3"))
	saveEvaluation(t, filepath.Join(dir, "a"), klondike, agent(klondike, "heuristic"), agents.Random())
	saveEvaluation(t, filepath.Join(dir, "b"), metroGame, agent(metroGame, "heuristic"), agents.Random())
	b.resize(390)
	b.open(dir)
	b.expect(`all("button, select, summary", e => e.offsetHeight).filter(height => height > 0 && height < 44)`, "")
	// With the second table in full view, the button is under the finger, and no card of either table is hidden.
	b.expect(`all(".viewer", viewer => {
		const [first, second] = viewer.querySelectorAll(".table"), next = viewer.querySelector("[data-go=next]");
		second.scrollIntoView({ block: "end" });
		const { x, y, bottom } = next.getBoundingClientRect();
		return document.elementFromPoint(x + 9, y + 9) === next && first.getBoundingClientRect().top > bottom;
	})`, "true,true")
}

func TestGamesFromPositionsBeginThere(t *testing.T) {
	const text = `foundations: 9C 9D 9H 9S
1: KS
2: (TC) KH QS
3: (TD) (JC) KD
4: KC QH JS TH
5: QD
6: (JD) QC
7: (TS) JH
waste:
stock:
`
	b, dir, game := openBrowser(t), t.TempDir(), must(games.Parse("klondike-draw3"))
	deals := must(env.DealPositions([]env.Position{must(env.ParsePosition(game, text))}, 0))
	saveEvaluationOf(t, filepath.Join(dir, "eval"), eval.Config{Game: game, Players: []agents.Player{agents.Random()}, Deals: deals})
	must(datasets.Export(t.Context(), filepath.Join(dir, "data"), datasets.Config{Game: game, Player: agents.Random(), Deals: deals}))
	b.open(dir)
	for source := range 2 {
		b.eval(fmt.Sprintf(`all(".deals", select => { select.selectedIndex = %d; select.onchange() })`, source))
		b.expect(`all(".corner").sort().join(" ")`, "10♥ 9♠ 9♣ 9♥ 9♦ J♠ J♥ K♠ K♣ K♥ K♦ Q♠ Q♣ Q♥ Q♦")
		b.expect(`[all(".card.down").length, all(".score")]`, "5,36 of 52 placed")
	}
}
