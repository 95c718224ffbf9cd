package screen

import (
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
)

const maxTyped = 20

// press acts on a key of the game.
func (p *player) press(key string) tea.Cmd {
	switch {
	case key == "ctrl+c":
		return tea.Interrupt
	case key == "q":
		return tea.Quit
	case p.running || key == "esc":
		p.settle(nil)
	case key == "u" || key == "backspace":
		p.settle(refuseUnless(p.match.Undo(), "There is nothing to undo."))
	case key == "r":
		p.settle(p.layOut(p.deal))
	case key == "n" && p.deal+1 == p.sitting.Deals.Len():
		p.complain("This is the last of the deals.")
	case key == "n":
		p.settle(p.layOut(p.deal + 1))
	case p.match.Status() == env.Playing:
		return p.pressInPlay(key)
	}
	return nil
}

func (p *player) pressInPlay(key string) tea.Cmd {
	switch key {
	case "h", "a":
		p.settle(nil)
		p.running, p.message = key == "a", "Thinking…"
		return p.ask()
	case ":":
		p.typing, p.typed = true, ""
	case "space", "d":
		p.move(match.Stock, match.Waste, "There is no draw now.")
	case "enter":
		p.confirm()
	default:
		p.pressPile(key)
	}
	return nil
}

func refuseUnless(ok bool, why string) error {
	if ok {
		return nil
	}
	return errors.New(why)
}

// confirm puts down the cards that are picked up, or else plays the hint.
func (p *player) confirm() {
	if p.picked != none {
		p.move(p.picked, none, "")
		return
	}
	if len(p.advice) == 0 {
		return
	}
	var err error
	for _, move := range p.advice[0].Moves {
		if err = p.match.Play(move); err != nil {
			break
		}
	}
	p.settle(err)
}

// pressPile picks up from the pile that a key names, or puts down on it.
func (p *player) pressPile(key string) {
	switch pile := p.pileOf(key); {
	case pile == none:
	case p.match.Pack.Kind == match.Metro:
		p.move(match.Waste, pile, "The playing card shares no line with that pile, or there is none: draw.")
	case p.picked == pile:
		p.confirm()
	case p.picked != none:
		p.move(p.picked, pile, "No card of that pile can go there.")
	case slices.ContainsFunc(p.match.Routes(), func(r match.Route) bool { return r.From == pile }):
		p.changed()
		p.picked = pile
	default:
		p.complain("No card of that pile can move.")
	}
}

func (p *player) pileOf(key string) int {
	number := none
	if len(key) == 1 && key[0] >= '1' && key[0] <= '9' {
		number = int(key[0] - '1')
	}
	switch kind := p.match.Pack.Kind; {
	case kind == match.Metro && number >= 0 && number < metro.Piles:
		return match.Stacks + number
	case kind != match.Klondike:
	case number >= 0 && number < klondike.Piles:
		return match.Tableau + number
	case key == "w":
		return match.Waste
	case key == "f":
		return match.Foundations
	}
	return none
}

// move takes the legal action between two piles. To none, it takes the first
// from that pile, which is the one to a foundation if there is one.
func (p *player) move(from, to int, refusal string) {
	routes := slices.DeleteFunc(p.match.Routes(), func(r match.Route) bool { return r.From != from || to != none && r.To != to })
	if len(routes) == 0 {
		p.settle(errors.New(refusal))
		return
	}
	p.settle(p.match.Apply(slices.MinFunc(routes, func(a, b match.Route) int { return a.To - b.To }).Action))
}

// edit acts on a key at the prompt.
func (p *player) edit(key tea.KeyPressMsg) {
	typed := []rune(p.typed)
	switch key.String() {
	case "enter":
		p.typing = false
		p.settle(p.match.Play(p.typed))
	case "esc":
		p.typing = false
	case "backspace":
		p.typed = string(typed[:max(len(typed)-1, 0)])
	default:
		if len(typed) < maxTyped {
			p.typed += key.Text
		}
	}
}

func (p *player) keyAt(x, y int) string {
	switch p.match.Pack.Kind {
	case match.Klondike:
		return klondikeKeyAt(x, y)
	case match.Metro:
		return metroKeyAt(x, y)
	}
	return ""
}
