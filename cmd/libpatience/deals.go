//go:build cgo

package main

import (
	"encoding/json"

	"github.com/patience-rl/patience/cmd/internal/dealchoice"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// dealChoice names a split, a list, or the handle of a list from the request keep_deals.
type dealChoice struct {
	dealchoice.Choice
	List []string `json:"list"`
	Kept uint64   `json:"kept"`
}

// deals takes all that is left of a list, or fallback deals of a split, unless Episodes says otherwise.
func (c dealChoice) deals(game env.Game, fallback int) (_ env.Deals, err error) {
	if c.List == nil && c.Kept == 0 {
		return c.OfSplit(fallback)
	}
	value, _ := open.Load(c.Kept)
	list, isKept := value.([]env.Deal)
	if !isKept {
		if list, err = parseList(game, c.List); err != nil {
			return env.Deals{}, err
		}
	}
	return c.OfList("the list", env.ListDeals(list))
}

func parseList(game env.Game, texts []string) (list []env.Deal, _ error) {
	for i, text := range texts {
		deal, err := env.ParseStart(game, text)
		if err != nil {
			return nil, usage.Errorf("deal %d: %w", i, err)
		}
		list = append(list, deal)
	}
	return list, nil
}

// keepDeals parses Deals once for any number of sessions, and gives a handle for patience_close.
func (s *session) keepDeals(args arguments) ([]byte, error) {
	list, err := parseList(s.game, args.Deals)
	if err != nil {
		return nil, err
	}
	return json.Marshal(register(list))
}
