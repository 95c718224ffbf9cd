package match

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/usage"
)

// Recording is a game that was played, as actions of Game.
type Recording struct {
	Game    env.Game
	Agent   string
	Episode int64
	Deal    env.Deal
	Actions []env.Action
	// Fatal is the step, counted from 1, that lost a winnable deal, or 0 if none is known.
	Fatal int
}

// Start lays out the recording's deal.
func (r Recording) Start() (*Match, error) { return New(r.Game, r.Deal) }

// Check plays the recording through, and returns the state in which it ends.
func (r Recording) Check() (env.State, error) {
	state := r.Game.NewState()
	if err := state.Reset(r.Deal); err != nil {
		return nil, fmt.Errorf("episode %d: %w", r.Episode, err)
	}
	for step, action := range r.Actions {
		if _, err := state.Apply(action); err != nil {
			return nil, usage.Errorf("episode %d, step %d: %w", r.Episode, step, err)
		}
	}
	return state, nil
}

// FromPlaythrough checks a line of a trace. One that has hand moves but no
// actions is played by hand.
func FromPlaythrough(game env.Game, p *eval.Playthrough) (r Recording, err error) {
	r = Recording{Game: game, Agent: p.Agent, Episode: p.Episode, Actions: p.Actions}
	if r.Deal, err = game.Spec().ParseDeal(p.Deal); err != nil {
		return r, err
	}
	if len(p.Actions) > 0 {
		if p.Loss != nil && p.Loss.Fatal != nil {
			r.Fatal = p.Loss.Fatal.Step + 1
		}
		_, err = r.Check()
		return r, err
	}
	if r.Game, err = ByHand(game); err != nil {
		return r, err
	}
	m, err := r.Start()
	for i := 0; i < len(p.Moves) && err == nil; i++ {
		err = m.Play(p.Moves[i])
	}
	for _, step := range m.Steps {
		r.Actions = append(r.Actions, step.Action)
	}
	return r, err
}

// Query chooses the first recorded game that fits it.
type Query struct {
	// Episode is negative, and Agent empty, for any.
	Episode int64
	Agent   string
	// Game is that of lines which do not name one. It may be nil.
	Game env.Game
}

func (q Query) fits(episode int64, agent string) bool {
	return (q.Episode < 0 || q.Episode == episode) && (q.Agent == "" || q.Agent == agent)
}

// census notes what a search passed over, to say what could be asked for.
type census struct {
	games     int
	low, high int64
	agents    []string
}

const maxListedAgents = 32

func (c *census) add(episode int64, agent string) {
	if c.games++; c.games == 1 {
		c.low, c.high = episode, episode
	}
	c.low, c.high = min(c.low, episode), max(c.high, episode)
	if len(c.agents) < maxListedAgents && !slices.Contains(c.agents, agent) {
		c.agents = append(c.agents, agent)
	}
}

func (c *census) notFound(path string) error {
	if c.games == 0 {
		return usage.Errorf("%s holds no game", path)
	}
	return usage.Errorf("%s holds no game of that --episode and --agent; it has episodes %d to %d, by %.400s", path, c.low, c.high, strings.Join(c.agents, ", "))
}

// maxTraceLine holds a game of the most steps that the rules allow.
const maxTraceLine = 16 << 20

// FindInTrace reads a file of JSON lines, each with a deal and its moves.
func FindInTrace(ctx context.Context, path string, q Query) (Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return Recording{}, usage.Errorf("%w; want a trace file or a dataset's folder", err)
	}
	defer func() { _ = file.Close() }()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxTraceLine)
	var seen census
	for number := 1; lines.Scan() && ctx.Err() == nil; number++ {
		if strings.TrimSpace(lines.Text()) == "" {
			continue
		}
		// A line without a number goes by its place in the file.
		game := eval.Playthrough{Episode: int64(seen.games)}
		if err := json.Unmarshal(lines.Bytes(), &game); err != nil || game.Deal == "" {
			return Recording{}, usage.Errorf("%s line %d is %.40q, want JSON with a deal and its moves, as eval --trace writes", path, number, lines.Text())
		}
		if seen.add(game.Episode, game.Agent); q.fits(game.Episode, game.Agent) {
			recording, err := q.open(&game)
			if err != nil {
				return recording, usage.Errorf("%s line %d: %w", path, number, err)
			}
			return recording, nil
		}
	}
	if err := lines.Err(); err != nil {
		return Recording{}, usage.Errorf("cannot read %s as a trace, whose lines are at most %d MiB: %w", path, maxTraceLine>>20, err)
	}
	return Recording{}, seen.notFound(path)
}

func (q Query) open(p *eval.Playthrough) (_ Recording, err error) {
	game := q.Game
	if p.Game != "" {
		if game, err = games.FromID(p.Game); err != nil {
			return Recording{}, err
		}
	} else if game == nil {
		return Recording{}, usage.Errorf("it does not name its game; give --game")
	}
	return FromPlaythrough(game, p)
}

// Playthrough returns the match so far as a line of a trace.
func (m *Match) Playthrough(agent string, episode int64) *eval.Playthrough {
	spec := m.Game.Spec()
	p := &eval.Playthrough{
		Agent: agent, Game: spec.ID, Episode: episode, Deal: spec.FormatDeal(m.Deal),
		Moves: m.Moves(), Actions: []env.Action{}, Won: m.Status() == env.Won, EndReason: m.Status().String(),
	}
	for _, step := range m.Steps {
		p.Actions = append(p.Actions, step.Action)
	}
	return p
}
