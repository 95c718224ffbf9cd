package main

import (
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/internal/plaintext"
	"github.com/patience-rl/patience/internal/progress"
)

// checkedWriter keeps the first error of standard output for the exit status,
// so that printing needs no check of its own.
type checkedWriter struct {
	to  io.Writer
	err error
}

func (w *checkedWriter) Write(data []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.to.Write(data)
	}
	return n, w.err
}

// printf writes a line of results, in the place of any progress bar.
func (c *call) printf(format string, args ...any) {
	c.bar.Close()
	_, _ = fmt.Fprintln(c.App.Writer, plaintext.Lines(fmt.Sprintf(format, args...)))
}

// printTables prints those that have a row, each after a blank line.
func (c *call) printTables(all ...*tables.Table) {
	for _, t := range all {
		if !t.IsEmpty() {
			c.printf("\n%s", t)
		}
	}
}

func (c *call) printJSON(value any) error {
	c.bar.Close()
	encoder := json.NewEncoder(c.App.Writer)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// recordPrinter returns the function that prints an item of a long list: as a line of JSON, or else as its text.
func (c *call) recordPrinter() func(record fmt.Stringer) error {
	if c.Bool("json") {
		encoder := json.NewEncoder(c.records)
		return func(record fmt.Stringer) error { return encoder.Encode(record) }
	}
	return func(record fmt.Stringer) error {
		_, err := fmt.Fprintln(c.records, record.String())
		return err
	}
}

// remarkf writes a line to standard error.
func (c *call) remarkf(format string, args ...any) {
	_, _ = fmt.Fprintln(c.App.ErrWriter, plaintext.Lines(withFlagNames(c.Command, fmt.Sprintf(format, args...))))
}

func (c *call) note(text string) { c.remarkf("note: %s", text) }

func (c *call) warn(text string) { c.remarkf("warning: %s", text) }

// progress returns the function that shows how many things, named by unit, are done. Call it from one goroutine.
func (c *call) progress(unit string) func(done, total int) {
	began, compact := time.Now(), progress.Compact
	return func(done, total int) {
		if c.bar.IsDue() {
			speed := float64(done) / time.Since(began).Seconds()
			c.bar.Show(float64(done)/float64(total), fmt.Sprintf("%s/%s %s, %s/s", compact(float64(done)), compact(float64(total)), unit, compact(speed)))
		}
	}
}

// counter is progress for a job that says only how many more are done.
func (c *call) counter(unit string, total int) func(more int) {
	show, done := c.progress(unit), 0
	return func(more int) {
		done += more
		show(done, total)
	}
}
