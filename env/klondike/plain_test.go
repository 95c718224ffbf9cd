package klondike_test

import (
	"maps"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
)

// plain is Klondike written the obvious way, on slices, to check the engine.
type plain struct {
	rules        klondike.Rules
	down, up     [7][]card
	stock, waste []card
	foundations  [4]int
	seen         [52]bool
	redeals      int
	steps        int
	resigned     bool
}

type card = klondike.Card

func newPlain(rules klondike.Rules, deal env.Deal) *plain {
	p := &plain{rules: rules, redeals: rules.Passes - 1}
	var cards []card
	for _, c := range deal {
		cards = append(cards, card(c))
		p.seen[c] = rules.Open
	}
	for pile := range 7 {
		p.down[pile], cards = slices.Clone(cards[:pile+1]), cards[pile+1:]
		p.turnUp(pile)
	}
	p.stock = cards
	for _, c := range cards {
		p.seen[c] = p.seen[c] || p.stockIsFree()
	}
	return p
}

func (p *plain) stockIsFree() bool { return !p.rules.Atomic && p.rules.Passes == klondike.Unlimited }

func (p *plain) turnUp(pile int) {
	if n := len(p.down[pile]); n > 0 && len(p.up[pile]) == 0 {
		p.up[pile], p.down[pile] = []card{p.down[pile][n-1]}, p.down[pile][:n-1]
		p.seen[p.up[pile][0]] = true
	}
}

func (p *plain) canRedeal() bool {
	return len(p.stock) == 0 && len(p.waste) > 0 && (p.rules.Passes == klondike.Unlimited || p.redeals > 0)
}

// turnStock draws, or redeals if the stock is empty.
func (p *plain) turnStock() {
	if len(p.stock) == 0 {
		p.stock, p.waste = p.waste, nil
		p.redeals--
		return
	}
	n := min(p.rules.Draw, len(p.stock))
	for _, c := range p.stock[:n] {
		p.seen[c] = true
	}
	p.waste, p.stock = slices.Concat(p.waste, p.stock[:n]), p.stock[n:]
}

// drawable lists the waste's top and every card that drawing brings there.
func (p *plain) drawable() (cards []card) {
	trial := *p
	for redeals := 0; redeals < 2; trial.turnStock() {
		if len(trial.waste) > 0 && !slices.Contains(cards, last(trial.waste)) {
			cards = append(cards, last(trial.waste))
		}
		if len(trial.stock) == 0 {
			if redeals++; !trial.canRedeal() {
				break
			}
		}
	}
	return cards
}

func (p *plain) wastePlays() []card {
	if p.stockIsFree() {
		return p.drawable()
	}
	return p.waste[max(len(p.waste)-1, 0):]
}

func last(cards []card) card { return cards[len(cards)-1] }

func (p *plain) goesHome(c card) bool { return p.foundations[c.Suit()] == c.Rank() }

// toPiles returns the actions that put c on a pile.
func (p *plain) toPiles(c card) (actions []env.Action) {
	for pile, run := range p.up {
		if len(run) == 0 && c.Rank() == 12 {
			if actions = append(actions, klondike.MoveAction(c, pile)); !p.rules.Atomic {
				break
			}
		} else if len(run) > 0 && last(run).Rank() == c.Rank()+1 && last(run).Red() != c.Red() {
			actions = append(actions, klondike.MoveAction(c, pile))
		}
	}
	return actions
}

func (p *plain) anywhere(c card) []env.Action {
	if p.goesHome(c) {
		return append(p.toPiles(c), klondike.MoveAction(c, klondike.Foundation))
	}
	return p.toPiles(c)
}

// crossings returns the progress actions that put c on a pile after a top card
// has changed piles, each with the pile that it leaves and the one that it joins.
func (p *plain) crossings(c card) map[env.Action][2]int {
	found := map[env.Action][2]int{}
	for from, run := range p.up {
		if len(run) < 2 || p.rules.AnyRuns || p.rules.Atomic {
			continue
		}
		for _, move := range p.toPiles(last(run)) {
			trial, onto := *p, int(move%8)
			trial.cross(from, onto)
			for _, action := range trial.toPiles(c) {
				if to := int(action % 8); to == from || to == onto {
					found[action] = [2]int{from, onto}
				}
			}
		}
	}
	return found
}

func (p *plain) cross(from, onto int) {
	run := p.up[from]
	p.up[from], p.up[onto] = run[:len(run)-1], append(slices.Clone(p.up[onto]), last(run))
}

