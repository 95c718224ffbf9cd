// Package datasets writes an agent's games to a folder of Parquet files,
// streams them back, and checks them against the rules.
//
// [Export] writes a dataset, or one shard of it. [Open] reads its manifests;
// the [Dataset] then yields episodes, steps or replayed positions.
//
// To follow a row to the disk, read shard.go, pipeline.go and encode.go, and
// then write.go in internal/table. The columns are in this file.
package datasets

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/table"
)

// Step is a row of the steps table: one action, and what the player saw before it.
type Step struct {
	Episode int64
	// Number counts the episode's actions from 0.
	Number      int
	Observation []uint8
	Legal       []env.Action
	Action      env.Action
	// Move is the action's hand moves, separated by spaces.
	Move []byte
	// Prob is the chance that the agent had of taking Action.
	Prob float32
	// Values is the agent's estimate for each legal action, if it gave any.
	Values                []float32
	Reward                float64
	Terminated, Truncated bool
	// Features is empty unless the dataset has features.
	Features env.Features
	// WinnableAfter has a Label for each legal action, if the dataset was solved.
	WinnableAfter []Label
}

// Episode is a row of the episodes table.
type Episode struct {
	Number int64
	// Deal is a deal or a position, as env.ParseStart reads it.
	Deal        string
	Agent       string
	Won         bool
	Steps       int
	TotalReward float64
	CardsPlaced int
	// EndReason is the name of an env.Status.
	EndReason        string
	FinalObservation []uint8
}

// The tables, which are also the names of their folders.
const (
	stepsTable    = "steps"
	episodesTable = "episodes"
)

func (h *Header) stepColumns() []table.Column[Step] {
	columns := []table.Column[Step]{
		table.Int64("episode", func(s *Step) *int64 { return &s.Episode }),
		table.Int32("step", func(s *Step) *int { return &s.Number }),
		table.Bytes("observation", func(s *Step) *[]byte { return &s.Observation }),
		table.Int32List("legal_actions", func(s *Step) *[]env.Action { return &s.Legal }),
		table.Int32("action", func(s *Step) *env.Action { return &s.Action }),
		table.Label("move", func(s *Step) *[]byte { return &s.Move }),
		table.Float32("action_prob", func(s *Step) *float32 { return &s.Prob }),
		table.Float32List("action_values", func(s *Step) *[]float32 { return &s.Values }),
		table.Float64("reward", func(s *Step) *float64 { return &s.Reward }),
		table.Bool("terminated", func(s *Step) *bool { return &s.Terminated }),
		table.Bool("truncated", func(s *Step) *bool { return &s.Truncated }),
	}
	if h.Features != "" {
		columns = append(columns,
			table.Int32List("shared_features", func(s *Step) *[]uint16 { return &s.Features.Shared }),
			table.Int32Lists("action_features", func(s *Step) (*[]uint16, *[]int32) { return &s.Features.Index, &s.Features.Ends }))
	}
	if h.SolveStates != 0 {
		columns = append(columns, table.OptionalBoolList("winnable_after", func(s *Step) *[]Label { return &s.WinnableAfter }))
	}
	return columns
}

func lengthColumn() table.Column[Episode] {
	return table.Int32("steps", func(e *Episode) *int { return &e.Steps })
}

func (h *Header) episodeColumns() []table.Column[Episode] {
	return []table.Column[Episode]{
		table.Int64("episode", func(e *Episode) *int64 { return &e.Number }),
		table.Text("deal", func(e *Episode) *string { return &e.Deal }),
		table.Label("agent", func(e *Episode) *string { return &e.Agent }),
		table.Bool("won", func(e *Episode) *bool { return &e.Won }),
		lengthColumn(),
		table.Float64("total_reward", func(e *Episode) *float64 { return &e.TotalReward }),
		table.Int32("cards_placed", func(e *Episode) *int { return &e.CardsPlaced }),
		table.Label("end_reason", func(e *Episode) *string { return &e.EndReason }),
		table.Bytes("final_observation", func(e *Episode) *[]byte { return &e.FinalObservation }),
	}
}
