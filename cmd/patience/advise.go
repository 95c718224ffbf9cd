package main

import (
	"encoding/json"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/urfave/cli/v2"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/cmd/patience/internal/match"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/usage"
)

func adviseCommand() *cli.Command {
	return &cli.Command{
		Name: "advise", Usage: "say what to play in a game in progress, and its chance of a win",
		Description: "It sees only what the player sees. A position is typed as in docs/positions.md, or comes from play --json.\n\n" +
			example("patience advise --game klondike-draw3 --positions mine.txt",
				"patience positions --game metro --episodes 3 | patience advise --game metro --positions - --json"),
		Flags: []cli.Flag{
			gameFlag(), positionsFlag(),
			&cli.StringFlag{Name: "agent", Value: "search", Usage: "take the advice of `SEARCH`, as search[:key=value,…]"},
			seedFlag(), workersFlag(), jsonFlag(),
		},
		Action: advise,
	}
}

// readViews refuses any position before the first is advised on.
func readViews(c *cli.Context, game env.Game) ([]env.View, error) {
	if !c.IsSet("positions") {
		return nil, usage.Errorf("--positions is needed: a file of games in progress, or - for standard input; see patience advise --help")
	}
	positions, err := readPositions(c, game)
	views := make([]env.View, len(positions))
	for i := 0; i < len(views) && err == nil; i++ {
		views[i], err = positions[i].View()
	}
	return views, err
}

func advise(c *cli.Context) error {
	game, err := readGame(c)
	if err != nil {
		return err
	}
	if name, _, _ := strings.Cut(c.String("agent"), ":"); name != "search" {
		return usage.Errorf("--agent is %.60q, but advice comes from search; search:policy=FILE takes your own model", c.String("agent"))
	}
	views, err := readViews(c, game)
	if err != nil {
		return err
	}
	player, err := readPlayer(c, game, c.String("agent"))
	if err != nil {
		return err
	}
	seed, asJSON, number := c.Uint64("seed"), c.Bool("json"), 0
	job := parallel.Job[match.Forecast]{Count: len(views), Workers: c.Int("workers"), Chunk: 1, Ahead: 64}
	job.NewWorker = func() func(int, int) (match.Forecast, error) {
		forecaster := match.NewForecaster(game, player.New())
		return func(i, _ int) (match.Forecast, error) {
			if forecaster == nil {
				return match.Forecast{}, usage.Errorf("--agent: a search that plays by chance gives no advice; leave out epsilon")
			}
			rng := agents.EpisodeRand(seed, int64(i))
			return forecaster.Forecast(c.Context, views[i], &rng)
		}
	}
	job.Consume = func(forecast match.Forecast) error {
		defer func() { number++ }()
		if asJSON {
			return json.NewEncoder(c.App.Writer).Encode(adviceLineOf(number, forecast))
		}
		printForecast(c, number, forecast)
		return nil
	}
	return job.Run(c.Context)
}

type adviceLine struct {
	Episode int     `json:"episode"`
	Chance  float64 `json:"chance"`
	// Surely is "won" or "lost" where that is proved.
	Surely  *string        `json:"surely"`
	Choices []adviceChoice `json:"choices"`
}

type adviceChoice struct {
	Moves  []string `json:"moves"`
	Words  string   `json:"words"`
	Chance float64  `json:"chance"`
}

func adviceLineOf(number int, forecast match.Forecast) adviceLine {
	line := adviceLine{Episode: number, Chance: forecast.Chance, Choices: []adviceChoice{}}
	if forecast.Sure && forecast.Chance > 0 {
		line.Surely = new("won")
	} else if forecast.Sure {
		line.Surely = new("lost")
	}
	for _, choice := range forecast.Advice {
		line.Choices = append(line.Choices, adviceChoice{choice.Moves, choice.Words, choice.Value})
	}
	return line
}

func printForecast(c *cli.Context, number int, forecast match.Forecast) {
	const shown, wordColumns = 5, 84
	printf(c, "position %d: %s", number, match.SayChance(forecast.Chance, forecast.Sure))
	if len(forecast.Advice) == 0 && forecast.Chance == 0 {
		printf(c, "  no move is left that makes progress")
	}
	for _, choice := range forecast.Advice[:min(len(forecast.Advice), shown)] {
		chance := match.SayChance(choice.Value, choice.Sure)
		for line := range strings.SplitSeq(ansi.Wordwrap(choice.Words, wordColumns, ""), "\n") {
			printf(c, "  %-11s  %s", chance, line)
			chance = ""
		}
	}
}
