package datasets

import (
	"context"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/env/solver"
	"github.com/patience-rl/patience/internal/parallel"
)

// maxEncoders bounds the memory on a large machine: one disk keeps up with no more.
const maxEncoders = 16

// pipeline plays a shard's deals, cuts the records into blocks, has those
// encoded, and writes them in order.
//
// Both stages use all cores. Playing keeps only the agent's choices, in ranges
// as small as a slow agent needs. Encoding retraces them through the rules, in
// blocks as large as compression needs.
type pipeline struct {
	shard *shardWriter
	deals env.Deals

	// cores has a token for each goroutine that is playing or encoding.
	cores chan struct{}
	// busy holds the encoders whose blocks are still to be written, in order.
	busy []*encoder

	records []record
	steps   int // in records
}

func newPipeline(shard *shardWriter) *pipeline {
	m := shard.manifest
	return &pipeline{shard: shard, deals: shard.Deals.Shard(m.Shard, m.Shards), cores: make(chan struct{}, parallel.Workers(shard.Workers))}
}

func (p *pipeline) run(ctx context.Context) error {
	defer func() {
		for _, abandoned := range p.busy {
			<-abandoned.done
		}
	}()
	s := p.shard
	job := agents.Job[[][]Label]{
		Game: s.Game, Player: s.Player, Deals: p.deals, Seed: s.Seed, Workers: s.Workers,
		Detail: agents.KeepEstimates, Cores: p.cores, Journal: s.journal, Consume: p.add,
	}
	finished := 0
	job.Progress = func(games int) {
		finished += games
		s.Progress(finished)
	}
	if s.SolveStates != 0 {
		memory := solver.NewMemory()
		job.NewAnnotator = func(ctx context.Context) agents.Annotator[[][]Label] {
			labeller, _ := newLabeller(ctx, s.SolveStates, s.Game, memory) // newShardWriter made one
			return labeller.label
		}
	}
	if err := job.Run(ctx); err != nil {
		return err
	}
	return p.finish()
}

func (p *pipeline) add(records []record) error {
	blockSteps := p.shard.manifest.blockSteps()
	for _, played := range records {
		p.records = append(p.records, played)
		p.steps += max(len(played.Actions), 1)
		p.shard.manifest.BadReplies += played.BadReplies
		p.shard.manifest.CutOffReplies += played.CutOffReplies
		if p.steps >= blockSteps {
			if err := p.startBlock(); err != nil {
				return err
			}
		}
	}
	return nil
}

// startBlock hands the gathered records to an encoder.
func (p *pipeline) startBlock() error {
	next, err := p.freeEncoder()
	if err != nil {
		return err
	}
	records := p.records
	p.busy = append(p.busy, next)
	p.records, p.steps = make([]record, 0, len(records)*9/8), 0
	go func() {
		p.cores <- struct{}{}
		defer func() { <-p.cores }()
		next.done <- next.encode(records)
	}()
	return nil
}

// freeEncoder makes one more than there are cores, which keeps them busy while a block is written.
func (p *pipeline) freeEncoder() (*encoder, error) {
	if len(p.busy) <= min(cap(p.cores), maxEncoders) {
		return newEncoder(&p.shard.manifest.Header, p.shard.Game, p.deals)
	}
	oldest := p.busy[0]
	return oldest, p.writeOldest()
}

func (p *pipeline) writeOldest() error {
	encoded := <-p.busy[0].done
	p.busy = p.busy[1:]
	if encoded.err != nil {
		return encoded.err
	}
	return p.shard.append(encoded)
}

// finish writes the last blocks.
func (p *pipeline) finish() (err error) {
	if len(p.records) > 0 {
		err = p.startBlock()
	}
	for err == nil && len(p.busy) > 0 {
		err = p.writeOldest()
	}
	if err != nil {
		return err
	}
	return p.shard.closePart()
}
