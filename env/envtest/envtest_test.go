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
	// whole is the true table, behind a function, where no comparison can see it.
	whole func() env.State
}

func (g flawed) NewState() env.State { return &flawedState{g.Game.NewState(), g.flaw} }
func (g flawed) NewView() env.View   { return &flawedView{View: g.Game.NewView(), flaw: g.flaw} }

func (s *flawedState) ViewInto(dst env.View) {
	view := dst.(*flawedView)
	s.State.ViewInto(view.View)
	var table metro.Table
	s.State.(*metro.State).Table(&table)
	if (s.flaw == "leak" || s.flaw == "holds a card") && len(table.Stock) > 0 {
		view.secret = uint8(table.Stock[0]) % 40
	}
	if s.flaw == "holds the table" {
		whole := *s.State.(*metro.State)
		view.whole = func() env.State { return &whole }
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
	sample := dst.(*flawedState).State.(*metro.State)
	switch v.flaw {
	case "holds the table":
		sample.CopyFrom(v.whole())
	case "one sample":
		fixed := env.NewRand(1)
		v.View.SampleInto(sample, &fixed)
	case "biased samples":
		// It has a second try for an even card third in the stock.
		v.View.SampleInto(sample, rng)
		var table metro.Table
		sample.Table(&table)
		if len(table.Stock) > 0 && table.Stock[2]%2 == 1 {
			v.View.SampleInto(sample, rng)
		}
	default:
		v.View.SampleInto(sample, rng)
	}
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
		"holds a card": "holds a hidden card", "holds the table": "holds a hidden card", "one sample": "not uniform", "biased samples": "not uniform",
	} {
		if err := envtest.Check(flawed{game, flaw}, 3); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", flaw, err, want)
		}
	}
}
