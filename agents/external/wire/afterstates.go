package wire

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
)

// Afterstates is the observation that an agent wishes for if it values the ends of lines.
const Afterstates = "afterstates"

// valueAgent plays the line whose afterstate an agent outside the program values most.
type valueAgent struct {
	agents.BatchAgent
	// ctx is that of the questions in hand.
	ctx context.Context
}

// NewValueAgent returns one that plays so many games side by side. ask sends a request, and returns the answer's line.
func NewValueAgent(game env.Game, slots int, ask func(context.Context, []byte) ([]byte, error)) (agents.BatchAgent, error) {
	afterstates, err := env.FindAfterstates(game)
	if err != nil {
		return nil, err
	}
	a, set := &valueAgent{}, afterstates.InputSet
	var request []byte
	evaluate := value.Padded(set, 0, func(padded []int16) ([]float32, error) {
		request = fmt.Appendf(request[:0], `{"inputs":%q,"shape":[%d,%d,%d]}`+"\n", set.Name, len(padded)/(set.Items*set.Facts()), set.Items, set.Facts())
		request, _ = binary.Append(request, binary.LittleEndian, padded) // whole numbers always encode
		line, err := ask(a.ctx, request)
		var answer struct{ Values numbers }
		if err == nil && json.Unmarshal(line, &answer) != nil {
			err = fmt.Errorf(`it answered %.200q, want {"values": [a number for each afterstate]}`, line)
		}
		return answer.Values, err
	})
	model := value.Model{Game: game, Afterstates: afterstates, BatchSize: max(slots, 2), NewEvaluate: func() value.Evaluate { return evaluate }}
	a.BatchAgent = model.Player(value.DefaultPositions).New().(agents.BatchAgent)
	return a, nil
}

func (a *valueAgent) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	return agents.ActAlone(a, view, rng, d)
}

func (a *valueAgent) ActBatch(questions []agents.Question) error {
	a.ctx = questions[0].Context()
	return a.BatchAgent.ActBatch(questions)
}
