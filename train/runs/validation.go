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

const maxValidationSize = 128 << 20

// Validation is how a policy did on the first validation deals, so that runs
// can be compared deal by deal without playing them again.
type Validation struct {
	Step   int64    `json:"step"`
	Policy Outcomes `json:"policy"`
	// Heuristic is empty for a game that has none.
	Heuristic Outcomes `json:"heuristic,omitempty"`
	// These have the cards placed in each game. Earlier releases stored neither.
	PolicyCards    []int16 `json:"policy_cards,omitempty"`
	HeuristicCards []int16 `json:"heuristic_cards,omitempty"`
}

// Outcomes has a 1 for each deal that was won, and a 0 for each that was not.
type Outcomes string

// NewValidation returns the record of those games.
func NewValidation(step int64, policy, heuristic []eval.Outcome) (v Validation) {
	v.Step = step
	v.Policy, v.PolicyCards = encode(policy)
	v.Heuristic, v.HeuristicCards = encode(heuristic)
	return v
}

func encode(games []eval.Outcome) (_ Outcomes, cards []int16) {
	var marks []byte
	for _, game := range games {
		marks, cards = append(marks, '0'+byte(game.Wins())), append(cards, int16(game.Placed()))
	}
	return Outcomes(marks), cards
}

// PolicyGames returns the policy's games.
func (v Validation) PolicyGames() []eval.Outcome { return v.Policy.Games(v.PolicyCards) }

// HeuristicGames returns the heuristic's.
func (v Validation) HeuristicGames() []eval.Outcome { return v.Heuristic.Games(v.HeuristicCards) }

// Games joins the marks to the cards placed, if there are any.
func (o Outcomes) Games(cards []int16) (games []eval.Outcome) {
	for deal, mark := range o {
		placed := -1
		if len(cards) == len(o) {
			placed = int(cards[deal])
		}
		games = append(games, eval.NewOutcome(mark == '1', placed))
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
