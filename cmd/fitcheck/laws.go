package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/report"
	"github.com/fitcheck/fitcheck/props"
)

func newLaws() *cobra.Command {
	var c command
	c.define(func() error {
		names := c.Flags().Args()
		laws, err := pickLaws(names)
		if err != nil {
			return err
		}
		return c.print(report.Laws(laws, len(names) > 0))
	}, &cobra.Command{
		Use:   "laws [LAW...]",
		Short: "List the laws, or show the proof of one",
		Long: `List each law with the roles of the subjects that it checks, what it says and what it assumes.
Those of the role oracle are theorems, which guard fitcheck's own exact answers. Name a law to read its proof.`,
		Example: `  fitcheck laws
  fitcheck laws exact-minimum`,
		ValidArgs: lawNames(),
	})
	c.formatFlag("text", "json")
	return c.Command
}

func lawNames() []string {
	return data.Map(props.Laws(), func(law props.Law) string { return law.Name })
}

// pickLaws returns the named laws, once each and in the table's order, or all if there are no names.
func pickLaws(names []string) ([]props.Law, error) {
	if _, err := props.Pick(names...); err != nil {
		return nil, fmt.Errorf("%w; 'fitcheck laws' lists them", err)
	}
	return slices.DeleteFunc(props.Laws(), func(law props.Law) bool {
		return len(names) > 0 && !slices.Contains(names, law.Name)
	}), nil
}
