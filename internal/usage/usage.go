// Package usage marks the errors that the caller can mend: a wrong call or
// bad input. The program exits with status 2 for these and 1 for others.
package usage

import (
	"errors"
	"fmt"
)

type marked struct{ error }

func (m marked) Unwrap() error { return m.error }

// Errorf is fmt.Errorf for a wrong call or bad input.
func Errorf(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...)}
}

// Is reports whether err, or an error that it wraps, came from Errorf.
func Is(err error) bool {
	return errors.As(err, new(marked))
}
