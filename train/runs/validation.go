package runs

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/patience-rl/patience/agents/eval"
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

// NewOutcomes marks some games.
func NewOutcomes(games []eval.Outcome) Outcomes {
	marks := []byte(strings.Repeat("0", len(games)))
	for deal, game := range games {
		if game.Won() {
			marks[deal] = '1'
		}
	}
	return Outcomes(marks)
}

// Games is the inverse of NewOutcomes.
func (o Outcomes) Games() (games []eval.Outcome) {
	for _, mark := range o {
		games = append(games, eval.NewOutcome(mark == '1'))
	}
	return games
}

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
