package wire

import (
	"context"
	"encoding/json"
	"fmt"
	"unsafe"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/value"
	"github.com/patience-rl/patience/env"
)

// Afterstates is the observation that an agent wishes for if it values the ends of lines.
const Afterstates = "afterstates"

// NewValueAgent returns an agent that plays the line whose afterstate an agent outside
// the program values most, in so many games side by side.
func NewValueAgent(game env.Game, slots int, exchange Exchange) (agents.BatchAgent, error) {
	afterstates, err := env.FindAfterstates(game)
	if err != nil {
		return nil, err
	}
	set := afterstates.InputSet
	var ctx context.Context // that of the questions in hand
	var request []byte
	evaluate := value.Padded(set, 0, func(padded []int16) ([]float32, error) {
		request = fmt.Appendf(request[:0], `{"inputs":%q,"shape":[%d,%d,%d]}`+"\n", set.Name, len(padded)/(set.Items*set.Facts()), set.Items, set.Facts())
		// binary.Append would take longer than working out the inputs does. Every supported processor is little-endian.
		request = append(request, unsafe.Slice((*byte)(unsafe.Pointer(&padded[0])), 2*len(padded))...)
		line, err := exchange(ctx, request)
		var answer struct{ Values numbers }
		if err == nil && json.Unmarshal(line, &answer) != nil {
			err = fmt.Errorf(`it answered %.200q, want {"values": [a number for each afterstate]}`, line)
		}
		return answer.Values, err
	})
	model := value.Model{Game: game, Afterstates: afterstates, BatchSize: max(slots, 2), NewEvaluate: func() value.Evaluate { return evaluate }}
	player := agents.Batched(model.Player(value.DefaultPositions).New())
	return agents.BatchFunc(player.BatchSize(), func(questions []agents.Question) error {
		ctx = questions[0].Context()
		return player.ActBatch(questions)
	}), nil
}
