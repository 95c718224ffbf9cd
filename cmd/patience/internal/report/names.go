package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/train/runs"
)

// player is an agent, or a run's policy, with one name and one colour in all of a game's charts.
type player struct {
	result.Agent
	// Name is final once every source has been read.
	Name, Colour string
	// source is the first that has it, or "" for a run's policy.
	source string
	// labels are all that users have called it.
	labels []string
}

// The colours of series, which suit both themes.
var (
	fixedColours = map[string]string{"random": "#8b93a1", "heuristic": "#e8962b"}
	firstColours = []string{"#3b78e7", "#1aa579", "#a365e0", "#dd5589", "#16a8c2", "#a3803c"}
)

// newColour goes round the hues by the golden angle, once the first colours are used up.
func (s *section) newColour() string {
	s.colours++
	if s.colours <= len(firstColours) {
		return firstColours[s.colours-1]
	}
	channel := func(shift float64) int { return int(135 + 85*math.Cos(2.4*float64(s.colours)+shift)) }
	return fmt.Sprintf("#%02x%02x%02x", channel(0), channel(2.1), channel(4.2))
}

// player finds an agent among those of the section by its digest, or adds it.
func (s *section) player(stored, kind, digest string, source Source) *player {
	if kind == "" {
		stored = result.Label(stored) // an earlier release may have stored a path or a command
	}
	agent := result.Agent{Label: label(stored), Digest: digest}
	name, isOfRun := strings.CutSuffix(agent.Label, "/"+runs.PolicyFile)
	if i := slices.IndexFunc(s.players, func(p *player) bool { return agents.AreOne(agent, p.Agent) }); i >= 0 {
		p := s.players[i]
		if !strings.HasSuffix(agent.Label, runs.PolicyFile) && !slices.Contains(p.labels, name) {
			p.labels = append(p.labels, name)
			p.Name = p.labels[0]
		}
		return p
	}
	if i := slices.IndexFunc(s.Runs, func(r *run) bool { return endOf(r.dir, 1+strings.Count(name, "/")) == name }); i >= 0 && isOfRun {
		name = s.Runs[i].name
	}
	p := &player{agent, name, fixedColours[name], source.name, []string{name}}
	if p.Colour == "" {
		p.Colour = s.newColour()
	}
	s.players = append(s.players, p)
	return p
}

// tellPlayersApart says, of agents that share a name, where each is from.
func (s *section) tellPlayersApart() {
	before, after := map[string]int{}, map[string]int{}
	for _, p := range s.players {
		before[p.Name]++
	}
	for _, p := range s.players {
		if before[p.Name] > 1 && p.source == "" {
			p.Name += " (now)"
		} else if before[p.Name] > 1 {
			p.Name += " (as it was in " + p.source + ")"
		}
		if len(p.labels) > 1 {
			p.Name += " (the same agent as " + strings.Join(p.labels[1:], " and ") + ")"
		}
		if after[p.Name]++; after[p.Name] > 1 {
			p.Name += fmt.Sprintf(" #%d", after[p.Name])
		}
	}
}
