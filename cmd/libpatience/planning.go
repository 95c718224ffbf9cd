//go:build cgo

package main

import (
	"encoding/json"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/parallel"
)

func (s *session) snapshot(numbers []int64) (env.Snapshot, error) {
	if s.vector == nil {
		return env.Snapshot{}, errNotDealt
	}
	chosen := make([]int, len(numbers))
	for i, number := range numbers {
		chosen[i] = int(number)
	}
	return s.vector.Snapshot(chosen)
}

// load has games that were never dealt go on with deals of the train split.
func (s *session) load(snapshot env.Snapshot, seeds []uint64, batch *env.Batch) error {
	if s.vector != nil {
		return s.vector.Load(snapshot, seeds, batch)
	}
	vector, err := s.newVector(env.Train.Deals(0, endless))
	if err != nil {
		return err
	}
	if err = vector.Load(snapshot, seeds, batch); err == nil {
		s.vector = vector
	}
	return err
}

// critic gives each table's observation in the game Name, which is this one with every card shown.
func (s *session) critic(args arguments) (_ []byte, err error) {
	if s.open == nil {
		if s.open, err = games.Parse(args.Name); err != nil {
			return nil, err
		}
	}
	size := s.open.Spec().ObservationSize()
	reply := make([]byte, size*s.Games)
	return reply, parallel.Ranges(s.ctx, s.Games, s.Workers, gamesInRange, func(low, high int) error {
		state, view := s.open.NewState(), s.open.NewView()
		for i := low; i < high; i++ {
			if err := state.Reset(s.game.(env.Positioner).Position(s.vector.State(i))); err != nil {
				return err
			}
			state.ViewInto(view)
			view.Encode(reply[size*i:])
		}
		return nil
	})
}

// lookalikes returns a line of JSON with a position for each question, whose unseen cards are drawn afresh.
func lookalikes(game env.Game, questions []agents.Question) []byte {
	table, positions := game.NewState(), make([]string, len(questions))
	for i, q := range questions {
		q.View.SampleInto(table, q.Rand)
		positions[i] = env.FormatState(game, table)
	}
	line, _ := json.Marshal(positions) // strings always encode
	return append(line, '\n')
}
