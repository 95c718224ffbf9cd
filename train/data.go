package train

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patience-rl/patience/datasets"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/usage"
	"github.com/patience-rl/patience/train/runs"
)

// trainingData streams the games of some datasets, evenly mixed, round and
// round. A nil one stands for a run that plays its own games.
type trainingData struct {
	game  env.Game
	parts []*dataPart
	games int
	steps int64
}

// dataPart is one dataset, and how far it has been read in this round.
type dataPart struct {
	*datasets.Dataset
	source runs.Source
	next   int
	// ahead is the next step to read, or nil after the last.
	ahead *datasets.Position
	pull  func() (*datasets.Position, error, bool)
	stop  func()
}

// demonstration is one game of a dataset. It keeps its memory from batch to batch.
type demonstration struct {
	deal    string
	actions []env.Action
	targets []target
	values  arena[float32]

	samples []sample
	store   inputStore
}

// target is what there is to learn from one step.
type target struct {
	action       int // its place among the legal actions
	actionValues []float32
	returnToGo   float64
}

func openData(game env.Game, paths []string) (*trainingData, error) {
	all, err := datasets.OpenAll(paths...)
	if err != nil {
		return nil, usage.Errorf("`data`: %w", err)
	}
	d := &trainingData{game: game}
	for i, dataset := range all {
		digest, err := dataset.Digest()
		if err != nil {
			return nil, err
		}
		part := &dataPart{Dataset: dataset, source: runs.Source{Setting: "data", Path: absolute(paths[i]), Digest: digest}}
		if err := part.checkTrainable(game); err != nil {
			return nil, err
		}
		d.parts = append(d.parts, part)
		d.games += dataset.Len()
		d.steps += dataset.Totals().Steps
	}
	return d, nil
}

// checkTrainable also looks at a list's cards, as an earlier release did not say where they came from.
func (p *dataPart) checkTrainable(game env.Game) error {
	starts, spec := p.Starts(), game.Spec()
	for episode, err := range p.Episodes() {
		if err != nil || p.Split != "" || p.List.Kind != "" || starts.List.HeldOut != "" {
			break
		}
		start, _ := env.ParseStart(game, episode.Deal) // reading the game reports an error
		starts.List.HeldOut = spec.Recognise(start)
	}
	return starts.CheckTrainable("`data`: " + p.source.Path)
}

// checkStart reads the first games, to refuse a wrong dataset before anything is written.
func (p *dataPart) checkStart(game env.Game, needsValues bool) error {
	if p.Totals().Steps == 0 {
		return usage.Errorf("`data`: no game in %s has a step to learn from", p.source.Path)
	}
	for position, err := range p.Slice(0, 1000).Replay(game) {
		if err != nil || !needsValues || len(position.Step.Values) > 0 {
			return err
		}
	}
	return usage.Errorf("`target` values: the first games in %s have no action values; export the search agent's, or use `target` actions", p.source.Path)
}

// nextPart returns the dataset that is furthest behind in this round.
func (d *trainingData) nextPart() *dataPart {
	share := func(p *dataPart) float64 { return (float64(p.next) + 0.5) / float64(p.Len()) }
	behind := d.parts[0]
	for _, part := range d.parts[1:] {
		if share(part) < share(behind) {
			behind = part
		}
	}
	if behind.next == behind.Len() {
		d.seek(0)
		return d.nextPart()
	}
	return behind
}

// seek goes to where so many games have been read.
func (d *trainingData) seek(games int) {
	for _, part := range d.parts {
		if part.pull != nil {
			part.stop()
		}
		part.next, part.pull = 0, nil
	}
	for range games % d.games {
		d.nextPart().next++
	}
}

// read fills in the next game, short of its samples. One that bad replies lost at once has no step.
func (d *trainingData) read(game *demonstration) (err error) {
	part := d.nextPart()
	if part.pull == nil {
		part.pull, part.stop = iter.Pull2(part.Slice(part.next, part.Len()).Replay(d.game))
		part.ahead, err, _ = part.pull()
	}
	number, earned := part.Number(part.next), 0.0
	part.next++
	game.actions, game.targets, game.values = game.actions[:0], game.targets[:0], game.values[:0]
	for err == nil && part.ahead != nil && part.ahead.Episode.Number == number {
		episode, step := part.ahead.Episode, part.ahead.Step
		game.deal = episode.Deal
		game.actions = append(game.actions, step.Action)
		game.targets = append(game.targets, target{slices.Index(step.Legal, step.Action), game.values.keep(step.Values), episode.TotalReward - earned})
		earned += step.Reward
		part.ahead, err, _ = part.pull()
	}
	return err
}

func (d *trainingData) sources() (sources []runs.Source) {
	for _, part := range d.parts {
		sources = append(sources, part.source)
	}
	return sources
}

// describe names the data by its rows, and by no path.
func (d *trainingData) describe() string {
	return d.describeBy(func(part *dataPart) string { return part.source.Digest[:16] })
}

func (d *trainingData) describeBy(digest func(*dataPart) string) string {
	if d == nil {
		return ""
	}
	var texts []string
	for _, part := range d.parts {
		name, _, _ := strings.Cut(part.Agent, ":")
		texts = append(texts, fmt.Sprintf("%d games of %s, digest %s", part.Len(), filepath.Base(name), digest(part)))
	}
	return strings.Join(texts, "; ")
}
