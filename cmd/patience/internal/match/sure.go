package match

import (
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
)

// The limits of a proof. Together they take a few tenths of a second at worst.
const (
	// mostUnseen cards have 720 arrangements.
	mostUnseen = 6
	// proofStates is the solver's budget, of which each call also costs callStates.
	proofStates, callStates = 400_000, 10
	deadEndStates           = 5000
)

// prover decides that a position is won, or lost, however the unseen cards lie.
type prover struct {
	game           env.Game
	view           env.View
	byHand, inGame *solver.Solver
	budget         int64
	// tables has every arrangement of the unseen cards, or none if there are too many.
	tables []env.State
	// unsure has the observations from which no sure win was found.
	unsure map[string]bool
}

// newProver returns nil for a game that has no solver or no positions.
func newProver(game env.Game) *prover {
	byHand, err := solver.New(game, solver.Options{})
	if _, ok := game.(env.Positioner); !ok || err != nil {
		return nil
	}
	inGame, _ := solver.New(game, solver.Options{ProgressOnly: true})
	return &prover{game: game, view: game.NewView(), byHand: byHand, inGame: inGame}
}

// start turns to the position that a table shows its player.
func (p *prover) start(table env.State) {
	p.budget, p.tables, p.unsure = proofStates, nil, map[string]bool{}
	if p.unseen(table) > mostUnseen {
		return
	}
	positioner := p.game.(env.Positioner)
	seen, whole := positioner.SeenPosition(p.view), positioner.Position(table)
	var places []int
	for place := range whole {
		if seen[place] != whole[place] {
			places = append(places, place)
		}
	}
	p.arrange(whole, places)
}

// arrange adds a table for each order of the cards in those places.
func (p *prover) arrange(position env.Deal, places []int) {
	if len(places) == 0 {
		table := p.game.NewState()
		_ = table.Reset(position) // hidden cards may change places freely
		p.tables = append(p.tables, table)
	}
	for _, place := range places {
		first := places[0]
		position[first], position[place] = position[place], position[first]
		p.arrange(position, places[1:])
		position[first], position[place] = position[place], position[first]
	}
}

func (p *prover) unseen(table env.State) int {
	table.ViewInto(p.view)
	return p.game.(env.Plannable).Unseen(p.view)
}

func (p *prover) solve(with *solver.Solver, table env.State) solver.Verdict {
	if p.budget <= 0 {
		return solver.Unknown
	}
	result := with.Solve(table, p.budget)
	p.budget -= result.States + callStates
	return result.Verdict
}

// isLost reports that no hand moves win on any table, or can so much as turn a card.
func (p *prover) isLost(table env.State) bool {
	if p.tables != nil {
		return !slices.ContainsFunc(p.tables, func(table env.State) bool { return p.solve(p.byHand, table) != solver.Unwinnable })
	}
	// The game's own actions come first: they are quicker, and by hand a game can end because of unseen cards in the stock.
	return p.isDeadEnd(p.game, table) && p.isDeadEnd(env.ByHand(p.game), table)
}

// isDeadEnd tries every sequence of a game's actions, and reports that none wins or shows a card.
func (p *prover) isDeadEnd(game env.Game, table env.State) bool {
	positioner, unseen := game.(env.Positioner), p.unseen(table)
	queue := []env.Deal{positioner.Position(table)}
	reached, from, next := map[string]bool{}, game.NewState(), game.NewState()
	for ; len(queue) > 0; queue = queue[1:] {
		if len(reached) > deadEndStates || from.Reset(queue[0]) != nil {
			return false
		}
		for _, action := range from.Legal(nil) {
			next.CopyFrom(from)
			if _, err := next.Apply(action); err != nil || next.Status() == env.Won || p.unseen(next) < unseen {
				return false
			}
			if position := positioner.Position(next); !reached[string(position)] {
				reached[string(position)] = true
				queue = append(queue, position)
			}
		}
	}
	return true
}

// winsAfter reports that a player who takes those actions can go on to win on
// all the tables, though it cannot tell them apart until they show other cards.
func (p *prover) winsAfter(tables []env.State, actions []env.Action) bool {
	var looks []string
	alike := map[string][]env.State{}
	for _, table := range tables {
		next := copyOf(p.game, table)
		for _, action := range actions {
			if _, err := next.Apply(action); err != nil {
				return false
			}
		}
		look := string(observe(p.game, next))
		if alike[look] == nil {
			looks = append(looks, look)
		}
		alike[look] = append(alike[look], next)
	}
	for _, look := range looks {
		if p.unsure[look] || !p.wins(alike[look]) {
			p.unsure[look] = true
			return false
		}
	}
	return len(tables) > 0
}

// wins is winsAfter for the best action.
func (p *prover) wins(tables []env.State) bool {
	if slices.ContainsFunc(tables, func(table env.State) bool { return p.solve(p.inGame, table) != solver.Winnable }) {
		return false
	}
	if len(tables) == 1 || tables[0].Status() == env.Won {
		return true
	}
	// What wins on one table is the likeliest to win on all.
	likeliest := p.inGame.Actions(nil)[:1]
	return slices.ContainsFunc(tables[0].Legal(likeliest), func(action env.Action) bool {
		return p.winsAfter(tables, []env.Action{action})
	})
}

// winByHand returns the table and a win in the game of env.ByHand, if no card is in doubt and there is one.
func (p *prover) winByHand() (env.State, []env.Action) {
	if len(p.tables) != 1 || p.byHand.Solve(p.tables[0], proofStates).Verdict != solver.Winnable {
		return nil, nil
	}
	game, position := env.ByHand(p.game), p.game.(env.Positioner).Position(p.tables[0])
	table := game.NewState()
	actions, err := env.FindMoves(game, position, p.byHand.Moves())
	if err != nil || table.Reset(position) != nil {
		return nil, nil
	}
	return table, actions
}
