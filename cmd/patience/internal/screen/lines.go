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

// transcript writes a match as plain text, and keeps the first error.
type transcript struct {
	out           io.Writer
	match         *match.Match
	name, subject string
	err           error
	// shownScore is the last that was written.
	shownScore string
}

func (t *transcript) line(text string) {
	if t.err == nil {
		_, t.err = fmt.Fprintln(t.out, strings.TrimRight(plaintext.Line(text), " "))
	}
}

func (t *transcript) table() {
	t.shownScore = score(t.match)
	rows := append(block{header(t.match, t.name, t.subject)}, newPainter(t.match, none).table(func(int, int) block { return nil })...)
	for row := range strings.SplitSeq(strings.TrimRight(ansi.Strip(strings.Join(rows, "\n")), " \n"), "\n") {
		t.line(row)
	}
	t.line("")
}

// step writes the latest step.
func (t *transcript) step() {
	number := len(t.match.Steps)
	step := t.match.Steps[number-1]
	text := strings.Join(step.Moves, " ")
	if text != step.Words {
		text = strings.TrimSpace(text + "  " + step.Words)
	}
	if now := score(t.match); now != t.shownScore && env.ScoringOf(t.match.Game).Cards {
		text, t.shownScore = text+"  ("+now+")", now
	}
	t.line(fmt.Sprintf("%d. %s", number, text))
}

// script plays words that are read instead of keys.
type script struct {
	transcript
	coach   match.Coach
	adviser *match.Adviser
}

// Read plays the first deal from hand moves and commands, which are separated
// by spaces, commas or lines. It stops at the first that it cannot follow.
func (s Play) Read(ctx context.Context, in io.Reader, out io.Writer) (*match.Match, error) {
	m, err := s.start(0)
	if err != nil {
		return nil, err
	}
	game := script{transcript{out: out, match: m, name: s.Coach.Game.Spec().Name, subject: s.subject(0)}, s.Coach, s.Coach.Adviser(s.Deals.Number(0))}
	game.table()
	if err := game.read(ctx, in); err != nil {
		return m, err
	}
	game.line("")
	game.table()
	return m, game.err
}

func (s *script) read(ctx context.Context, in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxLineBytes)
	for number := 1; s.err == nil; number++ {
		if more, err := scan(ctx, lines); !more {
			return err
		}
		text, _, _ := strings.Cut(strings.TrimPrefix(lines.Text(), "\ufeff"), "#")
		for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
			if strings.EqualFold(word, "quit") {
				return nil
			}
			if err := s.follow(ctx, word); err != nil {
				return fmt.Errorf("standard input line %d: %w", number, err)
			}
		}
	}
	return s.err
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

func (s *script) follow(ctx context.Context, word string) error {
	switch strings.ToLower(word) {
	case "show":
		s.table()
	case "position":
		for _, line := range s.match.Layout().Text {
			s.line(line)
		}
	case "legal":
		s.line("legal: " + strings.Join(s.match.LegalMoves(), " "))
	case "undo":
		if err := s.match.Undo(); err != nil {
			return err
		}
		s.line(fmt.Sprint("undid move ", len(s.match.Steps)+1))
	case "hint":
		return s.hint(ctx)
	case "auto":
		return s.auto(ctx)
	default:
		return s.play(word)
	}
	return nil
}

func (s *script) play(move string) error {
	before := len(s.match.Steps)
	err := s.match.Play(move)
	if len(s.match.Steps) > before {
		s.step()
	}
	return err
}

// ask returns the agent's advice, and says so if it has none.
func (s *script) ask(ctx context.Context, about question) (match.Advice, error) {
	if s.match.Status() != env.Playing {
		return nil, nil
	}
	advice, err := about(ctx, s.match.Position())
	if err == nil && len(advice) == 0 {
		s.line(noProgress(s.coach))
	}
	return advice, err
}

func (s *script) hint(ctx context.Context) error {
	advice, err := s.ask(ctx, s.adviser.Hint)
	if len(advice) > 0 {
		s.line("hint from " + s.coach.Player.Name + ":")
		if advice[0].Sure {
			s.line("  surely " + advice[0].Surely())
		}
	}
	for _, choice := range advice {
		value := ""
		if choice.IsGiven() {
			value = "  " + choice.Figure()
		}
		s.line(fmt.Sprintf("  %5.1f%%%s  %s", 100*choice.Prob, value, strings.Join(choice.Moves, " ")))
	}
	return err
}

// auto lets the agent play to the end.
func (s *script) auto(ctx context.Context) error {
	for ctx.Err() == nil {
		advice, err := s.ask(ctx, s.adviser.Advise)
		if len(advice) == 0 {
			return err
		}
		for _, move := range advice[0].Moves {
			if err := s.play(move); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
