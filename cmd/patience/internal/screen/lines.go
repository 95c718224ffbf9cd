package screen

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/plaintext"
	"github.com/patience-rl/patience/internal/usage"
)

// maxLineBytes is far more than the longest game needs on one line.
const maxLineBytes = 16 << 20

// transcript writes a stage's match as plain text, and keeps the first error.
type transcript struct {
	*stage
	out io.Writer
	err error
	// shownScore is the last that was written.
	shownScore string
}

func (t *transcript) line(text string) {
	if t.err == nil {
		_, t.err = fmt.Fprintln(t.out, strings.TrimRight(plaintext.Line(text), " "))
	}
}

func (t *transcript) table() {
	t.shownScore = score(t.Match)
	rows := append(block{t.header()}, newPainter(t.Match, none).table(func(int, int) block { return nil })...)
	for row := range strings.SplitSeq(strings.TrimRight(ansi.Strip(strings.Join(rows, "\n")), " \n"), "\n") {
		t.line(row)
	}
	t.line("")
}

// step writes the latest step.
func (t *transcript) step() {
	number := len(t.Match.Steps)
	step := t.Match.Steps[number-1]
	text := strings.Join(step.Moves, " ")
	if text != step.Words {
		text = strings.TrimSpace(text + "  " + step.Words)
	}
	if now := score(t.Match); now != t.shownScore && env.ScoringOf(t.Match.Game).Cards {
		text, t.shownScore = text+"  ("+now+")", now
	}
	t.line(fmt.Sprintf("%d. %s", number, text))
}

// Read plays the first deal from hand moves and commands, which are separated
// by spaces, commas or lines. It stops at the first that it cannot follow.
func (p *Player) Read(in io.Reader, out io.Writer) error {
	t := &transcript{stage: &p.stage, out: out}
	t.table()
	if err := t.read(in); err != nil {
		return err
	}
	t.line("")
	t.table()
	return t.err
}

func (t *transcript) read(in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxLineBytes)
	for number := 1; t.err == nil; number++ {
		if more, err := scan(t.ctx, lines); !more {
			return err
		}
		text, _, _ := strings.Cut(strings.TrimPrefix(lines.Text(), "\ufeff"), "#")
		for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
			if strings.EqualFold(word, "quit") {
				return nil
			}
			if err := t.follow(word); err != nil {
				return fmt.Errorf("standard input line %d: %w", number, err)
			}
		}
	}
	return t.err
}

// scan waits for a line, or for Ctrl-C.
func scan(ctx context.Context, lines *bufio.Scanner) (bool, error) {
	scanned := make(chan bool, 1)
	go func() { scanned <- lines.Scan() }()
	select {
	case <-ctx.Done():
		return false, ctx.Err()
	case more := <-scanned:
		if err := lines.Err(); err != nil {
			return false, usage.Errorf("standard input: %w; want hand moves, in lines of at most %d MiB", err, maxLineBytes>>20)
		}
		return more, nil
	}
}

func (t *transcript) follow(word string) error {
	switch strings.ToLower(word) {
	case "show":
		t.table()
	case "position":
		for _, line := range t.Match.Layout().Text {
			t.line(line)
		}
	case "legal":
		t.line("legal: " + strings.Join(t.Match.LegalMoves(), " "))
	case "undo":
		if err := t.Match.Undo(); err != nil {
			return err
		}
		t.line(fmt.Sprint("undid move ", len(t.Match.Steps)+1))
	case "hint":
		return t.hint()
	case "auto":
		return t.auto()
	default:
		return t.play(word)
	}
	return nil
}

func (t *transcript) play(move string) error {
	before := len(t.Match.Steps)
	err := t.Match.Play(move)
	if len(t.Match.Steps) > before {
		t.step()
	}
	return err
}

// consult returns the agent's advice, and says so if it has none.
func (t *transcript) consult(about question) (match.Advice, error) {
	if t.Match.Status() != env.Playing {
		return nil, nil
	}
	advice, err := about(t.ctx, t.Match.Position())
	if err == nil && len(advice) == 0 {
		t.line(t.noProgress())
	}
	return advice, err
}

func (t *transcript) hint() error {
	advice, err := t.consult(t.adviser.Hint)
	if len(advice) > 0 {
		t.line("hint from " + t.coach.Player.Name + ":")
		if advice[0].Sure {
			t.line("  surely " + advice[0].Surely())
		}
	}
	for _, choice := range advice {
		value := ""
		if choice.IsGiven() {
			value = "  " + choice.Figure()
		}
		t.line(fmt.Sprintf("  %5.1f%%%s  %s", 100*choice.Prob, value, strings.Join(choice.Moves, " ")))
	}
	return err
}

// auto lets the agent play to the end.
func (t *transcript) auto() error {
	for t.ctx.Err() == nil {
		advice, err := t.consult(t.adviser.Advise)
		if len(advice) == 0 {
			return err
		}
		for _, move := range advice[0].Moves {
			if err := t.play(move); err != nil {
				return err
			}
		}
	}
	return t.ctx.Err()
}
