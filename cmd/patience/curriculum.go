package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

func positionsCommand() *cli.Command {
	return &cli.Command{
		Name: "positions", Usage: "print a late position from each of an agent's games, as a positions file",
		Description: example("patience positions --game klondike --episodes 100000 --won > late.txt",
			"patience positions --game metro --split test --episodes 10 --after 0"),
		Flags: curriculumFlags("policy",
			intFlag("after", 50, 0, 99, "take a random step after the first `PERCENT` of a game's steps"),
			switchFlag("won", "pass over the games that the agent loses"),
			switchFlag("seen", "write ?? for each card that the player has not seen")),
		Action: printLatePositions,
	}
}

func gradeCommand() *cli.Command {
	return &cli.Command{
		Name: "grade", Usage: "print deals from easy to hard, as a deals file",
		Description: "The easier deal is the one that the agent wins more often, or else places more cards in.\n\n" +
			example("patience grade --game klondike --episodes 10000 > graded.txt"),
		Flags:  curriculumFlags("policy:temperature=1", intFlag("repeats", 16, 1, limits.Repeats, "play each deal `N` times")),
		Action: printGradedDeals,
	}
}

func curriculumFlags(agent string, own ...cli.Flag) []cli.Flag {
	return slices.Concat([]cli.Flag{gameFlag(), &cli.StringFlag{Name: "agent", Value: agent, Usage: agentUsage}}, own,
		[]cli.Flag{execTimeoutFlag(), seedFlag(), workersFlag(), jsonFlag()}, dealFlags(env.Train, 1000))
}

func readJob[N any](c *cli.Context) (job agents.Job[N], err error) {
	job.Seed, job.Workers = c.Uint64("seed"), c.Int("workers")
	if job.Game, err = readGame(c); err != nil {
		return job, err
	}
	if job.Deals, err = readDeals(c, job.Game); err != nil {
		return job, err
	}
	job.Player, err = readPlayer(c, job.Game, c.String("agent"))
	return job, err
}

// latePosition is a line of JSON that --positions reads.
type latePosition struct {
	Episode int64  `json:"episode"`
	Step    int    `json:"step"`
	Steps   int    `json:"steps"`
	Won     bool   `json:"won"`
	Text    string `json:"deal"`
}

// lateKey sets the generators that choose a step apart from those of agents.
const lateKey = 0x6c617465

func printLatePositions(c *cli.Context) error {
	job, err := readJob[latePosition](c)
	if err != nil {
		return err
	}
	if _, ok := job.Game.(env.Positioner); !ok {
		return usage.Errorf("%s has no text form of a position", job.Game.Spec().Name)
	}
	after, onlyWon, onlySeen, asJSON := c.Int("after"), c.Bool("won"), c.Bool("seen"), c.Bool("json")
	spec := job.Game.Spec()
	job.Detail = agents.KeepActions
	job.NewAnnotator = func(context.Context) agents.Annotator[latePosition] {
		state, view := job.Game.NewState(), job.Game.NewView()
		return func(deal env.Deal, played *agents.Episode) (latePosition, error) {
			if onlyWon && !played.Won() {
				return latePosition{}, nil
			}
			rng, first := env.NewRand(lateKey, job.Seed, uint64(played.Number)), played.Steps*after/100
			step := first + rng.IntN(played.Steps-first)
			err := env.Replay(state, deal, played.Actions[:step], nil)
			text := env.FormatState(job.Game, state)
			if onlySeen {
				state.ViewInto(view)
				text = env.FormatView(job.Game, view)
			}
			return latePosition{played.Number, step, played.Steps, played.Won(), text}, err
		}
	}
	out, bar := bufio.NewWriter(c.App.Writer), newProgressBar("games", job.Deals.Len())
	defer bar.close()
	job.Consume = func(games []agents.Played[latePosition]) (err error) {
		bar.add(len(games))
		for _, game := range games {
			late, from := game.Note, job.Deals.SplitOf(spec, int(game.Number-job.Deals.Number(0)))
			switch {
			case late.Text == "" || err != nil:
			case asJSON:
				late.Text = from.Mark(late.Text)
				err = json.NewEncoder(out).Encode(late)
			default:
				_, err = fmt.Fprintln(out, from.Mark(fmt.Sprintf("# episode %d, after %d of its %d steps\n%s", late.Episode, late.Step, late.Steps, late.Text)))
			}
		}
		return err
	}
	if err := job.Run(c.Context); err != nil {
		return err
	}
	return out.Flush()
}

// grade is a line of JSON that --deals reads. Placed is the sum over the games.
type grade struct {
	Episode int64  `json:"episode"`
	Games   int    `json:"games"`
	Wins    int    `json:"wins"`
	Placed  int    `json:"placed"`
	Deal    string `json:"deal"`
}

func playForGrades(c *cli.Context, job agents.Job[struct{}]) ([]grade, error) {
	if job.Deals.Len() > limits.ListedDeals {
		return nil, usage.Errorf("a file may hold %d deals; give fewer --episodes, or a --shard", limits.ListedDeals)
	}
	grades, repeats := make([]grade, job.Deals.Len()), c.Int("repeats")
	bar := newProgressBar("games", repeats*len(grades))
	defer bar.close()
	job.Consume = func(games []agents.Played[struct{}]) error {
		bar.add(len(games))
		for _, game := range games {
			g := &grades[game.Number-job.Deals.Number(0)]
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
		if err := job.Run(c.Context); err != nil {
			return nil, err
		}
		job.Seed++
	}
	return grades, nil
}

func printGradedDeals(c *cli.Context) error {
	job, err := readJob[struct{}](c)
	if err != nil {
		return err
	}
	grades, err := playForGrades(c, job)
	if err != nil {
		return err
	}
	slices.SortStableFunc(grades, func(a, b grade) int { return cmp.Or(b.Wins-a.Wins, b.Placed-a.Placed) })
	spec := job.Game.Spec()
	out, asJSON := bufio.NewWriter(c.App.Writer), c.Bool("json")
	for _, g := range grades {
		g.Deal = job.Deals.Text(job.Game, spec, int(g.Episode-job.Deals.Number(0)))
		if asJSON {
			err = json.NewEncoder(out).Encode(g)
		} else {
			_, err = fmt.Fprintf(out, "# episode %d, won in %d of %d games\n%s\n", g.Episode, g.Wins, g.Games, g.Deal)
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}
