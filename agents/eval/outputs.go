package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/patience-rl/patience/internal/identity"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/usage"
)

// Outputs says what to save of an evaluation. Each path may be empty.
type Outputs struct {
	// Out is the folder for SavedFile and GamesFile.
	Out string
	// Trace is a file with a Playthrough on each line.
	Trace string
	// Differences is a list of the deals that the players did not all win alike.
	Differences string
	// Resume accepts results that are there already, if they are this
	// evaluation's. Force replaces them, once the new ones are whole.
	Resume, Force bool
	// Note, if set, gets remarks that are not errors.
	Note func(string)
}

// Paths returns each file that will be written, by the setting that names it.
func (o Outputs) Paths() map[string][]string {
	paths := map[string][]string{"trace": {o.Trace}, "differences": {o.Differences}}
	if o.Out != "" {
		paths["out"] = []string{filepath.Join(o.Out, SavedFile), filepath.Join(o.Out, GamesFile)}
	}
	return paths
}

// RunAndSave is Run, with the files of outputs. It refuses any that it could
// not write before it plays a game. If it fails only in saving, it returns the
// result beside the error.
func RunAndSave(ctx context.Context, config Config, outputs Outputs) (*Result, error) {
	if err := cmp.Or(config.check(), output.CheckApart(outputs.Paths(), nil)); err != nil {
		return nil, err
	}
	s := &saver{Outputs: outputs, config: &config}
	defer s.close()
	finished, err := s.open()
	if err != nil {
		return nil, err
	}
	// A trace or a list is known to be this evaluation's only by making it again.
	if finished != nil && s.trace == nil && s.differences == nil {
		return &Result{Report: finished.Report}, nil
	}
	result, err := Run(ctx, config)
	if err != nil {
		return nil, err
	}
	return result, s.commit(result)
}

type saver struct {
	Outputs
	config             *Config
	trace, differences *output.Single
	stage              *output.Stage
	games              *gamesWriter
}

// open locks every output, and returns the evaluation in Out if that is to be kept.
func (s *saver) open() (finished *Saved, err error) {
	if s.Differences != "" && len(s.config.Players) < 2 {
		return nil, usage.Errorf("`differences` compares agents; give at least two")
	}
	if s.Out != "" {
		if finished, err = s.openFolder(); err != nil {
			return nil, err
		}
	}
	if s.trace, err = s.openFile("trace", s.Trace); err != nil {
		return nil, err
	}
	if s.trace != nil {
		lines, record := json.NewEncoder(s.trace), s.config.Record
		s.config.Record = func(game *Playthrough) error {
			if err := lines.Encode(game); err != nil || record == nil {
				return err
			}
			return record(game)
		}
	}
	s.differences, err = s.openFile("differences", s.Differences)
	return finished, err
}

func (s *saver) openFile(setting, path string) (*output.Single, error) {
	if path == "" {
		return nil, nil
	}
	return output.CreateFor(setting, path, s.Force || s.Resume, s.Note)
}

func (s *saver) openFolder() (finished *Saved, err error) {
	if s.stage, err = output.Begin(s.Out, stageName, s.Note); err != nil {
		return nil, fmt.Errorf("`out`: %w", err)
	}
	switch {
	case s.Force:
	case output.Exists(filepath.Join(s.Out, SavedFile)) && s.Resume:
		return s.loadSame()
	case output.Exists(filepath.Join(s.Out, SavedFile)):
		return nil, usage.Existsf("`out`: %s already holds an evaluation; give `resume` to keep it, or `force` to replace it", s.Out)
	case output.Exists(filepath.Join(s.Out, GamesFile)):
		return nil, usage.Existsf("`out`: %s already holds a %s; choose another folder, or give `force` to replace it", s.Out, GamesFile)
	}
	spec := s.config.Game.Spec()
	if s.games, err = newGamesWriter(s.stage, spec.ID); err != nil {
		return nil, err
	}
	deal := spec.NewDeal()
	s.config.saveGames = func(player, repeat int, games []playedGame) (err error) {
		for i := 0; i < len(games) && err == nil; i++ {
			game := &games[i]
			s.config.Deals.Fill(deal, game.Index)
			err = s.games.add(gameRow{
				agent: s.config.Players[player].Name, episode: game.Number, repeat: repeat, deal: spec.FormatDeal(deal),
				won: game.Won(), steps: game.Steps, cardsPlaced: game.Placed, endReason: game.Status.String(),
			})
		}
		return err
	}
	return nil, nil
}

func (s *saver) loadSame() (*Saved, error) {
	saved, err := Load(s.Out)
	if err != nil {
		return nil, err
	}
	comparer := identity.Comparer{Note: s.Note}
	if err := comparer.Check("the evaluation in "+s.Out, saved.identity(), s.config.identity()); err != nil {
		return nil, fmt.Errorf("`resume`: %w; choose another `out`, or give `force`", err)
	}
	return saved, nil
}

// commit puts the folder in place last, so that once it is there, everything is.
func (s *saver) commit(result *Result) error {
	if s.differences != nil {
		r := newReplayer(s.config.Game, s.config.Deals)
		for i := range result.Differing() {
			_, _ = fmt.Fprintln(s.differences, r.spec.FormatDeal(r.dealOf(i))) // Commit reports the error
		}
	}
	if s.games != nil {
		if err := s.games.close(); err != nil {
			return err
		}
	}
	if err := s.commitFile("trace", s.Trace, s.trace); err != nil {
		return err
	}
	if err := s.commitFile("differences", s.Differences, s.differences); err != nil || s.games == nil {
		return err
	}
	return result.toSave(s.config).publish(s.stage, GamesFile)
}

func (s *saver) commitFile(setting, path string, file *output.Single) error {
	if file == nil {
		return nil
	}
	if !s.Force && file.Differs() {
		return usage.Existsf("`%s`: %s exists, and is not this evaluation's; choose another name, or give `force` to replace it", setting, path)
	}
	return file.Commit()
}

func (s *saver) close() {
	s.differences.Discard()
	s.trace.Discard()
	if s.games != nil {
		s.games.output.Abandon()
	}
	if s.stage != nil {
		s.stage.Close()
	}
}
