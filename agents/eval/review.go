package eval

import (
	"context"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/solver"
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
	// CauseStepLimit means that the game was still winnable when it was truncated.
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
	// FirstMistakes holds the first few; a trace has every loss.
	FirstMistakes []Loss `json:"first_mistakes"`
}

func newReview() *Review { return &Review{Losses: map[Cause]int{}, FirstMistakes: []Loss{}} }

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
	if r.Losses[loss.Cause]++; loss.Cause == CauseMistake {
		r.MistakeSteps += int64(loss.Fatal.Step)
		r.keep(*loss)
	}
}

func (r *Review) keep(mistakes ...Loss) {
	r.FirstMistakes = append(r.FirstMistakes, mistakes[:min(len(mistakes), keptMistakes-len(r.FirstMistakes))]...)
}

// add counts the games of a later range of deals.
func (r *Review) add(later *Review) {
	r.Winnable, r.Unknown, r.MistakeSteps = r.Winnable+later.Winnable, r.Unknown+later.Unknown, r.MistakeSteps+later.MistakeSteps
	for cause, count := range later.Losses {
		r.Losses[cause] += count
	}
	r.keep(later.FirstMistakes...)
}

// computeReviews derives the solver's rates and intervals from the counts.
func (r *Report) computeReviews() {
	if r.Solver == nil {
		return
	}
	r.Solver.CI95 = r.Solver.Interval(0.95)
	for _, score := range r.Agents {
		review := score.Review
		review.ShareOfWinnable = float64(score.Wins) / float64(max(review.Winnable, 1))
		review.CI95 = Interval{Wilson(score.Wins, review.Winnable+review.Unknown, 0.95)[0], Wilson(score.Wins, review.Winnable, 0.95)[1]}
	}
}

// addReviews counts a shard's verdicts, and reports whether it was solved as
// the earlier shards were.
func (r *Report) addReviews(shard *Report) bool {
	if r.Episodes == 0 && r.Solver == nil && shard.Solver != nil {
		r.Solver = &Solvability{MaxStates: shard.Solver.MaxStates}
		for i := range r.Agents {
			r.Agents[i].Review = newReview()
		}
	}
	whole, part := r.Solver, shard.Solver
	if whole == nil || part == nil || whole.MaxStates != part.MaxStates {
		return whole == part
	}
	whole.Winnable, whole.Unwinnable, whole.Unknown = whole.Winnable+part.Winnable, whole.Unwinnable+part.Unwinnable, whole.Unknown+part.Unknown
	whole.BeyondProgress, whole.States = whole.BeyondProgress+part.BeyondProgress, whole.States+part.States
	for i, score := range shard.Agents {
		if score.Review == nil {
			return false
		}
		r.Agents[i].Review.add(score.Review)
	}
	return true
}

// verdictList has a byte for each deal: its verdict's index in verdictCodes.
type verdictList []uint8

var verdictCodes = []solver.Verdict{solver.Unknown, solver.Winnable, solver.Unwinnable}

// solveDeals decides the deals once for all players, if the config asks for it.
func (c *Config) solveDeals(ctx context.Context) (total *Solvability, verdicts verdictList, err error) {
	if c.SolveStates == 0 {
		return nil, nil, nil
	}
	config := SolveConfig{Game: c.Game, Deals: c.Deals, MaxStates: c.SolveStates, Workers: c.Workers}
	config.Record = func(solution *Solution) error {
		verdicts = append(verdicts, uint8(slices.Index(verdictCodes, solution.Verdict)))
		if c.Progress != nil {
			c.Progress(1)
		}
		return nil
	}
	total, err = Solve(ctx, config)
	return total, verdicts, err
}

// reviewer explains lost games, on one goroutine.
type reviewer struct {
	game      env.Game
	verdicts  verdictList
	maxStates int64
	solver    *solver.Solver
	states    []env.State // of the game under review, before each action and after the last
}

// review counts the i-th deal's game in the batch, and explains it if it was lost.
func (r *reviewer) review(ctx context.Context, b *batch, i int, episode agents.Episode, deal env.Deal, actions []env.Action) (loss *Loss, err error) {
	verdict := verdictCodes[r.verdicts[i]]
	switch {
	case episode.Won():
	case verdict == solver.Unwinnable:
		loss = &Loss{Episode: episode.Number, Cause: CauseDeal}
	case verdict == solver.Unknown:
		loss = &Loss{Episode: episode.Number, Cause: CauseUnknown}
	default:
		if err := r.replay(ctx, deal, actions); err != nil {
			return nil, err
		}
		loss = r.explain(actions)
		loss.Episode = episode.Number
	}
	if b.review == nil {
		b.review = newReview()
	}
	b.review.count(verdict, loss)
	return loss, context.Cause(ctx)
}

func (r *reviewer) replay(ctx context.Context, deal env.Deal, actions []env.Action) (err error) {
	if r.solver == nil {
		if r.solver, err = solver.New(r.game, solver.Options{Stop: ctx.Done()}); err != nil {
			return err
		}
	}
	for len(r.states) <= len(actions) {
		r.states = append(r.states, r.game.NewState())
	}
	err = r.states[0].Reset(deal)
	for step := 0; step < len(actions) && err == nil; step++ {
		r.states[step+1].CopyFrom(r.states[step])
		_, err = r.states[step+1].Apply(actions[step])
	}
	return err
}

// explain finds the last winnable position of a winnable deal. It works back
// from the end, so that each proof of a loss builds on the one before.
func (r *reviewer) explain(actions []env.Action) *Loss {
	r.solver.Reset(r.states[0])
	result, step := solver.Result{Verdict: solver.Unwinnable}, len(actions)+1
	for result.Verdict == solver.Unwinnable && step > 0 {
		step--
		result = r.solver.SolveLater(r.states[step], r.maxStates)
	}
	if result.Verdict != solver.Winnable {
		return &Loss{Cause: CauseUnknown}
	}
	loss := &Loss{Cause: CauseStepLimit}
	if step < len(actions) {
		move := r.states[step].AppendMoves(nil, actions[step])
		loss = &Loss{Cause: CauseMistake, Fatal: &FatalAction{Step: step, Action: actions[step], Move: string(move)}}
	}
	if game, ok := r.game.(*klondike.Game); ok && !game.Rules().Atomic && result.BeyondProgress {
		loss.Cause = CauseActionSet
	}
	return loss
}
