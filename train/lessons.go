package train

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
)

// lesson is one game of a dataset. It keeps its memory from batch to batch.
type lesson struct {
	deal   env.Deal
	steps  []lessonStep
	values []float32 // the steps' action values, end to end

	examples []example
	store    featureStore
}

type lessonStep struct {
	action int // its place among the legal actions
	values []float32
	// toCome is the reward from this step on.
	toCome float64
}

// example is a step with a choice, as the network sees it.
type example struct {
	lessonStep
	features env.Features
}

// lessonReader streams a dataset's games, round and round.
type lessonReader struct {
	data *datasets.Dataset
	game env.Game
	next int // the place in data of the game to read

	pull func() (*datasets.Position, error, bool)
	stop func()
}

func (r *lessonReader) read(l *lesson) error {
	if r.pull == nil {
		r.pull, r.stop = iter.Pull2(r.data.Slice(r.next, r.data.Len()).Replay(r.game))
	}
	l.steps, l.values = l.steps[:0], l.values[:0]
	for earned := 0.0; ; {
		position, err, more := r.pull()
		if err != nil {
			return err
		} else if !more {
			return fmt.Errorf("the dataset ends within episode %d", r.data.Number(r.next))
		}
		episode, step := position.Episode, position.Step
		l.steps = append(l.steps, lessonStep{slices.Index(step.Legal, step.Action), keep(&l.values, step.Values), episode.TotalReward - earned})
		if earned += step.Reward; len(l.steps) < episode.Steps {
			continue
		}
		l.deal, err = r.game.Spec().ParseDeal(episode.Deal)
		if r.next = (r.next + 1) % r.data.Len(); r.next == 0 {
			r.close()
		}
		return err
	}
}

func (r *lessonReader) close() {
	if r.pull != nil {
		r.stop()
		r.pull = nil
	}
}

// study plays a lesson again to work out its features. That costs far more
// than reading does, so it is left to the workers.
func (p *player) study(l *lesson, target string) error {
	l.examples = l.examples[:0]
	l.store.all.Reset()
	if err := p.state.Reset(l.deal); err != nil {
		return err
	}
	for _, step := range l.steps {
		if target == "actions" {
			step.values = nil
		}
		if p.legal = p.state.Legal(p.legal[:0]); (target != "values" || len(step.values) > 0) && p.hasChoice() {
			l.examples = append(l.examples, example{step, l.store.keep(&p.features)})
		}
		if _, err := p.state.Apply(p.legal[step.action]); err != nil {
			return err
		}
	}
	return nil
}

// describeData names a dataset by its contents, and by no path.
func describeData(data *datasets.Dataset) string {
	digest := sha256.New()
	for _, manifest := range data.Manifests {
		for _, file := range manifest.Files {
			digest.Write([]byte(file.SHA256))
		}
	}
	name, _, _ := strings.Cut(data.Agent, ":")
	return fmt.Sprintf("%d games of %s, digest %x", data.Len(), filepath.Base(name), digest.Sum(nil)[:8])
}
