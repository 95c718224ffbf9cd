package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

const (
	barWidth     = 16
	drawInterval = 100 * time.Millisecond
	// logInterval paces the lines that stand in for a bar off a terminal.
	logInterval = 15 * time.Second
)

// progressBar shows a long job on standard error. Use it from one goroutine.
type progressBar struct {
	unit         string
	done, total  int
	began, shown time.Time
	onTerminal   bool
	drawn        bool
}

// newProgressBar starts a bar for total things, named by unit. Defer close.
func newProgressBar(unit string, total int) *progressBar {
	now := time.Now()
	return &progressBar{unit: unit, total: total, began: now, shown: now, onTerminal: term.IsTerminal(int(os.Stderr.Fd()))}
}

// add counts n more things as done.
func (p *progressBar) add(n int) {
	p.done += n
	if p.isDue() {
		speed := float64(p.done) / time.Since(p.began).Seconds()
		p.show(float64(p.done)/float64(p.total), fmt.Sprintf("%s/%s %s, %s/s", compact(float64(p.done)), compact(float64(p.total)), p.unit, compact(speed)))
	}
}

func (p *progressBar) isDue() bool {
	if p.onTerminal {
		return time.Since(p.shown) >= drawInterval
	}
	return time.Since(p.shown) >= logInterval
}

// show draws a share from 0 to 1 with the caller's text and the time left,
// unless the last drawing is too fresh.
func (p *progressBar) show(share float64, text string) {
	if !p.isDue() {
		return
	}
	p.shown, share = time.Now(), min(max(share, 0), 1)
	if share > 0 {
		left := time.Duration(float64(time.Since(p.began)) * (1 - share) / share)
		text += fmt.Sprintf(", %v left", left.Round(time.Second))
	}
	if !p.onTerminal {
		fmt.Fprintf(os.Stderr, "%3.0f%% %s\n", 100*share, text)
		return
	}
	filled := int(share * barWidth)
	line := []rune(strings.Repeat("█", filled) + strings.Repeat("░", barWidth-filled) + " " + text)
	if width, _, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 1 {
		line = line[:min(len(line), width-1)]
	}
	fmt.Fprintf(os.Stderr, "\r%s\x1b[K", string(line))
	p.drawn = true
}

// close wipes the bar, so that other text can follow. A later show draws it again.
func (p *progressBar) close() {
	if p.drawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		p.drawn = false
	}
}

// compact writes a count in about three digits, as in 1.25M.
func compact(count float64) string {
	unit := 0
	for ; count >= 999.5 && unit < 3; unit++ {
		count /= 1000
	}
	return fmt.Sprintf("%.3g%s", count, [...]string{"", "k", "M", "G"}[unit])
}
