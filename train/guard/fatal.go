//go:build torch

package guard

import (
	"errors"
	"fmt"
	"io"
	"log"
	"runtime"
	"strings"
)

// gotch's Must… functions call log.Fatal, which writes its message and then
// exits. Inside Do, the writer panics first.
type fatalTrap struct{ io.Writer }

// trapFatal looks each time, as a program may set the log's output when it likes.
func trapFatal() {
	current := log.Writer()
	if _, isSet := current.(fatalTrap); !isSet {
		log.SetOutput(fatalTrap{current})
	}
}

func (t fatalTrap) Write(message []byte) (int, error) {
	if isInside() {
		if caller, isFatal := callerOfFatal(); isFatal {
			panic(newFatalError(string(message), caller))
		}
	}
	return t.Writer.Write(message)
}

// callerOfFatal finds the line that called gotch, if gotch has called log.Fatal.
func callerOfFatal() (place string, isFatal bool) {
	counters := make([]uintptr, 32)
	frames := runtime.CallersFrames(counters[:runtime.Callers(0, counters)])
	sawFatal, sawGotch := false, false
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		switch {
		case strings.HasPrefix(frame.Function, "log.Fatal"):
			sawFatal = true
		case sawFatal && strings.HasPrefix(frame.Function, "github.com/sugarme/gotch"):
			sawGotch = true
		case sawFatal:
			return fmt.Sprintf("%s:%d", frame.File, frame.Line), sawGotch
		}
	}
	return "", false
}

// fatalError names its place in the user's code, so it needs no stack.
type fatalError struct{ error }

// newFatalError keeps the message's first line, without the log's date. Stacks of C++ and Go follow it.
func newFatalError(message, caller string) fatalError {
	line, _, _ := strings.Cut(message, "\n")
	if log.Flags()&log.LstdFlags != 0 {
		line = strings.TrimLeft(line, "0123456789/:. ")
	}
	return fatalError{fmt.Errorf("%s, at %s", line, caller)}
}

// withoutGuardsStack leaves a trapped failure as its own message, which names its place.
func withoutGuardsStack(err error) error {
	if fatal, ok := errors.AsType[fatalError](err); ok {
		return fatal
	}
	return err
}
