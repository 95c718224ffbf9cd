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
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/metro"
)

const markup = "<script>alert(1)</script>"

func TestInChromium(t *testing.T) {
	b, dir := openBrowser(t), t.TempDir()
	pack := metro.BuiltinPack()
	for i := range pack {
		pack[i].Name = fmt.Sprint(markup, "=1+1\x1b[31m<!--", i)
		pack[i].Lines[0] = strings.Replace(pack[i].Lines[0], "Bakerloo", "<img src=x onerror=alert(2)>", 1)
	}
	klondike, odd := must(games.Parse("klondike-draw3")), must(metro.New(metro.Rules{Pack: pack}))
	saveRun(filepath.Join(dir, "a"), klondike.Spec(), 20, 0.05, 0.2, 0.3)
	saveEvaluation(t, filepath.Join(dir, "a"), klondike, must(agents.Heuristic(klondike)), agents.Random())
	saveEvaluation(t, filepath.Join(dir, "b"), odd, must(agents.Heuristic(odd)), agents.Player{Name: markup, New: agents.Random().New})
	export(t, filepath.Join(dir, "c"), odd, agents.Random())
	path := filepath.Join(dir, "report.html")
	check(os.WriteFile(path, []byte(write(t, dir)), 0o666))
	b.visit((&url.URL{Scheme: "file", Path: path}).String())

	b.eval(`window.all = (selector, read = e => e.textContent) => [...document.querySelectorAll(selector)].map(read)`)
	click := func(button string) { b.eval(`all("[data-go=` + button + `]", e => e.click())`) }
	b.expect(`all(".curve polyline", e => e.getBoundingClientRect().width > 200)`, "true")
	b.expect(`all(".verdict")`, "wins,loses,wins,loses")
	b.expect(`all("#game-0 .side:first-child .corner").length`, "7")

	click("next")
	b.expect(`all("output").map(text => text.split(" of")[0])`, "step 1,step 1")
	b.expect(`all("#game-1 .words")`, "draw,draw")
	b.eval(`document.querySelector("#game-1 input").focus()`)
	b.call("Input.dispatchKeyEvent", object{"type": "keyDown", "key": "ArrowLeft", "windowsVirtualKeyCode": 37}, new(any))
	b.expect(`all("#game-1 .words")`, "The deal,The deal")
	click("fork")
	b.expect(`new Set(all("#game-1 .words")).size`, "2")
	click("end")
	b.expect(`all("#game-0 .side:first-child .corner").sort()`, "K♠,K♣,K♥,K♦")
	b.expect(`all(".words").map(text => text.match(/Won|Lost/))`, "Won,Lost,Won,Lost")
	b.eval(`all(".deals", select => [...select.options].forEach((_, i) => { select.selectedIndex = i; select.onchange(); all("[data-go=end]", e => e.click()) }))`)

	b.expect(`all(".station b span").map(name => name.startsWith("<script>alert(1)<\/script>=1+1\\x1b[31m<!--")).join().includes("false")`, "false")
	b.expect(`all(".station").length >= 4 && document.body.innerText.includes("<img src=x onerror=alert(2)>")`, "true")
	b.expect(`[all("img").length, all("script").length]`, "0,3")

	for _, width := range []int{320, 390, 768, 1280} {
		b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 700}, new(any))
		b.expect(fmt.Sprint(`Math.max(document.documentElement.scrollWidth - `, width, `, 0)`), "0")
	}
	b.expectQuiet()
}
