package metro

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

const maxPackBytes = 1 << 20

// ReadPack reads a CSV with the columns station, lines and points, in which
// lines are separated by "|". Errors begin with name.
func ReadPack(name string, r io.Reader) (Pack, error) {
	rows, err := csv.NewReader(io.LimitReader(r, maxPackBytes)).ReadAll()
	if err != nil {
		return nil, usage.Errorf("%s: %w", name, err)
	}
	if len(rows) == 0 || !slices.Equal(rows[0], []string{"station", "lines", "points"}) {
		return nil, usage.Errorf("%s line 1: want the header station,lines,points", name)
	}
	var pack Pack
	for i, row := range rows[1:] {
		points, err := strconv.Atoi(row[2])
		if err != nil || points < 0 || points > MaxPoints {
			return nil, usage.Errorf("%s line %d: points of %q is %q, want a whole number from 0 to %d", name, i+2, row[0], row[2], MaxPoints)
		}
		pack = append(pack, Station{Name: row[0], Lines: strings.Split(row[1], "|"), Points: points})
	}
	if err := pack.check(); err != nil {
		return nil, usage.Errorf("%s: %w", name, err)
	}
	return pack, nil
}
