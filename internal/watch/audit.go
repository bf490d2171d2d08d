package watch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// An audit is the state of one call of Judge.
type audit struct {
	Options
	Report
	script Script
	real   *run
	stdout string
	tables tables
	claims []*evaluation // those that have scores

	groups, times map[int]float64 // of the rows of all tables, by --group and --time

	control trial             // a second run on the real data
	fatal   error             // what ended the audit
	doubts  map[string]string // why a law is undecided
}

// A trial is a run on an edited table, which is made once, when it is first needed.
type trial struct {
	table *table // nil for no edit
	edit  func() leak.Edit
	run   *run
}

var errNoEdit = errors.New("no cell of the test rows can be changed")

// try makes some trials side by side, unless they have been made, and returns the run of the first.
// After an error that ends the audit, a run just has that error.
func (a *audit) try(trials ...*trial) *run {
	var due []*trial
	var edits []observe.Edit
	for _, t := range trials {
		if t.run != nil {
			continue
		}
		t.run = &run{err: cmp.Or(a.fatal, errNoEdit)}
		var edit observe.Edit
		if t.table != nil {
			edit = t.table.edit(t.edit())
		}
		if edit.Cells != nil || t.table == nil {
			due, edits = append(due, t), append(edits, edit)
		}
	}
	if edits != nil && a.fatal == nil {
		var runs []Run
		runs, a.fatal = a.script(edits...)
		for i, seen := range runs {
			due[i].run = newRun(seen)
		}
	}
	return trials[0].run
}

// find records a leak that affects v. A leak of one line is one finding, whichever laws and scores show it.
func (a *audit) find(v *evaluation, kind string, at observe.Place, columns []string, evidence string) *Finding {
	words := kinds[kind]
	f := &Finding{
		Law: words.law, Kind: kind, Place: at, Code: code(at), Columns: append([]string{}, columns...),
		Cause: words.cause, Evidence: evidence, Mend: words.mend,
	}
	same := func(g *Finding) bool { return g.Place == at && (g.Kind == kind || g.Law != f.Law) }
	if i := slices.IndexFunc(a.Findings, same); i >= 0 {
		f = a.Findings[i]
	} else {
		a.Findings = append(a.Findings, f)
	}
	if !slices.Contains(v.findings, f) {
		v.findings = append(v.findings, f)
	}
	if v.status != Training {
		v.status = Leaked
	}
	return f
}

func (a *audit) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(a.Notes, note) {
		a.Notes = append(a.Notes, note)
	}
}

// doubt makes a law undecided, unless it fails.
func (a *audit) doubt(law, format string, args ...any) {
	a.doubts[law] = cmp.Or(a.doubts[law], fmt.Sprintf(format, args...))
}
