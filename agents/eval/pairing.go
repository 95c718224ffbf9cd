package eval

import (
	"context"
	"fmt"
	"hash/maphash"
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/stats"
	"github.com/patience-rl/patience/internal/usage"
)

// maxPairedGames bounds one agent's games in an evaluation that is paired, as each takes memory.
const maxPairedGames = 10_000_000

// Pairing compares the agents of saved evaluations, each two on the deals that both played.
type Pairing struct {
	Game string `json:"game"`
	Name string `json:"name"`
	// Split is empty unless all deals are of one.
	Split  env.Split    `json:"split"`
	Agents []Contender  `json:"agents"`
	Pairs  []SharedPair `json:"pairs"`
	Notes  []string     `json:"notes"`

	// A deal is known by its cards, whatever its number or list. Its n-th game,
	// by a repeat or a copy, has the same slot for every agent.
	dealsByHash map[uint64]int
	deals       []pairedDeal
	slots       int
}

type pairedDeal struct {
	number int64
	slots  []int
}

// Contender is an agent, with all its games in those evaluations.
type Contender struct {
	// Name is its label, and its folder too if another has that label.
	Name        string   `json:"agent"`
	Label       string   `json:"label"`
	Digest      string   `json:"digest"`
	Evaluations []string `json:"evaluations"`
	Episodes    int      `json:"episodes"`
	Wins        int      `json:"wins"`
	WinRate     float64  `json:"win_rate"`
	CI95        Interval `json:"ci95"`

	// played and won are sets of slots.
	played, won dealSet
}

// SharedPair is a Pair over the Episodes deals that two of a Pairing's Agents share.
type SharedPair struct {
	Pair
	Episodes       int `json:"episodes"`
	AgentA, AgentB int `json:"-"`
}

// PairSaved compares the agents in some folders of evaluations of the same rules. It plays nothing.
func PairSaved(ctx context.Context, dirs []string) (*Pairing, error) {
	p, err := ReadSaved(ctx, dirs)
	if err != nil {
		return nil, err
	}
	var pValues []float64
	for a := range p.Agents {
		for b := a + 1; b < len(p.Agents) && ctx.Err() == nil; b++ {
			if pair := p.pair(a, b); pair.Episodes > 0 {
				p.Pairs, pValues = append(p.Pairs, pair), append(pValues, pair.PValue)
			}
		}
	}
	for i, corrected := range stats.Holm(pValues) {
		p.Pairs[i].PHolm = corrected
	}
	return p, context.Cause(ctx)
}

// ReadSaved is PairSaved without the Pairs.
func ReadSaved(ctx context.Context, dirs []string) (*Pairing, error) {
	p := &Pairing{Agents: []Contender{}, Pairs: []SharedPair{}, Notes: []string{}, dealsByHash: map[uint64]int{}}
	for i, dir := range dirs {
		saved, err := Load(dir)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			p.Game, p.Name, p.Split = saved.Game, saved.Name, saved.Split
		}
		if result.Rules(saved.Game) != result.Rules(p.Game) {
			return nil, usage.Mismatchf("%s is an evaluation of %.200s, but %s is of %.200s; compare those of one game", dir, saved.Name, dirs[0], p.Name)
		}
		if saved.Split != p.Split {
			p.Split = ""
		}
		if err := p.add(ctx, dir, saved); err != nil {
			return nil, err
		}
	}
	for i := range p.Agents {
		p.describe(i)
	}
	return p, nil
}

var dealSeed = maphash.MakeSeed()

func (p *Pairing) add(ctx context.Context, dir string, saved *Saved) error {
	if !output.Exists(filepath.Join(dir, GamesFile)) {
		p.Notes = append(p.Notes, fmt.Sprintf("%s is not paired, as it has no %s; run its evaluation again", dir, GamesFile))
		return nil
	}
	if saved.Episodes > maxPairedGames/saved.repeats() {
		p.Notes = append(p.Notes, fmt.Sprintf("%s is not paired, as it passes the limit of %d games for an agent", dir, maxPairedGames))
		return nil
	}
	var found []Contender
	for _, agent := range saved.Identity().Agents {
		found = append(found, Contender{Label: agent.Label, Digest: agent.Digest, Evaluations: []string{dir}})
	}
	gamesSoFar := make([][]int32, len(found))
	err := new(outcomes).read(dir, &saved.Report, saved.Start, func(player int, row gameRow) error {
		deal := p.findDeal(row)
		for len(gamesSoFar[player]) <= deal {
			gamesSoFar[player] = append(gamesSoFar[player], 0)
		}
		slot := p.findSlot(deal, int(gamesSoFar[player][deal]))
		gamesSoFar[player][deal]++
		found[player].played.put(slot, true)
		found[player].won.put(slot, row.Won)
		return context.Cause(ctx)
	})
	for _, c := range found {
		if i := slices.IndexFunc(p.Agents, c.isSame); i >= 0 {
			p.Agents[i].join(c)
		} else {
			p.Agents = append(p.Agents, c)
		}
	}
	return err
}

