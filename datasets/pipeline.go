package datasets

import (
	"cmp"
	"context"
	"time"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
)

const (
	// maxEncoders bounds the memory on a large machine: one disk keeps up with no more.
	maxEncoders = 16
	// saveInterval bounds the work that a killed export loses.
	saveInterval = 5 * time.Minute
)

// pipeline plays a shard's deals, cuts the records into blocks, has those
// encoded, and writes them in order.
type pipeline struct {
	config *Config
	shard  *shardWriter
	deals  env.Deals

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
	return &pipeline{
		config: config, shard: shard, deals: config.Deals.Shard(shard.manifest.Shard, shard.manifest.Shards),
		cores: make(chan struct{}, parallel.Workers(config.Workers)), saved: time.Now(),
	}
}

func (p *pipeline) run(ctx context.Context) error {
	first := p.shard.manifest.Episodes
	p.config.Progress(first)
	job := parallel.Job[[]record]{Count: p.deals.Len() - first, Workers: p.config.Workers, Ahead: 8}
	job.NewWorker = func() func(low, high int) ([]record, error) {
		recorder := newRecorder(p.config, p.deals)
		return func(low, high int) ([]record, error) {
			p.cores <- struct{}{}
			defer func() { <-p.cores }()
			return recorder.play(ctx, first+low, first+high)
		}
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

func (p *pipeline) add(records []record) error {
	blockSteps := p.shard.manifest.blockSteps()
	for _, played := range records {
		p.records, p.steps = append(p.records, played), p.steps+len(played.choices)
		if p.steps >= blockSteps {
			if err := p.startBlock(); err != nil {
				return err
			}
		}
	}
	p.config.Progress(records[len(records)-1].index + 1)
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
	p.idle, p.pending, p.records, p.steps = p.idle[1:], append(p.pending, next), make([]record, 0, len(records)*9/8), 0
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
	p.idle, p.pending = append(p.idle, oldest.encoder), p.pending[1:]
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
