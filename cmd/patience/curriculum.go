package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

var positionsCommand = &cli.Command{
	Name: "positions", Usage: "print a late position from each of an agent's games, for --positions",
	Description: example("patience positions --game klondike --episodes 100000 --won > late.txt",
		"patience positions --game metro --split test --episodes 10 --after 0"),
	Flags: curriculumFlags("policy",
		intFlag("after", 50, 0, 99, "choose each position at random, after the first `PERCENT` of its game"),
		switchFlag("won", "keep only the games that the agent wins"),
		switchFlag("seen", "write ?? for each card that the player has not seen")),
	Action: steps(readGame, readShard, readDeals, keepShard, readAgent, printLatePositions),
}

var gradeCommand = &cli.Command{
	Name: "grade", Usage: "print deals in order from easy to hard, for --deals",
	Description: "A deal is easier if the agent wins it more often. The cards placed break a tie.\n\n" +
		example("patience grade --game klondike --episodes 10000 > graded.txt"),
	Flags:  curriculumFlags("policy:temperature=1", intFlag("repeats", 16, 1, limits.Repeats, "play each deal `N` times")),
	Action: steps(readGame, readShard, readDeals, keepShard, readAgent, printGradedDeals),
}

func curriculumFlags(agent string, own ...cli.Flag) []cli.Flag {
	shared := []cli.Flag{gameFlag, textFlag("agent", agent, agentUsage), shardFlag, execTimeoutFlag, seedFlag, workersFlag, jsonFlag}
	return withDealFlags(env.Train, 1000, append(own, shared...)...)
}

func newJob[Note any](c *call) agents.Job[Note] {
	return agents.Job[Note]{Game: c.game, Player: c.player, Deals: c.deals, Seed: c.Uint64("seed"), Workers: c.Int("workers")}
}

// latePosition is a line of JSON that --positions reads.
type latePosition struct {
	Episode int64  `json:"episode"`
	Step    int    `json:"step"`
	Steps   int    `json:"steps"`
	Won     bool   `json:"won"`
	Text    string `json:"deal"`
}

func (p latePosition) String() string { return p.Text }

// lateKey sets the generators that choose a step apart from those of agents.
const lateKey = 0x6c617465

func printLatePositions(c *call) error {
	job, spec := newJob[latePosition](c), c.game.Spec()
	if _, ok := c.game.(env.Positioner); !ok {
		return usage.Errorf("%s has no text form of a position", spec.Name)
	}
	after, onlyWon, onlySeen, asJSON := c.Int("after"), c.Bool("won"), c.Bool("seen"), c.Bool("json")
	job.Detail = agents.KeepActions
	job.NewAnnotator = func(context.Context) agents.Annotator[latePosition] {
		state, view := c.game.NewState(), c.game.NewView()
		return func(deal env.Deal, played *agents.Episode) (latePosition, error) {
			if onlyWon && !played.Won() {
				return latePosition{}, nil
			}
			rng, first := env.NewRand(lateKey, job.Seed, uint64(played.Number)), played.Steps*after/100
			step := first + rng.IntN(played.Steps-first)
			err := env.Replay(state, deal, played.Actions[:step], nil)
			text := env.FormatState(c.game, state)
			if onlySeen {
				state.ViewInto(view)
				text = env.FormatView(c.game, view)
			}
			if !asJSON {
				text = fmt.Sprintf("# episode %d, after %d of its %d steps\n%s", played.Number, step, played.Steps, text)
			}
			from := c.deals.SplitOf(spec, int(played.Number-c.deals.Number(0)))
			return latePosition{played.Number, step, played.Steps, played.Won(), from.Mark(text)}, err
		}
	}
	printRecord, count := c.recordPrinter(), c.counter("games", c.deals.Len())
	job.Consume = func(games []agents.Played[latePosition]) (err error) {
		count(len(games))
		for _, game := range games {
			if game.Note.Text != "" && err == nil {
				err = printRecord(game.Note)
			}
		}
		return err
	}
	return job.Run(c.ctx)
}

// grade is a line of JSON that --deals reads. Placed is the sum over the games.
type grade struct {
	Episode int64  `json:"episode"`
	Games   int    `json:"games"`
	Wins    int    `json:"wins"`
	Placed  int    `json:"placed"`
	Deal    string `json:"deal"`
}

func (g grade) String() string {
	return fmt.Sprintf("# episode %d, won in %d of %d games\n%s", g.Episode, g.Wins, g.Games, g.Deal)
}

func printGradedDeals(c *call) error {
	if c.deals.Len() > limits.ListedDeals {
		return usage.Errorf("a file may hold %d deals; give fewer --episodes, or a --shard", limits.ListedDeals)
	}
	job, grades, repeats := newJob[struct{}](c), make([]grade, c.deals.Len()), c.Int("repeats")
	count := c.counter("games", repeats*len(grades))
	job.Consume = func(games []agents.Played[struct{}]) error {
		count(len(games))
		for _, game := range games {
			g := &grades[game.Number-c.deals.Number(0)]
			g.Episode = game.Number
			g.Games++
			g.Placed += game.Placed
			if game.Won() {
				g.Wins++
			}
		}
		return nil
	}
	for range repeats {
		if err := job.Run(c.ctx); err != nil {
			return err
		}
		job.Seed++
	}
	slices.SortStableFunc(grades, func(a, b grade) int { return cmp.Or(b.Wins-a.Wins, b.Placed-a.Placed) })
	spec, printRecord := c.game.Spec(), c.recordPrinter()
	for _, g := range grades {
		g.Deal = c.deals.Text(c.game, spec, int(g.Episode-c.deals.Number(0)))
		if err := printRecord(g); err != nil {
			return err
		}
	}
	return nil
}
