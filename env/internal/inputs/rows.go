package inputs

import (
	"slices"

	"github.com/patience-rl/patience/env"
)

// even is the cell of a row whose count is the mean of all the rows'.
const even = 32

// Compared declares a fact that is stated against the mean of the rows. A plain
// network shares no weights between rows, and learns sooner from such a fact than from a count.
func Compared(name string, scale float32, meaning string) env.Field {
	return env.Field{Name: name, Zero: even, Max: 2 * even, Scale: scale, Meaning: meaning}
}

// Blank returns the cells of that many spare rows.
func Blank(facts []env.Field, rows int) (cells []uint8) {
	for _, fact := range facts {
		cells = append(cells, slices.Repeat([]uint8{fact.Zero}, rows)...)
	}
	return cells
}

// WriteFact writes one fact over its Blank cells, from the value of each legal action.
func WriteFact(cells []uint8, fact *env.Field, values []int) {
	mean := 0
	if fact.Zero > 0 && len(values) > 0 {
		for _, value := range values {
			mean += value
		}
		mean = int(uint32(mean+len(values)/2) / uint32(len(values)))
	}
	shift, most := int(fact.Zero)-mean, int(fact.Max)
	for row, value := range values {
		cells[row] = uint8(min(max(value+shift, 0), most))
	}
}
