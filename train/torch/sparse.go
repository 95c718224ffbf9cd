package torch

import (
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/kernel"
)

// Sparse is the Batch of package policy's network, whose table has its bias as the last row.
type Sparse []env.Features

// Len implements Batch.
func (s Sparse) Len() int { return len(s) }

// Choices implements Batch.
func (s Sparse) Choices(i int) int { return len(s[i].Ends) }

// Embed implements Batch. What the actions share waits in the place of the last.
func (s Sparse) Embed(sums, table []float32, i int) {
	level, width := kernel.Best(), len(sums)/s.Choices(i)
	shared := sums[len(sums)-width:]
	level.AddRows(shared, table[len(table)-width:], table, s[i].Shared)
	for action := range s[i].Ends {
		level.AddRows(sums[action*width:][:width], shared, table, s[i].Of(action))
	}
}

// Unembed implements Batch. What the actions share gathers in the place of the first.
func (s Sparse) Unembed(tableGradient, gradient []float32, i int) {
	level, width := kernel.Best(), len(gradient)/s.Choices(i)
	shared := gradient[:width]
	for action := range s[i].Ends {
		byAction := gradient[action*width:][:width]
		level.AddToRows(tableGradient, s[i].Of(action), byAction)
		if action > 0 {
			level.AddToRows(shared, onlyRow, byAction)
		}
	}
	level.AddToRows(tableGradient, s[i].Shared, shared)
	level.AddToRows(tableGradient[len(tableGradient)-width:], onlyRow, shared)
}

var onlyRow = []uint16{0}
