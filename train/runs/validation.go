package runs

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

// ValidationFile holds a run's newest Validation. Runs of earlier releases have none.
const ValidationFile = "validation.json"

const maxValidationSize = 32 << 20

// Validation is how a policy did on the first validation deals, so that runs
// can be compared deal by deal without playing them again.
type Validation struct {
	Step   int64    `json:"step"`
	Policy Outcomes `json:"policy"`
	// Heuristic is empty for a game that has none.
	Heuristic Outcomes `json:"heuristic,omitempty"`
}

// Outcomes has a 1 for each deal that was won, and a 0 for each that was not.
type Outcomes string

// NewOutcomes asks about each of that many deals.
func NewOutcomes(deals int, won func(deal int) bool) Outcomes {
	marks := []byte(strings.Repeat("0", deals))
	for deal := range deals {
		if won(deal) {
			marks[deal] = '1'
		}
	}
	return Outcomes(marks)
}

// Won reports whether a deal was won.
func (o Outcomes) Won(deal int) bool { return o[deal] == '1' }

// Wins counts the deals that were won.
func (o Outcomes) Wins() int { return strings.Count(string(o), "1") }

// ReadValidation reads the ValidationFile of the run in dir. If there is none, the error is an fs.ErrNotExist.
func ReadValidation(dir string) (v Validation, _ error) {
	path := filepath.Join(dir, ValidationFile)
	file, err := os.Open(path)
	if err != nil {
		return v, err
	}
	defer func() { _ = file.Close() }()
	if err := json.NewDecoder(io.LimitReader(file, maxValidationSize)).Decode(&v); err != nil {
		return v, usage.Damagedf("%s is damaged (%w); remove it", path, err)
	}
	if v.Policy == "" || strings.Trim(string(v.Policy+v.Heuristic), "01") != "" {
		return v, usage.Damagedf("%s is damaged (it needs a 0 or a 1 for each deal); remove it", path)
	}
	return v, nil
}
