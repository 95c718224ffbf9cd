// Package compare says whether one way of training beats another, over seeds.
// It needs no libtorch. Start at [Run].
//
// The games of one seed are not independent, so its intervals allow for the luck
// of both seeds and deals (Agarwal et al., "Deep RL at the edge of the
// statistical precipice", 2021).
package compare

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/stats"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

// DefaultEpisodes is the number of deals that the program compares on.
const DefaultEpisodes = 2000

// maxEpisodes bounds the memory of a setting, which has a count for each deal.
const maxEpisodes = 10_000_000

// Config describes a comparison.
type Config struct {
	// Runs are the folders of runs of Game.
	Game  env.Game
	Runs  []string
	Deals env.Deals
	// Load returns the player of a run's policy file. Leave it nil for the built-in networks.
	Load func(path string) (agents.Player, error)
	// Workers is 0 for all cores. The results do not depend on it.
	Workers int
	// Progress, if set, is told of each batch of finished games.
	Progress func(episodes int)
}

// Result holds the figures of a comparison.
type Result struct {
	Game  string     `json:"game"`
	Name  string     `json:"name"`
	Scale eval.Scale `json:"scoring"`
	env.Starts
	// ByCards says that the score decides, as it does where it is the reward.
	ByCards bool `json:"by_cards"`
	// Settings has the best first, and Pairs compares each with each later one.
	Settings []Score `json:"settings"`
	Pairs    []Pair  `json:"pairs"`
	// Notes says what the figures cannot tell.
	Notes []string `json:"notes"`
}

// Score is one setting's result.
type Score struct {
	Setting
	// Seeds counts its distinct policies, and RunWinRates has each run's.
	Seeds       int       `json:"seeds"`
	RunWinRates []float64 `json:"run_win_rates"`
	WinRate     float64   `json:"win_rate"`
	// CI95 is nil with fewer than three seeds.
	CI95 *eval.Interval `json:"ci95"`
	eval.Placed

	wins, cards stats.Seeds
	// lacksCards says that a run of an earlier release stored only its wins.
	lacksCards bool
}

// Pair compares two settings, by their places in Result.Settings.
type Pair struct {
	A int `json:"a"`
	B int `json:"b"`
	// Difference is A's win rate less B's. CI95 is nil if either's is.
	Difference float64        `json:"difference"`
	CI95       *eval.Interval `json:"ci95"`
	// These are the same of their scores.
	CardsDifference float64        `json:"cards_difference"`
	CardsCI95       *eval.Interval `json:"cards_ci95"`
	// Significant says that the interval which decides leaves out 0, so that A is the better.
	Significant bool `json:"significant"`
}

// Run groups the runs by their settings, and plays each one's last policy on the deals.
func Run(ctx context.Context, config Config) (*Result, error) {
	if config.Game == nil || len(config.Runs) == 0 || config.Deals.Len() < 2 || config.Deals.Len() > maxEpisodes {
		return nil, usage.Errorf("a comparison needs a game, at least one run, and 2 to %d `episodes`", maxEpisodes)
	}
	settings, err := Group(config.Runs)
	if err != nil {
		return nil, err
	}
	if config.Load == nil {
		config.Load = func(path string) (agents.Player, error) { return catalog.Parse(config.Game, path, nil) }
	}
	spec, deals := config.Game.Spec(), config.Deals
	result := &Result{Game: spec.ID, Name: spec.Name, Scale: eval.ScaleOf(config.Game), Starts: deals.Starts(spec), Pairs: []Pair{}, Notes: []string{}}
	for _, setting := range settings {
		var played []Played
		for _, dir := range setting.Runs {
			run, err := config.play(ctx, dir)
			if err != nil {
				return nil, err
			}
			played = append(played, run)
		}
		result.Add(setting, played)
	}
	result.Rank()
	return result, nil
}

// Played is how a run's policy did on the deals of a comparison.
type Played struct {
	// Name is what notes call the run in Dir, which is empty for another trainer's. Digest, if set, is its policy's.
	Dir, Name, Digest string
	Games             []eval.Outcome
}

// Rank orders the settings that were added, and compares each pair.
func (r *Result) Rank() {
	r.ByCards = r.Scale.Cards && !slices.ContainsFunc(r.Settings, func(s Score) bool { return s.lacksCards })
	slices.SortStableFunc(r.Settings, func(a, b Score) int {
		if r.ByCards {
			return cmp.Compare(b.MeanCards, a.MeanCards)
		}
		return cmp.Compare(b.WinRate, a.WinRate)
	})
	for a := range r.Settings {
		for b := a + 1; b < len(r.Settings); b++ {
			r.Pairs = append(r.Pairs, r.pair(a, b))
		}
	}
	if slices.ContainsFunc(r.Settings, func(s Score) bool { return s.CI95 == nil }) {
		r.Notes = append(r.Notes, "a setting with fewer than 3 seeds has no interval: so few runs cannot tell a good setting from lucky seeds")
	}
}

