//go:build cgo

package main

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/text"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/usage"
)

// request has the arguments of every request; each reads the ones that it names.
type request struct {
	lent
	ctx context.Context

	dealing
	Path    string         `json:"path"`
	Name    string         `json:"name"`
	Seed    uint64         `json:"seed"`
	Deals   []string       `json:"deals"`
	Actions [][]env.Action `json:"actions"`

	Dialogue text.Dialogue `json:"dialogue"`
	Reply    *string       `json:"reply"`

	Task   ownTask         `json:"task"`
	Answer json.RawMessage `json:"answer"`
	Policy plainPolicy     `json:"policy"`
}

// A handler's reply goes out as JSON, unless it is nil or bytes.
type handler func(*session, request) (any, error)

// handlers has the names of all requests but "open", which takes options, and "close".
var handlers = map[string]handler{
	"keep_deals":     (*session).keepDeals,
	"deal":           (*session).deal,
	"restart":        onceDealt((*session).restart),
	"step":           onceDealt((*session).step),
	"masks":          onceDealt((*session).masks),
	"deal_numbers":   onceDealt((*session).dealNumbers),
	"save":           onceDealt((*session).save),
	"snapshot":       onceDealt((*session).snapshot),
	"load":           (*session).load,
	"critic":         onceDealt((*session).critic),
	"look":           (*session).look,
	"describe":       onceDealt((*session).describe),
	"talk":           onceDealt((*session).talk),
	"feature_sets":   (*session).featureSets,
	"features":       onceDealt((*session).features),
	"input_set":      (*session).inputSet,
	"lines":          onceDealt((*session).listLines),
	"outcomes":       onceListed((*session).outcomes),
	"outcome_lines":  onceListed((*session).outcomeLines),
	"replay":         (*session).replay,
	"positions":      (*session).positions,
	"transcribe":     (*session).transcribe,
	"read_policy":    (*session).readPolicy,
	"write_policy":   (*session).writePolicy,
	"check_agent":    (*session).checkAgent,
	"act":            onceDealt((*session).act),
	"start_act":      onceDealt(asJob((*session).act)),
	"start_evaluate": asJob((*session).evaluate),
	"start_export":   asJob((*session).export),
	"continue":       (*session).continueJob,
	"stop":           (*session).stopJob,
}

func onceDealt(do handler) handler {
	return func(s *session, r request) (any, error) {
		if s.vector == nil {
			return nil, usage.Errorf("the games have not been dealt; reset them first")
		}
		return do(s, r)
	}
}

func serve(handle uint64, name, arguments string, memory lent) (any, error) {
	switch name {
	case "open":
		return openSession(handle, arguments)
	case "close":
		return nil, unregister(handle)
	}
	do, err := lookUp(handlers, "the request", name)
	if err != nil {
		return nil, err
	}
	s, err := find[*session](handle)
	if err != nil {
		return nil, err
	}
	r, err := decode(arguments, request{lent: memory, ctx: s.ctx})
	if err != nil {
		return nil, err
	}
	s.turn.Lock()
	defer s.turn.Unlock()
	return do(s, r)
}

// encoded returns a handler's reply as it goes out, and a panic as an error.
func encoded(do func() (any, error)) (_ []byte, err error) {
	defer parallel.Recover(&err)
	reply, err := do()
	if data, isBytes := reply.([]byte); isBytes || reply == nil || err != nil {
		return data, err
	}
	return json.Marshal(reply)
}

// decode returns the defaults, with the fields that the JSON gives.
func decode[T any](text string, defaults T) (T, error) {
	if text == "" {
		return defaults, nil
	}
	decoder, value := json.NewDecoder(strings.NewReader(text)), defaults
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&value); err != nil {
		return value, usage.Errorf("bad arguments: %w", err)
	}
	return value, nil
}

func lookUp[T any](table map[string]T, what, key string) (T, error) {
	value, found := table[key]
	if !found {
		return value, usage.Errorf("%s is %.40q, want one of %s", what, key, strings.Join(slices.Sorted(maps.Keys(table)), ", "))
	}
	return value, nil
}
