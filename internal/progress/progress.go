// Package progress shows long jobs on standard error. Start at [New].
package progress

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

// Bar shows a long job on standard error. Use it from one goroutine.
type Bar struct {
	began, shown time.Time
	onTerminal   bool
	drawn        bool
}

// New starts a bar. Defer Close.
func New() *Bar {
	now := time.Now()
	return &Bar{began: now, shown: now, onTerminal: term.IsTerminal(int(os.Stderr.Fd()))}
}

// IsDue reports whether Show would draw.
func (p *Bar) IsDue() bool {
	if p.onTerminal {
		return time.Since(p.shown) >= drawInterval
	}
	return time.Since(p.shown) >= logInterval
}

// Show draws a share from 0 to 1 with the caller's text and the time left,
// unless the last drawing is too fresh.
func (p *Bar) Show(share float64, text string) {
	if !p.IsDue() {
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

// Close wipes the bar, so that other text can follow. A later Show draws it again.
func (p *Bar) Close() {
	if p.drawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
		p.drawn = false
	}
}

// Compact writes a count in about three digits, as in 1.25M.
func Compact(count float64) string {
	unit := 0
	for ; count >= 999.5 && unit < 3; unit++ {
		count /= 1000
	}
	return fmt.Sprintf("%.3g%s", count, [...]string{"", "k", "M", "G"}[unit])
}
