package external

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/external/wire"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/usage"
)

// Serve makes this program an exec: agent, which answers as player does until its
// standard input ends. The player gets an [Observed] view, in the game's encoding,
// and a Slot that may be as high as 1,023 whatever its BatchSize.
func Serve(game env.Game, player agents.Player) (err error) {
	defer parallel.Recover(&err)
	encoding, err := env.FindEncoding(game, "")
	if err != nil {
		return err
	}
	s := &server{encoding: encoding, agent: agents.Batched(player.New()), version: player.Digest}
	s.in, s.out = bufio.NewReader(os.Stdin), json.NewEncoder(os.Stdout)
	for err = s.greet(); err == nil; {
		err = s.answer()
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Observed is the view of an agent that is served: only an observation and a mask.
type Observed struct{ observation, mask []uint8 }

// Encode implements env.View.
func (o Observed) Encode(dst []uint8) { copy(dst, o.observation) }

// Legal implements env.View. If the observation has rows, these are their numbers.
func (o Observed) Legal(dst []env.Action) []env.Action {
	for choice, isLegal := range o.mask {
		if isLegal != 0 {
			dst = append(dst, env.Action(choice))
		}
	}
	return dst
}

// SampleInto panics, as an observation is too little to sample from.
func (Observed) SampleInto(env.State, *env.Rand) {
	panic("an agent that is served cannot sample tables; run it with eval.Run")
}

type server struct {
	encoding env.Encoding
	agent    agents.BatchAgent
	version  string
	rng      env.Rand
	in       *bufio.Reader
	out      *json.Encoder
	greeting struct {
		Protocol, Actions int
		Game, Observation string
		Shape             []int `json:"observation_shape"`
	}
}

func (s *server) readLine(message any) error {
	line, err := s.in.ReadBytes('\n')
	if err == nil && json.Unmarshal(line, message) != nil {
		return usage.Errorf("got %.60q, but this program serves Patience: name it in --agent 'exec:COMMAND'", line)
	}
	return err
}

func (s *server) cells() int {
	return env.Spec{ObservationShape: s.greeting.Shape}.ObservationSize()
}

// greet reads the greeting, and asks for the agent's own encoding if that names another.
func (s *server) greet() error {
	if err := s.readLine(&s.greeting); err != nil {
		return err
	}
	if s.greeting.Protocol != wire.Version {
		return usage.Mismatchf("the greeting has protocol %d, want %d", s.greeting.Protocol, wire.Version)
	}
	if s.greeting.Observation != s.encoding.Kind {
		if _, err := s.readRequest(); err != nil {
			return err
		}
		if err := s.out.Encode(map[string]string{"observation": s.encoding.Kind}); err != nil {
			return err
		}
		if err := s.readLine(&s.greeting); err != nil {
			return err
		}
	}
	if spec := s.encoding.Spec; s.cells() != spec.ObservationSize() || s.greeting.Actions != spec.MaskSize() {
		return usage.Mismatchf("this agent plays %s, whose observations or actions are not those of %.200s", spec.Name, s.greeting.Game)
	}
	return nil
}

func (s *server) readRequest() ([]agents.Question, error) {
	var request struct {
		Slots  []int
		Starts []bool
	}
	if err := s.readLine(&request); err != nil {
		return nil, err
	}
	rows, cells, choices := len(request.Slots), s.cells(), s.greeting.Actions
	observations := make([]uint8, rows*(cells+choices))
	if _, err := io.ReadFull(s.in, observations); err != nil {
		return nil, err
	}
	masks := observations[rows*cells:]
	questions := make([]agents.Question, rows)
	for row := range questions {
		view := Observed{observations[row*cells:][:cells], masks[row*choices:][:choices]}
		decision := &agents.Decision{Legal: view.Legal(nil), Slot: request.Slots[row], Start: request.Starts[row]}
		questions[row] = agents.Question{View: view, Rand: &s.rng, Decision: decision}
	}
	return questions, nil
}

func (s *server) answer() error {
	questions, err := s.readRequest()
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(questions, s.agent.BatchSize()) {
		if err := s.agent.ActBatch(batch); err != nil {
			return err
		}
	}
	var actions []int
	var probs, values [][]float32
	for _, q := range questions {
		actions = append(actions, int(q.Action))
		probs = append(probs, q.Probs)
		values = append(values, q.Values)
	}
	return s.out.Encode(map[string]any{"actions": actions, "probs": probs, "values": values, "version": s.version})
}
