// Package script runs a user's command so that it cannot harm the user's files. Each run works in a private
// folder, in which the caller may replace files. See docs/leaks-runs.md.
package script

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"
	"time"
)

// rootPrefix starts the name of the temporary folder that holds the folders of all runs.
const rootPrefix = "fitcheck-leaks-"

// Options describe a script in the working folder.
type Options struct {
	Command []string
	Data    string   // the file that {} in the command stands for; optional
	Copy    []string // paths to copy whatever their size, where there is no overlay
	Jobs    int      // the number of runs that will share the cores
}

// A Script is a command that can be run many times, and side by side once the first run has ended.
type Script struct {
	Options
	project
	protection Protection
	root       string      // holds the folders of all runs
	dismiss    func()      // ends the janitor of root
	checked    atomic.Bool // whether an unconfined run has been seen to end well within its copy
}

// An Input says how one run differs from running the command by hand. Its paths are the user's own, either
// absolute or relative to the working folder.
type Input struct {
	WriteData func(io.Writer) error // writes what the run finds in the data file; nil for what the user has there
	Hide      []string              // files that the run does not find
	Collect   string                // a file that the run should write, and of which it finds no older version; optional
	Timeout   time.Duration         // 0 for none

	// Setup, if not nil, fills a folder that the run shares with the caller, and returns more variables for the
	// run's environment. It can look up those that the run has so far.
	Setup func(shared string, getenv func(string) string) ([]string, error)
}

// An Output is what a run left.
type Output struct {
	Stdout    []byte // its last megabyte
	Collected string // where Input.Collect is kept until Close, if the run wrote it
	Shared    string // where the folder of Input.Setup is kept until Close
}

// A Failure is a run in which the script ended badly. After any other error, no more runs should be tried.
type Failure struct{ error }

// Open prepares for runs, with the best protection that the system offers. The caller must call Close.
func Open(o Options) (*Script, error) { return open(o, confinements()) }

func open(o Options, candidates []Protection) (s *Script, err error) {
	s = &Script{Options: o}
	if err = s.survey(o); err != nil {
		return nil, err
	}
	if s.root, err = os.MkdirTemp(resolve(s.absolute(os.TempDir())), rootPrefix); err != nil {
		return nil, err
	}
	if s.dismiss, err = janitor(s.root); err != nil {
		remove(s.root)
		return nil, err
	}
	for _, s.protection = range candidates {
		if s.confines() {
			return s, nil
		}
	}
	s.protection = Checked
	return s, nil
}

// Close removes all that the runs wrote.
func (s *Script) Close() {
	remove(s.root)
	s.dismiss()
}

// Protection says how the user's files are kept from harm.
func (s *Script) Protection() Protection { return s.protection }

// dataFile matches the names of the files in which scripts keep data and models.
var dataFile = regexp.MustCompile(
	`(?i)\.(csv|tsv|gz|parquet|feather|arrow|np[yz]|pkl|pickle|joblib|h5|hdf5|rd[sa]|rdata|json|db|sqlite|bin|dat|cache)$`)

// Caches lists ever smaller sets of files in the working folder that may have been made from the data file:
// all other files of data, those of them that are over a second newer than it, and none.
func (s *Script) Caches() [][]string {
	var all, newer []string
	own, err := os.Stat(s.Data)
	for path, info := range s.files {
		if err == nil && within(path, s.dir) && dataFile.MatchString(path) && !os.SameFile(info, own) {
			if all = append(all, path); info.ModTime().Sub(own.ModTime()) > time.Second {
				newer = append(newer, path)
			}
		}
	}
	return slices.CompactFunc([][]string{all, newer, nil}, slices.Equal)
}

// Run starts the script once and waits for it. The first run must be on the real data. After a Failure, the
// output holds what the script left until then.
func (s *Script) Run(ctx context.Context, in Input) (Output, error) {
	if s.protection != Checked || s.checked.Load() {
		return s.run(ctx, s.Command, in)
	}
	before := s.snapshot()
	out, err := s.run(ctx, s.Command, in)
	if err := compare(before, s.snapshot()); err != nil {
		return Output{}, err
	}
	s.checked.Store(err == nil)
	return out, err
}

// confines tries the protection on a shell, which must be able to write its own folder and not a file outside it.
func (s *Script) confines() bool {
	outside := filepath.Join(s.root, "outside")
	command := []string{"/bin/sh", "-c", `echo > "$TMPDIR/inside" && { echo > "$0"; true; }`, outside}
	_, err := s.run(context.Background(), command, Input{})
	return errors.Is(os.Remove(outside), os.ErrNotExist) && err == nil
}
