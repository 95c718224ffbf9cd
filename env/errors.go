package env

import "github.com/patience-rl/patience/internal/usage"

// Every error of this module that its caller can mend is of exactly one of
// these kinds, which errors.Is tells apart.
var (
	// ErrBadInput is a wrong name, option, argument or file of the user's.
	ErrBadInput = usage.ErrBadInput
	// ErrExists is an output that holds a result already, or that another process is writing.
	ErrExists = usage.ErrExists
	// ErrDamaged is a stored dataset, policy, checkpoint, run, evaluation or state that cannot be read.
	ErrDamaged = usage.ErrDamaged
	// ErrMismatch is two sound things that do not belong together, such as a
	// policy and another game, or the shards of two evaluations.
	ErrMismatch = usage.ErrMismatch
)
