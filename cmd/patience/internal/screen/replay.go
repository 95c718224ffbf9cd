package screen

import (
	"context"
	"fmt"
	"io"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/datasets/recordings"
	"github.com/patience-rl/patience/env"
)

// Replay shows a recorded game, with a coach to ask about its positions.
type Replay struct {
	Recording recordings.Recording
	Coach     match.Coach
	// Delay is the pause between steps while it runs by itself.
	Delay time.Duration
}

func (r Replay) subject() string {
	return fmt.Sprintf("%s, episode %d", r.Recording.Agent, r.Recording.Episode)
}

// Show takes the terminal until the person quits.
func (r Replay) Show(ctx context.Context) error {
	model, err := newReplayer(ctx, r)
	if err != nil {
		return err
	}
	return model.show(model)
}

// Print writes the steps as plain text, and if asked the table after each.
func (r Replay) Print(ctx context.Context, out io.Writer, withTables bool) error {
	m, err := match.New(r.Recording.Game, r.Recording.Deal)
	if err != nil {
		return err
	}
	text := &transcript{out: out, match: m, name: r.Coach.Game.Spec().Name, subject: r.subject()}
	if withTables {
		text.table()
	} else {
		text.line(text.name + ", " + text.subject)
	}
	for _, action := range r.Recording.Actions {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := m.Apply(action); err != nil {
			return err
		}
		text.step()
		if len(m.Steps) == r.Recording.Fatal {
			text.line("No win is left after this.")
		}
		if withTables {
			text.table()
		}
	}
	text.line(m.Outcome())
	return text.err
}

// replayer is the model of a recorded game.
type replayer struct {
	stage
	replay Replay
	// hinting asks the coach about every position.
	hinting bool
}

func newReplayer(ctx context.Context, r Replay) (*replayer, error) {
	m, err := match.New(r.Recording.Game, r.Recording.Deal)
	return &replayer{stage: stage{ctx: ctx, match: m, coach: r.Coach, adviser: r.Coach.Adviser(r.Recording.Episode), delay: r.Delay}, replay: r}, err
}

// Update implements tea.Model.
func (r *replayer) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	r.adapt(msg)
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return r, r.press(msg.String())
	case adviceMsg:
		r.receive(msg)
	case tickMsg:
		if msg.epoch == r.epoch && r.running {
			return r, r.seek(1)
		}
	}
	return r, nil
}

func (r *replayer) press(key string) tea.Cmd {
	all := len(r.replay.Recording.Actions)
	strides := map[string]int{"right": 1, "enter": 1, "left": -1, "down": 10, "up": -10, "end": all, "G": all, "home": -all, "g": -all}
	switch key {
	case "ctrl+c":
		return tea.Interrupt
	case "q", "esc":
		return tea.Quit
	case "space":
		r.running = !r.running
	case "h":
		r.hinting = !r.hinting
	default:
		r.running = false
	}
	return r.seek(strides[key])
}

// seek goes some steps forward or back.
func (r *replayer) seek(stride int) tea.Cmd {
	actions := r.replay.Recording.Actions
	target := min(max(len(r.match.Steps)+stride, 0), len(actions))
	r.changed()
	for len(r.match.Steps) > target {
		_ = r.match.Undo() // there is a step
	}
	for _, action := range actions[len(r.match.Steps):target] {
		if err := r.match.Apply(action); err != nil {
			r.complain(err.Error())
			return nil
		}
	}
	var next []tea.Cmd
	r.running = r.running && target < len(actions)
	if r.running {
		next = append(next, r.tick(r.delay))
	}
	if r.hinting {
		next = append(next, r.ask(r.adviser.Hint))
	}
	return tea.Batch(next...)
}

// View implements tea.Model.
func (r *replayer) View() tea.View {
	recording, at := r.replay.Recording, len(r.match.Steps)
	status := fmt.Sprintf("Step %d of %d. ", at, len(recording.Actions))
	switch {
	case r.message != "":
		status += r.message
	case r.match.Status() != env.Playing:
		status += r.outcome()
	case at == len(recording.Actions):
		status += r.match.Outcome()
	default:
		status += "Next: " + bold.Render(r.match.Spell(recording.Actions[at]).Words)
		if at+1 == recording.Fatal {
			status += alarm.Render(", after which no win is left")
		}
	}
	keys := keyHelp("←→", "step", "↑↓", "ten steps", "home end", "ends", "space", "run", "h", "hints", "q", "quit")
	return r.compose(r.replay.subject(), none, status, keys)
}
