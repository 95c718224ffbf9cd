//go:build cgo

package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patience-rl/patience/cmd/internal/dealchoice"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// endless is more deals than a split's games will ever get through.
const endless = 1 << 62

// dealing names a split, or the handle of a list from the request keep_deals.
type dealing struct {
	dealchoice.Choice
	Kept uint64 `json:"kept"`
	// CardsSeed draws the unknown cards of kept positions.
	CardsSeed uint64 `json:"cards_seed"`
	// First, if set, is the index among the deals at which each game starts.
	// A game with env.GoOn there goes on, and the deals are then those dealt last.
	First []int `json:"first"`
	// Saved, from the request save, has those games go on instead.
	Saved string `json:"saved"`
	// Alone has each game go on to the very next deal, as a single game does.
	Alone bool `json:"alone"`
}

// deals takes all that is left of a list, or fallback deals of a split, unless Episodes says otherwise.
func (d dealing) deals(fallback int) (env.Deals, error) {
	if d.Kept == 0 {
		return d.OfSplit(fallback)
	}
	list, err := find[env.Deals](d.Kept)
	if err != nil {
		return env.Deals{}, err
	}
	return d.OfList("the list", list.WithSeed(d.CardsSeed))
}

// deal starts the games as the request's dealing says.
func (s *session) deal(r request) (any, error) {
	if s.vector != nil && r.Saved == "" && slices.Contains(r.First, env.GoOn) {
		return nil, s.vector.ResetAt(r.First, r.batch())
	}
	deals, err := r.deals(endless)
	if err != nil {
		return nil, err
	}
	return nil, s.replaceVector(deals, func(vector *env.Vector) error {
		if r.Alone {
			vector.Stride = 1
		}
		switch {
		case r.Saved != "":
			return vector.Restore([]byte(r.Saved), r.batch())
		case r.First != nil:
			return vector.ResetAt(r.First, r.batch())
		}
		return vector.Reset(r.batch())
	})
}

// dealNumbers gives the number of each game's deal as an int64, or -1 for a copy.
func (s *session) dealNumbers(request) (any, error) {
	numbers := make([]int64, s.Games)
	for i := range numbers {
		numbers[i] = s.vector.Episode(i)
		if s.vector.IsCopy(i) {
			numbers[i] = -1
		}
	}
	return cast[byte](numbers), nil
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
// sessions. It gives a handle to close.
func (s *session) keepDeals(r request) (any, error) {
	parse := parseDeals
	if r.Name == "positions" {
		parse = parsePositions
	}
	list, err := parse(s.game, r.Deals)
	if err != nil {
		return nil, err
	}
	return register(list), nil
}
