//go:build torch

package train

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/must"
	"github.com/patience-rl/patience/internal/usage"
)

// watched is a game that notes what its states start from.
type watched struct {
	env.Game
	sync.Mutex
	starts []string
}

type watchedState struct {
	env.State
	game *watched
}

func (g *watched) NewState() env.State { return watchedState{g.Game.NewState(), g} }

func (s watchedState) Reset(deal env.Deal) error {
	s.game.Lock()
	defer s.game.Unlock()
	s.game.starts = append(s.game.starts, s.game.Spec().FormatDeal(deal))
	return s.State.Reset(deal)
}

func writeLines(t *testing.T, lines []string) string {
	path := filepath.Join(t.TempDir(), "starts.txt")
	must.Get(0, os.WriteFile(path, []byte(strings.Join(lines, "\n\n")), 0o666))
	return path
}

func dealTexts(deals env.Deals) (texts []string) {
	deal := metro.Spec().NewDeal()
	for i := range deals.Len() {
		deals.Fill(deal, i)
		texts = append(texts, metro.Spec().FormatDeal(deal))
	}
	return texts
}

func TestACurriculumMixesAndUnlocksItsDeals(t *testing.T) {
	game, config, listed := &watched{Game: metro}, brief(), dealTexts(env.Train.Deals(1e6, 2))
	config.Games, config.Steps, config.EvalEpisodes = 400, 1, 1
	config.Curriculum = Curriculum{Deals: writeLines(t, listed), Fresh: 0.25, Locked: 0.5}
	must.Get(PPO(background, game, config, Options{Out: t.TempDir()}))
	times := map[string]int{}
	for _, start := range game.starts {
		times[start]++
	}
	if first, validation := times[listed[0]], dealTexts(env.Validation.Deals(0, 1))[0]; first < 270 || first > 330 || times[listed[1]] > 0 || times[validation] == 0 {
		t.Errorf("of 400 games, %d are the first deal and %d the locked one; validation played its deal %d times", first, times[listed[1]], times[validation])
	}

	config.Deals = writeLines(t, dealTexts(env.Test.Deals(7, 1)))
	if _, err := PPO(background, metro, config, Options{Out: t.TempDir()}); !usage.Is(err) || !strings.Contains(err.Error(), "holds test deals") {
		t.Errorf("a test deal gave %v", err)
	}
}

func TestARunFromPositionsResumesExactly(t *testing.T) {
	state, view, deal := metro.NewState(), metro.NewView(), metro.Spec().NewDeal()
	var positions []string
	for number := range int64(5) {
		env.Train.Fill(deal, number)
		must.Get(0, state.Reset(deal))
		for range 10 {
			must.Get(state.Apply(state.Legal(nil)[0]))
		}
		state.ViewInto(view)
		positions = append(positions, env.FormatView(metro, view))
	}
	config, whole, broken := brief(), t.TempDir(), t.TempDir()
	config.Curriculum = Curriculum{Positions: writeLines(t, positions), FinalFresh: 1}
	must.Get(PPO(background, metro, config, Options{Out: whole}))
	withInterruptions(t, broken, func(ctx context.Context, o Options) (Status, error) { return PPO(ctx, metro, config, o) })
	sameRuns(t, broken, whole)

	config.Positions = writeLines(t, positions[1:])
	if _, err := PPO(background, metro, config, Options{Out: broken, Resume: true}); !usage.Is(err) || !strings.Contains(err.Error(), "`positions` with digest") {
		t.Errorf("resuming from other positions gave %v", err)
	}
}
