package catalog_test

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/games"
)

// step is what a player saw, and what it made of that.
type step struct {
	observation []uint8
	decision    agents.Decision
}

func playDeal(t *testing.T, game env.Game, agent agents.Agent, deal env.Deal, most int) (steps []step) {
	t.Helper()
	table, rng := env.New(game), env.NewRand(1)
	now, err := table.Reset(deal)
	for err == nil && table.Status() == env.Playing && len(steps) < most {
		next := step{observation: bytes.Clone(now.Observation)}
		if err = next.decision.Ask(agent, table.View(), &rng); err == nil {
			steps = append(steps, next)
			now, err = table.Step(next.decision.Action)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return steps
}

// reshuffled changes the places in the deal of the cards that an observation
// has as unseen. It does not rely on the game's own sampling.
func reshuffled(deal env.Deal, observation []uint8, rng *env.Rand) env.Deal {
	unseen := slices.DeleteFunc(slices.Clone(deal), func(card uint8) bool { return observation[card] != 0 })
	rng.Shuffle(unseen)
	other := slices.Clone(deal)
	for i, card := range deal {
		if observation[card] == 0 {
			other[i], unseen = unseen[0], unseen[1:]
		}
	}
	return other
}

func TestUnseenCardsChangeNoObservationAndNoMove(t *testing.T) {
	everywhere := []string{
		"random", "heuristic", "heuristic:epsilon=0.2", "policy", "policy:temperature=1", "policy:version=1", "policy:inputs=relative",
	}
	planners := []string{"value", "search:samples=8,lines=3,playout=3", "search:effort=quick", "search:policy=policy,samples=4,lines=3,playout=4"}
	klondike := slices.Concat([]string{"lookahead"}, everywhere, planners)
	for name, players := range map[string][]string{
		"klondike": klondike, "klondike-draw1": klondike, "klondike-draw3": klondike, "klondike-draw3:passes=3": klondike,
		"vegas-draw1": planners, "vegas-draw3": planners, "klondike-draw3:reward=cards": planners, "klondike:draw=3,passes=2": planners,
		"klondike-draw3:runs=one-or-all": planners[:1], "klondike-draw3:actions=atomic": everywhere[:3],
		"metro": slices.Concat([]string{"advice"}, everywhere, planners), "metro:play=optional": slices.Concat(everywhere, planners),
		"metro:northern=joined,reward=cards": planners,
	} {
		rng := env.NewRand(2)
		game, err := games.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, text := range players {
			player, err := catalog.Parse(game, text, nil)
			if err != nil {
				t.Fatal(err)
			}
			// One agent plays every deal, so it would show if it carried anything over.
			agent, deal, changed := player.New(), game.Spec().NewDeal(), 0
			for number := range int64(6) {
				env.Train.Fill(deal, number)
				steps := 1 + rng.IntN(30)
				if strings.HasPrefix(name, "metro") && number == 0 {
					steps = 56 // to the last few cards
				}
				want := playDeal(t, game, agent, deal, steps)
				other := reshuffled(deal, want[len(want)-1].observation, &rng)
				if !slices.Equal(deal, other) {
					changed++
				}
				got := playDeal(t, game, agent, other, len(want))
				if strings.Contains(name, "atomic") {
					want = want[:len(got)] // by the rules it ends once the stock, seen or not, has no move
				}
				if !reflect.DeepEqual(got, want) {
					t.Errorf("%s on %s, deal %d: play changed with the unseen cards", text, name, number)
				}
			}
			if changed == 0 {
				t.Errorf("%s on %s: no card was reshuffled", text, name)
			}
		}
	}
}
