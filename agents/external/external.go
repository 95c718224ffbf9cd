// Package external plays with another program as the agent, in any language.
// Start at [New]. docs/protocol.md says what the program reads and writes.
package external

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"sync"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/external/wire"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

// Prefix begins the name of such an agent. The rest is its command.
const Prefix = "exec:"

// DefaultTimeout stands for a minute, which leaves a program time to load a large
// model. An agent that reads text then has no limit, as a language model may think for long.
const DefaultTimeout time.Duration = -1

// slots is how many games are played side by side. With fewer, waking the
// program for each request costs more than a quick game's steps.
const slots = 1024

// textBatchSize is how many of them an agent that reads text plays, unless it
// says otherwise. Its games are dear, and a run that stops loses those in progress.
const textBatchSize = 16

// Program is a command that plays one game. It is started at its first
// question, and runs until Close.
type Program struct {
	command string
	words   []string
	game    env.Game
	timeout time.Duration

	// turn lets one batch at a time be asked.
	turn    sync.Mutex
	codec   *wire.Codec
	process *process
	// other plays in place of the codec, once the program has asked for texts or for afterstates.
	other     agents.BatchAgent
	readsText bool
	// version is the latest that an answer gave.
	version string
	// failure is the error that ended the process, for every later question.
	failure error
}

// New finds the program of a command, which is split into words as a shell
// would, and run without one. It has timeout for each answer, or for ever if that is 0.
func New(game env.Game, command string, timeout time.Duration) (*Program, error) {
	words, err := shellquote.Split(command)
	if err != nil {
		return nil, usage.Errorf("cannot split the command %.200q into words: %w", command, err)
	}
	if len(words) == 0 {
		return nil, usage.Errorf("%s needs a command, as in '%spython agent.py'", Prefix, Prefix)
	}
	if _, err := exec.LookPath(words[0]); err != nil {
		return nil, usage.Errorf("cannot start the agent's program: %w; give one that is on PATH, or its path", err)
	}
	return &Program{command: command, words: words, game: game, timeout: timeout}, nil
}

// Player returns the program as a player. Its label leaves out the command, which may hold a secret.
func (p *Program) Player() agents.Player {
	return agents.Player{
		Name: result.Label(Prefix + p.command), Serial: true,
		New: func() agents.Agent { return agent{p} }, Version: func() string { return p.version },
	}
}

// Close ends the program, and any process that it started.
func (p *Program) Close() {
	p.turn.Lock()
	defer p.turn.Unlock()
	if p.process != nil {
		p.process.stop(timeToFinish)
	}
	p.process, p.failure = nil, fmt.Errorf("%s is closed", p.words[0])
}

// agent has no Close, so that one process serves every pass of an evaluation.
type agent struct{ program *Program }

func (a agent) BatchSize() int {
	if a.program.other != nil {
		return a.program.other.BatchSize()
	}
	return slots
}

func (a agent) Act(view env.View, rng *env.Rand, d *agents.Decision) error {
	return agents.ActAlone(a, view, rng, d)
}

func (a agent) ActBatch(questions []agents.Question) error {
	p := a.program
	p.turn.Lock()
	defer p.turn.Unlock()
	if p.failure != nil {
		return p.failure
	}
	p.failure = p.ask(questions[0].Context(), questions)
	if p.failure != nil && p.process != nil {
		p.process.stop(0)
		p.failure = fmt.Errorf("%w%s", p.failure, p.process.stderr.quote())
		p.process = nil
	}
	return p.failure
}

// begin starts the program, and returns its first answer. It is greeted and asked
// again if it wants another encoding.
func (p *Program) begin(ctx context.Context, questions []agents.Question) (line []byte, err error) {
	if p.process, err = start(p.words); err != nil {
		return nil, usage.Errorf("cannot start the agent's program: %w", err)
	}
	greet := func(observation string) ([]byte, error) {
		if p.codec, err = wire.NewCodec(p.game, observation); err != nil {
			return nil, err
		}
		return p.exchange(ctx, append(p.codec.Greeting(slots), p.codec.Request(questions)...))
	}
	line, err = greet("")
	wish, isWish := wire.ParseWish(line)
	switch {
	case !isWish:
		return line, err
	case wish.Observation == wire.Text:
		err = p.beginText(wish)
	case wish.Observation == wire.Afterstates:
		p.version = wish.Version
		p.other, err = wire.NewValueAgent(p.game, slots, p.exchange)
	default:
		return greet(wish.Observation)
	}
	// The games may be more than the agent takes, or only a trial.
	for _, q := range questions {
		q.Wait = true
	}
	return nil, err
}

func (p *Program) beginText(wish wire.Wish) (err error) {
	if wish.BatchSize < 0 || wish.BatchSize > slots {
		return fmt.Errorf("it asked for a batch_size of %d, want 1 to %d", wish.BatchSize, slots)
	}
	p.process.maxLine.Store(maxRepliesBytes)
	p.version = wire.TextVersion(wish.Version)
	p.readsText = true
	p.other, err = wire.NewTextAgent(p.game, cmp.Or(wish.BatchSize, textBatchSize), p.exchange)
	return err
}

func (p *Program) exchange(ctx context.Context, request []byte) ([]byte, error) {
	timeout := p.timeout
	if timeout == DefaultTimeout && !p.readsText {
		timeout = time.Minute
	}
	return p.process.exchange(ctx, request, timeout)
}

func (p *Program) ask(ctx context.Context, questions []agents.Question) (err error) {
	if p.other != nil {
		return p.other.ActBatch(questions)
	}
	var line []byte
	if p.process == nil {
		line, err = p.begin(ctx, questions)
	} else {
		line, err = p.exchange(ctx, p.codec.Request(questions))
	}
	if err != nil || p.other != nil {
		return err
	}
	answer, err := wire.ParseAnswer(line, len(questions))
	if err == nil {
		p.version = cmp.Or(answer.Version, p.version)
	}
	for row := 0; row < len(questions) && err == nil; row++ {
		err = p.codec.Fill(answer, row, questions[row].Decision)
	}
	// A second answer that came late was taken for this request's.
	if err != nil && json.Valid(line) && p.process.hasAnswerLeft(ctx) {
		return errAnsweredTwice
	}
	return err
}
