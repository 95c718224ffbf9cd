package eval

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sort"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

// MaxPairedGames bounds one agent's games in a result that is paired, as each takes memory.
const MaxPairedGames = 10_000_000

// Pairing gathers the agents of stored results of one game, and compares each two on the deals that both played.
type Pairing struct {
	Game  string `json:"game"`
	Name  string `json:"name"`
	Scale Scale  `json:"scoring"`
	// Split is empty unless all deals are of one.
	Split  env.Split    `json:"split"`
	Agents []*Contender `json:"agents"`
	Pairs  []SharedPair `json:"pairs"`
	Notes  []string     `json:"notes"`

	// The n-th game of a deal, by a repeat or a copy, has the same slot for every agent.
	index slotIndex
	slots int
}

// Contender is an agent, with all its games from one split or list. Those from another make another Contender.
type Contender struct {
	// Name is its label, and its folder too if another has that label.
	Name   string     `json:"agent"`
	Label  string     `json:"label"`
	Kind   string     `json:"kind,omitempty"`
	Digest string     `json:"digest"`
	Starts env.Starts `json:"starts"`
	// Evaluations lists the folders of its results.
	Evaluations []string `json:"evaluations"`
	// Figures stay as they were given if its games are not to hand.
	Figures

	games outcomes
	parts []part
}

// part is one result's share of a Contender. In an evaluation, it is that of the agent-th agent.
type part struct {
	result.Range
	report *Report
	agent  int
}

// PairSaved compares the agents in some folders of evaluations of the same rules. It plays nothing.
func PairSaved(ctx context.Context, dirs []string) (*Pairing, error) {
	p := &Pairing{Agents: []*Contender{}, Notes: []string{}}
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
		if err := p.AddSaved(ctx, dir, saved); err != nil {
			return nil, err
		}
	}
	for _, c := range p.Agents {
		p.SetFigures(c)
		if slices.ContainsFunc(p.Agents, func(other *Contender) bool { return other != c && other.Label == c.Label }) {
			c.Name = fmt.Sprintf("%s in %s", c.Label, c.Evaluations[0])
		}
	}
	p.Pairs = correct(slices.DeleteFunc(p.compare(p.Agents), func(pair SharedPair) bool { return pair.Episodes == 0 }))
	return p, context.Cause(ctx)
}

// AddSaved adds each agent of the evaluation in dir.
func (p *Pairing) AddSaved(ctx context.Context, dir string, saved *Saved) (err error) {
	var found []*Contender
	p.Scale = cmp.Or(p.Scale, saved.Scale)
	for i, agent := range saved.Identity().Agents {
		c := &Contender{Label: agent.Label, Kind: saved.Agents[i].Kind, Digest: agent.Digest, Starts: saved.Starts, Figures: saved.Agents[i].Figures}
		c.Starts.List.Digest, c.parts = cmp.Or(saved.List.Digest, saved.DealsDigest), []part{{report: &saved.Report, agent: i}}
		found = append(found, c)
	}
	switch {
	case !output.Exists(filepath.Join(dir, GamesFile)):
		p.Notes = append(p.Notes, fmt.Sprintf("%s is not paired, as it has no %s; run its evaluation again", dir, GamesFile))
	case saved.Episodes > MaxPairedGames/saved.repeats():
		p.Notes = append(p.Notes, fmt.Sprintf("%s is not paired, as it passes the limit of %d games for an agent", dir, MaxPairedGames))
	default:
		err = saved.readGames(dir, func(player int, row gameRow) error {
			p.AddGame(found[player], row.Deal, row.outcome())
			return context.Cause(ctx)
		})
	}
	for _, c := range found {
		p.Add(dir, c)
	}
	return err
}

// AddGame gives a contender its next game on a deal, before it is added.
func (p *Pairing) AddGame(c *Contender, deal string, game Outcome) {
	slots := p.index.slotsOf(deal)
	played := sort.Search(len(*slots), func(i int) bool { return c.games.at((*slots)[i]) == 0 })
	if played == len(*slots) {
		*slots = append(*slots, p.slots)
		p.slots++
	}
	c.games.put((*slots)[played], game)
}

// Add adds a contender from the result in dir, or gives its games to an earlier one that is the same.
func (p *Pairing) Add(dir string, c *Contender) {
	if c.Starts.Origin() == "" {
		c.Starts.List.Digest = result.Digest(dir) // a list that nothing identifies is like no other
	}
	list := &c.Starts.List
	if slices.ContainsFunc(p.Agents, func(other *Contender) bool {
		return other.Starts.Noun(2) == c.Starts.Noun(2) && other.Starts.Origin() != c.Starts.Origin()
	}) {
		list.Name = fmt.Sprintf("%s #%.6s", cmp.Or(list.Name, "list"), list.Digest) // another list has its name
	}
	if c.parts == nil {
		c.parts = make([]part, 1)
	}
	c.Name, c.Evaluations, c.parts[0].Range = c.Label, []string{dir}, result.Range{Start: c.Starts.Start, Count: c.Starts.Episodes}
	if i := slices.IndexFunc(p.Agents, c.canJoin); i >= 0 {
		p.Agents[i].join(c)
	} else {
		p.Agents = append(p.Agents, c)
	}
}

func (c *Contender) agent() result.Agent { return result.Agent{Label: c.Label, Digest: c.Digest} }

// canJoin keeps apart two results of one agent that differ, as they may with two seeds.
func (c *Contender) canJoin(other *Contender) bool {
	if c.Label != other.Label || !c.agent().Is(other.agent()) || c.Starts.Origin() != other.Starts.Origin() || c.games == nil || other.games == nil {
		return false
	}
	for slot, game := range c.games {
		if game.contradicts(other.games.at(slot)) {
			return false
		}
	}
	return true
}

func (c *Contender) join(other *Contender) {
	c.Evaluations, c.parts, c.Kind = append(c.Evaluations, other.Evaluations...), append(c.parts, other.parts...), cmp.Or(c.Kind, other.Kind)
	for slot, game := range other.games {
		c.games.put(slot, game|c.games.at(slot))
	}
	slices.SortStableFunc(c.parts, func(a, b part) int { return cmp.Compare(a.Start, b.Start) })
	c.Starts.Start, c.Starts.Episodes = c.parts[0].Start, 0
	var end int64
	for _, part := range c.parts {
		c.Starts.Episodes += int(max(part.End()-max(part.Start, end), 0))
		end = max(end, part.End())
	}
}

// compare returns the pairs of some contenders.
func (p *Pairing) compare(agents []*Contender) []SharedPair {
	var games []outcomes
	for _, c := range agents {
		games = append(games, c.games)
	}
	pairs := p.index.pairs(p.Scale, games)
	for i, pair := range pairs {
		pairs[i].A, pairs[i].B = agents[pair.AgentA].Name, agents[pair.AgentB].Name
	}
	return pairs
}

// SetFigures gives a contender those of its games, if they are to hand.
func (p *Pairing) SetFigures(c *Contender) {
	if c.IsPaired() {
		c.Figures = p.index.figures(p.Scale, c.games)
	}
}

// Common returns each of some agents' first game of each deal that they have all played.
func (p *Pairing) Common(agents []*Contender) [][]Outcome {
	games := make([][]Outcome, len(agents))
	for slots := range p.index.deals() {
		if !slices.ContainsFunc(agents, func(c *Contender) bool { return c.games.at(slots[0]) == 0 }) {
			for i, c := range agents {
				games[i] = append(games[i], c.games[slots[0]])
			}
		}
	}
	return games
}

// IsPaired reports whether its games were to hand.
func (c *Contender) IsPaired() bool { return c.games != nil }
