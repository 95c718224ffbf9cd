package report

import (
	"fmt"
	"math"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/patience-rl/patience/cmd/patience/internal/tables"
	"github.com/patience-rl/patience/internal/plaintext"
	"github.com/patience-rl/patience/train/runs"
)

// label makes stored text fit to show.
func label(text string) string { return plaintext.Line(fmt.Sprintf("%.200s", text)) }

// at writes a place across a chart, from 0 to 1, as an SVG length. Charts are
// laid out in shares of their box, so that text keeps its size on a phone.
func at(share float64) string { return fmt.Sprintf("%.2f%%", 100*min(max(share, 0), 1)) }

func percent(rate float64) string { return fmt.Sprintf("%.1f%%", 100*rate) }

// points writes a difference of rates in percentage points.
func points(difference float64) string {
	if math.Abs(100*difference) < 0.05 {
		return "0.0"
	}
	return signed("%+.1f", 100*difference)
}

func cardsApart(difference float64) string { return signed("%+.2f", difference) }

func signed(format string, value float64) string {
	return strings.Replace(fmt.Sprintf(format, value), "-", "−", 1)
}

func pValue(p float64) string {
	if p < 1e-4 {
		return "p < 0.0001"
	}
	return fmt.Sprintf("p = %.2g", p)
}

// grouped writes a count as in 10,000.
func grouped(count any) string { return message.NewPrinter(language.English).Sprint(count) }

// short writes a number in a few digits, as in 2.5M.
func short(value float64) string {
	for i, unit := range []string{"G", "M", "k"} {
		if size := math.Pow(1000, float64(3-i)); math.Abs(value) >= size {
			return fmt.Sprintf("%.4g%s", value/size, unit)
		}
	}
	return fmt.Sprintf("%.4g", value)
}

func wholePercent(rate float64) string { return fmt.Sprintf("%.4g%%", 100*rate) }

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// measure is what a chart goes by: the win rate, or the score.
type measure struct {
	ByCards bool
	// title names it, column is its data's heading, and metric a run's.
	title, column, metric string
	// Value writes one, Difference that of two, and tick a round one.
	Value, Difference, tick tables.Unit
}

var (
	byWins  = measure{false, "Win rate", "win_rate", runs.WinRate, percent, points, wholePercent}
	byCards = measure{true, "Cards placed", "mean_cards", runs.MeanCards, tables.Cards, cardsApart, short}
)

func measureOf(isByCards bool) measure {
	if isByCards {
		return byCards
	}
	return byWins
}
