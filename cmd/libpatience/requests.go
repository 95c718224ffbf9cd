//go:build cgo

package main

import (
	"encoding/json"
	"strings"

	"github.com/patience-rl/patience/cmd/internal/look"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/text"
)

// arguments are those of every request; each reads the ones that it names.
type arguments struct {
	Path    string         `json:"path"`
	Name    string         `json:"name"`
	Agents  []string       `json:"agents"`
	Seed    uint64         `json:"seed"`
	Deals   []string       `json:"deals"`
	Actions [][]env.Action `json:"actions"`
	Choices []int64        `json:"choices"`

	Dialogue text.Dialogue `json:"dialogue"`
	Reply    *string       `json:"reply"`

	Task   *ownTask        `json:"task"`
	Answer json.RawMessage `json:"answer"`
	Policy *plainPolicy    `json:"policy"`
}

type request struct {
	do        func(*session, arguments) ([]byte, error)
	needsDeal bool
}

// requests are the names that patience_request takes. Replies are JSON unless
// their function says otherwise; binary numbers are in the machine's order.
var requests = map[string]request{
	"replay":         {(*session).replay, false},
	"position":       {(*session).position, false},
	"transcribe":     {(*session).transcribe, false},
	"talk":           {(*session).talk, true},
	"keep_deals":     {(*session).keepDeals, false},
	"look":           {func(s *session, _ arguments) ([]byte, error) { return json.Marshal(look.Of(s.game)) }, false},
	"read_policy":    {(*session).readPolicy, false},
	"write_policy":   {(*session).writePolicy, false},
	"start_evaluate": {(*session).startEvaluate, false},
	"start_export":   {(*session).startExport, false},
	"start_act":      {(*session).startAct, true},
	"continue":       {(*session).continueJob, false},
	"stop":           {(*session).stopJob, false},
	"critic":         {(*session).critic, true},
	"feature_sets":   {(*session).featureSets, false},
	"check_agents":   {(*session).checkAgents, false},
	"save":           {func(s *session, _ arguments) ([]byte, error) { return s.vector.Save() }, true},
	"input_set":      {(*session).inputSet, false},
	"outcomes":       {(*session).outcomes, true},
	"describe":       {(*session).describe, true},
	"features":       {(*session).features, true},
	"act":            {func(s *session, args arguments) ([]byte, error) { return s.act(s.ctx, args) }, true},
}

func (s *session) request(name, text string) ([]byte, error) {
	r, err := lookUp(requests, "the request", name)
	if err != nil {
		return nil, err
	}
	var args arguments
	if err := decode(text, &args); err != nil {
		return nil, err
	}
	if r.needsDeal && s.vector == nil {
		return nil, errNotDealt
	}
	return r.do(s, args)
}

// describe gives each game's deal, its table as text and as piles, and its legal actions' hand moves.
func (s *session) describe(arguments) ([]byte, error) {
	type description struct {
		Deal  string         `json:"deal"`
		Text  string         `json:"text"`
		Piles []env.Pile     `json:"piles"`
		Moves map[int]string `json:"moves"`
	}
	all, view := make([]description, s.Games), s.game.NewView()
	for i := range all {
		state := s.vector.State(i)
		state.ViewInto(view)
		layout := look.Layout(s.game, view, s.vector.Actions(i))
		all[i] = description{s.spec.FormatStart(s.game, s.vector.Deal(i)), strings.Join(layout.Text, "\n") + "\n", layout.Piles, map[int]string{}}
		legal := s.vector.Legal(i)
		for k, action := range legal {
			all[i].Moves[s.spec.Choice(legal, k)] = string(state.AppendMoves(nil, action))
		}
	}
	return json.Marshal(all)
}
