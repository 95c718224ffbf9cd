package env

import (
	"encoding/json"
	"fmt"

	"github.com/patience-rl/patience/internal/usage"
)

const savedVectorVersion = 1

type savedVector struct {
	Version int         `json:"version"`
	Games   []savedSlot `json:"games"`
	Stride  int         `json:"stride,omitempty"`
}

type savedSlot struct {
	Episode int64 `json:"episode"`
	Steps   int   `json:"steps"`
	// Forfeited means that an illegal action lost the game.
	Forfeited bool   `json:"forfeited,omitempty"`
	State     []byte `json:"state"`
	// Truncated means that the vector's own MaxSteps ended it.
	Truncated bool     `json:"truncated,omitempty"`
	Ignored   int      `json:"ignored,omitempty"`
	Actions   []Action `json:"actions,omitempty"`
	Round     int      `json:"round,omitempty"`
	IsCopy    bool     `json:"copy,omitempty"`
}

// Save returns every game's whole table and place among the deals, for Restore.
func (v *Vector) Save() ([]byte, error) {
	if !v.started {
		return nil, errNotDealt
	}
	saved := savedVector{Version: savedVectorVersion, Stride: v.Stride}
	for i, slot := range v.slots {
		state, err := slot.state.MarshalBinary()
		if err != nil {
			return nil, err
		}
		endedEarly := slot.status != slot.state.Status()
		saved.Games = append(saved.Games, savedSlot{
			Episode: v.Episode(i), Round: slot.round, IsCopy: slot.isCopy, Steps: slot.steps, State: state, Ignored: slot.ignored, Actions: slot.past,
			Forfeited: endedEarly && slot.status == Resigned, Truncated: endedEarly && slot.status == Truncated,
		})
	}
	return json.Marshal(saved)
}

// Restore continues from what a Vector of the same game, deals and length
// saved, and writes every game's row. After an error no game has changed.
func (v *Vector) Restore(data []byte, batch *Batch) error {
	var saved savedVector
	if err := json.Unmarshal(data, &saved); err != nil || saved.Version != savedVectorVersion || saved.Stride < 0 {
		return usage.Damagedf("the saved games are damaged, or from a later version")
	}
	if len(saved.Games) != len(v.slots) {
		return usage.Mismatchf("%d games were saved, want %d", len(saved.Games), len(v.slots))
	}
	if err := v.prepare(batch); err != nil {
		return err
	}
	slots := make([]slot, len(v.slots))
	for i, game := range saved.Games {
		deal := game.Episode - v.deals.Number(0)
		if deal < 0 || deal >= int64(v.deals.Len()) {
			return usage.Mismatchf("saved game %d is on deal %d, which is not among this vector's", i, game.Episode)
		}
		state := v.game.NewState()
		if err := state.UnmarshalBinary(game.State); err != nil {
			return fmt.Errorf("saved game %d: %w", i, err)
		}
		slots[i] = slot{state: state, legal: v.slots[i].legal, deal: int(deal), steps: game.Steps, status: state.Status(), ignored: game.Ignored, past: game.Actions}
		slots[i].round, slots[i].isCopy = game.Round, game.IsCopy
		if game.Forfeited {
			slots[i].status = Resigned
		} else if game.Truncated {
			slots[i].status = Truncated
		}
	}
	v.Stride = saved.Stride
	return v.changeAll(batch, func(_ *block, i int) error {
		v.slots[i] = slots[i]
		return nil
	})
}
