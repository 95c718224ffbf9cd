package result

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/usage"
)

func targetIn(dir string, seed uint64) Target {
	return Target{
		Dir: dir, Name: "sum", Noun: "a sum", Files: func() []string { return []string{"sum"} },
		Identify: func() (Identity, error) { return Identity{Seed: seed}, nil },
		Stored: func() (Identity, error) {
			return Identity{Seed: uint64(must.Get(os.ReadFile(filepath.Join(dir, "sum")))[0])}, nil
		},
	}
}

// leave makes a folder with a finished result, unfinished work or both, each of that seed unless it is 0.
func leave(t *testing.T, finished, unfinished uint64) string {
	dir := t.TempDir()
	if finished != 0 {
		must.Get(0, os.WriteFile(filepath.Join(dir, "sum"), []byte{byte(finished)}, 0o666))
	}
	if unfinished != 0 {
		target := targetIn(dir, unfinished)
		target.Force = finished != 0
		work := must.Get(Open(t.Context(), target))
		must.Get(0, OpenJournal[int](work, "terms").Add(Key{}, new(7)))
		work.Close()
	}
	return dir
}

func TestOneRuleRefusesResumesOrReplaces(t *testing.T) {
	for _, c := range []struct {
		finished, unfinished uint64
		flags, want          string
	}{
		{0, 0, "", "new"}, {0, 0, "resume", "new"}, {0, 0, "force", "new"}, {0, 0, "resume force", "bad input"},
		{1, 0, "", "the output exists"}, {1, 0, "resume", "finished"}, {2, 0, "resume", "mismatch"}, {2, 0, "force", "new"},
		{0, 1, "", "the output exists"}, {0, 1, "resume", "resumed"}, {0, 2, "resume", "mismatch"}, {0, 1, "force", "new"},
		{2, 1, "resume", "resumed"}, {1, 2, "resume", "mismatch"},
	} {
		dir := leave(t, c.finished, c.unfinished)
		target := targetIn(dir, 1)
		target.Resume, target.Force = strings.Contains(c.flags, "resume"), strings.Contains(c.flags, "force")
		got := "new"
		work, err := Open(t.Context(), target)
		for _, kind := range []error{usage.ErrBadInput, usage.ErrExists, usage.ErrMismatch} {
			if errors.Is(err, kind) {
				got = kind.Error()
			}
		}
		if err == nil {
			if term := 0; OpenJournal[int](work, "terms").Take(Key{}, &term) && term == 7 && work.Resumed {
				got = "resumed"
			} else if work.Finished {
				got = "finished"
			}
			work.Close()
		}
		if got != c.want {
			t.Errorf("%+v: got %s, with %v", c, got, err)
		}
		if _, err := os.Stat(filepath.Join(dir, "sum")); c.finished != 0 && err != nil {
			t.Errorf("%+v: the old result is gone", c)
		}
		if got != "new" && c.unfinished != 0 && !hasJournal(filepath.Join(dir, ".unfinished-sum")) {
			t.Errorf("%+v: the unfinished work is gone", c)
		}
	}
}

func TestAJournalCutAnywhereKeepsItsWholeFrames(t *testing.T) {
	target := targetIn(t.TempDir(), 1)
	target.Resume = true
	add := func(deals ...int64) {
		work := must.Get(Open(t.Context(), target))
		defer work.Close()
		journal := OpenJournal[int64](work, "terms")
		for _, deal := range deals {
			must.Get(0, journal.Add(Key{Deal: deal}, new(10*deal)))
			must.Get(0, journal.Flush())
		}
	}
	path := filepath.Join(target.Dir, ".unfinished-sum", "journal-terms")
	add(2)
	first := len(must.Get(os.ReadFile(path)))
	add(3)
	both := must.Get(os.ReadFile(path))
	for length := first; length <= len(both); length++ {
		must.Get(0, os.WriteFile(path, both[:length], 0o666))
		add(1)
		work := must.Get(Open(t.Context(), target))
		journal := OpenJournal[int64](work, "terms")
		for deal, want := range []bool{false, true, true, length == len(both)} {
			var term int64
			if found := journal.Take(Key{Deal: int64(deal)}, &term); found != want || found && term != int64(10*deal) {
				t.Fatalf("cut to %d bytes, deal %d gives %d, %v", length, deal, term, found)
			}
		}
		work.Close()
	}
}

func TestShardsMustMakeWholeJobs(t *testing.T) {
	type piece struct{ own, job Range }
	job, later := Range{0, 9}, Range{9, 3}
	a, b, c := piece{Range{0, 3}, job}, piece{Range{3, 3}, job}, piece{Range{6, 3}, job}
	for want, pieces := range map[string][]piece{
		"":                         {a, b, c, {later, later}},
		"deals 0 to 2 are missing": {b, c},
		"deals 3 to 5 are missing": {a, c},
		"deals 6 to 8 are missing": {a, b},
		"deals 3 to 8 are missing": {a, {later, later}},
		"deals 9 to 9 are missing": {a, b, c, {Range{10, 2}, later}},
		"doubled":                  {a, a},
		"deals 5 to 8 are missing": {{own: Range{0, 3}}, {Range{3, 2}, job}},
	} {
		var joiner Joiner
		var err error
		for i := 0; i < len(pieces) && err == nil; i++ {
			err = joiner.Add("a piece", Identity{Deals: Deals{Range: pieces[i].own}}, pieces[i].job)
		}
		if err == nil {
			err = joiner.Check()
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
