//go:build cgo

package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/external/wire"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// ownPlayers returns players that pass their questions to whoever started the job.
func (s *session) ownPlayers(t ownTask) (players []agents.Player, _ error) {
	for i, policy := range t.Policies {
		agent, err := s.ownAgent(t, func(ctx context.Context, question []byte) ([]byte, error) {
			return s.job.ask(ctx, i, question)
		})
		if err != nil {
			return nil, err
		}
		player := agents.Player{Name: policy.Name, Serial: true, New: func() agents.Agent { return agent }}
		if t.Text {
			policy.Version = wire.TextVersion(policy.Version)
		}
		if policy.Version != "" {
			player.Digest = agents.VersionDigest(policy.Name, policy.Version)
		}
		players = append(players, player)
	}
	return players, nil
}

func (s *session) ownAgent(t ownTask, ask wire.Exchange) (agents.Agent, error) {
	if t.Text {
		return wire.NewTextAgent(s.game, s.Games, ask)
	}
	if t.Afterstates {
		return wire.NewValueAgent(s.game, s.Games, ask)
	}
	codec, err := wire.NewCodec(s.game, t.Observation)
	codec.Workers = s.Workers
	features := featureBatch{session: s, choices: codec.Spec()}
	if err == nil && t.Features != "" {
		features.set, err = env.FindFeatureSet(s.game, t.Features)
	}
	return agents.BatchFunc(s.Games, func(questions []agents.Question) (err error) {
		request := codec.Request(questions)
		if t.Features != "" {
			request, err = features.appendTo(request, len(questions), func(game int, _ env.View) (env.View, []env.Action) {
				return questions[game].View, questions[game].Legal
			})
			if err != nil {
				return err
			}
		}
		if t.Planner {
			request = append(lookalikes(s.game, questions), request...)
		}
		line, err := ask(questions[0].Context(), request)
		if err != nil {
			return err
		}
		if err := decide(codec, line, questions, illegalRules[s.IllegalAction]); err != nil {
			return usage.Errorf("%w", err)
		}
		return nil
	}), err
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

// decide fills in each question's decision from the line that answers them.
func decide(codec *wire.Codec, line []byte, questions []agents.Question, onIllegal env.OnIllegal) error {
	answer, err := wire.ParseAnswer(line, len(questions))
	if err != nil {
		return err
	}
	for row, q := range questions {
		switch err := codec.Fill(answer, row, q.Decision); {
		case err == nil:
		case !errors.Is(err, env.ErrIllegalAction) || onIllegal == env.IllegalFails:
			return err
		case onIllegal == env.IllegalLoses:
			q.GiveUp = true
		default:
			q.Action = q.Legal[uint64(answer.Actions[row])%uint64(len(q.Legal))]
		}
	}
	return nil
}
