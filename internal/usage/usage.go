// Package usage marks the errors that the caller can mend, by their kind. The
// program exits with status 2 for these, and with 1 for others.
//
// A message names a setting in backquotes, as in "give `force` to replace it".
// The command line turns that into its flag.
package usage

import (
	"errors"
	"fmt"
	"slices"
)

// The kinds. Package env exports and describes them.
var (
	ErrBadInput = errors.New("bad input")
	ErrExists   = errors.New("the output exists")
	ErrDamaged  = errors.New("damaged file")
	ErrMismatch = errors.New("mismatch")
)

var kinds = []error{ErrBadInput, ErrExists, ErrDamaged, ErrMismatch}

// marked has no Unwrap, so that it hides the kind of any error inside it.
type marked struct{ kind, cause error }

func (m marked) Error() string { return m.cause.Error() }

func (m marked) Is(target error) bool {
	if slices.Contains(kinds, target) {
		return target == m.kind
	}
	return errors.Is(m.cause, target)
}

func (m marked) As(target any) bool { return errors.As(m.cause, target) }

// Errorf is fmt.Errorf for a wrong call or bad input. An error that it wraps keeps its own kind.
func Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if Is(err) {
		return err
	}
	return marked{ErrBadInput, err}
}

// Existsf is fmt.Errorf for an output that would replace a result.
func Existsf(format string, args ...any) error { return marked{ErrExists, fmt.Errorf(format, args...)} }

// Damagedf is fmt.Errorf for a stored file that does not hold what it should.
func Damagedf(format string, args ...any) error {
	return marked{ErrDamaged, fmt.Errorf(format, args...)}
}

// Mismatchf is fmt.Errorf for two things that are sound, but do not belong together.
func Mismatchf(format string, args ...any) error {
	return marked{ErrMismatch, fmt.Errorf(format, args...)}
}

// Is reports whether err, or an error that it wraps, is of one of the kinds.
func Is(err error) bool { return errors.As(err, new(marked)) }
