package eval

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

// Outputs says what to save of an evaluation. Each path may be empty.
type Outputs struct {
	// Out is the folder for SavedFile and GamesFile. Until the evaluation ends, its finished games are kept there.
	Out string
	// Trace is a file with a Playthrough on each line.
	Trace string
	// Differences is a list of the deals that the players did not all win alike.
	Differences string
	// Resume keeps what is there already, if it is this evaluation's, and does
	// the rest. Force replaces it, once the new files are whole.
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

// target is the place of a saved evaluation.
func (o Outputs) target() result.Target {
	return result.Target{
		Dir: o.Out, Name: "evaluation", Noun: "an evaluation", Resume: o.Resume, Force: o.Force, Note: o.Note,
		Files: func() []string { return []string{SavedFile, GamesFile} },
	}
}

// RunAndSave is Run, with the files of outputs. It refuses any that it could
// not write before it plays a game. If it fails only in saving, it returns the
// result beside the error.
func RunAndSave(ctx context.Context, config Config, outputs Outputs) (*Result, error) {
	e, err := newEvaluation(config)
	if err != nil {
		return nil, err
	}
	s := &saver{Outputs: outputs, evaluation: e}
	defer s.close()
	if err := s.open(ctx); err != nil {
		return nil, err
	}
	// A trace or a list is known to be this evaluation's only by making it again.
	if s.finished != nil && s.trace == nil && s.differences == nil {
		return s.finished.withOutcomes(s.Out)
	}
	r, err := e.run(ctx)
	if err != nil {
		return nil, err
	}
	return r, s.commit(r)
}

type saver struct {
	Outputs
	*evaluation
	trace, differences *output.Single
	// finished is the evaluation in Out, if that is to stay.
	finished *Saved
}

// open locks every output.
func (s *saver) open(ctx context.Context) (err error) {
	if s.Differences != "" && len(s.Players) < 2 {
		return usage.Errorf("`differences` compares agents; give at least two")
	}
	if err := result.CheckChoice(s.Resume, s.Force); err != nil {
		return err
	}
	if err := output.CheckApart(s.Paths(), nil); err != nil {
		return err
	}
	if s.trace, err = s.openFile("trace", s.Trace); err != nil {
		return err
	}
	if s.differences, err = s.openFile("differences", s.Differences); err != nil {
		return err
	}
	if s.Out != "" {
		if err := s.openFolder(ctx); err != nil {
			return err
		}
	}
	if s.trace == nil {
		return nil
	}
	lines, record := json.NewEncoder(s.trace), s.Record
	s.Record = func(game *Playthrough) error {
		if err := lines.Encode(game); err != nil || record == nil {
			return err
		}
		return record(game)
	}
	_, err = s.identify(ctx)
	return err
}

func (s *saver) openFile(setting, path string) (*output.Single, error) {
	if path == "" {
		return nil, nil
	}
	return output.CreateFor(setting, path, s.Force || s.Resume, s.Note)
}

func (s *saver) openFolder(ctx context.Context) (err error) {
	target := s.target()
	target.IsShard = s.Shards > 1
	target.Identify = func() (result.Identity, error) { return s.identify(ctx) }
	target.Stored = func() (_ result.Identity, err error) {
		if s.finished, err = Load(s.Out); err != nil {
			return result.Identity{}, err
		}
		return s.finished.Identity(), nil
	}
	work, err := result.Open(ctx, target)
	if err != nil {
		return err
	}
	if work.Finished {
		work.Close()
		return s.confirmFinished(ctx)
	}
	s.work, s.Force = work, work.Replaces
	s.games, err = newGamesWriter(work.Stage, s.Game.Spec().ID)
	return err
}

// identify gives every player a digest, and says what the evaluation is of.
func (e *evaluation) identify(ctx context.Context) (id result.Identity, err error) {
	id = result.Identity{
		Game: result.Rules(e.Game.Spec().ID), Deals: identityOf(e.starts, e.Deals.Digest()), Seed: e.Seed,
		Agents: make([]result.Agent, len(e.Players)), Settings: settingsOf(e.starts, e.Repeats, e.SolveStates, e.Agreement, e.luckDigest()),
	}
	for i := 0; i < len(e.Players) && err == nil; i++ {
		id.Agents[i], err = e.Players[i].Identify(ctx, e.Game)
	}
	return id, err
}

// confirmFinished asks each player about its games among the stored examples.
func (s *saver) confirmFinished(ctx context.Context) error {
	for index, player := range s.Players {
		var stored []agents.Episode
		for _, games := range s.finished.Examples {
			if index < len(games) {
				stored = append(stored, agents.Episode{Number: games[index].Episode, Actions: games[index].Actions})
			}
		}
		if err := player.Confirm(ctx, s.Game, s.Deals, s.finished.Identity(), index, stored); err != nil {
			return err
		}
	}
	return nil
}

// commit puts the folder in place last, so that once it is there, everything is.
func (s *saver) commit(r *Result) error {
	if s.differences != nil {
		spec := s.Game.Spec()
		for i := range r.Differing() {
			_, _ = fmt.Fprintln(s.differences, s.Deals.Text(s.Game, spec, i)) // Commit reports the error
		}
	}
	if err := s.commitFile("trace", s.Trace, s.trace); err != nil {
		return err
	}
	if err := s.commitFile("differences", s.Differences, s.differences); err != nil || s.work == nil {
		return err
	}
	return s.toSave(r).publish(s.work, s.games)
}

func (s *saver) commitFile(setting, path string, file *output.Single) error {
	if file == nil {
		return nil
	}
	if !s.Force && file.Differs() {
		return usage.Existsf("`%s`: %s exists, and is not this evaluation's; choose another name, or remove it", setting, path)
	}
	return file.Commit()
}

// close goes backwards, as a later output may lie in a folder that an earlier one made.
func (s *saver) close() {
	s.work.Close()
	s.differences.Discard()
	s.trace.Discard()
}
