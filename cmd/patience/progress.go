package main

import (
	"fmt"
	"time"

	"github.com/patience-rl/patience/internal/progress"
)

// progressBar counts the things of a long job. Use it from one goroutine.
type progressBar struct {
	bar         *progress.Bar
	unit        string
	done, total int
	began       time.Time
}

// newProgressBar starts a bar for total things, named by unit. Defer close.
func newProgressBar(unit string, total int) *progressBar {
	return &progressBar{bar: progress.New(), unit: unit, total: total, began: time.Now()}
}

// add counts n more things as done.
func (p *progressBar) add(n int) {
	p.done += n
	if p.bar.IsDue() {
		done, total := float64(p.done), float64(p.total)
		speed := done / time.Since(p.began).Seconds()
		p.bar.Show(done/total, fmt.Sprintf("%s/%s %s, %s/s", compact(done), compact(total), p.unit, compact(speed)))
	}
}

func (p *progressBar) close() { p.bar.Close() }

func compact(count float64) string { return progress.Compact(count) }
