package bench

import (
	"context"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/agents/eval"
	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/train"
)

// Workload is one kind of work, counted in steps.
type Workload struct {
	Name, About string
	prepare     func(context.Context, setting) (round, error)
}

type setting struct {
	game    env.Game
	workers int
	scratch string // a folder
}

// round does a fraction of a second's work.
type round func() (steps int64, err error)

// Workloads lists them all.
var Workloads = []Workload{
	{"rules", "random play on the state alone, dealing included", rules},
	{"eval", "random play through views, as in eval --agent random", playBy("random", 50_000)},
	{"vector", "steps of a Vector with 1,024 games a core, which writes observations and masks", vector},
	{"copy", "a plain copy of the bytes that the Vector writes, which bounds its speed", copyRows},
	{"policy", "play by the shipped policy", playBy("policy", 500)},
	{"lines", "listing the lines of play up to the next card, where each line is a step", listing(false)},
	{"inputs", "the same, with the inputs of each line's afterstate", listing(true)},
	{"value", "play by the shipped value network", playBy("value", 500)},
	{"train", "PPO at its defaults", training},
	{"td", "TD at its defaults, where each line played is a step", tdTraining},
	{"export", "random play written as Parquet", export},
}

// Suits reports whether a game has what the workload needs.
func (w Workload) Suits(game env.Game) bool {
	_, err := env.FindAfterstates(game)
	return err == nil || !slices.Contains([]string{"lines", "inputs", "value", "td"}, w.Name)
}

// onEachWorker returns a round that adds up one made for each worker.
func (s setting) onEachWorker(newRound func(worker int) func() int64) round {
	rounds, steps := make([]func() int64, s.workers), make([]int64, s.workers)
	for worker := range rounds {
		rounds[worker] = newRound(worker)
	}
	crew, task := parallel.NewCrew(s.workers, s.workers), func(worker int) { steps[worker] = rounds[worker]() }
	return func() (total int64, _ error) {
		crew.Run(task)
		for _, n := range steps {
			total += n
		}
		return total, nil
	}
}

func rules(_ context.Context, s setting) (round, error) {
	const games = 10_000
	return s.onEachWorker(func(worker int) func() int64 {
		return func() (steps int64) {
			// Made on the worker's own thread, so that two share no cache line.
			state, deal, legal, rng := s.game.NewState(), s.game.Spec().NewDeal(), make([]env.Action, 0, 64), env.NewRand(uint64(worker))
			for number := range games {
				env.Train.Fill(deal, int64(worker*games+number))
				_ = state.Reset(deal) // a split's deals are whole
				for ; state.Status() == env.Playing; steps++ {
					legal = state.Legal(legal[:0])
					_, _ = state.Apply(legal[rng.IntN(len(legal))])
				}
			}
			return steps
		}
	}), nil
}

func playBy(agent string, gamesPerWorker int) func(context.Context, setting) (round, error) {
	return func(ctx context.Context, s setting) (round, error) {
		player, err := catalog.Parse(s.game, agent, nil)
		config := eval.Config{Game: s.game, Players: []agents.Player{player}, Deals: env.Train.Deals(0, gamesPerWorker*s.workers), Workers: s.workers}
		return func() (int64, error) {
			result, err := eval.Run(ctx, config)
			if err != nil {
				return 0, err
			}
			return result.Agents[0].Steps, nil
		}, err
	}
}

const (
	vectorGames = 1024
	vectorSteps = 500
)

