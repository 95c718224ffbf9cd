//go:build cgo

package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/patience-rl/patience/cmd/internal/dealchoice"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// dealChoice names a split, a list, or the handle of a list from the request keep_deals.
type dealChoice struct {
	dealchoice.Choice
	List []string `json:"list"`
	Kept uint64   `json:"kept"`
	// CardsSeed draws the unknown cards of kept positions.
	CardsSeed uint64 `json:"cards_seed"`
}

// deals takes all that is left of a list, or fallback deals of a split, unless Episodes says otherwise.
func (c dealChoice) deals(game env.Game, fallback int) (_ env.Deals, err error) {
	if c.List == nil && c.Kept == 0 {
		return c.OfSplit(fallback)
	}
	value, _ := open.Load(c.Kept)
	list, isKept := value.(env.Deals)
	if isKept {
		list = list.WithSeed(c.CardsSeed)
	} else {
		list, err = parseDeals(game, c.List)
	}
	if err != nil {
		return env.Deals{}, err
	}
	return c.OfList("the list", list)
}

func parseDeals(game env.Game, texts []string) (_ env.Deals, err error) {
	list := make([]env.Deal, len(texts))
	for i, text := range texts {
		if list[i], err = env.ParseStart(game, text); err != nil {
			return env.Deals{}, usage.Errorf("deal %d: %w", i, err)
		}
	}
	return env.ListDeals(list), nil
}

func parsePositions(game env.Game, texts []string) (env.Deals, error) {
	var all []env.Position
	for i, text := range texts {
		positions, err := env.ReadPositions(game, fmt.Sprint("position ", i), strings.NewReader(text))
		if err != nil {
			return env.Deals{}, err
		}
		if len(positions) > 1 {
			return env.Deals{}, usage.Errorf("position %d is the text of %d; give each by itself, or the path of their file", i, len(positions))
		}
		all = append(all, positions[0])
	}
	return env.DealPositions(all, 0)
}

// keepDeals parses Deals, which Name may call "positions", once for any number of
// sessions. It gives a handle for patience_close.
func (s *session) keepDeals(args arguments) ([]byte, error) {
	parse := parseDeals
	if args.Name == "positions" {
		parse = parsePositions
	}
	list, err := parse(s.game, args.Deals)
	if err != nil {
		return nil, err
	}
	return json.Marshal(register(list))
}
