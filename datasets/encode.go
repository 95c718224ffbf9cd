package datasets

import (
	"fmt"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/parallel"
	"github.com/patience-rl/patience/internal/table"
)

// record is what an agent chose in one episode, with each step's labels if they are wanted.
type record = agents.Played[[][]Label]

// block is consecutive episodes, compressed and ready to join a pair of files.
type block struct {
	steps, episodes table.Block
	wins            int
	err             error
}

// A block's steps, and the bytes of their observations.
var mostBlockSteps, mostBlockBytes = 1 << 16, 16 << 20

// blockSteps returns the number of steps after which a block ends with its episode.
func (h *Header) blockSteps() int {
	return min(mostBlockSteps, mostBlockBytes/h.observationSize())
}

// encoder turns records into blocks, on one goroutine at a time.
type encoder struct {
	tracer   *tracer
	deals    env.Deals
	deal     env.Deal
	steps    *table.Encoder[stepRow]
	episodes *table.Encoder[Episode]
	done     chan block
}

func newEncoder(h *Header, game env.Game, deals env.Deals) (*encoder, error) {
	tracer, err := newTracer(h, game)
	rowBytes := h.observationSize()
	// A game that loops repeats older rows than the last. Only in planes is it not worth looking for them.
	const leastPlaneBytes = 512
	if plannable, ok := game.(env.Plannable); ok && plannable.CanLoop() && rowBytes < leastPlaneBytes {
		rowBytes = 0
	}
	return &encoder{
		tracer: tracer, deals: deals, deal: deals.NewDeal(game.Spec()), done: make(chan block, 1),
		steps: table.NewEncoder[stepRow](rowBytes, h.absentFields()...), episodes: table.NewEncoder[Episode](rowBytes),
	}, err
}

func (e *encoder) encode(records []record) (b block) {
	defer parallel.Recover(&b.err)
	for i := range records {
		if err := e.addSteps(&records[i]); err != nil {
			return block{err: fmt.Errorf("episode %d went otherwise when its actions were taken again: %w", records[i].Number, err)}
		}
		row := e.episodes.Add()
		e.tracer.end(row)
		if row.Won {
			b.wins++
		}
	}
	if b.steps, b.err = e.steps.Finish(); b.err == nil {
		b.episodes, b.err = e.episodes.Finish()
	}
	return b
}

func (e *encoder) addSteps(played *record) error {
	e.deals.Fill(e.deal, int(played.Number-e.deals.Number(0)))
	if err := e.tracer.begin(played.Number, e.deal, len(played.Actions), played.Status.String()); err != nil {
		return err
	}
	for step, action := range played.Actions {
		row := e.steps.Add()
		e.tracer.observe(&row.Step)
		row.Action, row.Prob, row.Values = action, played.Probs[step], played.ValuesAt(step)
		if played.Note != nil {
			row.WinnableAfter = played.Note[step]
		}
		if err := e.tracer.act(&row.Step); err != nil {
			return err
		}
		row.pack()
	}
	return nil
}
