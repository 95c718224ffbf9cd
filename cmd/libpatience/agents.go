//go:build cgo

package main

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/agents/catalog"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
)

// adviser is a built-in player. All sessions share it, so that its weights are loaded only once.
type adviser struct {
	idle  sync.Pool
	notes []string
	// files is how the files that it was read from stood.
	files []os.FileInfo
}

// asker has room for as many questions as its agent takes at once.
type asker struct {
	agent     agents.BatchAgent
	questions []agents.Question
}

func newAsker(game env.Game, agent agents.BatchAgent) *asker {
	a := &asker{agent, make([]agents.Question, max(agent.BatchSize(), 1))}
	for i := range a.questions {
		a.questions[i] = agents.Question{View: game.NewView(), Rand: new(env.Rand), Decision: new(agents.Decision)}
	}
	return a
}

// advisers goes by a game's id and an agent's name. It is emptied when it has maxAdvisers.
var advisers = struct {
	sync.Mutex
	known map[[2]string]*adviser
}{known: map[[2]string]*adviser{}}

const maxAdvisers = 32

func (s *session) adviser(name string) (*adviser, error) {
	files, isSettled := statFiles(catalog.Files(name))
	advisers.Lock()
	defer advisers.Unlock()
	key, game := [2]string{s.spec.ID, name}, s.game
	if known := advisers.known[key]; known != nil && slices.EqualFunc(known.files, files, isUnchanged) {
		return known, nil
	}
	a := &adviser{files: files, notes: []string{}}
	player, err := catalog.Parse(game, name, func(note string) { a.notes = append(a.notes, note) })
	if err != nil {
		return nil, err
	}
	a.idle.New = func() any { return newAsker(game, agents.Batched(player.New())) }
	if len(advisers.known) == maxAdvisers {
		clear(advisers.known)
	}
	if isSettled {
		advisers.known[key] = a
	}
	return a, nil
}

// statFiles also reports whether the files are so old that another change would show in their times.
func statFiles(paths []string) (files []os.FileInfo, isSettled bool) {
	const coarsestClock = 2 * time.Second
	isSettled = true
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, false
		}
		files = append(files, info)
		isSettled = isSettled && time.Since(info.ModTime()).Abs() > coarsestClock
	}
	return files, isSettled
}

func isUnchanged(a, b os.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// checkAgent loads the agent Name, and lists its remarks for the user.
func (s *session) checkAgent(r request) (any, error) {
	a, err := s.adviser(r.Name)
	if err != nil {
		return nil, err
	}
	return a.notes, nil
}

// act gives the agent Name's choice in each game as an int64, or 0 where the
// game has ended. Its randomness depends on Seed, the deal's number and the
// step, so that asking changes nothing.
func (s *session) act(r request) (any, error) {
	a, err := s.adviser(r.Name)
	if err != nil {
		return nil, err
	}
	var playing []int
	for i := range s.Games {
		if len(s.vector.Legal(i)) > 0 {
			playing = append(playing, i)
		}
	}
	first, chunk := a.idle.Get().(*asker), 0
	if len(first.questions) > 1 {
		chunk = len(first.questions)
	}
	a.idle.Put(first)
	choices := make([]int64, s.Games)
	return cast[byte](choices), parallel.Ranges(r.ctx, len(playing), s.Workers, chunk, func(low, high int) error {
		worker := a.idle.Get().(*asker)
		defer a.idle.Put(worker)
		for games := range slices.Chunk(playing[low:high], len(worker.questions)) {
			questions := worker.questions[:len(games)]
			for k, q := range questions {
				s.pose(r.ctx, q, games[k], r.Seed)
			}
			if err := cmp.Or(worker.agent.ActBatch(questions), context.Cause(r.ctx)); err != nil {
				return err
			}
			for k, q := range questions {
				choices[games[k]] = int64(s.spec.Choice(q.Legal, slices.Index(q.Legal, q.Action)))
			}
		}
		return nil
	})
}

// pose makes each question a start, so that no answer rests on an earlier one.
func (s *session) pose(ctx context.Context, q agents.Question, game int, seed uint64) {
	s.vector.State(game).ViewInto(q.View)
	*q.Rand = env.NewRand(seed, uint64(s.vector.Episode(game)), uint64(s.vector.Steps(game)))
	*q.Decision = agents.Decision{Legal: q.View.Legal(q.Legal[:0]), Probs: q.Probs[:0], Values: q.Values[:0], Start: true}
	q.SetContext(ctx)
}
