package eval

import (
	"context"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/stats"
)

// Cause is why a game was lost, as seen with every card known.
type Cause string

// The causes.
const (
	// CauseDeal means that the deal could never be won.
	CauseDeal Cause = "unwinnable_deal"
	// CauseMistake means that an action lost the game where another would have kept it winnable.
	CauseMistake Cause = "mistake"
	// CauseActionSet means that where the game was last winnable, only a hand
	// move outside the progress actions would have won it.
	CauseActionSet Cause = "outside_action_set"
	// CauseStepLimit means that the game was still winnable when it was truncated, abandoned, or lost by bad replies.
	CauseStepLimit Cause = "step_limit"
	// CauseUnknown means that the solver could not tell within its budget.
	CauseUnknown Cause = "unknown"
)

// Loss explains one lost game.
type Loss struct {
	Episode int64 `json:"episode"`
	Cause   Cause `json:"cause"`
	// Fatal is the action after which the deal was no longer winnable, if any is known.
	Fatal *FatalAction `json:"fatal,omitempty"`
}

// FatalAction is an action that turned a winnable game into a lost one.
type FatalAction struct {
	// Step counts from 0, as in datasets.
	Step   int        `json:"step"`
	Action env.Action `json:"action"`
	// Move is the action's hand moves, separated by spaces.
	Move string `json:"move"`
	// Kind is that of its env.Description.
	Kind string `json:"kind,omitempty"`
}

// keptMistakes bounds Review.FirstMistakes.
const keptMistakes = 10

// Review measures one agent against the solver.
type Review struct {
	// Winnable counts the deals that the solver or this agent won, and Unknown
	// those that neither decided.
	Winnable int `json:"winnable"`
	Unknown  int `json:"unknown"`
	// ShareOfWinnable is the agent's wins over Winnable. The low end of its
	// interval counts the unknown deals as winnable too.
	ShareOfWinnable float64  `json:"share_of_winnable"`
	CI95            Interval `json:"ci95"`
	// Losses counts the lost games by their cause.
	Losses map[Cause]int `json:"losses"`
	// MistakeSteps is the total of the steps at which the mistakes were made.
	MistakeSteps int64 `json:"mistake_steps"`
	// MistakeKinds counts the mistakes by their kind of action.
	MistakeKinds map[string]int `json:"mistake_kinds,omitempty"`
	// FirstMistakes holds the first few; a trace has every loss.
	FirstMistakes []Loss `json:"first_mistakes"`
}

// count adds a game, given the verdict on its deal. A won game has no loss.
func (r *Review) count(verdict solver.Verdict, loss *Loss) {
	if loss == nil || verdict == solver.Winnable {
		r.Winnable++
	} else if verdict == solver.Unknown {
		r.Unknown++
	}
	if loss == nil {
		return
	}
	r.Losses[loss.Cause]++
	if loss.Cause == CauseMistake {
		addCount(&r.MistakeKinds, loss.Fatal.Kind, 1)
		r.MistakeSteps += int64(loss.Fatal.Step)
		r.keep(*loss)
	}
}

func (r *Review) keep(mistakes ...Loss) {
	r.FirstMistakes = append(r.FirstMistakes, mistakes[:min(len(mistakes), keptMistakes-len(r.FirstMistakes))]...)
}

// add counts the games of a later range of deals.
func (r *Review) add(later *Review) {
	r.Winnable += later.Winnable
	r.Unknown += later.Unknown
	r.MistakeSteps += later.MistakeSteps
	addCounts(&r.Losses, later.Losses)
	addCounts(&r.MistakeKinds, later.MistakeKinds)
	r.keep(later.FirstMistakes...)
}

