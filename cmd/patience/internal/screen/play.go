package screen

import (
	"context"
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/plaintext"
)

// Play is a run of deals for a person to play, in the coach's game.
type Play struct {
	Coach match.Coach
	Deals env.Deals
	// Delay is the pause before each of the agent's moves.
	Delay time.Duration
}

// start lays out the i-th deal, to be played by hand.
func (s Play) start(i int) (*match.Match, error) {
	game := env.ByHand(s.Coach.Game)
	deal := s.Deals.NewDeal(game.Spec())
	s.Deals.Fill(deal, i)
	return match.New(game, deal)
}

func (s Play) subject(i int) string {
	if s.Deals.Split() == "" {
		return fmt.Sprint("listed deal ", s.Deals.Number(i))
	}
	return fmt.Sprintf("%s deal %d", s.Deals.Split(), s.Deals.Number(i))
}

// Show takes the terminal until the person quits, and returns the last match.
func (s Play) Show(ctx context.Context) (*match.Match, error) {
	p, err := newPlayer(ctx, s)
	if err != nil {
		return nil, err
	}
	err = p.show(p)
	return p.match, err
}

// player is the model of a game that a person plays.
type player struct {
	stage
	play   Play
	deal   int
	picked int
	// plan holds the hand moves still to come of the agent's action.
	plan []string
	// typed is the hand move at the prompt, while typing.
	typed  string
	typing bool
}

func newPlayer(ctx context.Context, play Play) (*player, error) {
	p := &player{stage: stage{ctx: ctx, coach: play.Coach, delay: play.Delay}, play: play}
	return p, p.layOut(0)
}

func (p *player) layOut(deal int) error {
	m, err := p.play.start(deal)
	if err != nil {
		return err
	}
	p.match, p.deal, p.adviser = m, deal, p.coach.Adviser(p.play.Deals.Number(deal))
	p.settle(nil)
	return nil
}

// settle follows a person's attempt to change the position.
func (p *player) settle(err error) {
	p.changed()
	p.picked, p.plan, p.running = none, nil, false
	if err != nil {
		p.complain(err.Error())
	}
}

// Update implements tea.Model.
func (p *player) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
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
func (p *player) followPlan() tea.Cmd {
	if err := p.match.Play(p.plan[0]); err != nil || p.match.Status() != env.Playing {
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
func (p *player) View() tea.View {
	view := p.compose(p.play.subject(p.deal), p.picked, p.status(), p.keys())
	view.MouseMode = tea.MouseModeCellMotion
	return view
}

func (p *player) status() string {
	agent := plaintext.Line(p.coach.Player.Name)
	switch {
	case p.typing:
		return "Hand move: " + plaintext.Line(p.typed) + "▏"
	case p.message != "":
		return p.message
	case p.match.Status() != env.Playing:
		return p.outcome()
	case p.running:
		return agent + " is playing."
	case len(p.advice) > 0:
		return "Enter plays the hint: " + p.advice[0].Words
	case p.picked != none:
		return "Where to? Press a marked pile's key, or Enter for the first."
	case p.match.Look.Help != "":
		return faint.Render(p.match.Look.Help)
	}
	return fmt.Sprint("Press : and type one of ", p.match.LegalMoves())
}

func (p *player) keys() string {
	switch {
	case p.typing:
		return keyHelp("enter", "play", "esc", "cancel")
	case p.running:
		return keyHelp("any key", "take over", "q", "quit")
	case p.match.Status() != env.Playing:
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

func (p *player) pileKeys() (keys []string) {
	for _, place := range p.match.Look.Places {
		if place.Key != "" && place.Key != "space" {
			keys = append(keys, place.Key)
		}
	}
	return keys
}
