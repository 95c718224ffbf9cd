package catalog

import (
	"strings"
	"time"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/external"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/settings"
	"github.com/patience-rl/patience/internal/usage"
)

// A program takes a label, but no epsilon.
var execEntry = Entry{external.Prefix + "COMMAND", "another program, in any language; docs/protocol.md says what it reads and writes", settings.Describe(&commonOptions{})[1:],
	func(request) (agents.Player, error) {
		return agents.Player{}, usage.Errorf("an %s agent is run only where a user has just named it, and never from a stored name", external.Prefix)
	}}

// Roster reads the names that a user has just given, which unlike stored ones may start programs.
type Roster struct {
	// Note, if set, gets remarks that are not errors.
	Note func(string)
	// Timeout is how long a program may take over an answer, or 0 for no limit.
	Timeout time.Duration

	programs []*external.Program
}

// Parse is the function Parse, but also takes exec:COMMAND and exec:label=LABEL COMMAND. Defer Close.
func (r *Roster) Parse(game env.Game, text string) (agents.Player, error) {
	command, isProgram := strings.CutPrefix(strings.TrimSpace(text), external.Prefix)
	if !isProgram {
		return Parse(game, text, r.Note)
	}
	label, hasLabel := "", strings.HasPrefix(command, "label=")
	if hasLabel {
		label, command, _ = strings.Cut(strings.TrimPrefix(command, "label="), " ")
	}
	program, err := external.New(game, command, r.Timeout)
	if err != nil {
		return agents.Player{}, err
	}
	r.programs = append(r.programs, program)
	player := program.Player()
	player.Kind = agents.KindExec
	if hasLabel {
		err = setLabel(&player, label)
	}
	return player, err
}

// Close ends the programs.
func (r *Roster) Close() {
	for _, program := range r.programs {
		program.Close()
	}
}
