// Package wire is the protocol by which an agent outside the program is asked
// for actions, over a pipe or through the C library. docs/protocol.md describes
// it. A [Codec.Greeting] comes first, and then each [Codec.Request] gets one [Answer].
package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
)

// Version goes up only if an agent written for the last would go wrong.
const Version = 1

// rowsInRange gives each of 16 cores a share of Python's usual batch.
const rowsInRange = 64

// Exchange sends a request to an agent, and returns the line that it answers.
type Exchange func(ctx context.Context, request []byte) ([]byte, error)

// Codec writes the requests of one encoding, and reads their answers.
type Codec struct {
	// Workers is how many cores encode a request: 1 at first, and all for 0.
	Workers int

	encoding       env.Encoding
	cells, choices int
	request        []byte
}

// NewCodec returns a Codec for the game's encoding of that kind, or its own for "".
func NewCodec(game env.Game, kind string) (*Codec, error) {
	encoding, err := env.FindEncoding(game, kind)
	return &Codec{Workers: 1, encoding: encoding, cells: encoding.Spec.ObservationSize(), choices: encoding.Spec.MaskSize()}, err
}

// Spec describes the encoding.
func (c *Codec) Spec() env.Spec { return c.encoding.Spec }

// Greeting returns the line that describes the game to an agent.
func (c *Codec) Greeting(slots int) []byte {
	spec := c.encoding.Spec
	scales, shifts := spec.Scaling()
	line, _ := json.Marshal(map[string]any{ // strings and finite numbers always encode
		"protocol": Version, "game": spec.ID, "observation": c.encoding.Kind, "observation_shape": spec.ObservationShape,
		"scales": scales, "shifts": shifts, "actions": c.choices, "slots": slots,
	})
	return append(line, '\n')
}

// Wish is what an agent prints in place of its first answer, to read another observation.
type Wish struct {
	Observation string
	// Version and BatchSize are those of an agent that reads Text.
	Version   string
	BatchSize int `json:"batch_size"`
}

// ParseWish reports whether a line is a Wish.
func ParseWish(line []byte) (Wish, bool) {
	var reply struct {
		Wish
		Actions any
	}
	err := json.Unmarshal(line, &reply)
	return reply.Wish, err == nil && reply.Observation != "" && reply.Actions == nil
}

// Request returns a line of JSON, and then the bytes of every observation and
// of every mask. They last until the next call.
func (c *Codec) Request(questions []agents.Question) []byte {
	out := append(c.request[:0], `{"slots":[`...)
	for _, q := range questions {
		out = append(strconv.AppendInt(out, int64(q.Slot), 10), ',')
	}
	out = append(out[:len(out)-1], `],"starts":[`...)
	for _, q := range questions {
		out = append(strconv.AppendBool(out, q.Start), ',')
	}
	out = append(out[:len(out)-1], "]}\n"...)

	header, size := len(out), len(questions)*(c.cells+c.choices)
	c.request = slices.Grow(out, size)[:header+size]
	observations := c.request[header:]
	masks := observations[len(questions)*c.cells:]
	err := parallel.Ranges(context.Background(), len(questions), c.Workers, rowsInRange, func(low, high int) error {
		for row := low; row < high; row++ {
			c.encoding.Encode(questions[row].View, observations[row*c.cells:])
			c.encoding.Spec.FillMask(masks[row*c.choices:][:c.choices], questions[row].Legal)
		}
		return nil
	})
	if err != nil {
		panic(err) // it can only be a worker's own
	}
	return c.request
}

// Answer is an agent's reply. Probs and Values may be left out, or have for
// each row a number for each of its legal actions, or none.
type Answer struct {
	Actions wholeNumbers `json:"actions"`
	Probs   []numbers    `json:"probs"`
	Values  []numbers    `json:"values"`
	// Version, if the first answer has one, names the agent's weights and settings.
	Version string `json:"version"`
}

// wholeNumbers is a JSON list. It refuses null, which encoding/json would leave
// as action 0, and reads a quick game's answer without reflection on each row.
type wholeNumbers []int64

