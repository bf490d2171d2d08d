// Package watch judges a script by what an observer saw it do. It tells which rows each model was fitted on and
// scored on, holds them to the laws of package leak, and finds the line at which each leak begins. It knows no
// language: Python and R give the same events. See docs/leaks.md.
//
//	lineage.go, guess.go    which rows of the tables a frame holds
//	table.go, label.go      the roles of the tables' columns
//	evaluation.go           which fit each prediction and score belongs to
//	split.go                held-out-rows, from the first run
//	round.go, compare.go    which test rows to edit for which scores, and what must then stay the same
//	features.go, labels.go  the edits of held-out-features and held-out-labels
//	trace.go, line.go       the statement at which two runs part
//	scores.go, metrics.go   each score's value and interval
//	measure.go, notes.go    how much a leak matters, and what may be one
package watch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/observe"
	"github.com/fitcheck/fitcheck/internal/verdict"
)

// Judge holds a script to the laws, given its run on the real data.
func Judge(script Script, real Run, o Options) (*Report, error) {
	fits := func(e *event) bool { return e.Kind == observe.Fit || e.Kind == observe.CV }
	if !slices.ContainsFunc(real.Events, fits) {
		return nil, ErrNothing
	}
	a := &audit{Options: o, script: script, real: newRun(real), stdout: string(real.Stdout), doubts: map[string]string{}}
	a.Findings, a.Scores = []*Finding{}, []*Score{} // lists in JSON, even if empty
	if err := a.readTables(); err != nil {
		return nil, err
	}
	for _, v := range a.real.evaluations {
		v.table, v.label = a.tables.of(v.rows), sync.OnceValue(func() *label { return a.tables.labelOf(v, o.Label) })
	}
	a.claims = a.real.claims(a.tables.labelled)
	for _, v := range a.claims {
		v.scores = v.score()
	}
	a.heldOutRows()
	if a.heldOutCells(); a.fatal != nil {
		return nil, a.fatal
	}
	a.addNotes()
	a.conclude()
	return &a.Report, nil
}

// readTables gives the columns their roles, and makes sure that --group and --time check something.
func (a *audit) readTables() error {
	a.groups, a.times = map[int]float64{}, map[int]float64{}
	repeats := false
	for _, read := range a.real.reads {
		t, err := newTable(a.real, read, a.Options)
		if err != nil {
			return err
		}
		maps.Copy(a.groups, t.byRow(t.groups))
		maps.Copy(a.times, t.byRow(t.times))
		a.tables, repeats = append(a.tables, t), repeats || len(data.Set(t.groups)) < len(t.groups)
	}
	switch {
	case a.Group != "" && len(a.groups) == 0:
		return fmt.Errorf("--group: no table that the script reads has a column %q", a.Group)
	case a.Time != "" && len(a.times) == 0:
		return fmt.Errorf("--time: no table that the script reads has a column %q", a.Time)
	case a.Group != "" && !repeats:
		return fmt.Errorf("no two rows have the same %q, so --group would check nothing; "+
			"--group-pattern takes a part of it", a.Group)
	}
	for _, t := range a.tables {
		t.findTwins(a.tables)
	}
	return nil
}

// conclude gives each score its status, and each law its verdict.
func (a *audit) conclude() {
	for _, f := range a.Findings {
		f.Tolerated = f.size() < a.Tolerate
	}
	slices.SortStableFunc(a.Findings, func(f, g *Finding) int { return cmp.Compare(g.size(), f.size()) })
	for _, v := range a.claims {
		for _, s := range v.scores {
			if s.Status = v.status; v.status == Training {
				s.Interval = nil
			} else {
				s.By = data.Map(v.findings, func(f *Finding) observe.Place { return f.Place })
			}
		}
		a.Scores = append(a.Scores, v.scores...)
	}
	for _, e := range a.real.events {
		if e.Kind == observe.Metric && len(a.claims) == 0 {
			a.doubt(leak.HeldOutRows, "the score at %v takes predictions whose model the observer did not see", e.At)
		}
		if e.Kind == observe.Error && e.Name == "observer" {
			a.doubt(leak.HeldOutRows, "the observer could not record %v: %s", e.At, e.Message)
		}
	}
	if a.real.err != nil {
		a.doubt(leak.HeldOutRows, "the script stopped early, so only the scores before that were judged: %v", a.real.err)
	}
	a.Laws = data.Map([]string{leak.HeldOutRows, leak.HeldOutFeatures, leak.HeldOutLabels}, a.result)
}

// result is the verdict on one law.
func (a *audit) result(law string) leak.Result {
	for _, f := range a.Findings {
		if f.Law == law && !f.Tolerated {
			found := &leak.Finding{Kind: f.Kind, Cause: f.Cause, Columns: f.Columns, Got: f.Evidence, Want: f.Mend}
			return leak.Result{Law: law, Verdict: verdict.Fail, Finding: found}
		}
	}
	if a.doubts[law] != "" {
		return leak.Undecided(law, a.doubts[law])
	}
	return leak.Result{Law: law, Verdict: verdict.Pass}
}
