package games_test

import (
	"testing"

	"github.com/patience-rl/patience/env"
)

func TestVegasPresetsHaveTheirRules(t *testing.T) {
	for preset, rules := range map[string]string{
		"vegas-draw1": "klondike-v1:draw=1,passes=1,runs=any,return=no,actions=progress,max-steps=1000,reward=cards,view=hidden",
		"vegas-draw3": "klondike-v1:draw=3,passes=3,runs=any,return=no,actions=progress,max-steps=1000,reward=cards,view=hidden",
	} {
		if id, name := parse(t, preset).Spec().ID, parse(t, rules).Spec().Name; id != rules || name != preset {
			t.Errorf("%s has the id %s, and its rules are named %s", preset, id, name)
		}
	}
}

func TestOnlyVegasRulesArePlayedForMoney(t *testing.T) {
	cards, vegas := env.Scoring{Cards: true}, env.Scoring{Cards: true, Stake: 52, Payout: 5}
	for name, want := range map[string]env.Scoring{
		"klondike": {}, "metro": {}, "vegas-draw1:reward=win": {},
		"metro:reward=cards": cards, "klondike:reward=cards": cards, "vegas-draw1:passes=3": cards, "vegas-draw3:return=yes": cards,
		"vegas-draw1": vegas, "vegas-draw3:actions=atomic,observation=planes": vegas,
	} {
		if got := env.ScoringOf(parse(t, name)); got != want {
			t.Errorf("%s is scored as %+v, want %+v", name, got, want)
		}
	}
	if won := vegas.Dollars(52); won != 208 {
		t.Errorf("a win earns $%v, want $208", won)
	}
}
