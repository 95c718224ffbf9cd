//go:build unix

package report

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/patience-rl/patience/agents"
)

// tap touches the middle of an element.
func (b *browser) tap(element string) {
	var point object
	check(json.Unmarshal([]byte(b.eval(`(e => {
		e.scrollIntoView({ block: "center" });
		const { x, y, width, height } = e.getBoundingClientRect();
		return JSON.stringify({ x: x + width / 2, y: y + height / 2 });
	})(`+element+`)`)), &point))
	b.call("Input.dispatchTouchEvent", object{"type": "touchStart", "touchPoints": []object{point}}, new(any))
	b.call("Input.dispatchTouchEvent", object{"type": "touchEnd", "touchPoints": []object{}}, new(any))
}

func TestCurvesShowOnlyMeasuredRates(t *testing.T) {
	b, dir := openBrowser(t), t.TempDir()
	// Seeds that were trained by the clock, and one that has only begun.
	var want []string
	for seed, rates := range [][]float64{{0.26, 0.738}, {0.26, 0.75}, {0.26, 0.768}, {0.4}} {
		steps := []int{192_000, 241_000, 396_000, 0}[seed]
		saveRun(filepath.Join(dir, fmt.Sprint("s", seed)), metroGame.Spec(), fmt.Sprintf(`"seed":%d`, seed), steps, rates...)
		for i, rate := range rates {
			want = append(want, fmt.Sprintf("s%d: %.1f%% after %s steps", seed, 100*rate, grouped(i*steps)))
		}
	}
	b.open(dir)
	const dots = `[...document.querySelector(".plot").querySelectorAll(".line circle")]`
	b.expect(dots+`.length`, fmt.Sprint(len(want)))
	for _, width := range []int{390, 2560} {
		b.resize(width)
		for i, text := range want {
			b.tap(fmt.Sprintf("%s[%d]", dots, i))
			if got := b.eval(`all(".readout")`); !slices.Contains(strings.Split(got, "\n"), text) {
				t.Errorf("at %d pixels, a tap on point %d shows %q, want %q", width, i, got, text)
			}
		}
	}
}

func TestMetricsFillTheirBoxes(t *testing.T) {
	b, dir := openBrowser(t), t.TempDir()
	saveRun(dir, metroGame.Spec(), "", 1000, 0.2, 0.5, 0.6)
	b.open(dir)
	b.eval(`all("details", e => e.open = true)`)
	for _, width := range []int{390, 1280, 2560} {
		b.resize(width)
		b.expect(`all(".metrics .plot > svg", svg => {
			const [chart, box] = [svg, svg.closest("figure")].map(e => e.getBoundingClientRect());
			return chart.width > 0.7 * box.width && chart.right <= box.right && chart.bottom <= box.bottom && chart.height > 0.5 * box.height;
		})`, "true,true")
	}
	b.expect(`all(".metrics figure:last-child text[text-anchor=end]")`, "0,0.002,0.004")
}

// download presses a button, and returns the file that the browser saves.
func (b *browser) download(button string) []byte {
	dir := b.t.TempDir()
	b.call("Browser.setDownloadBehavior", object{"behavior": "allow", "downloadPath": dir}, new(any))
	// Chromium drops every download past the tenth in a second.
	time.Sleep(200 * time.Millisecond)
	b.eval(button + ".click()")
	for {
		if saved := must(filepath.Glob(filepath.Join(dir, "*.[cs][sv][vg]"))); len(saved) > 0 {
			// An empty file holds the name until the whole one takes its place.
			if file, _ := os.ReadFile(saved[0]); len(file) > 0 {
				return file
			}
		}
		time.Sleep(20 * time.Millisecond)
		b.eval("0") // it fails once the browser's time is up
	}
}

type drawing struct {
	XMLName xml.Name
	Width   float64 `xml:"width,attr"`
	Height  float64 `xml:"height,attr"`
	Texts   []struct {
		X    float64 `xml:"x,attr"`
		Y    float64 `xml:"y,attr"`
		Fill string  `xml:"fill,attr"`
		Text string  `xml:",chardata"`
	} `xml:"text"`
	Shapes []struct{ XMLName xml.Name } `xml:",any"`
}

func TestEachChartIsSavedWithItsData(t *testing.T) {
	const formula = `=HYPERLINK("é,") <script>&`
	b, dir := openBrowser(t), t.TempDir()
	saveRun(filepath.Join(dir, "@run"), metroGame.Spec(), "", 1000, 0.2, 0.5)
	named := agent(metroGame, "heuristic")
	named.Name = formula
	saved := saveEvaluation(t, filepath.Join(dir, "eval"), metroGame, named, agents.Random())
	b.resize(390)
	b.theme("dark")
	b.open(dir)
	b.eval(`all("details", e => e.open = true)`)
	b.expect(`all("figure", e => e.querySelectorAll(".save button").length).every(count => count == 2) && all("svg").length == all("figure svg, h2 svg, summary svg").length`, "true")

	for _, kind := range []string{".rates", ".level", "table", ".histogram", ".edged", ".metrics"} {
		buttons := fmt.Sprintf(`document.querySelector("figure:has(%[1]s), %[1]s figure").querySelectorAll("button")`, kind)
		file := b.download(buttons + "[0]")
		var d drawing
		check(xml.Unmarshal(file, &d))
		words := ""
		for _, text := range d.Texts {
			words += text.Text
			if text.X < 0 || text.X > d.Width || text.Y < 8 || text.Y > d.Height || text.Fill != "rgb(27, 31, 39)" && text.Fill != "rgb(91, 99, 113)" {
				t.Errorf("%s: %+v is not dark text within %g by %g", kind, text, d.Width, d.Height)
			}
		}
		if d.XMLName.Space != "http://www.w3.org/2000/svg" || len(d.Shapes) < 6 || !strings.Contains(words, formula) && !strings.Contains(words, "@run") {
			t.Errorf("%s is saved with %d shapes and the words %q", kind, len(d.Shapes), words)
		}
		refuse(t, string(file), "<script", "var(", "class=", `%"`, "SVG")

		rows := must(csv.NewReader(bytes.NewReader(bytes.TrimPrefix(b.download(buttons+"[1]"), []byte("\ufeff")))).ReadAll())
		if !slices.Contains(rows[1], "'"+formula) && !slices.Contains(rows[1], "'@run") {
			t.Errorf("%s has the row %q, want a name behind an apostrophe", kind, rows[1])
		}
		if score := saved.Agents[0]; kind == ".rates" && !slices.Equal(rows[1][2:7], []string{named.Digest, "100", fmt.Sprint(score.WinRate), fmt.Sprint(score.CI95[0]), fmt.Sprint(score.CI95[1])}) {
			t.Errorf("the ranking has the row %q, want the figures of %+v", rows[1], score)
		}
	}
	b.expectQuiet()
}
