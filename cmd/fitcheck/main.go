// Fitcheck verifies code that evaluates models against exact answers.
//
// Run "fitcheck --help" for its commands, or read README.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/fitcheck/fitcheck/internal/report"
)

// exitStatus is the error of a command whose report has already said what is wrong.
type exitStatus int

const (
	exitBroken    exitStatus = 1 // a law is broken
	exitUndecided exitStatus = 2 // could not run, or could not decide
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A later signal ends the process outright. One that comes at once, as from timeout(1), must not cut the clean-up short.
	context.AfterFunc(ctx, func() { time.AfterFunc(2*time.Second, stop) })

	err := newRoot().ExecuteContext(ctx)
	if err == nil {
		return 0
	}
	var status exitStatus
	if errors.As(err, &status) {
		return int(status)
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	fmt.Fprintln(os.Stderr, "fitcheck:", report.SafeLines(err.Error()))
	return int(exitUndecided)
}

// interruptible waits for do, but gives it up soon after ctx ends. A read from a pipe, or one long fit, would not notice.
func interruptible[T any](ctx context.Context, do func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = do()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(time.Second / 4): // enough to clear the progress bar
	}
	return none, ctx.Err()
}
