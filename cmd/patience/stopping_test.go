package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/train/runs"
)

// runLine runs a command line in this process, with OUT and SHARDS standing for folders.
func runLine(line, out, shards string) error {
	app := newApp()
	app.Writer, app.ErrWriter = io.Discard, io.Discard
	words := strings.Fields(strings.NewReplacer("OUT", out, "SHARDS", shards).Replace("patience " + line))
	return app.Run(must.Get(tidy(words)))
}

// resultIn returns a folder's files as a reader finds them, but for those that hold times.
func resultIn(dir string, withHidden bool) map[string]string {
	must.Get(0, output.Settle(dir))
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir() || path[0] == '.' && !withHidden:
		case slices.Contains([]string{runs.MetricsFile, runs.EventsFile, runs.CheckpointFile}, path):
			files[path] = "present"
		default:
			files[path] = string(must.Get(os.ReadFile(filepath.Join(dir, path))))
		}
		return nil
	})
	return files
}

// stoppedAt runs a command whose n-th change to the disk fails. After a sudden
// end no later one happens either, not even tidying up. It reports whether it came that far.
func stoppedAt(n int64, sudden bool, run func()) bool {
	var changes atomic.Int64
	output.Intercept = func(change func() error) error {
		if count := changes.Add(1); count == n || sudden && count > n {
			return errors.New("no space left on device")
		}
		return change()
	}
	defer func() { output.Intercept = nil }()
	run()
	return changes.Load() >= n
}

type stoppable struct {
	// old writes the result that is to be replaced, and new the one that is stopped.
	old, new string
	// unfinished, if set, reports whether a result is a sound beginning of the new one.
	unfinished func(got, want map[string]string) bool
}

func TestAStopAtAnyFileOperationLosesNothing(t *testing.T) {
	shards := t.TempDir()
	for i := range 2 {
		must.Get(0, runLine(fmt.Sprintf("eval --game metro --agent random --episodes 4 --shard %d/2 --out SHARDS/%d", i, i), "", shards))
	}
	for name, c := range map[string]stoppable{
		"eval":  {old: "eval --game metro --agent advice --episodes 3 --out OUT", new: "eval --game metro --agent random --episodes 4 --out OUT"},
		"merge": {old: "eval --game metro --agent advice --episodes 3 --out OUT", new: "merge SHARDS/0 SHARDS/1 --out OUT"},
		"solve": {old: "solve --game metro --episodes 1 --out OUT/v", new: "solve --game metro --episodes 2 --max-states 50 --out OUT/v"},
		"export": {
			old: "export --game metro --agent advice --episodes 3 --out OUT", new: "export --game metro --agent random --episodes 4 --out OUT",
			unfinished: func(got, want map[string]string) bool { // it lacks only its card
				got["README.md"] = want["README.md"]
				return maps.Equal(got, want)
			},
		},
	} {
		t.Run(name, func(t *testing.T) { c.stopInEveryWay(t, shards) })
	}
}

func TestAStopAtAnyFileOperationOfTrainingLosesNothing(t *testing.T) {
	needTorch(t)
	t.Parallel() // the others that are parallel write only from processes of their own
	const train = "train ppo --game metro --steps 100 --games 2 --hidden 16 --eval-episodes 2 --threads 1 --out OUT"
	stoppable{
		old: train + " --seed 1", new: train,
		unfinished: func(got, want map[string]string) bool {
			return len(got) == len(want) && got[runs.RecordFile] == want[runs.RecordFile] && strings.Contains(got[runs.PolicyFile], `\"seed\":0`)
		},
	}.stopInEveryWay(t, "")
}

func (c stoppable) stopInEveryWay(t *testing.T, shards string) {
	for _, forced := range []bool{false, true} {
		for _, sudden := range []bool{false, true} {
			c.stopEverywhere(t, shards, forced, sudden)
		}
	}
}

func (c stoppable) stopEverywhere(t *testing.T, shards string, forced, sudden bool) {
	oldDir, newDir, line := t.TempDir(), t.TempDir(), c.new
	if forced {
		must.Get(0, runLine(c.old, oldDir, shards))
		line += " --force"
	}
	must.Get(0, runLine(c.new, newDir, shards))
	old, want := resultIn(oldDir, true), resultIn(newDir, true)
	for n := int64(1); ; n++ {
		dir := filepath.Join(t.TempDir(), "out")
		if forced {
			must.Get(0, os.CopyFS(dir, os.DirFS(oldDir)))
		}
		var stopErr error
		if !stoppedAt(n, sudden, func() { stopErr = runLine(line, dir, shards) }) {
			if n < 10 {
				t.Fatalf("%s made only %d changes to the disk", line, n)
			}
			return
		}
		where := fmt.Sprintf("%s, stopped at change %d (sudden: %v) with %v", line, n, sudden, stopErr)
		got := resultIn(dir, false)
		isOld, isNew := maps.Equal(got, old), maps.Equal(got, want)
		if !isNew && (stopErr == nil || !isOld && (c.unfinished == nil || !c.unfinished(maps.Clone(got), want))) {
			t.Fatalf("%s: it left %v, which is neither result", where, slices.Sorted(maps.Keys(got)))
		}
		again := c.new + " --resume"
		if isMerge := strings.HasPrefix(line, "merge"); isOld && (forced || isMerge) {
			again = line
		} else if isMerge {
			again = c.new + " --force"
		}
		if err := runLine(again, dir, shards); err != nil || !maps.Equal(resultIn(dir, true), want) {
			t.Fatalf("%s: then %s gave %v, and left %v", where, again, err, slices.Sorted(maps.Keys(resultIn(dir, true))))
		}
	}
}
