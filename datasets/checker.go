package datasets

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// checker compares stored rows with those that the rules give.
type checker struct {
	*tracer
	deal env.Deal
	// These are the rows that it wants.
	step Step
	last Episode
}

// checkGames takes every stored action in game, and calls visit after each. The
// tracer then still has the view from before that action.
func (d *Dataset) checkGames(game env.Game, visit func(*Episode, *Step, *tracer) error) error {
	tracer, err := newTracer(&d.Header, game)
	if err != nil {
		return err
	}
	c := checker{tracer: tracer, deal: tracer.spec.NewDeal()}
	return d.eachGame(func(stored storedGame) error {
		if err := c.checkDeal(stored.Episode, stored.part.episodes.header); err != nil {
			return usage.Damagedf("%s: episode %d: deal: %w", stored.part.episodes.path, stored.Number, err)
		}
		err := stored.eachStep(func(step *Step) error {
			if err := c.checkStep(step); err != nil {
				return d.stepFault(step.Episode, step.Number, err)
			}
			return visit(stored.Episode, step, tracer)
		})
		if err != nil {
			return err
		}
		if err := c.checkEnd(stored.Episode); err != nil {
			return usage.Damagedf("%s: episode %d: %w", stored.part.episodes.path, stored.Number, err)
		}
		return nil
	})
}

func (c *checker) checkDeal(stored *Episode, h *Header) (err error) {
	if h.Split != "" {
		h.Split.Fill(c.deal, stored.Number)
		if want := c.spec.FormatDeal(c.deal); want != stored.Deal {
			return fmt.Errorf("it is %.200q, but that %s deal is %q", stored.Deal, h.Split, want)
		}
	} else if c.deal, err = env.ParseStart(c.game, stored.Deal); err != nil {
		return err
	}
	c.episode.Agent = h.Agent
	return c.begin(stored.Number, c.deal, stored.Steps, stored.EndReason)
}

func (c *checker) checkStep(stored *Step) error {
	want := &c.step
	if status := c.state.Status(); status != env.Playing {
		return fmt.Errorf("the game has ended as %s before it", status)
	}
	c.observe(want)
	if !slices.Contains(want.Legal, stored.Action) {
		return fmt.Errorf("action is %d, but the legal ones are %v", stored.Action, want.Legal)
	}
	if err := agents.CheckEstimates(len(want.Legal), stored.Prob, stored.Values); err != nil {
		return err
	}
	want.Action = stored.Action
	if err := c.act(want); err != nil {
		return err
	}
	return cmp.Or(
		compareLists("shared_features", stored.Features.Shared, want.Features.Shared),
		compareLists("action_features", stored.Features.Index, want.Features.Index),
		compareLists("action_features", stored.Features.Ends, want.Features.Ends),
		compareBytes("observation", "%v", stored.Observation, want.Observation),
		compareLists("legal_actions", stored.Legal, want.Legal),
		compareBytes("move", "%q", stored.Move, want.Move),
		compare("reward", stored.Reward, want.Reward),
		compare("terminated", stored.Terminated, want.Terminated),
		compare("truncated", stored.Truncated, want.Truncated),
	)
}

func (c *checker) checkEnd(stored *Episode) error {
	if c.status() == env.Playing {
		return fmt.Errorf("steps is %d, but the game is not over by then", stored.Steps)
	}
	want := &c.last
	c.end(want)
	return cmp.Or(
		compare("deal", stored.Deal, want.Deal),
		compare("agent", stored.Agent, want.Agent),
		compare("won", stored.Won, want.Won),
		compare("total_reward", stored.TotalReward, want.TotalReward),
		compare("cards_placed", stored.CardsPlaced, want.CardsPlaced),
		compare("end_reason", stored.EndReason, want.EndReason),
		compareBytes("final_observation", "%v", stored.FinalObservation, want.FinalObservation),
		compare("blocker", orNil(stored.Blocker), orNil(want.Blocker)),
	)
}

func orNil(card *int32) any {
	if card == nil {
		return nil
	}
	return *card
}

func compare[T comparable](column string, stored, want T) error {
	if stored == want {
		return nil
	}
	if _, isText := any(stored).(string); isText {
		return differs(column, "%q", stored, want)
	}
	return differs(column, "%v", stored, want)
}

func compareLists[T comparable](column string, stored, want []T) error {
	if slices.Equal(stored, want) {
		return nil
	}
	return differs(column, "%v", stored, want)
}

func compareBytes(column, verb string, stored, want []byte) error {
	if string(stored) == string(want) {
		return nil
	}
	return differs(column, verb, stored, want)
}

// differs prints the two values by a verb of fmt.
func differs(column, verb string, stored, want any) error {
	return fmt.Errorf("%s is %.200s, but the replay gives %.200s", column, fmt.Sprintf(verb, stored), fmt.Sprintf(verb, want))
}

// stepFault names the file that holds a step.
func (d *Dataset) stepFault(episode int64, step int, cause error) error {
	i := slices.IndexFunc(d.parts, func(p part) bool { return episode < p.first+p.episodes.Rows })
	return usage.Damagedf("%s: episode %d, step %d: %w", d.parts[i].steps.path, episode, step, cause)
}
