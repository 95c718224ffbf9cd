package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// untilInterrupted returns a context that ends at Ctrl-C, SIGTERM or a hang-up.
func untilInterrupted() (context.Context, func()) {
	// A closed pipe is then an error of the write, and ends nothing half-way.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, stopHangUps := context.Background(), func() {}
	// Under nohup, a hang-up stays ignored.
	if !signal.Ignored(syscall.SIGHUP) {
		ctx, stopHangUps = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	// A second Ctrl-C ends the program at once. A second hang-up does not, as a closing terminal sends two.
	context.AfterFunc(ctx, stop)
	return ctx, stopHangUps
}
