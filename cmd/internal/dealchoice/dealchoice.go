// Package dealchoice turns what a user asks for into a run of deals, for the
// program and the library alike.
package dealchoice

import (
	"cmp"

	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/limits"
	"github.com/patience-rl/patience/internal/usage"
)

// Choice is some deals of a split, or of a list.
type Choice struct {
	Split string `json:"split"`
	Start int64  `json:"start"`
	// Episodes, unless it is 0, is how many deals to take.
	Episodes int `json:"episodes"`
}

// OfSplit returns deals of the Split: that many, unless Episodes says otherwise.
func (c Choice) OfSplit(episodes int) (env.Deals, error) {
	split, err := env.ParseSplit(c.Split)
	if err != nil {
		return env.Deals{}, err
	}
	return split.Deals(c.Start, cmp.Or(c.Episodes, episodes)), c.check()
}

// OfList returns the rest of the named list, unless Episodes says otherwise.
func (c Choice) OfList(name string, list env.Deals) (env.Deals, error) {
	if err := c.check(); err != nil {
		return env.Deals{}, err
	}
	start := int(c.Start)
	episodes := cmp.Or(c.Episodes, max(list.Len()-start, 1))
	if episodes > list.Len()-start {
		return env.Deals{}, usage.Errorf("%s has %d deals, too few for start %d and episodes %d", name, list.Len(), start, episodes)
	}
	return list.Slice(start, start+episodes), nil
}

func (c Choice) check() error {
	if c.Start < 0 || c.Start > limits.Start {
		return usage.Errorf("start is %d, want a whole number from 0 to %d", c.Start, int64(limits.Start))
	}
	if c.Episodes < 0 {
		return usage.Errorf("episodes is %d, want 1 or more", c.Episodes)
	}
	return nil
}
