package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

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
	root.AddCommand(newAudit(), newLeaks(), newLaws(), newExact(), newExtremes(), newCoverage(), newEstimate(), newInit())
	return root
}

// version is the module version that the go command stamped into the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