// computeReviews derives the solver's rates and intervals from the counts, of games that are worth so many deals.
func (r *Report) computeReviews(worth float64) {
	if r.Solver == nil {
		return
	}
	r.Solver.setWorth(worth)
	for _, score := range r.Agents {
		// All games of a deal count as one here, which errs on the wide side.
		interval := func(games int) Interval {
			return stats.WilsonOfRate(float64(score.Wins)/float64(games), worth*float64(games)/float64(score.Episodes), 0.95)
		}
		if review := score.Review; review != nil {
			review.ShareOfWinnable = float64(score.Wins) / float64(max(review.Winnable, 1))
			review.CI95 = Interval{interval(review.Winnable + review.Unknown)[0], interval(review.Winnable)[1]}
		}
	}
}

// verdictCodes gives each verdict the byte that an evaluation keeps it as.
var verdictCodes = []solver.Verdict{solver.Unknown, solver.Winnable, solver.Unwinnable}

// solveDeals decides the deals once for all players, if the config asks for it.
func (e *evaluation) solveDeals(ctx context.Context) error {
	if e.SolveStates == 0 {
		return nil
	}
	config := SolveConfig{Game: e.Game, Deals: e.Deals, MaxStates: e.SolveStates, Workers: e.Workers}
	config.Record = func(solution *Solution) error {
		e.verdicts = append(e.verdicts, uint8(slices.Index(verdictCodes, solution.Verdict)))
		e.Progress(1)
		return nil
	}
	job, err := newSolveJob(config)
	if err != nil {
		return err
	}
	e.memory, job.journal = job.memory, result.OpenJournal[Solution](e.work, "verdicts")
	for job.round = 0; job.round == 0 || job.round < e.Repeats && e.stored.List.UnknownCards; job.round++ {
		round, err := job.run(ctx)
		if err != nil {
			return err
		}
		e.stored.Solver.add(round)
	}
	return nil
}

// reviewer explains lost games, on one goroutine.
type reviewer struct {
	*evaluation
	solver *solver.Solver
	states []env.State // of the game under review, before each action and after the last
}

// explain says why a game was lost.
func (r *reviewer) explain(ctx context.Context, deal env.Deal, game *agents.Episode, verdict solver.Verdict) (_ *Loss, err error) {
	switch verdict {
	case solver.Unwinnable:
		return &Loss{Episode: game.Number, Cause: CauseDeal}, nil
	case solver.Unknown:
		return &Loss{Episode: game.Number, Cause: CauseUnknown}, nil
	}
	if r.solver == nil {
		if r.solver, err = solver.New(r.Game, solver.Options{Stop: ctx.Done(), Memory: r.memory}); err != nil {
			return nil, err
		}
	}
	if r.states, err = env.ReplayStates(r.Game, deal, game.Actions, r.states); err != nil {
		return nil, err
	}
	loss := r.findLastWinnable(game.Actions)
	loss.Episode = game.Number
	return loss, context.Cause(ctx)
}

// findLastWinnable works back from the end of a game on a winnable deal, so
// that each proof of a loss builds on the one before.
func (r *reviewer) findLastWinnable(actions []env.Action) *Loss {
	r.solver.Reset(r.states[0])
	defer r.solver.Release()
	found, step := solver.Result{Verdict: solver.Unwinnable}, len(actions)+1
	for found.Verdict == solver.Unwinnable && step > 0 {
		step--
		found = r.solver.SolveLater(r.states[step], r.SolveStates)
	}
	if found.Verdict != solver.Winnable {
		return &Loss{Cause: CauseUnknown}
	}
	loss := &Loss{Cause: CauseStepLimit}
	if step < len(actions) {
		state, action := r.states[step], actions[step]
		fatal := &FatalAction{Step: step, Action: action, Move: string(state.AppendMoves(nil, action)), Kind: kindOf(r.Game, state, r.Game.NewView(), action)}
		loss = &Loss{Cause: CauseMistake, Fatal: fatal}
	}
	if found.BeyondProgress && env.ByHand(r.Game).Spec().ID != r.Game.Spec().ID {
		loss.Cause = CauseActionSet
	}
	return loss
}
