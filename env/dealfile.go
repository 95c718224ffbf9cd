package env

import (
	"bufio"
	"io"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

// ReadDeals reads a deals file: one deal a line. Errors begin with name.
func ReadDeals(spec Spec, name string, r io.Reader) (Deals, error) {
	var list []Deal
	lines := bufio.NewScanner(r)
	for line := 1; lines.Scan(); line++ {
		text, _, _ := strings.Cut(lines.Text(), ",")
		if text == "" || text == "deal" {
			continue
		}
		deal, err := spec.ParseDeal(text)
		if err != nil {
			return Deals{}, usage.Errorf("%s line %d: %w", name, line, err)
		}
		list = append(list, deal)
	}
	if err := lines.Err(); err != nil {
		return Deals{}, usage.Errorf("%s: %w", name, err)
	}
	return ListDeals(list), nil
}
