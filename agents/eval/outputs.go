package eval

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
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

func (o Outputs) check(players int) error {
	if o.Differences != "" && players < 2 {
		return usage.Errorf("`differences` compares agents; give at least two")
	}
	return cmp.Or(result.CheckChoice(o.Resume, o.Force), output.CheckApart(o.Paths(), nil))
}

// besideFolder names the outputs that are single files.
var besideFolder = []string{"trace", "differences"}

// RunAndSave is Run, with the files of outputs. It refuses any that it could
// not write before it plays a game. If it fails only in saving, it returns the
// result beside the error.
func RunAndSave(ctx context.Context, config Config, outputs Outputs) (*Result, error) {
	e, err := newEvaluation(config)
	if err = cmp.Or(err, outputs.check(len(config.Players))); err != nil {
		return nil, err
	}
	files := map[string]*output.Single{}
	for _, setting := range besideFolder {
		path := outputs.Paths()[setting][0]
		if path == "" {
			continue
		}
		if files[setting], err = output.CreateFor(setting, path, outputs.Force || outputs.Resume, outputs.Note); err != nil {
			return nil, err
		}
		defer files[setting].Discard()
	}
	finished, err := e.openFolder(ctx, outputs)
	defer e.work.Close()
	if err != nil {
		return nil, err
	}
	// A trace or a list is known to be this evaluation's only by making it again.
	if finished != nil && len(files) == 0 {
		return finished.withOutcomes(outputs.Out)
	}
	if trace := files["trace"]; trace != nil {
		if _, err := e.identify(ctx); err != nil {
			return nil, err
		}
		e.Record = writingTo(trace, e.Record)
	}
	r, err := e.run(ctx)
	if err != nil {
		return nil, err
	}
	return r, e.commit(r, outputs, files)
}

// writingTo returns a Record that writes a line of JSON, and then calls the next one, if any.
func writingTo[T any](file io.Writer, next func(*T) error) func(*T) error {
	lines := json.NewEncoder(file)
	return func(value *T) error {
		if err := lines.Encode(value); err != nil || next == nil {
			return err
		}
		return next(value)
	}
}

// openFolder begins the work in outputs.Out, if that is given. It returns the evaluation that is there, if that is to stay.
func (e *evaluation) openFolder(ctx context.Context, outputs Outputs) (finished *Saved, _ error) {
	if outputs.Out == "" {
		return nil, nil
	}
	target := outputs.target()
	target.IsShard = e.Shards > 1
	target.Identify = func() (result.Identity, error) { return e.identify(ctx) }
	target.Stored = func() (_ result.Identity, err error) {
		if finished, err = Load(outputs.Out); err != nil {
			return result.Identity{}, err
		}
		return finished.Identity(), nil
	}
	work, err := result.Open(ctx, target)
	if err != nil {
		return nil, err
	}
	if work.Finished {
		work.Close()
		return finished, e.confirmFinished(ctx, finished)
	}
	e.work = work
	e.games, err = newGamesWriter(work.Stage, e.stored.Game)
	return nil, err
}

// identify gives the deals and every player a digest, and says what the evaluation is of.
func (e *evaluation) identify(ctx context.Context) (result.Identity, error) {
	e.stored.DealsDigest, e.stored.AgentDigests = e.Deals.Digest(), nil
	for i := range e.Players {
		agent, err := e.Players[i].Identify(ctx, e.Game)
		if err != nil {
			return result.Identity{}, err
		}
		e.stored.AgentDigests = append(e.stored.AgentDigests, agent.Digest)
	}
	return e.stored.Identity(), nil
}

// confirmFinished asks each player about its games among the stored examples.
func (e *evaluation) confirmFinished(ctx context.Context, finished *Saved) error {
	for index, player := range e.Players {
		var stored []agents.Episode
		for _, games := range finished.Examples {
			if index < len(games) {
				stored = append(stored, agents.Episode{Number: games[index].Episode, Actions: games[index].Actions})
			}
		}
		if err := player.Confirm(ctx, e.Game, e.Deals, finished.Identity(), index, stored); err != nil {
			return err
		}
	}
	return nil
}

// commit puts the folder in place last, so that once it is there, everything is.
func (e *evaluation) commit(r *Result, outputs Outputs, files map[string]*output.Single) error {
	if list := files["differences"]; list != nil {
		spec := e.Game.Spec()
		for i := range r.Differing() {
			_, _ = fmt.Fprintln(list, e.Deals.Text(e.Game, spec, i)) // Commit reports the error
		}
	}
	isForced := outputs.Force || e.work != nil && e.work.Replaces
	for _, setting := range besideFolder {
		file := files[setting]
		if file == nil {
			continue
		}
		if !isForced && file.Differs() {
			return usage.Existsf("`%s`: %s exists, and is not this evaluation's; choose another name, or remove it", setting, file.Path)
		}
		if err := file.Commit(); err != nil {
			return err
		}
	}
	if e.work == nil {
		return nil
	}
	e.stored.Report, e.stored.Examples = r.Report, e.examples()
	return e.stored.publish(e.work, e.games)
}
