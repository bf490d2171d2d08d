package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fitcheck/fitcheck/internal/plot"
	"github.com/fitcheck/fitcheck/internal/report"
	"github.com/fitcheck/fitcheck/internal/verdict"
)

// A command holds what every subcommand has: its arguments, and where its report goes.
type command struct {
	*cobra.Command
	args, program []string // the arguments before "--", and the command line after it
	format, plot  string
}

// define sets the command's help and what it runs, and returns its flags.
func (c *command) define(run func() error, cmd *cobra.Command) *pflag.FlagSet {
	c.Command = cmd
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		c.args = args
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			c.args, c.program = slices.Clip(args[:dash]), args[dash:]
		}
		return run()
	}
	return cmd.Flags()
}

// inTurn calls the steps until one fails.
func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// interruptible waits for do, but abandons it when the command is interrupted.
// It is for work that cannot watch the context itself, such as a read from a pipe or one long fit.
func (c *command) interruptible(do func() error) error {
	done := make(chan error, 1)
	go func() { done <- do() }()
	select {
	case err := <-done:
		return err
	case <-c.Context().Done():
		return c.Context().Err()
	}
}

func (c *command) print(r *report.Report) error { return r.Write(c.OutOrStdout(), c.format) }

// printAndPlot saves the figure only if --plot is given.
func (c *command) printAndPlot(r *report.Report, figure plot.Figure) error {
	if err := c.print(r); err != nil || c.plot == "" {
		return err
	}
	return figure.Save(c.plot)
}

// These are the errors of a command whose report already explains what is wrong.
var (
	errBroken    = errors.New("a law is broken")
	errUndecided = errors.New("a law is undecided")
)

func errorOf(v verdict.Verdict) error {
	switch v {
	case verdict.Pass:
		return nil
	case verdict.Fail:
		return errBroken
	}
	return errUndecided
}
