//go:build unix

package report

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// browser drives one tab of headless Chromium through the DevTools protocol,
// over a pipe, and keeps the events that it sends.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *bufio.Reader
	lastID   int
	session  string
	events   []packet
}

type packet struct {
	ID                    int
	Method                string
	Params, Result, Error json.RawMessage
}

type object = map[string]any

func openBrowser(t *testing.T) *browser {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal("chromium is not on PATH, and CI must run the browser test")
	} else if err != nil {
		t.Skip("chromium is not on PATH; install it to test the report in a browser")
	}
	flags := strings.Fields(`--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run
		--disable-background-networking --disable-component-update --disable-sync`)
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it does not start as root otherwise
	}
	profile := must(os.MkdirTemp("", "patience-chromium"))
	theirIn, commands, err := os.Pipe()
	check(err)
	replies, theirOut, err := os.Pipe()
	check(err)
	chromium := exec.Command(path, append(flags, "--user-data-dir="+profile)...)
	chromium.ExtraFiles = []*os.File{theirIn, theirOut}
	check(chromium.Start())
	_, _ = theirIn.Close(), theirOut.Close()
	t.Cleanup(func() {
		_ = commands.Close() // which tells it to quit
		overdue := time.AfterFunc(10*time.Second, func() { _ = chromium.Process.Kill() })
		_, _, _ = chromium.Wait(), replies.Close(), os.RemoveAll(profile)
		overdue.Stop()
	})
	check(replies.SetDeadline(time.Now().Add(5 * time.Minute)))

	b := &browser{t: t, commands: commands, replies: bufio.NewReader(replies)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", object{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", object{}, new(any))
	}
	const all = `window.all = (selector, read = e => e.textContent) => [...document.querySelectorAll(selector)].map(read)`
	b.call("Page.addScriptToEvaluateOnNewDocument", object{"source": all}, new(any))
	return b
}

func (b *browser) next() (m packet) {
	data, err := b.replies.ReadBytes(0)
	if err != nil {
		b.t.Fatalf("chromium stopped answering: %v", err)
	}
	check(json.Unmarshal(data[:len(data)-1], &m))
	if m.Method == "Page.javascriptDialogOpening" {
		b.t.Fatalf("the page opened a dialog: %s", m.Params)
	} else if m.Method != "" {
		b.events = append(b.events, m)
	}
	return m
}

func (b *browser) call(method string, params object, result any) {
	b.t.Helper()
	b.lastID++
	request := object{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	must(b.commands.Write(append(must(json.Marshal(request)), 0)))
	m := b.next()
	for m.ID != b.lastID {
		m = b.next()
	}
	// An expression that a navigation cuts off has no value, so await asks again and expect fails.
	if method == "Runtime.evaluate" && strings.Contains(string(m.Error), "-32000") {
		return
	}
	if m.Error != nil {
		b.t.Fatalf("%s: %s", method, m.Error)
	}
	check(json.Unmarshal(m.Result, result))
}

// visit loads a page, and waits until it has.
func (b *browser) visit(url string) {
	b.call("Page.navigate", object{"url": url}, new(any))
	b.await(`document.readyState == "complete" && location.protocol == "` + url[:strings.Index(url, ":")+1] + `"`)
}

func (b *browser) await(condition string) {
	for b.eval(condition) != "true" {
		time.Sleep(20 * time.Millisecond)
	}
}

// settle lets the tasks run that follow a page's loading, such as the restoring of its menus.
func (b *browser) settle() {
	b.eval(`requestAnimationFrame(() => setTimeout(() => window.settled = true))`)
	b.await(`window.settled`)
}

// eval returns the value of a JavaScript expression, as text.
func (b *browser) eval(expression string) string {
	b.t.Helper()
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	b.call("Runtime.evaluate", object{"expression": "String(" + expression + ")"}, &reply)
	if reply.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", expression, reply.ExceptionDetails)
	}
	return reply.Result.Value
}

func (b *browser) expect(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// expectQuiet fails on any console message, or request beside that for the page.
func (b *browser) expectQuiet() {
	pages := 0
	for _, event := range b.events {
		switch event.Method {
		case "Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded":
			b.t.Errorf("%s: %s", event.Method, event.Params)
		case "Network.requestWillBeSent":
			if pages++; pages > 1 {
				b.t.Errorf("the page made a request: %s", event.Params)
			}
		}
	}
	if pages == 0 {
		b.t.Error("not even the page's own request was seen")
	}
}
