package agents

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/result"
)

// worker plays ranges of a job's deals with one agent.
type worker[N any] struct {
	*Job[N]
	ctx      context.Context
	agent    Agent
	annotate Annotator[N]
	spare    *sync.Pool

	slots     []*slot
	questions []Question
	// games holds the range that is being played, which begins at low. Those from next on have not begun.
	games     []Played[N]
	low, next int
	// reported counts those of them that Progress has been told of.
	reported int
	// actions is room for the finished games' Actions.
	actions []env.Action
}

// slot is where one of the games that are played side by side stands.
type slot struct {
	*Runner
	// index is its game's place among the job's deals.
	index int
	// chosen and toFollow are used only if the job follows other actions.
	chosen, toFollow []env.Action
}

func newWorker[N any](ctx context.Context, job *Job[N], agent Agent, spare *sync.Pool) *worker[N] {
	w := &worker[N]{Job: job, ctx: ctx, agent: agent, spare: spare}
	if job.NewAnnotator != nil {
		w.annotate = job.NewAnnotator(ctx)
	}
	return w
}

// play returns the games from low up to high.
func (w *worker[N]) play(low, high int) (*[]Played[N], error) {
	if w.Cores != nil {
		w.Cores <- struct{}{}
		defer func() { <-w.Cores }()
	}
	games := w.spare.Get().(*[]Played[N])
	*games = slices.Grow((*games)[:0], high-low)[:high-low]
	w.games, w.low, w.next, w.reported = *games, low, low, 0
	var err error
	if batched, ok := w.agent.(BatchAgent); ok {
		err = w.playSideBySide(batched)
	} else if w.Detail == KeepEstimates || w.Follow != nil {
		err = w.playSideBySide(batchOfOne{w.agent})
	} else {
		err = w.playInTurn()
	}
	if err == nil {
		w.report(0)
	}
	return games, err
}

type batchOfOne struct{ Agent }

func (batchOfOne) BatchSize() int { return 1 }

func (b batchOfOne) ActBatch(q []Question) error { return b.Act(q[0].View, q[0].Rand, q[0].Decision) }

// report tells of the games that have ended since it last did, while some are still going.
func (w *worker[N]) report(going int) {
	ended := w.next - w.low - going
	w.Progress(ended - w.reported)
	w.reported = ended
}

func (w *worker[N]) slot(number int) *slot {
	if number == len(w.slots) {
		w.slots = append(w.slots, &slot{Runner: NewRunner(w.Game, w.agent, w.Seed)})
		w.slots[number].decision.Slot = number
	}
	return w.slots[number]
}

// assign gives a slot the range's next game that has to be played, and reports whether there was one.
func (w *worker[N]) assign(s *slot) bool {
	for w.next < w.low+len(w.games) {
		s.index = w.next
		w.next++
		number := w.Deals.Number(s.index)
		if w.Follow != nil {
			s.toFollow, s.chosen = w.Follow(number), s.chosen[:0]
			if s.toFollow == nil {
				w.games[s.index-w.low] = Played[N]{Episode: Episode{Number: number}}
				continue
			}
		}
		if !w.Journal.Take(result.Key{Seed: w.Seed, Deal: number}, &w.games[s.index-w.low]) {
			return true
		}
	}
	return false
}

func (w *worker[N]) playInTurn() error {
	for s := w.slot(0); w.assign(s); {
		if _, err := s.Play(w.ctx, w.Deals, s.index); err != nil {
			return err
		}
		if err := w.finish(s); err != nil {
			return err
		}
	}
	return nil
}

// playSideBySide keeps a batch of games going, and starts the next deal in the slot of each that ends.
func (w *worker[N]) playSideBySide(agent BatchAgent) error {
	var busy []*slot
	for len(busy) < max(agent.BatchSize(), 1) && w.assign(w.slot(len(busy))) {
		s := w.slots[len(busy)]
		if err := s.begin(w.ctx, w.Deals, s.index); err != nil {
			return err
		}
		busy = append(busy, s)
	}
	for done := w.ctx.Done(); len(busy) > 0; {
		select {
		case <-done:
			return context.Cause(w.ctx)
		default:
		}
		width := max(agent.BatchSize(), 1)
		if err := w.step(busy[:min(len(busy), width)], agent); err != nil {
			return err
		}
		goingOn, tooMany := busy[:0], len(busy)-width
		for _, s := range busy {
			if s.episode.Status != env.Playing {
				if err := w.finish(s); err != nil {
					return err
				}
				if tooMany--; tooMany >= 0 || !w.assign(s) {
					continue
				}
				if err := s.begin(w.ctx, w.Deals, s.index); err != nil {
					return err
				}
			}
			goingOn = append(goingOn, s)
		}
		busy = goingOn
		w.report(len(busy))
	}
	return nil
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
	return w.Journal.Add(result.Key{Seed: w.Seed, Deal: game.Number}, game)
}

// actionsRoom is how many actions are allocated at a time.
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
