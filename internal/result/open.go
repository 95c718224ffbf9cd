package result

import (
	"cmp"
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
	// Messages call it a Noun, as in "an evaluation", at a Place, which is Dir unless given.
	Noun, Place string
	// Files returns the files in Dir that make up such a result. They need not exist.
	Files func() []string
	// Kept names the staged files that are work to resume, beside any journal.
	Kept []string

	// Resume goes on with the same result. Force replaces any, once the new one is whole.
	Resume, Force bool
	// Wait waits for another process that is writing the result, as a scheduler's retry must.
	Wait bool
	// IsShard says that the result is to be joined with others.
	IsShard bool
	// Note, if set, gets remarks that are not errors.
	Note func(string)

	// Identify says what the new result is of. It may be slow, so it is called only if the place is free.
	Identify func() (Identity, error)
	// Stored says what the result in Files is of. Both are nil for a result that cannot be resumed.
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
	journals  []interface{ close(keep bool) bool }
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
	if err := CheckChoice(target.Resume, target.Force); err != nil {
		return nil, err
	}
	if target.Note == nil {
		target.Note = func(string) {}
	}
	target.Place = cmp.Or(target.Place, target.Dir)
	stage, err := target.lock(ctx)
	if err != nil {
		return nil, fmt.Errorf("`out`: %w", err)
	}
	w := &Work{Stage: stage, target: target}
	if err := w.admit(); err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// CheckChoice refuses to resume and to replace at once.
func CheckChoice(resume, force bool) error {
	if resume && force {
		return usage.Errorf("`resume` keeps what `force` replaces; give one of them")
	}
	return nil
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
	if t.Identify == nil {
		return w.Begin(Claim{})
	}
	id, err := t.Identify()
	if err != nil {
		return err
	}
	if err := t.checkKnown(id.Agents); err != nil {
		return err
	}
	earlier, isClaimed := ReadClaim(t.Dir, t.Name)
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

// checkKnown says before the work begins that nothing will ever be added to it.
func (t *Target) checkKnown(agents []Agent) error {
	for _, agent := range agents {
		if agent.Digest != ByChance {
			continue
		}
		if t.IsShard {
			return usage.Errorf("the agent %.200q plays by chance, so its shards cannot be known to be of one model; %s", agent.Label, VersionAdvice)
		}
		t.Note(fmt.Sprintf("the agent %.200q plays by chance, so this result cannot be resumed or merged; for that, %s", agent.Label, VersionAdvice))
	}
	return nil
}

func (t *Target) refuse(isUnfinished bool) error {
	what, mend := t.Noun, "give `resume` to keep it and do the rest, or `force` to replace it"
	if isUnfinished {
		what += " that is unfinished"
	}
	if t.Stored == nil {
		mend = "choose another place, or give `force` to replace it"
	}
	return usage.Existsf("`out`: %s already holds %s; %s", t.Place, what, mend)
}

func (w *Work) checkSame(want Identity) error {
	if err := w.Identity.Check(w.target.Place, want); err != nil {
		return fmt.Errorf("cannot resume: %w; choose another `out`, or give `force`", err)
	}
	return nil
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

// ReadClaim returns the claim of the result that is staged in dir under that name.
func ReadClaim(dir, name string) (claim Claim, found bool) {
	text, err := os.ReadFile(filepath.Join(output.StagePath(dir, name), claimName))
	found = err == nil && json.Unmarshal(text, &claim) == nil
	return claim, found
}

func (w *Work) hasWork() bool {
	isStaged := func(name string) bool { return output.Exists(w.Path(name)) }
	// A journal without a claim is what tidying up after a finished result left.
	return isStaged(claimName) && hasJournal(w.Path(".")) || slices.ContainsFunc(w.target.Kept, isStaged)
}

func (w *Work) existing() []string {
	return slices.DeleteFunc(w.target.Files(), func(name string) bool { return !output.Exists(filepath.Join(w.target.Dir, name)) })
}

// CheckSiblings refuses a folder in which a shard of another result is under
// way, or was left unfinished. Forced work passes over the unfinished ones.
func (w *Work) CheckSiblings(isShard func(name string) bool) error {
	t := &w.target
	for _, name := range output.Stages(t.Dir) {
		claim, isClaimed := ReadClaim(t.Dir, name)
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

// Close gives up the place, if w is not nil. Work that is not finished stays in its stage, to be resumed.
func (w *Work) Close() {
	if w == nil {
		return
	}
	hasGrown := false
	for _, journal := range w.journals {
		hasGrown = journal.close(!w.published) || hasGrown
	}
	if hasGrown && w.Identity.Check("", w.Identity) == nil {
		w.target.Note("the finished games are kept: the same call with `resume`, and no `force`, goes on from them")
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
