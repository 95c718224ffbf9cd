//go:build cgo

package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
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
	player agents.Player
	idle   sync.Pool
	notes  []string
	// files is how the files that it was read from stood.
	files []os.FileInfo
}

type asker struct {
	agent    agents.Agent
	view     env.View
	decision agents.Decision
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
	a := &adviser{files: files}
	player, err := catalog.Parse(game, name, func(note string) { a.notes = append(a.notes, note) })
	if err != nil {
		return nil, err
	}
	a.player, a.idle.New = player, func() any { return &asker{agent: player.New(), view: game.NewView()} }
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

// checkAgents loads Agents, and lists their remarks for the user.
func (s *session) checkAgents(args arguments) ([]byte, error) {
	notes := []string{}
	for _, name := range args.Agents {
		a, err := s.adviser(name)
		if err != nil {
			return nil, err
		}
		notes = append(notes, a.notes...)
	}
	return json.Marshal(notes)
}

// act gives the agent Name's choice in each game as an int64, or 0 where the
// game has ended. Its randomness depends on Seed, the deal's number and the
// step, so that asking changes nothing.
func (s *session) act(ctx context.Context, args arguments) ([]byte, error) {
	a, err := s.adviser(args.Name)
	if err != nil {
		return nil, err
	}
	reply := make([]byte, 8*s.Games)
	return reply, parallel.Ranges(ctx, s.Games, s.Workers, 0, func(low, high int) error {
		worker := a.idle.Get().(*asker)
		defer a.idle.Put(worker)
		// Each question is a start, so that no answer rests on an earlier one.
		worker.decision.Start = true
		worker.decision.SetContext(ctx)
		for i := low; i < high; i++ {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if len(s.vector.Legal(i)) == 0 {
				continue
			}
			rng := env.NewRand(args.Seed, uint64(s.vector.Episode(i)), uint64(s.vector.Steps(i)))
			s.vector.State(i).ViewInto(worker.view)
			if err := worker.decision.Ask(worker.agent, worker.view, &rng); err != nil {
				return err
			}
			d := &worker.decision
			binary.NativeEndian.PutUint64(reply[8*i:], uint64(s.spec.Choice(d.Legal, slices.Index(d.Legal, d.Action))))
		}
		return nil
	})
}

// startAct is act as a job, which can be stopped.
func (s *session) startAct(args arguments) ([]byte, error) {
	return s.startJob(func(ctx context.Context, _ *job) ([]byte, error) { return s.act(ctx, args) })
}
