package train

import (
	"strings"

	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
)

// TDConfig holds the settings of TD. A step is one line.
type TDConfig struct {
	Config
	Curriculum
	// ValueModel is what TD trains. If it is nil, that is the built-in network, whose widths are Hidden.
	ValueModel ValueModel `json:"-"`

	Games     int `json:"games" range:"1 16384" help:"most games played for a batch; the first batches are smaller"`
	Minibatch int `json:"minibatch" range:"1 1e6" default:"by game" help:"steps in each update"`

	Listing      int `json:"listing" range:"1 8000" default:"by game" help:"most positions searched to list a step's lines, at the start of the run"`
	FinalListing int `json:"final_listing" range:"1 8000" default:"by game" help:"the same, at the end of the run"`

	Lambda     float64 `json:"td_lambda" range:"0 1" default:"by game" help:"share of a line's target that comes from the lines after the next"`
	Decided    float64 `json:"decided" range:"0 0.5" default:"by game" help:"stop most games early once their value is this near a sure win or loss, as they teach little"`
	LuckWeight float64 `json:"luck_weight" range:"0 1000" default:"by game" help:"weight of the loss of the luck head, an extra output that predicts the value after each card that may show"`
	Tilt       float64 `json:"tilt" range:"0 0.99" default:"by game" help:"share of turned cards that are drawn in proportion to their predicted value; it helps where wins are rare"`
	RareWeight float64 `json:"rare_weight" range:"0 1" default:"by game" help:"divide each loss by its afterstate's value to this power, to learn small chances as well as large ones"`
	TwinWeight float64 `json:"twin_weight" range:"0 1000" default:"by game" help:"also play a twin game, with another line and the same cards, and learn their difference with this weight"`
}

// tdHelp has what the settings of every algorithm mean to TD, where that differs.
var tdHelp = map[string]string{
	"init":   "start from this value network's file, or from the shipped one with 'value'; it sets the widths",
	"hidden": "widths of an item's rows and of the dense layer: a multiple of 64, and one of 32",
}

// DefaultTD returns the settings that did best in a game, for runs from seconds to an hour.
func DefaultTD(game env.Game) TDConfig {
	c := TDConfig{Config: DefaultConfig(), Games: 256, Minibatch: 512, Listing: 30, FinalListing: 150, Lambda: 0.5, Decided: 0.004, LuckWeight: 1}
	c.LearningRate, c.WeightDecay, c.MaxGradNorm, c.EvalEvery, c.CheckpointEvery = 0.004, 0.03, 0, 2_000_000, 2_000_000
	var afterstates env.Afterstates
	if game != nil {
		afterstates, _ = env.FindAfterstates(game) // TD refuses a game that has none
	}
	switch afterstates.Name {
	case "metro-lines-v1":
		c.Listing, c.Decided = 150, 0.001
		if strings.Contains(game.Spec().ID, "play=optional") {
			c.Minibatch, c.Lambda = 256, 0.7
		} else {
			c.LearningRate, c.TwinWeight = 0.008, 16
		}
	case "klondike-passes-v1":
		c.Minibatch, c.Listing, c.FinalListing, c.LuckWeight, c.Tilt = 1024, 60, 60, 4, 0.7
		c.LearningRate, c.Lambda, c.Decided, c.RareWeight = 0.005, 0.6, 0.0002, 0.7
		if env.ScoringOf(game).Cards {
			c.Lambda, c.Decided, c.RareWeight = 0.5, 0, 0.5
		}
	}
	return c
}

// ValueModel is a network that TD can train. It gives each afterstate a logit, whose
// sigmoid says how far the value lies from the least of its bounds to the most.
type ValueModel interface {
	Trainable
	// Values returns a model that follows the weights as they change. It need not have a Digest.
	Values() value.Model
	// Backward and Step are as a Model's. A step's outputs have a score for each of its ends.
	Backward(steps []*ValueStep, seed uint64, loss Loss) error
	Step(Adam) (norm float64, err error)
}

// ValueStep is the afterstate of a line that was played, and then that of its twin game, if it has one.
type ValueStep struct {
	Ends []ValueEnd
	// weight makes up for a card that was not drawn evenly.
	weight float64
	// twinFollows is the next step's end whose correction the twin takes, or -1 for none.
	twinFollows int
}

// ValueEnd is an afterstate as a network reads it.
type ValueEnd struct {
	Inputs env.Inputs
	// Shown is the place among the unseen cards of the one that showed on top, if the luck head is to learn from it, or else -1.
	Shown int

	// These are shares of the span between its bounds: what it was worth in play, after that card, and in the end.
	played, afterCard, target float64
	span                      float64
}