// Add scores a setting by some of its runs. Those with one seed or one policy count as one.
func (r *Result) Add(setting Setting, played []Played) {
	score := Score{Setting: setting}
	var seeds []string
	for i, run := range played {
		seed, steps, planned := ReadProgress(run.Dir)
		if steps < planned {
			r.Notes = append(r.Notes, fmt.Sprintf("%s is unfinished, at %d of %d steps", run.Name, steps, planned))
		}
		seeds = append(seeds, seed)
		own := eval.FiguresOf(r.Scale, run.Games[:r.Episodes])
		score.RunWinRates, score.lacksCards = append(score.RunWinRates, own.WinRate), score.lacksCards || !own.HasScore()
		if first := slices.IndexFunc(played, func(other Played) bool { return other.Digest == run.Digest }); first < i && run.Digest != "" {
			r.Notes = append(r.Notes, fmt.Sprintf("%s has the same policy as %s, so they count as one seed", run.Name, played[first].Name))
		} else if first := slices.Index(seeds, seed); first < i && seed != "" {
			r.Notes = append(r.Notes, fmt.Sprintf("%s has the same seed as %s, so only the first counts", run.Name, played[first].Name))
		} else {
			score.wins.Add(r.Episodes, 1, func(deal int) int { return run.Games[deal].Wins() })
			score.cards.Add(r.Episodes, max(r.Scale.Total, 1), func(deal int) int { return run.Games[deal].Placed() })
		}
	}
	score.Seeds, score.WinRate = len(score.wins.Rates), score.wins.Mean()
	var share eval.Interval
	if score.Seeds >= stats.MinSeeds {
		score.CI95, share = new(eval.Interval(score.wins.Interval())), score.cards.Interval()
	}
	if !score.lacksCards {
		score.Placed = r.Scale.Placed(float64(r.Scale.Total)*score.cards.Mean(), r.Scale.Of(share))
	}
	r.Settings = append(r.Settings, score)
}

func (c *Config) play(ctx context.Context, dir string) (Played, error) {
	player, err := c.Load(filepath.Join(dir, runs.PolicyFile))
	if err != nil {
		return Played{}, fmt.Errorf("cannot play the run in %s: %w", dir, err)
	}
	played, err := eval.Run(ctx, eval.Config{Game: c.Game, Players: []agents.Player{player}, Deals: c.Deals, Workers: c.Workers, Progress: c.Progress})
	if err != nil {
		return Played{}, err
	}
	return Played{dir, dir, player.Digest, played.Outcomes(0)}, nil
}

// ReadProgress returns a run's seed, how far it has come, and how far it was meant to. What it cannot tell is zero.
func ReadProgress(dir string) (seed string, steps, planned int64) {
	if dir == "" {
		return "", 0, 0
	}
	record, _ := runs.ReadRecord(dir)
	metrics, _ := runs.ReadMetrics(dir)
	var settings struct {
		Seed  json.Number
		Steps int64
	}
	rates := metrics[runs.WinRate]
	if json.Unmarshal(record.Settings, &settings) != nil || len(rates) == 0 {
		return settings.Seed.String(), 0, 0
	}
	return settings.Seed.String(), rates[len(rates)-1].Step, settings.Steps
}

func (r *Result) pair(a, b int) Pair {
	first, second := &r.Settings[a], &r.Settings[b]
	pair := Pair{A: a, B: b, Difference: first.WinRate - second.WinRate, CardsDifference: first.MeanCards - second.MeanCards}
	if first.CI95 != nil && second.CI95 != nil {
		pair.CI95 = new(eval.Interval(first.wins.DifferenceInterval(&second.wins)))
		pair.Significant = pair.CI95[0] > 0
	}
	if first.HasScore() && second.HasScore() {
		pair.CardsCI95 = new(r.Scale.Of(first.cards.DifferenceInterval(&second.cards)))
	}
	if r.ByCards {
		pair.Significant = pair.CardsCI95 != nil && pair.CardsCI95[0] > 0
	}
	return pair
}

// Verdict says in a few words what a pair shows.
func (p Pair) Verdict() string {
	switch {
	case p.CI95 == nil:
		return "too few seeds to tell"
	case p.Significant:
		return "A is better"
	}
	return "no clear difference"
}
