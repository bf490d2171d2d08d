package observe

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/fitcheck/fitcheck/adapters"
	"github.com/fitcheck/fitcheck/internal/script"
)

// A Plan tells the observer what to do in one run.
type Plan struct {
	Seed   uint64  // of the generators that the script does not seed
	Trace  int     // statements are traced while the tables read have at most this many cells
	Edit   Edit    // of a table, as it is read
	Replay *Record // if not nil, a split of as many rows as in this earlier run falls as it did then

	draw bool // plots must not be skipped
}

// An Edit changes each table that is read as Table was in an earlier run. The zero Edit changes nothing.
type Edit struct {
	Table *Event
	Cells []Cell
}

// A Cell takes the value that row From had before the edit, or Value if From is negative.
// A Column of -1 stands for all.
type Cell struct {
	Row, Column, From int
	Value             float64
}

// Command returns the command that runs a file of Python or R, and nil for any other file.
func Command(file string) []string {
	python := "python"
	if _, err := exec.LookPath(python); err != nil {
		python = "python3"
	}
	switch strings.ToLower(filepath.Ext(file)) {
	case ".py":
		return []string{python, file}
	case ".ipynb":
		return []string{python, "-m", "fitcheck_observer.notebook", file}
	case ".r", ".rmd", ".qmd":
		return []string{"Rscript", file}
	}
	return nil
}

// Run runs the script once with the observers. After a script.Failure, the record holds what was reached.
// Its frames can be read until the script is closed.
func Run(ctx context.Context, s *script.Script, in script.Input, p Plan) (*Record, script.Output, error) {
	// An unconfined run might save an empty plot over one of the user's.
	p.draw = s.Protection() == script.Checked
	in.Setup = p.setup
	out, err := s.Run(ctx, in)
	if err != nil && !errors.As(err, new(script.Failure)) {
		return nil, out, err
	}
	r, unread := Load(out.Shared)
	if unread != nil {
		return nil, out, unread
	}
	for _, e := range r.Events {
		if err != nil && e.Kind == Error && e.Name != "observer" && e.At.Line > 0 {
			return r, out, fmt.Errorf("at %v, %w", e.At, err)
		}
	}
	return r, out, err
}

// setup puts the observers and the edits in the folder dir, and returns the variables that start the observers.
func (p Plan) setup(dir string, getenv func(string) string) ([]string, error) {
	imports := append([]string{filepath.Join(dir, "observer", "python")}, filepath.SplitList(getenv("PYTHONPATH"))...)
	env := []string{
		"PYTHONPATH=" + strings.Join(imports, string(filepath.ListSeparator)),
		"R_PROFILE_USER=" + filepath.Join(dir, "observer", "r", "observe.R"),
		"FITCHECK_R_PROFILE=" + getenv("R_PROFILE_USER"),
		"FITCHECK_OBSERVE=" + dir,
		"FITCHECK_FOLDER=" + getenv("PWD"),
		fmt.Sprint("FITCHECK_SEED=", p.Seed%math.MaxInt32),
		fmt.Sprint("FITCHECK_TRACE=", p.Trace),
		fmt.Sprintf("FITCHECK_START=%.3f", float64(time.Now().UnixMilli()+1)/1000),
	}
	if getenv("PYTHONHASHSEED") == "" {
		env = append(env, "PYTHONHASHSEED=0") // the order of a set of names may be that of the columns
	}
	if p.draw {
		env = append(env, "FITCHECK_DRAW=1")
	}
	if p.Replay != nil {
		env = append(env, "FITCHECK_REPLAY="+p.Replay.dir)
	}
	return env, errors.Join(os.CopyFS(dir, adapters.Observers), p.Edit.write(dir))
}

// write writes the line that names the edited table, and a file with four numbers for each cell.
func (e Edit) write(dir string) error {
	var line, cells []byte
	if t := e.Table; t != nil {
		line = fmt.Appendf(nil, "cells\t%d\t%d\t%t\t%s\n", t.X.Rows, len(t.X.Columns), t.Written, t.Source)
	}
	for _, c := range e.Cells {
		for _, v := range [...]float64{float64(c.Row), float64(c.Column), float64(c.From), c.Value} {
			cells = binary.LittleEndian.AppendUint64(cells, math.Float64bits(v))
		}
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, "edits.tsv"), line, 0o600),
		os.WriteFile(filepath.Join(dir, "cells"), cells, 0o600))
}
