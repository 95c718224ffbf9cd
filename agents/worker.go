package agents

import (
	"context"
	"fmt"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/result"
)

// worker plays ranges of a job's deals with one agent.
type worker[N any] struct {
	*Job[N]
	ctx      context.Context
	team     *team
	agent    Agent
	annotate Annotator[N]

	slots     []*slot
	questions []Question
	// games holds the range that is being played, which begins at low. Those from next on have not begun.
	games     []Played[N]
	low, next int
	// actions is room for the finished games' Actions.
	actions []env.Action
}

// slot is where one of the games that are played side by side stands.
type slot struct {
	*Runner
	// index is its game's place among the job's deals, while it is busy.
	index  int
	isBusy bool
	// chosen and toFollow are used only if the job follows other actions.
	chosen, toFollow []env.Action
}

// play returns the games from low up to high.
func (w *worker[N]) play(low, high int) (*[]Played[N], error) {
	if w.Cores != nil {
		w.Cores <- struct{}{}
		defer func() { <-w.Cores }()
	}
	games := w.team.spare.Get().(*[]Played[N])
	*games = slices.Grow((*games)[:0], high-low)[:high-low]
	w.games, w.low, w.next = *games, low, low
	if _, isBatched := w.agent.(BatchAgent); isBatched || w.Detail == KeepEstimates || w.Follow != nil {
		return games, w.playSideBySide(Batched(w.agent))
	}
	return games, w.playInTurn()
}

// firstSlots returns that many slots, and makes those that are new.
func (w *worker[N]) firstSlots(count int) []*slot {
	for number := len(w.slots); number < count; number++ {
		w.slots = append(w.slots, &slot{Runner: NewRunner(w.Game, w.agent, w.Seed)})
		w.slots[number].decision.Slot = number
	}
	return slices.Clone(w.slots[:count])
}

// assign gives a slot the range's next game that has to be played, and reports whether there was one.
func (w *worker[N]) assign(s *slot) bool {
	for !s.isBusy && w.next < w.low+len(w.games) {
		s.index = w.next
		w.next++
		number, game := w.Deals.Number(s.index), &w.games[s.index-w.low]
		if w.Follow != nil {
			s.toFollow, s.chosen = w.Follow(number), s.chosen[:0]
			if s.toFollow == nil {
				*game = Played[N]{Episode: Episode{Number: number}}
				continue
			}
		}
		s.isBusy = !w.Journal.Take(result.Key{Seed: w.Seed, Deal: number}, game)
	}
	return s.isBusy
}

func (w *worker[N]) playInTurn() error {
	for s := w.firstSlots(1)[0]; w.assign(s); {
		if _, err := s.Play(w.ctx, w.Deals, s.index); err != nil {
			return err
		}
		if err := w.finish(s); err != nil {
			return err
		}
	}
	w.team.report(len(w.games))
	return nil
}

// playSideBySide keeps a batch of games going, and starts the next deal in the slot of each that ends.
func (w *worker[N]) playSideBySide(agent BatchAgent) error {
	inUse, reported := w.firstSlots(min(max(agent.BatchSize(), 1), len(w.games))), 0
	for w.ctx.Err() == nil {
		width := max(agent.BatchSize(), 1)
		busy, tooMany := inUse[:0], len(inUse)-width
		for _, s := range inUse {
			if !s.isBusy {
				tooMany--
				if tooMany >= 0 || !w.assign(s) {
					continue
				}
				if err := s.begin(w.ctx, w.Deals, s.index); err != nil {
					return err
				}
			}
			busy = append(busy, s)
		}
		ended := w.next - w.low - len(busy)
		w.team.report(ended - reported)
		inUse, reported = busy, ended
		if len(busy) == 0 {
			return nil
		}
		if err := w.step(busy[:min(len(busy), width)], agent); err != nil {
			return err
		}
	}
	return context.Cause(w.ctx)
}

// step takes one action in each of the games.
func (w *worker[N]) step(busy []*slot, agent BatchAgent) error {
	w.questions = w.questions[:0]
	for _, s := range busy {
		w.questions = append(w.questions, s.question())
	}
	if err := agent.ActBatch(w.questions); err != nil && len(busy) == 1 {
		return busy[0].fault(err)
	} else if err != nil {
		return err
	}
	for _, s := range busy {
		if s.decision.BadReply {
			s.episode.BadReplies++
		}
		if s.decision.CutOff {
			s.episode.CutOffReplies++
		}
		// No answer is needed where a followed game leaves off.
		if s.decision.Wait && (w.Follow == nil || len(s.chosen) < len(s.toFollow)) {
			s.decision.Start = false
			continue
		}
		if w.Detail == KeepEstimates {
			if err := s.keepEstimates(); err != nil {
				return s.fault(err)
			}
		}
		if w.Follow != nil {
			s.follow()
		}
		if err := s.takeSteps(false); err != nil {
			return s.fault(err)
		}
		if s.episode.Status == env.Playing {
			continue
		}
		if err := w.finish(s); err != nil {
			return err
		}
	}
	return nil
}

func (s *slot) keepEstimates() error {
	d := &s.decision
	if d.GiveUp && !d.BadReply {
		return fmt.Errorf("the agent gave up, but a dataset holds whole games")
	}
	if !slices.Contains(d.Legal, d.Action) {
		return nil // the game is lost, or the rules will refuse it
	}
	return s.episode.AddEstimates(len(d.Legal), d.Prob(), d.Values)
}

// follow notes the agent's choice, and puts the followed game's in its place.
func (s *slot) follow() {
	d, step := &s.decision, len(s.chosen)
	s.chosen = append(s.chosen, d.Action)
	d.GiveUp = step == len(s.toFollow)
	if !d.GiveUp {
		d.Action = s.toFollow[step]
	}
}

// finish copies a game out of its slot, and has it annotated and kept.
func (w *worker[N]) finish(s *slot) (err error) {
	game := &w.games[s.index-w.low]
	*game = Played[N]{Episode: s.episode}
	if w.annotate != nil {
		if game.Note, err = w.annotate(s.deal, &game.Episode); err != nil {
			return err
		}
	}
	if w.Follow != nil {
		game.Actions = s.chosen
	}
	game.Actions, game.Probs = w.keepActions(game.Actions), slices.Clone(game.Probs)
	s.isBusy = false
	return w.Journal.Add(result.Key{Seed: w.Seed, Deal: game.Number}, game)
}

// actionsRoom is how many actions are allocated at a time. A slice for each game slows a saved evaluation of random play by a twentieth.
const actionsRoom = 1 << 14

func (w *worker[N]) keepActions(actions []env.Action) []env.Action {
	if w.Detail == KeepOutcomes {
		return nil
	}
	if cap(w.actions)-len(w.actions) <= len(actions) {
		w.actions = make([]env.Action, 0, max(len(actions), actionsRoom))
	}
	start := len(w.actions)
	w.actions = append(w.actions, actions...)
	return slices.Clip(w.actions[start:])
}
