package games_test

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
	"github.com/patience-rl/patience/env/klondike"
	"github.com/patience-rl/patience/env/metro"
	"github.com/patience-rl/patience/internal/usage"
)

// accepted reports whether err is nil. Any other must be marked as bad input.
func accepted(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && !usage.Is(err) {
		t.Fatalf("%v is not marked as bad input", err)
	}
	return err == nil
}

// FuzzFiles reads text as a deal, a deals file, a pack, and a part of a pack.
func FuzzFiles(f *testing.F) {
	both := []env.Game{parse(f, "klondike"), parse(f, "metro")}
	for _, game := range both {
		spec := game.Spec()
		deal := spec.FormatDeal(spec.NewDeal())
		f.Add(deal)
		f.Add("\ufeffMy deals\r\nid;Deal;note\r\n1;\"" + deal + "\";\"a\r\nb\"\r\n")
		f.Add("id,deal\n1," + strings.NewReplacer(" ", ",", "T", "10", "H", "♥").Replace(deal))
	}
	pack := metro.BuiltinPack()
	allButLast := string(pack[:metro.PackSize-1].CSV())
	f.Add(string(pack.CSV()))
	f.Add("\xff\xfed\x00e\x00a\x00l\x00\n\x00")
	f.Add("\"'=Caf\xe9\", circle / DISTRICT|Fleet (A)|fleet(a) ,2.0\n")
	f.Add("=e\u0301 \u200b\vx\vCircle|District")

	f.Fuzz(func(t *testing.T, text string) {
		for _, game := range both {
			checkDeals(t, game, text)
		}
		for _, file := range []string{text, allButLast + text} {
			if pack, err := metro.ReadPack("p", strings.NewReader(file)); accepted(t, err) {
				checkPack(t, pack, true)
			}
		}
		if name, lines, isStation := strings.Cut(text, "\v"); isStation {
			checkPack(t, append(slices.Clone(pack[1:]), metro.Station{Name: name, Lines: strings.Split(lines, "\v")}), false)
		}
	})
}

func checkDeals(t *testing.T, game env.Game, text string) {
	spec := game.Spec()
	if deal, err := spec.ParseDeal(text); accepted(t, err) {
		if again, err := spec.ParseDeal(spec.FormatDeal(deal)); err != nil || !slices.Equal(again, deal) {
			t.Fatalf("deal %v reads back as %v, %v", deal, again, err)
		}
	}
	deals, err := env.ReadGameDeals(game, "d", strings.NewReader(text), "")
	if !accepted(t, err) {
		return
	}
	deal := spec.NewDeal()
	for i := range max(deals.Len(), 1) {
		if deals.Fill(deal, i); deal.Check(len(spec.Cards)) != nil {
			t.Fatalf("deal %d is %v", i, deal)
		}
	}
}

// checkPack demands that a game's id brings its pack back.
func checkPack(t *testing.T, pack metro.Pack, wasRead bool) {
	game, err := metro.New(metro.Rules{Pack: pack, JoinedNorthern: true})
	if wasRead && (err != nil || !reflect.DeepEqual(game.Rules().Pack, pack)) {
		t.Fatalf("a pack that was read is refused or changed: %v", err)
	}
	if !accepted(t, err) {
		return
	}
	again, err := games.FromID(game.Spec().ID)
	if err != nil || !reflect.DeepEqual(again, env.Game(game)) {
		t.Fatalf("the id does not bring back %q: %v", game.Rules().Pack.CSV(), err)
	}
	text := env.FormatState(game, stateOf(t, game, game.Spec().FormatDeal(game.Spec().NewDeal())))
	if read := env.FormatState(game, stateOf(t, game, text)); read != text {
		t.Fatalf("the position\n%s\nreads back as\n%s", text, read)
	}
}

// FuzzPositions restores a saved state, plays a hand move, and plays on to the end.
func FuzzPositions(f *testing.F) {
	var all []env.Game
	var prefixes [][]byte
	for i, name := range []string{"klondike", "klondike-draw3", "klondike-draw3:passes=3,view=open", "klondike-draw1:actions=atomic,max-steps=60", "metro", "metro:play=optional,view=open"} {
		game := parse(f, name)
		all, prefixes = append(all, game), append(prefixes, []byte(game.Spec().ID+"\n"))
		state, deal := game.NewState(), game.Spec().NewDeal()
		env.Train.Fill(deal, 1)
		err := state.Reset(deal)
		for step := 0; err == nil && state.Status() == env.Playing; step++ {
			action := state.Legal(nil)[0]
			if saved, _ := state.MarshalBinary(); step%10 == 0 {
				f.Add(uint8(i), bytes.TrimPrefix(saved, prefixes[i]), string(state.AppendMoves(nil, action)))
			}
			_, err = state.Apply(action)
		}
		if err != nil {
			f.Fatal(err)
		}
	}

	f.Fuzz(func(t *testing.T, pick uint8, body []byte, move string) {
		i := int(pick) % len(all)
		game, state := all[i], all[i].NewState()
		restored := accepted(t, state.UnmarshalBinary(body)) || accepted(t, state.UnmarshalBinary(slices.Concat(prefixes[i], body)))
		if game, ok := game.(*klondike.Game); ok {
			if action, err := game.ParseMove(move); accepted(t, err) && restored {
				isLegal := slices.Contains(state.Legal(nil), action)
				if _, err := state.Apply(action); (err == nil) != isLegal {
					t.Fatalf("%q is legal: %v, but gives %v", move, isLegal, err)
				}
			}
		}
		if restored {
			playOn(t, game, state)
		}
	})
}

// playOn uses every method that an agent or a dataset would.
func playOn(t *testing.T, game env.Game, state env.State) {
	view, other, rng := game.NewView(), game.NewState(), env.NewRand(1)
	sets := env.FeatureSets(game)
	var features env.Features
	for range 1000 {
		saved, _ := state.MarshalBinary()
		if err := other.UnmarshalBinary(saved); err != nil {
			t.Fatalf("a state that was reached cannot be restored: %v", err)
		}
		state.ViewInto(view)
		view.SampleInto(other, &rng)
		legal := state.Legal(nil)
		for _, set := range sets {
			set.Fill(view, legal, &features)
			if most := slices.Max(slices.Concat(features.Shared, features.Index, []uint16{0})); int(most) >= set.Size {
				t.Fatalf("%s has input %d of %d", set.Name, most, set.Size)
			}
		}
		if state.Status() != env.Playing {
			return
		}
		action := legal[rng.IntN(len(legal))]
		state.AppendMoves(nil, action)
		if _, err := state.Apply(action); err != nil {
			t.Fatal(err)
		}
	}
	t.Fatal("the game does not end")
}
