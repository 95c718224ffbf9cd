package datasets

import (
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
)

// maxPairedEpisodes bounds the memory for the deals of a split, which need to be remembered only to pair them.
const maxPairedEpisodes = 1_000_000

// Contender returns the dataset's agent, with the figures that its counts give.
func (d *Dataset) Contender() *eval.Contender {
	return &eval.Contender{Label: d.Agent, Kind: d.AgentKind, Digest: d.AgentDigest, Starts: d.Starts(), Figures: eval.FiguresOfCounts(d.Totals().Wins, d.Len())}
}

// Pair gives that Contender its games and their figures, unless they are too many. It visits each that it reads.
func (d *Dataset) Pair(p *eval.Pairing, c *eval.Contender, visit func(*Episode) error) error {
	var unpaired []eval.Outcome
	for episode, err := range d.Slice(0, eval.MaxPairedGames).Episodes() {
		if err != nil {
			return err
		}
		if err := visit(episode); err != nil {
			return err
		}
		if d.Split == "" {
			c.Starts.List.Kind = env.KindOfStart(episode.Deal) // which earlier releases did not state
		}
		if game := eval.NewOutcome(episode.Won, episode.CardsPlaced); d.Len() <= maxPairedEpisodes || d.Split == "" && d.Len() <= eval.MaxPairedGames {
			p.AddGame(c, episode.Deal, game)
		} else {
			unpaired = append(unpaired, game)
		}
	}
	p.SetFigures(c)
	if len(unpaired) == d.Len() {
		c.Figures = eval.FiguresOf(p.Scale, unpaired)
	}
	return nil
}
