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
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/internal/report"
)

func main() { os.Exit(run()) }

// run returns the exit status: 0 if all held, 1 if a law is broken, and 2 if it could not run or could not decide.
func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process outright, but only after two seconds, because timeout(1) sends two at once
	// and the clean-up must still run.
	context.AfterFunc(ctx, func() { time.AfterFunc(2*time.Second, stop) })

	switch err := newRoot().ExecuteContext(ctx); {
	case err == nil:
		return 0
	case errors.Is(err, errBroken):
		return 1
	case errors.Is(err, errUndecided):
	case ctx.Err() != nil:
		fmt.Fprintln(os.Stderr, "fitcheck: interrupted")
	default:
		fmt.Fprintln(os.Stderr, "fitcheck:", report.SafeLines(err.Error()))
	}
	return 2
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "fitcheck",
		Short: "Verify code that evaluates models against exact answers",
		Long: `On a small discrete population, a model's true error can be computed as a fraction.
fitcheck computes it, and uses it to test code that estimates a model's error.

Exit status: 0 all held, 1 a law is broken, 2 could not run or could not decide.`,
		Example: `  fitcheck audit                          # every law, on the built-in estimators
  fitcheck audit -- python subjects.py    # the same laws on your code
  fitcheck exact --estimator loo -n 2..8  # the exact bias and variance of leave-one-out
  fitcheck estimate iris.csv --label Species --learner lda`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(newAudit(), newLeaks(), newLaws(),
		newExact(), newSimulate(), newExtremes(), newCoverage(), newEstimate(), newInit())
	return root
}

// version is the module version that the go command stamped into the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
