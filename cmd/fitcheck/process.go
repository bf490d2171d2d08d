package main

import (
	"errors"
	"os"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"github.com/fitcheck/fitcheck/internal/remote"
)

// A process holds the flags of a command that runs subjects in another process.
type process struct {
	remote.Options
	showOutput bool
}

func (p *process) addFlags(flags *pflag.FlagSet) {
	flags.DurationVar(&p.Timeout, "timeout", 30*time.Second, "the time limit for each call to COMMAND")
	flags.DurationVar(&p.StartTimeout, "start-timeout", time.Minute, "the time limit for COMMAND to declare its subjects")
	flags.BoolVar(&p.showOutput, "show-output", false, "pass on what COMMAND prints to standard error")
}

func (p *process) start(c *command) (*remote.Session, error) {
	if p.Timeout <= 0 || p.StartTimeout <= 0 {
		return nil, errors.New("a time limit must be positive")
	}
	p.Command, p.Sole = c.program, true
	if p.showOutput {
		p.Echo = os.Stderr
	}
	// The program "-" is an adapter that has started fitcheck, and holds its standard streams.
	if slices.Equal(c.program, []string{"-"}) {
		if c.given("timeout") {
			return nil, errors.New("--timeout cannot end a call in the process that started the audit")
		}
		p.Parent = &remote.Streams{From: os.Stdin, To: os.Stdout}
	}
	return remote.Start(c.Context(), p.Options)
}
