package envtest_test

import (
	"strings"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/envtest"
	"github.com/patience-rl/patience/env/metro"
)

// flawed is Metro Solo with one promise broken.
type flawed struct {
	env.Game
	flaw string
}

type flawedState struct {
	env.State
	flaw string
}

type flawedView struct {
	env.View
	flaw   string
	secret uint8
}

func (g flawed) NewState() env.State { return &flawedState{g.Game.NewState(), g.flaw} }
func (g flawed) NewView() env.View   { return &flawedView{View: g.Game.NewView(), flaw: g.flaw} }

func (s *flawedState) ViewInto(dst env.View) {
	view := dst.(*flawedView)
	s.State.ViewInto(view.View)
	var table metro.Table
	if s.State.(*metro.State).Table(&table); s.flaw == "leak" && len(table.Stock) > 0 {
		view.secret = uint8(table.Stock[0]) % 40
	}
}

func (s *flawedState) CopyFrom(src env.State) {
	if s.flaw == "shared copy" {
		s.State = src.(*flawedState).State
		return
	}
	s.State.CopyFrom(src.(*flawedState).State)
}

func (s *flawedState) Apply(action env.Action) (float64, error) {
	reward, err := s.State.Apply(action)
	if s.flaw == "lenient" {
		err = nil
	}
	return reward, err
}

func (v *flawedView) SampleInto(dst env.State, rng *env.Rand) {
	v.View.SampleInto(dst.(*flawedState).State, rng)
}

func (v *flawedView) Encode(dst []uint8) {
	v.View.Encode(dst)
	switch v.flaw {
	case "leak":
		dst[104] = v.secret
	case "too large":
		dst[0] = 200
	}
}

func TestCheckFindsEachFlaw(t *testing.T) {
	game, err := metro.New(metro.Rules{})
	if err != nil {
		t.Fatal(err)
	}
	if err := envtest.Check(flawed{game, ""}, 3); err != nil {
		t.Errorf("with no flaw: %v", err)
	}
	for flaw, want := range map[string]string{
		"leak": "leaks a hidden card", "shared copy": "changed the original", "lenient": "is not legal", "too large": "past its Max",
	} {
		if err := envtest.Check(flawed{game, flaw}, 3); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", flaw, err, want)
		}
	}
}
