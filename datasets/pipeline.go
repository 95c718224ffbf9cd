package datasets

import (
	"cmp"
	"context"
	"time"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/rollout"
)

const (
	// maxEncoders bounds the memory on a large machine: one disk keeps up with no more.
	maxEncoders = 16
	// saveInterval bounds the work that a killed export loses.
	saveInterval = 5 * time.Minute
)

// pipeline plays a shard's deals, cuts the records into blocks, has those
// encoded, and writes them in order.
//
// Both stages use all cores. Playing keeps only the agent's choices, in ranges
// as small as a slow agent needs. Encoding retraces them through the rules, in
// blocks as large as compression needs.
type pipeline struct {
	config *Config
	shard  *shardWriter
	// deals are those of the shard that are left, after the resumed ones.
	deals env.Deals
	// finished counts the shard's episodes that have been played.
	finished int

	// cores has a token for each goroutine that is playing or encoding.
	cores chan struct{}
	// idle holds the encoders that are not at work.
	idle    []*encoder
	pending []pendingBlock

	records []record
	steps   int // in records
	saved   time.Time
}

type pendingBlock struct {
	encoder *encoder
	done    chan block
}

func newPipeline(config *Config, shard *shardWriter) *pipeline {
	m := shard.manifest
	deals := config.Deals.Shard(m.Shard, m.Shards)
	return &pipeline{
		config: config, shard: shard, deals: deals.Slice(m.Episodes, deals.Len()), finished: m.Episodes,
		cores: make(chan struct{}, parallel.Workers(config.Workers)), saved: time.Now(),
	}
}

func (p *pipeline) run(ctx context.Context) error {
	p.config.Progress(p.finished)
	c, memory := p.config, solver.NewMemory()
	job := rollout.Job[[]record]{Game: c.Game, Player: c.Player, Deals: p.deals, Seed: c.Seed, Workers: c.Workers, Estimates: true, Cores: p.cores}
	job.NewDigester = func(ctx context.Context) func([]rollout.Game) ([]record, error) {
		return p.newRecorder(ctx, memory)
	}
	var writeErr error
	job.Consume = func(records []record) error {
		writeErr = p.add(records)
		return writeErr
	}
	playErr := job.Run(ctx)
	if writeErr == nil {
		writeErr = p.save()
	}
	for _, abandoned := range p.pending {
		<-abandoned.done
	}
	return cmp.Or(writeErr, playErr)
}

// newRecorder returns the function that makes records of one worker's games.
func (p *pipeline) newRecorder(ctx context.Context, memory *solver.Memory) func([]rollout.Game) ([]record, error) {
	labeller, _ := newLabeller(ctx, p.config.SolveStates, p.config.Game, memory) // the manifest's check made one
	deal := p.config.Game.Spec().NewDeal()
	return func(games []rollout.Game) ([]record, error) {
		records := make([]record, 0, len(games))
		for _, game := range games {
			next := record{Game: game}
			if labeller != nil {
				p.deals.Fill(deal, game.Index)
				var err error
				if next.labels, err = labeller.label(deal, game.Actions); err != nil {
					return records, err
				}
			}
			records = append(records, next)
		}
		return records, nil
	}
}

func (p *pipeline) add(records []record) error {
	blockSteps := p.shard.manifest.blockSteps()
	for _, played := range records {
		p.records = append(p.records, played)
		p.steps += len(played.Actions)
		if p.steps >= blockSteps {
			if err := p.startBlock(); err != nil {
				return err
			}
		}
	}
	p.finished += len(records)
	p.config.Progress(p.finished)
	if time.Since(p.saved) > saveInterval {
		return p.save()
	}
	return nil
}

// startBlock hands the gathered records to an encoder.
func (p *pipeline) startBlock() error {
	// One block more than the cores keeps them busy while another is written.
	if len(p.pending) > min(cap(p.cores), maxEncoders) {
		if err := p.writeOldest(); err != nil {
			return err
		}
	}
	if len(p.idle) == 0 {
		encoder, err := newEncoder(&p.shard.manifest.Header, p.config.Game, p.deals)
		if err != nil {
			return err
		}
		p.idle = append(p.idle, encoder)
	}
	next, records := pendingBlock{p.idle[0], make(chan block, 1)}, p.records
	p.idle = p.idle[1:]
	p.pending = append(p.pending, next)
	p.records, p.steps = make([]record, 0, len(records)*9/8), 0
	go func() {
		p.cores <- struct{}{}
		defer func() { <-p.cores }()
		next.done <- next.encoder.encode(records)
	}()
	return nil
}

func (p *pipeline) writeOldest() error {
	oldest := p.pending[0]
	encoded := <-oldest.done
	p.pending = p.pending[1:]
	p.idle = append(p.idle, oldest.encoder)
	if encoded.err != nil {
		return encoded.err
	}
	if err := p.shard.append(encoded); err != nil {
		return err
	}
	if p.shard.part == nil {
		p.saved = time.Now()
	}
	return nil
}

// save puts every episode played so far safely on disk.
func (p *pipeline) save() (err error) {
	if len(p.records) > 0 {
		err = p.startBlock()
	}
	for err == nil && len(p.pending) > 0 {
		err = p.writeOldest()
	}
	if err != nil {
		return err
	}
	p.saved = time.Now()
	return p.shard.closePart()
}
