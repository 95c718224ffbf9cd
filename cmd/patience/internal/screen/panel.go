package screen

import (
	"fmt"
	"math"
	"strings"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/internal/plaintext"
)

const (
	barColumns = 10
	maxChoices = 6
)

// heading draws a panel's title over a rule.
func heading(text string, columns int) string {
	return fit(bold.Render(plaintext.Line(text))+faint.Render(" "+strings.Repeat("─", max(columns-len(text)-1, 0))), columns)
}

// advicePanel ranks an agent's choices, in two rows each.
func advicePanel(agent string, advice match.Advice, columns, rows int) block {
	b := block{heading("Hint from "+agent, columns)}
	shown := min(len(advice), (rows-2)/2, maxChoices)
	for i, choice := range advice[:shown] {
		words := "  " + choice.Words
		if i == 0 {
			words = bold.Render("▸ " + choice.Words)
		}
		filled := min(max(int(math.Round(choice.Prob*barColumns)), 0), barColumns)
		figures := fmt.Sprintf(" %3.0f%%", 100*choice.Prob)
		if choice.IsGiven() {
			figures += faint.Render("  " + choice.Say())
		}
		b = append(b, words, "  "+accent.Render(strings.Repeat("━", filled))+faint.Render(strings.Repeat("┄", barColumns-filled))+figures)
	}
	if rest := len(advice) - shown; rest > 0 {
		b = append(b, faint.Render(fmt.Sprintf("  and %d more", rest)))
	}
	return b
}

// stepsPanel lists the latest steps.
func stepsPanel(steps []match.Step, columns, rows int) block {
	b := block{heading("Moves", columns)}
	for i := max(len(steps)-(rows-1), 0); i < len(steps); i++ {
		style := faint
		if i == len(steps)-1 {
			style = plain
		}
		b = append(b, style.Render(fmt.Sprintf("%3d %s", i+1, steps[i].Words)))
	}
	return b
}

// header draws the first row: the game, a subject such as its deal, and the score.
func (s *stage) header() string {
	m, name, subject := s.Match, s.coach.Game.Spec().Name, s.subject
	if m.Look.Caveat != "" {
		subject += ", " + m.Look.Caveat
	}
	return atEnds(badge.Render(" "+plaintext.Line(name)+" ")+faint.Render(" "+plaintext.Line(subject)), bold.Render(" "+score(m)+" "), width)
}

func score(m *match.Match) string {
	return strings.TrimSpace(fmt.Sprintf("placed %d/%d  %s", m.Placed(), m.Game.Spec().CardsToPlace, m.Money()))
}

// keyHelp draws pairs of a key and what it does.
func keyHelp(pairs ...string) string {
	var row strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		row.WriteString(" " + bold.Render(pairs[i]) + " " + faint.Render(pairs[i+1]) + " ")
	}
	return row.String()
}
