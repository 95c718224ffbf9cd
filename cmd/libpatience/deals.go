//go:build cgo

package main

import (
	"cmp"
	"encoding/json"
	"os"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

// dealChoice names a split, a list, or the handle of a list from the request keep_deals.
type dealChoice struct {
	Split string   `json:"split"`
	List  []string `json:"list"`
	Kept  uint64   `json:"kept"`
	Start int64    `json:"start"`
	// Episodes, unless it is 0, is how many deals to take.
	Episodes int `json:"episodes"`
}

// deals takes all that is left of a list, or fallback deals of a split, unless Episodes says otherwise.
func (c dealChoice) deals(spec env.Spec, fallback int) (_ env.Deals, err error) {
	if c.Start < 0 || c.Start > limits.Start {
		return env.Deals{}, usage.Errorf("start is %d, want a whole number from 0 to %d", c.Start, int64(limits.Start))
	}
	if c.List == nil && c.Kept == 0 {
		split, err := env.ParseSplit(c.Split)
		return split.Deals(c.Start, cmp.Or(c.Episodes, fallback)), err
	}
	value, _ := open.Load(c.Kept)
	list, isKept := value.([]env.Deal)
	if !isKept {
		if list, err = parseList(spec, c.List); err != nil {
			return env.Deals{}, err
		}
	}
	left := len(list) - int(c.Start)
	switch {
	case left < 1:
		return env.Deals{}, usage.Errorf("start is %d, but there are %d deals", c.Start, len(list))
	case c.Episodes > left:
		return env.Deals{}, usage.Errorf("episodes is %d, but the list has only %d deals from start on", c.Episodes, left)
	}
	return env.ListDeals(list).Slice(int(c.Start), int(c.Start)+cmp.Or(c.Episodes, left)), nil
}

func parseList(spec env.Spec, texts []string) (list []env.Deal, _ error) {
	for i, text := range texts {
		deal, err := spec.ParseDeal(text)
		if err != nil {
			return nil, usage.Errorf("deal %d: %w", i, err)
		}
		list = append(list, deal)
	}
	return list, nil
}

// keepDeals parses Deals once for any number of sessions, and gives a handle for patience_close.
func (s *session) keepDeals(args arguments) ([]byte, error) {
	list, err := parseList(s.spec, args.Deals)
	if err != nil {
		return nil, err
	}
	return json.Marshal(register(list))
}

// readDeals lists the deals in the file at Path, whose bare lists are in Order.
func (s *session) readDeals(args arguments) ([]byte, error) {
	file, err := os.Open(args.Path)
	if err != nil {
		return nil, usage.Errorf("deals: %w", err)
	}
	defer func() { _ = file.Close() }()
	deals, err := env.ReadGameDeals(s.game, args.Path, file, args.Order)
	if err != nil {
		return nil, err
	}
	deal, texts := s.spec.NewDeal(), make([]string, deals.Len())
	for i := range texts {
		deals.Fill(deal, i)
		texts[i] = s.spec.FormatDeal(deal)
	}
	return json.Marshal(texts)
}
