package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/internal/remote"
	"github.com/fitcheck/fitcheck/internal/report"
)

// starters gives each language's starter file and the program that runs it.
var starters = map[string]struct{ file, interpreter string }{
	"python": {"subjects.py", "python"},
	"r":      {"subjects.R", "Rscript"},
}

func newInit() *cobra.Command {
	return &cobra.Command{
		Use:   "init python|r [FILE]",
		Short: "Write a starter file of subjects to audit",
		Long:  "Write a starter file of subjects, by default subjects.py or subjects.R. An existing file is never overwritten.",
		Example: `  fitcheck init python && fitcheck audit -- python subjects.py
  fitcheck init r checks.R`,
		ValidArgs: []string{"python", "r"},
		Args:      cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a language: python or r")
			}
			starter, ok := starters[strings.ToLower(args[0])]
			if !ok {
				return fmt.Errorf("unknown language %q; choose from python, r", args[0])
			}
			text, err := remote.Starter(starter.file)
			if err != nil {
				return err
			}
			path := starter.file
			if len(args) == 2 {
				path = args[1]
			}
			if err := create(path, text); err != nil {
				return err
			}
			run := shellLine("fitcheck", "audit", "--", starter.interpreter, path)
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Run it with:\n  %s\n", report.Safe(path), report.Safe(run))
			return err
		},
	}
}

// create writes a file that must not exist yet, wholly or not at all.
func create(path string, text []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is left as it is; name another file", path)
	}
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	if err = errors.Join(err, f.Close()); err != nil {
		os.Remove(path)
	}
	return err
}
