package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// at writes a place across a chart, from 0 to 1, as an SVG length. Charts are
// laid out in shares of their box, so that text keeps its size on a phone.
func at(share float64) string { return fmt.Sprintf("%.2f%%", 100*min(max(share, 0), 1)) }

func percent(rate float64) string { return fmt.Sprintf("%.1f%%", 100*rate) }

// points writes a difference of rates in percentage points.
func points(difference float64) string {
	if math.Abs(100*difference) < 0.05 {
		return "0.0"
	}
	return strings.Replace(fmt.Sprintf("%+.1f", 100*difference), "-", "−", 1)
}

func pValue(p float64) string {
	if p < 1e-4 {
		return "< 0.0001"
	}
	return fmt.Sprintf("%.2g", p)
}

// grouped writes a count as in 10,000.
func grouped[N int | int64](count N) string {
	text := strconv.FormatInt(int64(count), 10)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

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
