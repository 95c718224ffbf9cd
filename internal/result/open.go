package result

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/usage"
)

// Target is the place of a result, and what to do if one is there.
type Target struct {
	// Dir is its folder. Name tells it from others there, and names its stage.
	Dir, Name string
	// Noun is what messages call it, as in "an evaluation".
	Noun string
	// Files returns the files in Dir that make up such a result. They need not exist.
	Files func() []string
	// Kept names the staged files that are work to resume, beside any journal.
	Kept []string

	// Resume goes on with the same result. Force replaces any, once the new one is whole.
	Resume, Force bool
	// Wait waits for another process that is writing the result, as a scheduler's retry must.
	Wait bool
	// Note, if set, gets remarks that are not errors.
	Note func(string)

	// Identify says what the new result is of. It may be slow, so it is called only if the place is free.
	Identify func() (Identity, error)
	// Stored says what the result in Files is of. It is nil for one that cannot be resumed.
	Stored func() (Identity, error)
	// Adopt, if set, turns what an earlier release staged into a claim and a journal.
	Adopt func(*Work) error
}

// Work is a result that this process is writing.
type Work struct {
	*output.Stage
	// Claim is what the work is of. If that is Finished or Resumed, it is as it was stored.
	Claim
	// Finished says that the result is there already, and Resumed that some of it is staged.
	Finished, Resumed bool

	target    Target
	journals  []interface{ close(keep bool) }
	published bool
}

// Claim is staged first, so that a later process knows whose work it finds.
type Claim struct {
	Identity Identity `json:"identity"`
	// Replaces says that the work was forced, which lasts when it is resumed.
	Replaces bool `json:"replaces"`
}

const claimName = "claim.json"

// Open locks a result's place, and decides what becomes of all that is there. Defer Close.
func Open(ctx context.Context, target Target) (*Work, error) {
	if target.Resume && target.Force {
		return nil, usage.Errorf("`resume` keeps what `force` replaces; give one of them")
	}
	if target.Note == nil {
		target.Note = func(string) {}
	}
	stage, err := target.lock(ctx)
	if err != nil {
		return nil, err
	}
	w := &Work{Stage: stage, target: target}
	if err := w.admit(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

func (t *Target) lock(ctx context.Context) (*output.Stage, error) {
	const pause, quietTries = 20 * time.Millisecond, 10
	for tries := 0; ; tries++ {
		stage, err := output.Begin(t.Dir, t.Name, t.Note)
		if !t.Wait || !errors.Is(err, output.ErrBusy) {
			return stage, err
		}
		if tries == quietTries {
			t.Note("waiting for another process that is writing to " + output.StagePath(t.Dir, t.Name))
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
	}
}

func (w *Work) admit() error {
	t := &w.target
	if t.Adopt != nil && t.Resume {
		if err := t.Adopt(w); err != nil {
			return err
		}
	}
	hasWork, hasResult := w.hasWork(), len(w.existing()) > 0
	if !t.Resume && !t.Force && (hasWork || hasResult) {
		return t.refuse(hasWork)
	}
	id, err := t.Identify()
	if err != nil {
		return err
	}
	earlier, isClaimed := readClaim(t.Dir, t.Name)
	switch {
	case t.Force:
	case hasWork && isClaimed:
		w.Claim, w.Resumed = earlier, true
		return w.checkSame(id)
	case t.Resume && earlier.Replaces && earlier.Identity.Check("", id) == nil:
		return w.Begin(earlier)
	case hasResult:
		if w.Identity, err = t.Stored(); err != nil {
			return err
		}
		w.Finished = true
		return w.checkSame(id)
	}
	return w.Begin(Claim{Identity: id, Replaces: t.Force})
}

func (t *Target) refuse(isUnfinished bool) error {
	what, mend := t.Noun, "give `resume` to keep it and do the rest, or `force` to replace it"
	if isUnfinished {
		what += " that is unfinished"
	}
	if t.Stored == nil {
		mend = "choose another place, or give `force` to replace it"
	}
	return usage.Existsf("%s already holds %s; %s", t.Dir, what, mend)
}

func (w *Work) checkSame(want Identity) error {
	if err := w.Identity.Check(w.target.Dir, want); err != nil {
		return CannotResume(err)
	}
	return nil
}

// CannotResume adds the mend to an error that says how a stored result differs.
func CannotResume(err error) error {
	return fmt.Errorf("cannot resume: %w; choose another `out`, or give `force`", err)
}

// Begin clears the stage for new work, but for the named files.
func (w *Work) Begin(claim Claim, keep ...string) error {
	if err := w.Clear(keep...); err != nil {
		return err
	}
	w.Claim, w.Finished, w.Resumed = claim, false, false
	text, _ := json.Marshal(claim) // strings and whole numbers always encode
	return w.WriteFile(claimName, text)
}

func readClaim(dir, name string) (claim Claim, found bool) {
	text, err := os.ReadFile(filepath.Join(output.StagePath(dir, name), claimName))
	found = err == nil && json.Unmarshal(text, &claim) == nil
	return claim, found
}

func (w *Work) hasWork() bool {
	isStaged := func(name string) bool { return output.Exists(w.Path(name)) }
	return hasJournal(w.Path(".")) || slices.ContainsFunc(w.target.Kept, isStaged)
}

func (w *Work) existing() []string {
	return slices.DeleteFunc(w.target.Files(), func(name string) bool { return !output.Exists(filepath.Join(w.target.Dir, name)) })
}

// CheckSiblings refuses a folder in which a shard of another result is under
// way, or was left unfinished. Forced work passes over the unfinished ones.
func (w *Work) CheckSiblings(isShard func(name string) bool) error {
	t := &w.target
	for _, name := range output.Stages(t.Dir) {
		claim, isClaimed := readClaim(t.Dir, name)
		if name == t.Name || !isShard(name) || !isClaimed {
			continue
		}
		mismatch := claim.Identity.Check(output.StagePath(t.Dir, name), w.Identity)
		if mismatch == nil {
			continue
		}
		stage, err := output.Begin(t.Dir, name, nil)
		if err != nil {
			return fmt.Errorf("%w, and another process is writing it; choose another `out`", mismatch)
		}
		stage.Keep = !w.Replaces && hasJournal(stage.Path("."))
		stage.Close()
		if stage.Keep {
			return fmt.Errorf("%w, and is unfinished; choose another `out`, or give `force`", mismatch)
		}
	}
	return nil
}

// Finish puts the staged files in their places, in the order given, and removes the rest of the old result.
func (w *Work) Finish(staged []string, alsoOld ...string) error {
	err := w.Publish(staged, slices.Concat(w.existing(), alsoOld)...)
	w.published = err == nil
	return err
}

// Close gives up the place. Work that is not finished stays in its stage, to be resumed.
func (w *Work) Close() {
	for _, journal := range w.journals {
		journal.close(!w.published)
	}
	w.Keep = !w.published && w.hasWork()
	w.Stage.Close()
}

// Update publishes those of the named files that are staged, for a result that
// lies in its place while it grows. The claim and the kept work go in the same
// step, so a later Open finds the result Finished.
func (w *Work) Update(names []string) error {
	var spent []string
	for _, name := range append([]string{claimName}, w.target.Kept...) {
		spent = append(spent, filepath.Join(output.StagePath("", w.target.Name), name))
	}
	return w.Publish(names, spent...)
}
