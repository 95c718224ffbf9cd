package screen

import (
	"cmp"
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env"
)

const maxTyped = 20

// press acts on a key of the game.
func (p *Player) press(key string) tea.Cmd {
	switch {
	case key == "ctrl+c":
		return tea.Interrupt
	case key == "q":
		return tea.Quit
	case p.running || key == "esc":
		p.settle(nil)
	case key == "u" || key == "backspace":
		p.settle(p.Match.Undo())
	case key == "r":
		p.settle(p.layOut(p.deal))
	case key == "n" && p.deal+1 == p.deals.Len():
		p.complain("This is the last of the deals.")
	case key == "n":
		p.settle(p.layOut(p.deal + 1))
	case p.Match.Status() == env.Playing:
		return p.pressInPlay(key)
	}
	return nil
}

func (p *Player) pressInPlay(key string) tea.Cmd {
	switch key {
	case "h", "a":
		p.settle(nil)
		p.running, p.message = key == "a", "Thinking…"
		if p.running {
			return p.ask(p.adviser.Advise)
		}
		return p.ask(p.adviser.Hint)
	case ":":
		p.typing, p.typed = true, ""
	case "space", "d":
		if stock := p.grid().withKey("space"); stock != none {
			p.move(stock, none, "There is no draw now.")
		}
	case "enter":
		p.confirm()
	default:
		p.pressPile(key)
	}
	return nil
}

// confirm puts down the cards that are picked up, or else plays the hint.
func (p *Player) confirm() {
	switch {
	case p.picked != none:
		p.move(p.picked, none, "")
	case len(p.advice) > 0:
		p.settle(p.Match.Play(p.advice[0].Moves...))
	}
}

// pressPile picks up from the group of places that a key names, or puts down on it.
func (p *Player) pressPile(key string) {
	g := p.grid()
	switch group := g.withKey(key); {
	case key == "" || group == none:
	case p.picked == group:
		p.confirm()
	case p.picked != none || p.playsWithOneKey() && len(g.routes(p.Match, group)) == 0:
		p.move(p.picked, group, cmp.Or(g.Refusal, "No card can go there."))
	case len(g.routes(p.Match, group)) > 0:
		p.changed()
		p.picked = group
	default:
		p.complain("No card of that pile can move.")
	}
}

func (p *Player) grid() grid { return grid{p.Match.Look} }

func (p *Player) playsWithOneKey() bool { return p.grid().withKey("") != none }

// move takes the legal action between two groups. To none, it takes the one to the first place.
func (p *Player) move(from, to int, refusal string) {
	g := p.grid()
	routes := slices.DeleteFunc(g.routes(p.Match, from), func(r match.Spelling) bool { return to != none && g.group(r.To) != to })
	if len(routes) == 0 {
		p.settle(errors.New(refusal))
		return
	}
	p.settle(p.Match.Apply(slices.MinFunc(routes, func(a, b match.Spelling) int { return a.To - b.To }).Action))
}

// edit acts on a key at the prompt.
func (p *Player) edit(key tea.KeyPressMsg) {
	typed := []rune(p.typed)
	switch key.String() {
	case "enter":
		p.typing = false
		p.settle(p.Match.Play(p.typed))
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