func (p *Pairing) findDeal(row gameRow) int {
	hash := maphash.String(dealSeed, row.Deal)
	deal, isKnown := p.dealsByHash[hash]
	if !isKnown {
		deal = len(p.deals)
		p.dealsByHash[hash] = deal
		p.deals = append(p.deals, pairedDeal{number: row.Episode})
	}
	return deal
}

func (p *Pairing) findSlot(deal, game int) int {
	d := &p.deals[deal]
	if game == len(d.slots) {
		d.slots = append(d.slots, p.slots)
		p.slots++
	}
	return d.slots[game]
}

// isSame keeps apart two results of one agent that differ, as they may with two seeds.
func (c Contender) isSame(other Contender) bool {
	if c.Label != other.Label || c.Digest != other.Digest || c.Digest == "" || c.Digest == result.ByChance {
		return false
	}
	for i := range min(len(c.played), len(other.played)) {
		if c.played[i]&other.played[i]&(c.won[i]^other.won[i]) != 0 {
			return false
		}
	}
	return true
}

func (c *Contender) join(other Contender) {
	c.Evaluations = append(c.Evaluations, other.Evaluations...)
	for slot := range 64 * len(other.played) {
		c.played.put(slot, other.played.has(slot))
		c.won.put(slot, other.won.has(slot))
	}
}

// tally counts a contender's wins in the games of a deal that another has played too.
func (c *Contender) tally(deal pairedDeal, other *Contender) (wins, games int) {
	for _, slot := range deal.slots {
		if c.played.has(slot) && other.played.has(slot) {
			games++
			if c.won.has(slot) {
				wins++
			}
		}
	}
	return wins, games
}

// describe names the i-th agent, and works out its figures.
func (p *Pairing) describe(i int) {
	c := &p.Agents[i]
	c.Name = c.Label
	isNamesake := func(other Contender) bool { return other.Label == c.Label }
	if slices.ContainsFunc(p.Agents[:i], isNamesake) || slices.ContainsFunc(p.Agents[i+1:], isNamesake) {
		c.Name = fmt.Sprintf("%s in %s", c.Label, c.Evaluations[0])
	}
	var rate stats.Rate
	for _, deal := range p.deals {
		if wins, games := c.tally(deal, c); games > 0 {
			rate.Add(wins, games)
			c.Wins += wins
			c.Episodes += games
		}
	}
	c.WinRate, c.CI95 = float64(c.Wins)/float64(max(c.Episodes, 1)), rate.Interval()
}

func (p *Pairing) pair(a, b int) SharedPair {
	first, second := &p.Agents[a], &p.Agents[b]
	var paired stats.Paired
	shared := 0
	for _, deal := range p.deals {
		if firstWins, games := first.tally(deal, second); games > 0 {
			secondWins, _ := second.tally(deal, first)
			paired.Add(firstWins, secondWins, games)
			shared++
		}
	}
	return SharedPair{newPair(first.Name, second.Name, paired), shared, a, b}
}

// Common says whether each of some agents won its first game of each deal that
// they have all played. It also returns the first such deal's number.
func (p *Pairing) Common(agents []Contender) (won [][]bool, start int64) {
	won = make([][]bool, len(agents))
	for _, deal := range p.deals {
		if slices.ContainsFunc(agents, func(c Contender) bool { return !c.played.has(deal.slots[0]) }) {
			continue
		}
		for i, c := range agents {
			if len(won[i]) == 0 {
				start = deal.number
			}
			won[i] = append(won[i], c.won.has(deal.slots[0]))
		}
	}
	return won, start
}
