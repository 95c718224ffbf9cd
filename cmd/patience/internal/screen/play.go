package screen

import (
	"cmp"
	"context"
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/plaintext"
)

// Player lets a person play a run of deals. Call Show or Read.
type Player struct {
	stage
	deals  env.Deals
	deal   int
	picked int
	// plan holds the hand moves still to come of the agent's action.
	plan []string
	// typed is the hand move at the prompt, while typing.
	typed  string
	typing bool
}

// NewPlayer lays out the first deal, in the coach's game. The agent waits for delay before each of its moves.
func NewPlayer(ctx context.Context, coach match.Coach, deals env.Deals, delay time.Duration) (*Player, error) {
	p := &Player{stage: stage{ctx: ctx, coach: coach, delay: delay}, deals: deals}
	return p, p.layOut(0)
}

// Show takes the terminal until the person quits.
func (p *Player) Show() error { return p.show(p) }

// layOut starts the i-th deal, to be played by hand.
func (p *Player) layOut(i int) error {
	game, number := env.ByHand(p.coach.Game), p.deals.Number(i)
	deal := p.deals.NewDeal(game.Spec())
	p.deals.Fill(deal, i)
	m, err := match.New(game, deal)
	if err != nil {
		return err
	}
	p.Match, p.deal, p.adviser = m, i, p.coach.Adviser(number)
	p.subject = fmt.Sprintf("%s deal %d", cmp.Or(p.deals.Split(), "listed"), number)
	p.settle(nil)
	return nil
}

// settle follows a person's attempt to change the position.
func (p *Player) settle(err error) {
	p.changed()
	p.picked, p.plan, p.running = none, nil, false
	if err != nil {
		p.complain(err.Error())
	}
}

// Update implements tea.Model.
func (p *Player) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	p.adapt(msg)
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		if p.typing && msg.String() != "ctrl+c" {
			p.edit(msg)
			return p, nil
		}
		return p, p.press(msg.String())
	case tea.MouseClickMsg:
		if y := msg.Y - 1; msg.Button == tea.MouseLeft && y >= 0 && y < tableRows && !p.typing {
			return p, p.press(p.grid().keyAt(msg.X, y))
		}
	case adviceMsg:
		if p.receive(msg) && p.running {
			p.plan = p.advice[0].Moves
			return p, p.tick(p.delay)
		}
		if msg.epoch == p.epoch {
			p.running = false
		}
	case tickMsg:
		if msg.epoch == p.epoch && p.running {
			return p, p.followPlan()
		}
	}
	return p, nil
}

// followPlan makes the agent's next hand move, and asks it again after the last.
func (p *Player) followPlan() tea.Cmd {
	if err := p.Match.Play(p.plan[0]); err != nil || p.Match.Status() != env.Playing {
		p.settle(err)
		return nil
	}
	p.epoch++
	p.plan = p.plan[1:]
	if len(p.plan) == 0 {
		return p.ask(p.adviser.Advise)
	}
	// The draws on the way to a card are not decisions, so they go quickly.
	return p.tick(p.delay / 4)
}

// View implements tea.Model.
func (p *Player) View() tea.View {
	view := p.compose(p.picked, p.status(), p.keys())
	view.MouseMode = tea.MouseModeCellMotion
	return view
}

func (p *Player) status() string {
	agent := plaintext.Line(p.coach.Player.Name)
	switch {
	case p.typing:
		return "Hand move: " + plaintext.Line(p.typed) + "▏"
	case p.message != "":
		return p.message
	case p.Match.Status() != env.Playing:
		return p.outcome()
	case p.running:
		return agent + " is playing."
	case len(p.advice) > 0:
		return "Enter plays the hint: " + p.advice[0].Words
	case p.picked != none:
		return "Where to? Press a marked pile's key, or Enter for the first."
	case p.Match.Look.Help != "":
		return faint.Render(p.Match.Look.Help)
	}
	return fmt.Sprint("Press : and type one of ", p.Match.LegalMoves())
}

func (p *Player) keys() string {
	switch {
	case p.typing:
		return keyHelp("enter", "play", "esc", "cancel")
	case p.running:
		return keyHelp("any key", "take over", "q", "quit")
	case p.Match.Status() != env.Playing:
		return keyHelp("u", "undo", "r", "restart", "n", "next deal", "q", "quit")
	}
	var first []string
	if keys := p.pileKeys(); p.playsWithOneKey() && len(keys) > 0 {
		first = append(first, keys[0]+"-"+keys[len(keys)-1], "play")
	}
	if p.grid().withKey("space") != none {
		first = append(first, "space", "draw")
	}
	return keyHelp(append(first, "u", "undo", "h", "hint", "a", "agent", "r", "restart", "n", "next", "q", "quit")...)
}

func (p *Player) pileKeys() (keys []string) {
	for _, place := range p.Match.Look.Places {
		if place.Key != "" && place.Key != "space" {
			keys = append(keys, place.Key)
		}
	}
	return keys
}