func (p *plain) cardActions() (actions []env.Action) {
	for _, c := range p.wastePlays() {
		actions = slices.AppendSeq(append(actions, p.anywhere(c)...), maps.Keys(p.crossings(c)))
	}
	for pile, run := range p.up {
		for i, c := range run {
			isTop := i == len(run)-1
			if isTop && p.goesHome(c) {
				actions = append(actions, klondike.MoveAction(c, klondike.Foundation))
			}
			progresses := i == 0 && (len(p.down[pile]) > 0 || c.Rank() != 12) || i > 0 && p.goesHome(run[i-1])
			if (p.rules.AnyRuns || isTop || i == 0) && (p.rules.Atomic || progresses) {
				actions = append(actions, p.toPiles(c)...)
			}
			if i == 0 {
				actions = slices.AppendSeq(actions, maps.Keys(p.crossings(c)))
			}
		}
	}
	for suit, count := range p.foundations {
		if count > 0 && p.rules.Atomic && p.rules.Return {
			actions = append(actions, p.toPiles(card(4*(count-1)+suit))...)
		}
	}
	slices.Sort(actions)
	return actions
}

func (p *plain) placed() int {
	return p.foundations[0] + p.foundations[1] + p.foundations[2] + p.foundations[3]
}

// outcome returns the status and the legal actions.
func (p *plain) outcome() (env.Status, []env.Action) {
	actions := p.cardActions()
	hopeless := p.rules.Atomic && len(actions) == 0 && p.steps > 0 &&
		!slices.ContainsFunc(p.drawable(), func(c card) bool { return len(p.anywhere(c)) > 0 })
	if !p.stockIsFree() && len(p.stock) > 0 {
		actions = append(actions, klondike.Draw)
	} else if !p.stockIsFree() && p.canRedeal() {
		actions = append(actions, klondike.Redeal)
	}
	switch {
	case p.placed() == 52:
		return env.Won, nil
	case p.resigned:
		return env.Resigned, nil
	case len(actions) == 0 && p.steps == 0:
		return env.Playing, []env.Action{klondike.Resign}
	case len(actions) == 0 || hopeless:
		return env.Stuck, nil
	case p.rules.Atomic && p.steps == p.rules.MaxSteps:
		return env.Truncated, nil
	}
	return env.Playing, actions
}

func (p *plain) apply(action env.Action) {
	p.steps++
	switch action {
	case klondike.Resign:
		p.resigned = true
	case klondike.Draw, klondike.Redeal:
		p.turnStock()
	default:
		c, to := card(action/8), int(action%8)
		if piles, crosses := p.crossings(c)[action]; crosses {
			p.cross(piles[0], piles[1])
		}
		if moved := p.lift(c, to); to == klondike.Foundation {
			p.foundations[c.Suit()]++
		} else {
			p.up[to] = slices.Concat(p.up[to], moved)
		}
	}
}

// lift takes c, with any cards on it, from wherever it is.
func (p *plain) lift(c card, to int) []card {
	for pile, run := range p.up {
		if i := slices.Index(run, c); i >= 0 {
			if p.up[pile] = run[:i]; i > 0 && to != klondike.Foundation && !p.rules.Atomic {
				p.foundations[run[i-1].Suit()]++
				p.up[pile] = run[:i-1]
			}
			p.turnUp(pile)
			return run[i:]
		}
	}
	if c.Rank() < p.foundations[c.Suit()] {
		p.foundations[c.Suit()]--
		return []card{c}
	}
	for len(p.waste) == 0 || last(p.waste) != c {
		p.turnStock()
	}
	p.waste = p.waste[:len(p.waste)-1]
	return []card{c}
}

// observation follows the spec's description of the fields.
func (p *plain) observation() []uint8 {
	cells := make([]uint8, 166)
	place, order, exposure := cells[:52], cells[52:104], cells[104:156]
	for c := range card(52) {
		if c.Rank() < p.foundations[c.Suit()] {
			place[c] = 8
		}
	}
	for i, c := range slices.Concat(p.waste, p.stock) {
		if p.seen[c] {
			if place[c], order[c] = 9, uint8(i+1); i < len(p.waste) {
				place[c] = 10
			}
		}
	}
	for _, c := range p.wastePlays() {
		exposure[c] = 1
	}
	for pile, run := range p.up {
		for _, c := range run {
			place[c] = uint8(pile + 1)
		}
		if len(run) > 0 {
			exposure[last(run)]++
			exposure[run[0]] += 2
		}
		for i, c := range p.down[pile] {
			if p.seen[c] {
				place[c], order[c] = uint8(11+pile), uint8(i+1)
			}
		}
		cells[156+pile] = uint8(len(p.down[pile]))
	}
	cells[163], cells[164], cells[165] = uint8(len(p.stock)), uint8(len(p.waste)), uint8(p.redeals)
	if p.rules.Passes == klondike.Unlimited {
		cells[165] = 255
	}
	return cells
}
