package screen

import (
	"context"
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/plaintext"
)

// stage is what playing and replaying share: a match on the screen, an
// agent's advice about it, and a clock for moves that make themselves.
type stage struct {
	// Match is the one on show, and subject says which that is.
	Match   *match.Match
	subject string

	ctx     context.Context
	coach   match.Coach
	adviser *match.Adviser
	advice  match.Advice
	message string

	running bool
	delay   time.Duration
	// epoch counts changes of position, so that a late answer or tick is dropped.
	epoch int

	colour, light bool
	columns, rows int
}

type (
	adviceMsg struct {
		epoch  int
		advice match.Advice
		err    error
	}
	tickMsg struct{ epoch int }
)

// Init implements tea.Model.
func (s *stage) Init() tea.Cmd { return tea.RequestBackgroundColor }

// adapt follows the terminal's size and colours.
func (s *stage) adapt(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		s.columns, s.rows = msg.Width, msg.Height
	case tea.ColorProfileMsg:
		s.colour = msg.Profile >= colorprofile.ANSI
	case tea.BackgroundColorMsg:
		s.light = !msg.IsDark()
	}
}

// changed forgets what was said about the last position.
func (s *stage) changed() { s.epoch, s.advice, s.message = s.epoch+1, nil, "" }

func (s *stage) complain(text string) { s.message = alarm.Render(plaintext.Line(text)) }

// question is an Adviser's Hint or Advise.
type question func(context.Context, env.State) (match.Advice, error)

// ask has the agent think about a copy of the position, while the keys stay live.
func (s *stage) ask(about question) tea.Cmd {
	epoch, position := s.epoch, s.Match.Position()
	return func() tea.Msg {
		advice, err := about(s.ctx, position)
		return adviceMsg{epoch, advice, err}
	}
}

// receive shows advice, and reports whether it is fresh and names a move.
func (s *stage) receive(msg adviceMsg) bool {
	if msg.epoch != s.epoch {
		return false
	}
	s.advice, s.message = msg.advice, ""
	if msg.err != nil {
		s.complain(msg.err.Error())
	} else if len(msg.advice) == 0 && s.Match.Status() == env.Playing {
		s.complain(s.noProgress())
	}
	return len(s.advice) > 0
}

func (s *stage) noProgress() string {
	return fmt.Sprintf("%s gives up: no move is left that makes progress.", s.coach.Player.Name)
}

func (s *stage) tick(after time.Duration) tea.Cmd {
	epoch := s.epoch
	return tea.Tick(after, func(time.Time) tea.Msg { return tickMsg{epoch} })
}

// compose draws the whole screen.
func (s *stage) compose(picked int, status, keys string) tea.View {
	p := newPainter(s.Match, picked)
	p.solid = s.colour && !s.light
	if len(s.advice) > 0 {
		p.marked = s.advice[0].Card
	}
	table := p.table(func(columns, rows int) block {
		if len(s.advice) > 0 {
			return advicePanel(s.coach.Player.Name, s.advice, columns, rows)
		}
		return stepsPanel(s.Match.Steps, columns, rows)
	})
	rows := append(append(block{s.header()}, table...), " "+status, keys).sized(width, height)
	if s.columns > 0 && (s.columns < width || s.rows < height) {
		rows = block{fmt.Sprintf("Needs %d×%d, has %d×%d.", width, height, s.columns, s.rows), "Enlarge it, or q to quit."}
	}
	view := tea.NewView(strings.Join(rows, "\n"))
	view.AltScreen = true
	return view
}

// outcome is the sentence for a game that has ended.
func (s *stage) outcome() string {
	if s.Match.Status() == env.Won {
		return accent.Bold(true).Render(s.Match.Outcome())
	}
	return alarm.Bold(true).Render(s.Match.Outcome())
}

// ErrInterrupted is returned after Ctrl-C, which reaches a full screen as a key.
var ErrInterrupted = tea.ErrInterrupted

// show runs the stage's model on the terminal until it quits.
func (s *stage) show(model tea.Model) error {
	// An agent that is still thinking stops when the person quits.
	var cancel context.CancelFunc
	s.ctx, cancel = context.WithCancel(s.ctx)
	defer cancel()
	_, err := tea.NewProgram(model, tea.WithContext(s.ctx), tea.WithoutSignalHandler()).Run()
	return err
}
