//go:build torch

package torch

import (
	"slices"

	"github.com/patience-rl/patience/env"
)

// bags are lists of row numbers: the i-th is index[edges[i]:edges[i+1]].
type bags struct{ index, edges []int32 }

func (b *bags) reset() { b.index, b.edges = b.index[:0], append(b.edges[:0], 0) }

func (b *bags) extend(rows []uint16) {
	start := len(b.index)
	b.index = slices.Grow(b.index, len(rows))[:start+len(rows)]
	added := b.index[start:][:len(rows)]
	for i, row := range rows {
		added[i] = int32(row)
	}
}

// invert makes b list, for each of the rows, the bags of src that hold it.
func (b *bags) invert(src *bags, rows int) {
	b.index = slices.Grow(b.index[:0], len(src.index))[:len(src.index)]
	b.edges = slices.Grow(b.edges[:0], rows+2)[:rows+2]
	clear(b.edges)
	// A counting sort. next[row] moves from the row's start to its end, which
	// leaves every edge in its place.
	index, counts, next := b.index, b.edges[2:], b.edges[1:]
	for _, row := range src.index {
		counts[row]++
	}
	for row := range rows {
		counts[row] += next[row]
	}
	for bag := range len(src.edges) - 1 {
		for _, row := range src.index[src.edges[bag]:src.edges[bag+1]] {
			index[next[row]] = int32(bag)
			next[row]++
		}
	}
	b.edges = b.edges[:rows+1]
}

// chunk is some positions, laid out for libtorch.
type chunk struct {
	actions int
	// inputs has a bag for each action, and after them one for each position.
	inputs bags
	// users is the inverse of inputs.
	users bags
	// members has a bag for each position, of its actions.
	members bags
	// owner holds, for each action, the number of its position's bag in inputs.
	owner []int32
}

// fill lays out positions. Each one's bag also gets the row after the inputs', the bias.
func (c *chunk) fill(positions []env.Features, biasRow int) {
	c.inputs.reset()
	c.members.reset()
	for i := range positions {
		start := int32(len(c.inputs.index))
		c.inputs.extend(positions[i].Index)
		for _, end := range positions[i].Ends {
			c.members.index = append(c.members.index, int32(len(c.members.index)))
			c.inputs.edges = append(c.inputs.edges, start+end)
		}
		c.members.edges = append(c.members.edges, int32(len(c.members.index)))
	}
	c.actions, c.owner = len(c.members.index), c.owner[:0]
	for i := range positions {
		c.inputs.extend(positions[i].Shared)
		c.inputs.index = append(c.inputs.index, int32(biasRow))
		c.inputs.edges = append(c.inputs.edges, int32(len(c.inputs.index)))
		for range positions[i].Ends {
			c.owner = append(c.owner, int32(c.actions+i))
		}
	}
}
