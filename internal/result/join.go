package result

import (
	"fmt"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

// Joiner checks that some pieces, given in the order of their deals, make one result.
type Joiner struct {
	first *Identity
	// job is the range that the latest piece is a shard of, and next the deal that is to come.
	job  Range
	next int64
}

// Add takes a piece, and the range of all shards of the job that made it. Jobs
// may follow one another, if each is whole.
func (j *Joiner) Add(name string, piece Identity, job Range) error {
	own := piece.Deals.Range
	piece.Deals.Range, piece.Deals.Digest = Range{}, ""
	if j.first == nil {
		j.first, j.job, j.next = &piece, job, job.Start
	} else if err := CheckSibling(name, piece, *j.first); err != nil {
		return fmt.Errorf("%w; merge the shards of one job", err)
	}
	if job != j.job {
		if err := j.Check(); err != nil {
			return err
		}
		if job.Start < j.next {
			return usage.Mismatchf("%s is of a job from deal %d, which overlaps the one before; merge the shards of one job", name, job.Start)
		}
		j.job = job
	}
	switch {
	case own.Start > j.next:
		return missing(j.next, own.Start)
	case own.Start < j.next:
		return usage.Mismatchf("%s begins at deal %d, want %d: a shard is doubled or out of order", name, own.Start, j.next)
	}
	j.next = own.End()
	return nil
}

// Check returns an error if the pieces so far end before their job does.
func (j *Joiner) Check() error {
	if j.next < j.job.End() {
		return missing(j.next, j.job.End())
	}
	return nil
}

func missing(start, end int64) error {
	return usage.Mismatchf("deals %d to %d are missing: a shard is left out, cut short or out of order; give every shard, whole", start, end-1)
}

// CheckSibling is Identity.Check for two stored shards, whose agents cannot be
// asked. Where one has no digest, as in early results, the labels must agree.
func CheckSibling(name string, got, want Identity) error {
	if err := got.Check(name, want); err != nil {
		return err
	}
	for i, a := range got.Agents {
		b := want.Agents[i]
		if (a.Digest == "" || b.Digest == "") && withoutVersion(a.Label) != withoutVersion(b.Label) {
			return usage.Mismatchf("%s has the agent %.200q, not %.200q", name, a.Label, b.Label)
		}
	}
	return nil
}

// withoutVersion gives the label that an agent of version 1 had before there was another.
var withoutVersion = strings.NewReplacer(":version=1,", ":", ":version=1", "", ",version=1", "").Replace