func (n *wholeNumbers) UnmarshalJSON(text []byte) error {
	items, isList := strings.CutPrefix(string(text), "[")
	if !isList {
		return errors.New("not a list")
	}
	items = strings.TrimSpace(strings.TrimSuffix(items, "]"))
	*n = make(wholeNumbers, 0, strings.Count(items, ",")+1)
	if items == "" {
		return nil
	}
	for item := range strings.SplitSeq(items, ",") {
		value, err := strconv.ParseInt(strings.TrimSpace(item), 10, 64)
		if err != nil {
			return err
		}
		*n = append(*n, value)
	}
	return nil
}

// numbers is a JSON list that refuses null, which encoding/json would leave as 0.
type numbers []float32

func (n *numbers) UnmarshalJSON(text []byte) error {
	if err := json.Unmarshal(text, (*[]float32)(n)); err != nil || len(*n) == 0 {
		return err
	}
	if bytes.Contains(text, []byte("null")) {
		return errNull
	}
	return nil
}

var errNull = errors.New("null")

// notFinite matches what Python's json module writes for such a number in a list.
var notFinite = regexp.MustCompile(`[\[,]\s*(NaN|-?Infinity)\s*[\],]`)

// whyNoAnswer names what is wrong with a line that could not be read.
func whyNoAnswer(line []byte, err error) error {
	const badNumber = "its answer holds %s, want finite numbers"
	if errors.Is(err, errNull) {
		return fmt.Errorf(badNumber, "null")
	}
	if match := notFinite.FindSubmatch(line); match != nil && line[0] == '{' {
		return fmt.Errorf(badNumber, match[1])
	}
	return fmt.Errorf(`it printed %.200q, want a line of JSON such as {"actions": [4, 0]}; print anything else to standard error`, line)
}

// ParseAnswer reads the reply to that many rows.
func ParseAnswer(line []byte, rows int) (*Answer, error) {
	var a Answer
	if err := json.Unmarshal(line, &a); err != nil || a.Actions == nil {
		return nil, whyNoAnswer(line, err)
	}
	if len(a.Actions) != rows {
		return nil, fmt.Errorf("it answered with %d actions, want one for each of %d rows", len(a.Actions), rows)
	}
	if a.Probs != nil && len(a.Probs) != rows || a.Values != nil && len(a.Values) != rows {
		return nil, fmt.Errorf("it answered with %d rows of probs and %d of values, want none or %d", len(a.Probs), len(a.Values), rows)
	}
	return &a, nil
}

// Fill copies one row's answer into its decision, if it is sound.
func (c *Codec) Fill(a *Answer, row int, d *agents.Decision) error {
	action := a.Actions[row]
	if action < 0 || action >= int64(c.choices) {
		return fmt.Errorf("it answered row %d with the %w %d; want a number from 0 to %d", row, env.ErrIllegalAction, action, c.choices-1)
	}
	if d.Action = c.encoding.Spec.Choose(d.Legal, int(action)); !slices.Contains(d.Legal, d.Action) {
		return fmt.Errorf("it answered row %d with the %w %d; the legal ones are %v", row, env.ErrIllegalAction, action, d.Legal)
	}
	if a.Probs != nil {
		d.Probs = append(d.Probs, a.Probs[row]...)
	}
	if a.Values != nil {
		d.Values = append(d.Values, a.Values[row]...)
	}
	if len(d.Probs) > 0 && len(d.Probs) != len(d.Legal) || len(d.Values) > 0 && len(d.Values) != len(d.Legal) {
		return fmt.Errorf("it answered row %d with %d probs and %d values, want none, or one for each of %d legal actions", row, len(d.Probs), len(d.Values), len(d.Legal))
	}
	if len(d.Probs) > 0 && !normalise(d.Probs) {
		return fmt.Errorf("it answered row %d with the probs %.200s, want chances that add up to 1", row, fmt.Sprint(d.Probs))
	}
	return nil
}

// normalise makes chances add up to exactly 1, and reports whether they nearly did.
func normalise(probs []float32) bool {
	// This allows for a softmax in half precision.
	const rounding = 0.02
	total := 0.0
	for _, prob := range probs {
		total += float64(prob)
	}
	if slices.Min(probs) < 0 || math.Abs(total-1) > rounding {
		return false
	}
	for i := range probs {
		probs[i] = float32(float64(probs[i]) / total)
	}
	return true
}
