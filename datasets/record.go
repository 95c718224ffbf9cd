package datasets

import (
	"context"
	"fmt"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
)

// An export has two stages, both on all cores. Playing keeps only the agent's
// choices, in ranges as small as a slow agent needs. Encoding retraces them
// through the rules, in blocks as large as compression needs.

// record is what an agent chose in one episode.
type record struct {
	index   int // among the shard's deals
	choices []choice
	// values holds the Values of the choices that have any, one after another.
	values []float32
}

type choice struct {
	prob      float32
	action    env.Action
	hasValues bool
}

// recorder plays episodes on one goroutine.
type recorder struct {
	runner *agents.Runner
	deals  env.Deals
	stop   context.CancelCauseFunc

	choices []choice
	values  []float32
	start   int // of the episode in choices
	fault   error
}

func newRecorder(config *Config, deals env.Deals) *recorder {
	r := &recorder{runner: agents.NewRunner(config.Game, config.Player.New(), config.Seed), deals: deals}
	r.runner.Observer = r
	return r
}

func (r *recorder) Before(_ env.State, _ env.View, d *agents.Decision) {
	prob, step := d.Prob(), len(r.choices)-r.start
	r.choices, r.values = append(r.choices, choice{prob, d.Action, len(d.Values) > 0}), append(r.values, d.Values...)
	err := checkDecision(len(d.Legal), prob, len(d.Values))
	if step == maxEpisodeSteps {
		err = fmt.Errorf("a dataset's episodes have at most %d steps", maxEpisodeSteps)
	}
	if err != nil && r.fault == nil {
		r.fault = fmt.Errorf("step %d: %w", step, err)
		r.stop(r.fault)
	}
}

func (r *recorder) After(env.State, float64) {}

// checkDecision tests what can be known of an agent's figures without the agent.
func checkDecision(legal int, prob float32, values int) error {
	const rounding = 1e-4
	if !(prob > 0 && prob < 1+rounding) || legal == 1 && prob < 1-rounding {
		return fmt.Errorf("action_prob is %v with %d legal actions, want a chance above 0, and 1 for an only action", prob, legal)
	}
	if values != 0 && values != legal {
		return fmt.Errorf("action_values has %d values, want none, or one for each of %d legal actions", values, legal)
	}
	return nil
}

// play records the episodes from low up to high.
func (r *recorder) play(ctx context.Context, low, high int) ([]record, error) {
	ctx, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)
	// The records keep these slices. The last range's lengths are a good guess.
	r.choices, r.values = make([]choice, 0, len(r.choices)*9/8), make([]float32, 0, len(r.values)*9/8)
	records := make([]record, 0, high-low)
	for i := low; i < high; i++ {
		firstValue := len(r.values)
		r.start = len(r.choices)
		_, err := r.runner.Play(ctx, r.deals, i)
		if r.fault != nil {
			err = fmt.Errorf("episode %d: %w", r.deals.Number(i), r.fault)
		}
		if err != nil {
			return nil, err
		}
		records = append(records, record{i, r.choices[r.start:], r.values[firstValue:]})
	}
	return records, nil
}
