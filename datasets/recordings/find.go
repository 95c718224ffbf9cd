package recordings

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/internal/usage"
)

// Query chooses the first recorded game that fits it.
type Query struct {
	// Episode is negative, and Agent empty, for any.
	Episode int64
	Agent   string
	Repeat  int
	// Game, which may be nil, is that of lines which name no game, or one that is not built in.
	Game env.Game
}

func (q Query) fits(game *eval.Playthrough) bool {
	return (q.Episode < 0 || q.Episode == game.Episode) && (q.Agent == "" || q.Agent == game.Agent) && q.Repeat == game.Repeat
}

// Find reads a game from a dataset's folder, or from a trace.
func Find(ctx context.Context, path string, q Query) (Recording, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return findInDataset(path, q)
	}
	return findInTrace(ctx, path, q)
}

func findInDataset(dir string, q Query) (Recording, error) {
	dataset, err := datasets.Open(dir)
	if err != nil {
		return Recording{}, err
	}
	held := census{games: dataset.Len(), low: dataset.Number(0), high: dataset.Number(dataset.Len() - 1), agents: []string{dataset.Agent}}
	episode := max(q.Episode, held.low)
	if episode > held.high || !q.fits(&eval.Playthrough{Episode: episode, Agent: dataset.Agent}) {
		return Recording{}, held.notFound(dir)
	}
	game, err := dataset.Playthrough(episode)
	if err != nil {
		return Recording{}, err
	}
	recording, err := q.open(game)
	if err != nil {
		return recording, usage.Errorf("%s: %w", dir, err)
	}
	return recording, nil
}

// census notes what a search passed over, to say what could be asked for.
type census struct {
	games     int
	low, high int64
	agents    []string
}

const maxListedAgents = 32

func (c *census) add(episode int64, agent string) {
	c.games++
	if c.games == 1 {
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
	return usage.Errorf("%s holds no game of that `episode`, `agent` and `repeat`; it has episodes %d to %d, by %.400s", path, c.low, c.high, strings.Join(c.agents, ", "))
}

// maxTraceLine holds a game of the most steps that the rules allow.
const maxTraceLine = 32 << 20

// findInTrace reads a file of JSON lines, each with a deal and its moves.
func findInTrace(ctx context.Context, path string, q Query) (Recording, error) {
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
			return Recording{}, usage.Errorf("%s line %d is %.40q, want JSON with a deal and its moves, as in an evaluation's trace", path, number, lines.Text())
		}
		seen.add(game.Episode, game.Agent)
		if q.fits(&game) {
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
	if p.Game != "" && (game == nil || p.Game != game.Spec().ID) {
		if game, err = games.FromID(p.Game); err != nil {
			return Recording{}, err
		}
	} else if game == nil {
		return Recording{}, usage.Errorf("it does not name its game; give `game`")
	}
	return FromPlaythrough(game, p)
}
