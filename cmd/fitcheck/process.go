package main

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/internal/remote"
)

// processFlags are the flags of the commands that run subjects in another process.
type processFlags struct {
	options    remote.Options
	showOutput bool
}

func (f *processFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.DurationVar(&f.options.Timeout, "timeout", 30*time.Second, "the time limit for each call to COMMAND")
	flags.DurationVar(&f.options.StartTimeout, "start-timeout", time.Minute, "the time limit for COMMAND to declare its subjects")
	flags.BoolVar(&f.showOutput, "show-output", false, "pass on what COMMAND prints to standard error")
}

func (f *processFlags) start(cmd *cobra.Command, command []string) (*remote.Session, error) {
	options := f.options
	if options.Timeout <= 0 || options.StartTimeout <= 0 {
		return nil, errors.New("a time limit must be positive")
	}
	if options.Command, options.Sole = command, true; f.showOutput {
		options.Echo = cmd.ErrOrStderr()
	}
	return remote.Start(cmd.Context(), options)
}

// splitCommand parts the arguments before "--" from the command after it.
func splitCommand(cmd *cobra.Command, args []string) (own, command []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return slices.Clip(args[:dash]), args[dash:]
	}
	return args, nil
}

var plainWord = regexp.MustCompile(`^[\w@%+:,./-]+$`)

// shellLine quotes words so that a POSIX shell reads them back as they are.
func shellLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
