// Package datasets writes an agent's games to a folder of Parquet files,
// streams them back, and checks them against the rules.
//
// [Export] writes a dataset, or one shard of it. [Open] reads its manifests;
// the [Dataset] then yields episodes, steps or replayed positions.
//
// To follow a row to the disk, read shard.go, pipeline.go and encode.go, and
// then write.go in internal/table. The way back is open.go, read.go and checker.go.
// The columns are in this file.
package datasets

import (
	"math"
	"slices"

	"github.com/patience-rl/patience/env"
)

// Step is a row of the steps table: one action, and what the player saw before it.
type Step struct {
	Episode int64 `parquet:"episode"`
	// Number counts the episode's actions from 0.
	Number      int          `parquet:"step,int(32)"`
	Observation []uint8      `parquet:"observation"`
	Legal       []env.Action `parquet:"legal_actions,list" parquet-element:",int(32)"`
	Action      env.Action   `parquet:"action,int(32),dict"`
	// Move is the action's hand moves, separated by spaces.
	Move []byte `parquet:"move,string,dict"`
	// Prob is the chance that the agent had of taking Action.
	Prob float32 `parquet:"action_prob,dict"`
	// Values is the agent's estimate for each legal action, if it gave any.
	Values     []float32 `parquet:"action_values,list"`
	Reward     float64   `parquet:"reward"`
	Terminated bool      `parquet:"terminated"`
	Truncated  bool      `parquet:"truncated"`
	// Features is empty unless the dataset has features.
	Features env.Features `parquet:"-"`
	// WinnableAfter has a Label for each legal action, if the dataset was solved.
	WinnableAfter []Label `parquet:"-"`
}

// Episode is a row of the episodes table.
type Episode struct {
	Number int64 `parquet:"episode"`
	// Deal is a deal or a position, as env.ParseStart reads it.
	Deal        string  `parquet:"deal"`
	Agent       string  `parquet:"agent,dict"`
	Won         bool    `parquet:"won"`
	Steps       int     `parquet:"steps,int(32),dict"`
	TotalReward float64 `parquet:"total_reward"`
	CardsPlaced int     `parquet:"cards_placed,int(32),dict"`
	// EndReason is the name of an env.Status.
	EndReason        string  `parquet:"end_reason,dict"`
	FinalObservation []uint8 `parquet:"final_observation"`
	// Blocker is the card that could not be played, in a game that was lost that way.
	// It is nil in any other, and in a dataset of format 1 or 2.
	Blocker *int32 `parquet:"blocker,optional"`
}

// The tables, which are also the names of their folders.
const (
	stepsTable    = "steps"
	episodesTable = "episodes"
)

// stepRow is a Step, with its features and labels as Parquet holds them.
type stepRow struct {
	Step
	SharedFeatures []uint16  `parquet:"shared_features,list" parquet-element:",int(32),dict"`
	ActionFeatures [][]int32 `parquet:"action_features,list" parquet-element:",list"`
	Labels         []*bool   `parquet:"winnable_after,list"`
}

// absentFields names the fields of stepRow that the dataset has no columns for.
func (h *Header) absentFields() (names []string) {
	if h.Features == "" {
		names = append(names, "SharedFeatures", "ActionFeatures")
	}
	if h.SolveStates == 0 {
		names = append(names, "Labels")
	}
	return names
}

var storedLabel = map[Label]*bool{Unknown: nil, Unwinnable: new(false), Winnable: new(true)}

// pack fills the row's own fields from its Step.
func (r *stepRow) pack() {
	r.SharedFeatures, r.Labels = r.Features.Shared, r.Labels[:0]
	actions := len(r.Features.Ends)
	r.ActionFeatures = slices.Grow(r.ActionFeatures[:0], actions)[:actions]
	for i, own := range r.ActionFeatures {
		own = own[:0]
		for _, feature := range r.Features.Of(i) {
			own = append(own, int32(feature))
		}
		r.ActionFeatures[i] = own
	}
	for _, label := range r.WinnableAfter {
		r.Labels = append(r.Labels, storedLabel[label])
	}
}

// unpack is the reverse of pack.
func (r *stepRow) unpack() {
	r.Features.Reset()
	r.Features.Shared, r.WinnableAfter = r.SharedFeatures, r.WinnableAfter[:0]
	for _, own := range r.ActionFeatures {
		for _, feature := range own {
			r.Features.Index = append(r.Features.Index, uint16(min(uint32(feature), math.MaxUint16)))
		}
		r.Features.EndAction()
	}
	for _, winnable := range r.Labels {
		label := Unknown
		if winnable != nil && *winnable {
			label = Winnable
		} else if winnable != nil {
			label = Unwinnable
		}
		r.WinnableAfter = append(r.WinnableAfter, label)
	}
}
