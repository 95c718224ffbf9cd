package screen

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/datasets/recordings"
	"github.com/patience-rl/patience/env"
)

// Replayer shows a recorded game, with a coach to ask about its positions. Call Show or Print.
type Replayer struct {
	stage
	recording recordings.Recording
	// hinting asks the coach about every position.
	hinting bool
}

// NewReplayer starts at the deal. While it runs by itself, it waits for delay between steps.
func NewReplayer(ctx context.Context, coach match.Coach, recording recordings.Recording, delay time.Duration) (r *Replayer, err error) {
	r = &Replayer{stage: stage{ctx: ctx, coach: coach, adviser: coach.Adviser(recording.Episode), delay: delay}, recording: recording}
	r.subject = fmt.Sprint("episode ", recording.Episode)
	if recording.Agent != "" {
		r.subject = recording.Agent + ", " + r.subject
	}
	r.Match, err = match.New(recording.Game, recording.Deal)
	return r, err
}

// Show takes the terminal until the person quits.
func (r *Replayer) Show() error { return r.show(r) }

// Print writes the steps as plain text, and if asked the table after each.
func (r *Replayer) Print(out io.Writer, withTables bool) error {
	m, text := r.Match, &transcript{stage: &r.stage, out: out}
	if withTables {
		text.table()
	} else {
		text.line(r.coach.Game.Spec().Name + ", " + r.subject)
	}
	for _, action := range r.recording.Actions {
		if err := cmp.Or(r.ctx.Err(), m.Apply(action)); err != nil {
			return err
		}
		text.step()
		if len(m.Steps) == r.recording.Fatal {
			text.line("No win is left after this.")
		}
		if withTables {
			text.table()
		}
	}
	text.line(m.Outcome())
	return text.err
}

// Update implements tea.Model.
func (r *Replayer) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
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

func (r *Replayer) press(key string) tea.Cmd {
	all := len(r.recording.Actions)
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
func (r *Replayer) seek(stride int) tea.Cmd {
	actions := r.recording.Actions
	target := min(max(len(r.Match.Steps)+stride, 0), len(actions))
	r.changed()
	for len(r.Match.Steps) > target {
		_ = r.Match.Undo() // there is a step
	}
	for _, action := range actions[len(r.Match.Steps):target] {
		if err := r.Match.Apply(action); err != nil {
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
func (r *Replayer) View() tea.View {
	recording, at := r.recording, len(r.Match.Steps)
	status := fmt.Sprintf("Step %d of %d. ", at, len(recording.Actions))
	switch {
	case r.message != "":
		status += r.message
	case r.Match.Status() != env.Playing:
		status += r.outcome()
	case at == len(recording.Actions):
		status += r.Match.Outcome()
	default:
		status += "Next: " + bold.Render(r.Match.Spell(recording.Actions[at]).Words)
		if at+1 == recording.Fatal {
			status += alarm.Render(", after which no win is left")
		}
	}
	keys := keyHelp("←→", "step", "↑↓", "ten steps", "home end", "ends", "space", "run", "h", "hints", "q", "quit")
	return r.compose(none, status, keys)
}
