package metro_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/metro"
)

// plain is Metro Solo written the obvious way, to check the engine.
type plain struct {
	rules          metro.Rules
	piles          [4][]uint8
	playing, stock []uint8
	seen           [52]bool
}

func (p *plain) shareLine(a, b uint8) bool {
	for _, one := range p.rules.Pack[a].Lines {
		for _, other := range p.rules.Pack[b].Lines {
			if one == other || p.rules.JoinedNorthern && strings.HasPrefix(one, "Northern") && strings.HasPrefix(other, "Northern") {
				return true
			}
		}
	}
	return false
}

func last(cards []uint8) uint8 { return cards[len(cards)-1] }

func (p *plain) legal() (actions []env.Action) {
	for i, pile := range p.piles {
		if len(p.playing) > 0 && p.shareLine(last(pile), last(p.playing)) {
			actions = append(actions, env.Action(i))
		}
	}
	if len(p.stock) > 0 && (p.rules.OptionalPlay || len(actions) == 0) {
		actions = append(actions, metro.Draw)
	}
	return actions
}

func (p *plain) apply(action env.Action) {
	if action == metro.Draw {
		p.playing, p.stock = append(p.playing, p.stock[:3]...), p.stock[3:]
	} else {
		p.piles[action], p.playing = append(p.piles[action], last(p.playing)), p.playing[:len(p.playing)-1]
	}
	if len(p.playing) > 0 {
		p.seen[last(p.playing)] = true
	}
}

func (p *plain) observation() []uint8 {
	cells := make([]uint8, 106)
	place, order := cells[:52], cells[52:104]
	for i, pile := range p.piles {
		for _, card := range pile {
			place[card] = 5
		}
		place[last(pile)] = uint8(i + 1)
	}
	for i, card := range p.playing {
		if p.seen[card] || p.rules.Open {
			place[card], order[card] = 6, uint8(len(p.playing)-i)
		}
	}
	for i, card := range p.stock {
		if p.rules.Open {
			place[card], order[card] = 7, uint8(i+1)
		}
	}
	cells[104], cells[105] = uint8(len(p.playing)), uint8(len(p.stock))
	return cells
}

func TestEngineMatchesPlainRules(t *testing.T) {
	gamesEach := 5000 // over two million steps in all
	if testing.Short() {
		gamesEach /= 10
	}
	rng := env.NewRand(5)
	for bits := range 8 {
		game, err := metro.New(metro.Rules{OptionalPlay: bits&1 != 0, JoinedNorthern: bits&2 != 0, Open: bits&4 != 0})
		if err != nil {
			t.Fatal(err)
		}
		table, deal := env.New(game), game.Spec().NewDeal()
		for number := range gamesEach {
			env.Train.Fill(deal, int64(bits*gamesEach+number))
			compareGame(t, game, table, deal, &rng)
		}
	}
}

func compareGame(t *testing.T, game *metro.Game, table *env.Env, deal env.Deal, rng *env.Rand) {
	t.Helper()
	want := &plain{rules: game.Rules(), piles: [4][]uint8{{deal[0]}, {deal[1]}, {deal[2]}, {deal[3]}}, stock: deal[4:]}
	for step, err := table.Reset(deal); ; {
		legal, mask, reward := want.legal(), make([]uint8, 5), 0.0
		for _, action := range legal {
			mask[action] = 1
		}
		if len(want.playing)+len(want.stock) == 0 {
			reward = 1
		}
		if err != nil || !bytes.Equal(step.Mask, mask) || !bytes.Equal(step.Observation, want.observation()) ||
			step.Reward != reward || step.Terminated != (len(legal) == 0) || step.Truncated {
			t.Fatalf("%s, deal %v:\n got %v, %v\nwant %v %v %v", game.Spec().ID, deal, step, err, want.observation(), mask, reward)
		}
		if step.Terminated {
			return
		}
		action := legal[rng.IntN(len(legal))]
		want.apply(action)
		step, err = table.Step(action)
	}
}
