package train

import (
	"math"
	"os"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

// Curriculum has games start from listed deals or positions, in place of fresh deals or beside them.
type Curriculum struct {
	Deals      string  `json:"deals" help:"train on the deals in this file; validation still plays fresh ones"`
	Positions  string  `json:"positions" help:"train from the games in progress in this file, with their unknown cards drawn afresh each time"`
	Fresh      float64 `json:"fresh" range:"0 1" help:"share of games that start from a fresh deal, and not from the file"`
	FinalFresh float64 `json:"final_fresh" range:"0 1" help:"let that share rise to this by the end of the run"`
	Locked     float64 `json:"locked" range:"0 1" help:"hold back this share of the file's last entries, and release them as the run goes on; for a file sorted from easy to hard"`
}

// starts is a Curriculum with its files read.
type starts struct {
	Curriculum
	deals     env.Deals
	positions []env.Position
	sources   []runs.Source
}

func (c Curriculum) read(game env.Game) (*starts, error) {
	s := &starts{Curriculum: c}
	if c.Deals == "" && c.Positions == "" && max(c.Fresh, c.FinalFresh, c.Locked) > 0 {
		return nil, usage.Errorf("`fresh`, `final-fresh` and `locked` say how to use a file; give `deals` or `positions` too")
	}
	err := s.readFile(game, "deals", c.Deals, func(file *os.File) (_ env.Deals, err error) {
		s.deals, err = env.ReadGameDeals(game, c.Deals, file, "")
		return s.deals, err
	})
	if err != nil {
		return nil, err
	}
	return s, s.readFile(game, "positions", c.Positions, func(file *os.File) (_ env.Deals, err error) {
		if s.positions, err = env.ReadPositions(game, c.Positions, file); err != nil {
			return env.Deals{}, err
		}
		return env.DealPositions(s.positions, 0)
	})
}

// readFile records a file by the deals that read finds in it.
func (s *starts) readFile(game env.Game, setting, path string, read func(*os.File) (env.Deals, error)) error {
	if path == "" {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return usage.Errorf("`%s`: %w", setting, err)
	}
	defer func() { _ = file.Close() }()
	deals, err := read(file)
	if err != nil {
		return err
	}
	starts := deals.Starts(game.Spec())
	s.sources = append(s.sources, runs.Source{Setting: setting, Path: absolute(path), Digest: starts.List.Digest})
	return starts.CheckTrainable(path)
}

// start is where a game begins.
type start struct {
	deal env.Deal
	// isListed says that it is from the curriculum, and no fresh deal.
	isListed bool
}

// choose returns a batch's starts, if every batch takes that many.
func (s *starts) choose(run *Run, count int) (chosen []start, err error) {
	fresh, rng := run.Deals(count), run.Rand(startStream, 0)
	freshShare := run.Schedule(s.Fresh, max(s.Fresh, s.FinalFresh))
	listed := s.deals.Len() + len(s.positions)
	inUse := max(1, int(math.Round(float64(listed)*run.Schedule(1-s.Locked, 1))))
	for i := range count {
		next := start{deal: run.spec.NewDeal(), isListed: listed > 0 && rng.Float64() >= freshShare}
		switch pick := rng.IntN(inUse); {
		case !next.isListed:
			fresh.Fill(next.deal, i)
		case pick < s.deals.Len():
			s.deals.Fill(next.deal, pick)
		default:
			if next.deal, err = s.positions[pick-s.deals.Len()].Draw(&rng); err != nil {
				return nil, err
			}
		}
		chosen = append(chosen, next)
	}
	return chosen, nil
}
