package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patience-rl/patience/internal/usage"
)

// Joiner checks that some pieces, given in the order of their deals, make one result.
type Joiner struct {
	// Whole is the identity of the pieces so far, with every digest that any of them has.
	Whole  Identity
	pieces int
	// end is where the last of their jobs ends.
	end int64
}

// Add takes a piece, and the range of all shards of the job that made it, or the
// zero Range if it does not say. Jobs may follow one another, if each is whole.
func (j *Joiner) Add(name string, piece Identity, job Range) error {
	own, whole := piece.Deals.Range, &j.Whole
	if j.pieces == 0 {
		*whole = piece
		whole.Agents, whole.Deals.Count = slices.Clone(piece.Agents), 0
	} else {
		whole.Deals.Digest = "" // the range and ListDigest still tell the deals
		piece.Deals.Range = whole.Deals.Range
		if err := CheckSibling(name, piece, *whole); err != nil {
			return fmt.Errorf("%w; merge the shards of one job", err)
		}
	}
	switch next := whole.Deals.End(); {
	case job.Count > 0 && job.Start < whole.Deals.Start:
		return missing(job.Start, whole.Deals.Start)
	case own.Start > next:
		return missing(next, own.Start)
	case own.Start < next:
		return usage.Mismatchf("%s begins at deal %d, want %d: a shard is doubled or out of order", name, own.Start, next)
	}
	j.pieces++
	j.end = max(j.end, job.End())
	whole.Deals.Count += own.Count
	whole.Deals.ListDigest = cmp.Or(whole.Deals.ListDigest, piece.Deals.ListDigest)
	for i, agent := range piece.Agents {
		whole.Agents[i].Digest = cmp.Or(whole.Agents[i].Digest, agent.Digest)
	}
	return nil
}

// Check returns an error if the pieces so far end before their job does.
func (j *Joiner) Check() error {
	if next := j.Whole.Deals.End(); next < j.end {
		return missing(next, j.end)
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
