package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/internal/plaintext"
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

// printf writes a line of results.
func printf(c *cli.Context, format string, args ...any) {
	_, _ = fmt.Fprintln(c.App.Writer, plaintext.Lines(fmt.Sprintf(format, args...)))
}

// notef writes a line to standard error.
func notef(c *cli.Context, format string, args ...any) {
	_, _ = fmt.Fprintln(c.App.ErrWriter, plaintext.Lines(fmt.Sprintf(format, args...)))
}

// notes returns the function that shows the library's remarks, each after a label.
func notes(c *cli.Context, label string) func(string) {
	return func(text string) { notef(c, "%s: %s", label, withFlagNames(c.Command, text)) }
}

func printJSON(c *cli.Context, value any) error {
	encoder := json.NewEncoder(c.App.Writer)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

var percent, percentRange = tables.Percent, tables.PercentRange
