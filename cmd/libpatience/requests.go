//go:build cgo

package main

import (
	"encoding/binary"
	"encoding/json"
	"os"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
)

// arguments are those of every request; each reads the ones that it names.
type arguments struct {
	Path   string   `json:"path"`
	Name   string   `json:"name"`
	Agents []string `json:"agents"`
	Seed   uint64   `json:"seed"`
	Count  int      `json:"count"`
}

type request struct {
	do        func(*session, arguments) ([]byte, error)
	needsDeal bool
}

// requests are the names that patience_request takes. Replies are JSON unless
// their function says otherwise; binary numbers are in the machine's order.
var requests = map[string]request{
	"read_deals":   {(*session).readDeals, false},
	"feature_sets": {(*session).featureSets, false},
	"check_agents": {(*session).checkAgents, false},
	"save":         {func(s *session, _ arguments) ([]byte, error) { return s.vector.Save() }, true},
	"describe":     {(*session).describe, true},
	"features":     {(*session).features, true},
	"act":          {(*session).act, true},
	"record":       {(*session).record, true},
	"compare":      {(*session).compare, true},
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

// readDeals lists the deals in the file at Path.
func (s *session) readDeals(args arguments) ([]byte, error) {
	file, err := os.Open(args.Path)
	if err != nil {
		return nil, usage.Errorf("deals: %w", err)
	}
	defer func() { _ = file.Close() }()
	deals, err := env.ReadDeals(s.spec, args.Path, file)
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

// describe gives each game's deal, its table as text, and its legal actions' hand moves.
func (s *session) describe(arguments) ([]byte, error) {
	type description struct {
		Deal  string                `json:"deal"`
		Text  string                `json:"text"`
		Moves map[env.Action]string `json:"moves"`
	}
	all, view, deal := make([]description, s.Games), s.game.NewView(), s.spec.NewDeal()
	for i := range all {
		state := s.vector.State(i)
		state.ViewInto(view)
		s.deals.Fill(deal, int(s.vector.Episode(i)-s.deals.Number(0)))
		all[i] = description{s.spec.FormatDeal(deal), render(s.spec, view), map[env.Action]string{}}
		for _, action := range s.vector.Legal(i) {
			all[i].Moves[action] = string(state.AppendMoves(nil, action))
		}
	}
	return json.Marshal(all)
}

// featureSets lists each set's name and size, the default first.
func (s *session) featureSets(arguments) ([]byte, error) {
	var sets [][]any
	for _, set := range env.FeatureSets(s.game) {
		sets = append(sets, []any{set.Name, set.Size})
	}
	return json.Marshal(sets)
}

// features gives the set Name for all games, as six arrays of int32, each after
// its length: every legal action's game and number; the actions' inputs and
// the offsets between actions; the shared inputs and the offsets between games.
func (s *session) features(args arguments) ([]byte, error) {
	sets := map[string]env.FeatureSet{}
	for _, set := range env.FeatureSets(s.game) {
		sets[set.Name] = set
	}
	set, err := lookUp(sets, "the feature set", args.Name)
	if err != nil {
		return nil, err
	}
	var owners, actions, inputs, shared []int32
	offsets, sharedOffsets := []int32{0}, []int32{0}
	var features env.Features
	view := s.game.NewView()
	for game := range s.Games {
		if legal := s.vector.Legal(game); len(legal) > 0 {
			s.vector.State(game).ViewInto(view)
			set.Fill(view, legal, &features)
			actions, shared = appendWide(actions, legal), appendWide(shared, features.Shared)
			for i := range legal {
				inputs = appendWide(inputs, features.Of(i))
				owners, offsets = append(owners, int32(game)), append(offsets, int32(len(inputs)))
			}
		}
		sharedOffsets = append(sharedOffsets, int32(len(shared)))
	}
	var reply []byte
	for _, array := range [][]int32{owners, actions, inputs, offsets, shared, sharedOffsets} {
		reply = binary.NativeEndian.AppendUint32(reply, uint32(len(array)))
		if reply, err = binary.Append(reply, binary.NativeEndian, array); err != nil {
			return nil, err
		}
	}
	return reply, nil
}

func appendWide[T ~uint16](dst []int32, numbers []T) []int32 {
	for _, number := range numbers {
		dst = append(dst, int32(number))
	}
	return dst
}
