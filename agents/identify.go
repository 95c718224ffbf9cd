package agents

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

// The kinds of agent that do not come with Patience. Results store KindOwn for a Player that gives none.
const (
	KindFile = "file"
	KindExec = "exec"
	KindOwn  = "own"
)

// StoredKind is the kind that results give the player.
func (p Player) StoredKind() string { return cmp.Or(p.Kind, KindOwn) }

// answersPrefix begins a digest that is taken from an agent's play, and so may miss a small change.
const answersPrefix = "answers-"

// trialDeals lie far from those that results are of. Stored digests rest on them, so they never change.
var trialDeals = env.Train.Deals(1_000_000_000_000, 16)

// Start puts one question to a player that has no Digest, so that a program which
// cannot run fails at once. If it then gives a Version, the player gets its Digest from that.
func (p *Player) Start(ctx context.Context, game env.Game) error {
	if p.Digest != "" || p.Version == nil {
		return nil
	}
	if _, err := p.answers(ctx, game, trialDeals.Slice(0, 1), 0, func(int64) []env.Action { return []env.Action{} }); err != nil {
		return fmt.Errorf("agent %s, in a trial game: %w", p.Name, err)
	}
	if version := p.Version(); version != "" {
		p.Digest = VersionDigest(p.Name, version)
	}
	return nil
}

// VersionDigest is the Digest of a player that has a version of its own. Many
// have the same version, so the label counts too.
func VersionDigest(label, version string) string { return result.Digest("version", label, version) }

// Identify gives the player a Digest, if it has none, and returns what a stored result knows it by.
// An agent with no version plays a few fixed games twice. If it plays them alike, they are its digest.
func (p *Player) Identify(ctx context.Context, game env.Game) (result.Agent, error) {
	if err := p.Start(ctx, game); err != nil {
		return result.Agent{}, err
	}
	if p.Digest == "" {
		var digests [2]string
		for i := range digests {
			games, err := p.answers(ctx, game, trialDeals, 0, nil)
			if err != nil {
				return result.Agent{}, fmt.Errorf("agent %s, in a trial game: %w", p.Name, err)
			}
			digests[i] = answersPrefix + result.Digest(games)
		}
		p.Digest = digests[0]
		if digests[0] != digests[1] {
			p.Digest = result.ByChance
		}
	}
	return result.Agent{Label: strings.ToValidUTF8(p.Name, "\ufffd"), Digest: p.Digest}, nil
}

// ConfirmedGames is how many stored games are worth giving to Confirm.
const ConfirmedGames = 64

// IsInDoubt reports whether an agent with the same digest as a stored one may yet be another.
func IsInDoubt(stored result.Agent) bool {
	return stored.Digest == "" || strings.HasPrefix(stored.Digest, answersPrefix)
}

// AreOne reports whether two stored agents are surely the same.
func AreOne(a, b result.Agent) bool { return a.Is(b) && (a.Label == b.Label || !IsInDoubt(a)) }

// Confirm takes the player through some games that a result has stored of its index-th
// agent, if that is in doubt. It returns an ErrMismatch if the player now chooses otherwise.
func (p Player) Confirm(ctx context.Context, game env.Game, deals env.Deals, id result.Identity, index int, stored []Episode) error {
	if !IsInDoubt(id.Agents[index]) {
		return nil
	}
	actions := map[int64][]env.Action{}
	for _, episode := range stored {
		if episode.Number >= deals.Number(0) && episode.Number < deals.Number(deals.Len()) {
			actions[episode.Number] = episode.Actions
		}
	}
	if len(actions) == 0 {
		return nil
	}
	numbers := slices.Sorted(maps.Keys(actions))
	deals = deals.Slice(int(numbers[0]-deals.Number(0)), int(numbers[len(numbers)-1]-deals.Number(0))+1)
	chosen, err := p.answers(ctx, game, deals, id.Seed, func(number int64) []env.Action { return actions[number] })
	if err != nil {
		return fmt.Errorf("agent %s, asked about its stored games: %w", p.Name, err)
	}
	for _, number := range numbers {
		if want, got := actions[number], chosen[number]; !slices.Equal(got[:min(len(got), len(want))], want) {
			return usage.Mismatchf("the agent %.200q now plays the stored episode %d otherwise. If it has changed, choose another `out`, or give `force`; if it plays by chance, %s",
				p.Name, number, result.VersionAdvice)
		}
	}
	return nil
}

// answers returns the player's actions in each game that it plays, by the deal's number.
func (p Player) answers(ctx context.Context, game env.Game, deals env.Deals, seed uint64, follow func(int64) []env.Action) (map[int64][]env.Action, error) {
	actions := map[int64][]env.Action{}
	job := Job[struct{}]{Game: game, Player: p, Deals: deals, Seed: seed, Workers: 1, Detail: KeepActions, Follow: follow}
	job.Consume = func(games []Played[struct{}]) error {
		for _, played := range games {
			if played.Actions != nil {
				actions[played.Number] = played.Actions
			}
		}
		return nil
	}
	return actions, job.Run(ctx)
}