// vector replays recorded random play, to time the Vector and not the choice of actions.
func vector(_ context.Context, s setting) (round, error) {
	v, err := env.NewVector(s.game, env.Train.Deals(0, 1<<30), vectorGames*s.workers, s.workers)
	if err != nil {
		return nil, err
	}
	spec, batch, rng, recorded := s.game.Spec(), v.NewBatch(), env.NewRand(0), make([][]env.Action, vectorSteps)
	round := func() (int64, error) {
		err := v.Reset(batch)
		for step := 0; step < vectorSteps && err == nil; step++ {
			for i := len(recorded[step]); i < v.Len(); i++ {
				choice := spec.Choice(v.Legal(i), rng.IntN(len(v.Legal(i))))
				recorded[step] = append(recorded[step], env.Action(choice))
			}
			err = v.Step(recorded[step], batch)
		}
		return int64(vectorSteps * v.Len()), err
	}
	_, err = round() // the first one records
	return round, err
}

func copyRows(_ context.Context, s setting) (round, error) {
	spec := s.game.Spec()
	return s.onEachWorker(func(int) func() int64 {
		from := slices.Repeat([]uint8{1}, vectorGames*(spec.ObservationSize()+spec.MaskSize()))
		to := slices.Clone(from)
		return func() int64 {
			for range vectorSteps {
				copy(to, from)
			}
			return vectorSteps * vectorGames
		}
	}), nil
}

// listing plays random lines, and draws each card as it shows.
func listing(withInputs bool) func(context.Context, setting) (round, error) {
	const linesInRound, positions = 200_000, 100
	return func(_ context.Context, s setting) (round, error) {
		afterstates, err := env.FindAfterstates(s.game)
		if err != nil {
			return nil, err
		}
		return s.onEachWorker(func(worker int) func() int64 {
			lister, end, inputs := afterstates.NewLister(), afterstates.NewAfterstate(), afterstates.NewInputs()
			state, view, deal, rng := s.game.NewState(), s.game.NewView(), s.game.Spec().NewDeal(), env.NewRand(uint64(worker))
			var unseen []uint8
			return func() (lines int64) {
				for number := int64(0); lines < linesInRound; number++ {
					env.Train.Fill(deal, number)
					_ = state.Reset(deal) // a split's deals are whole
					state.ViewInto(view)
					for count := lister.List(view, positions); ; count = lister.ListAfter(end, unseen[:end.Shows()], positions) {
						lines += int64(count)
						for i := 0; i < count && withInputs; i++ {
							lister.End(end, i)
							if !end.Final() {
								end.Inputs(inputs)
							}
						}
						lister.End(end, rng.IntN(count))
						if end.Final() {
							break
						}
						unseen = end.Unseen(unseen[:0])
						rng.Shuffle(unseen)
					}
				}
				return lines
			}
		}), nil
	}
}

// trainingRounds runs a learner for so many steps in each round.
func (s setting) trainingRounds(config *train.Config, steps int64, learn func(train.Options) (train.Status, error)) (round, error) {
	config.EvalEpisodes = 1
	run := func(steps int64) (int64, error) {
		config.Steps = steps
		status, err := learn(train.Options{Out: s.scratch, Force: true, Workers: s.workers})
		return status.Steps, err
	}
	_, err := run(1) // libtorch loads parts of itself at first use
	return func() (int64, error) { return run(steps) }, err
}

func training(ctx context.Context, s setting) (round, error) {
	config := train.DefaultPPO()
	return s.trainingRounds(&config.Config, 100_000, func(o train.Options) (train.Status, error) { return train.PPO(ctx, s.game, config, o) })
}

func tdTraining(ctx context.Context, s setting) (round, error) {
	config := train.DefaultTD(s.game)
	return s.trainingRounds(&config.Config, 50_000, func(o train.Options) (train.Status, error) { return train.TD(ctx, s.game, config, o) })
}

func export(ctx context.Context, s setting) (round, error) {
	config := datasets.Config{Game: s.game, Player: agents.Random(), Deals: env.Train.Deals(0, 50_000*s.workers), Workers: s.workers, Force: true}
	return func() (int64, error) {
		manifest, err := datasets.Export(ctx, s.scratch, config)
		if err != nil {
			return 0, err
		}
		return manifest.Steps, nil
	}, nil
}
