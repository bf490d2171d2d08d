package leak

import (
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/internal/verdict"
)

// HeldOut holds a study to held-out-labels or held-out-features.
type HeldOut struct {
	Law   string
	Table *Table
	Study Study
	Real  Record // of a run with no edit
}

// A Trial is a change that was made, and what came of it.
type Trial struct {
	Change
	Record
	Moved *Difference // nil if all stayed that had to
}

// ErrUnseeded is the reason why a study whose runs differ cannot be judged.
var ErrUnseeded = errors.New("two runs on the same data differ, so the script needs a seed")

var errOrder = errors.New("the predictions depend on the order of the held-out rows, " +
	"as where ties are broken at random, so a change in them proves nothing")

// Trials makes each attempt, in the first of its forms that the study accepts with the same split.
// It yields every trial, those with an Err too. A form that has upset the study once is not tried again.
func (h HeldOut) Trials(attempts ...Attempt) iter.Seq[Trial] {
	return func(yield func(Trial) bool) {
		left := len(slices.Concat(attempts...)) // how many forms, counted from the last, are still worth a try
		for _, forms := range attempts {
			for i := max(len(forms)-left, 0); i < len(forms); i++ {
				c := forms[i]()
				if min(len(c.Kept), len(c.Changed), len(c.Edit)) == 0 {
					continue
				}
				t := h.Try(c)
				if !yield(t) {
					return
				}
				if t.Err == nil {
					break
				}
				left = max(len(forms)-i-1, 1)
			}
		}
	}
}

// Try makes one change, and compares its record with the real one.
func (h HeldOut) Try(c Change) Trial {
	t := Trial{Change: c, Record: h.Study(c.Edit)[0]}
	t.Moved, t.Err = Compare(h.Real, t.Record, c.Kept)
	return t
}

// Repeat is for a study that may be random. It runs the study with the trial's change and without, in random order so
// that no state which the study keeps can favour one sign, and compares only the row that had moved.
func (h HeldOut) Repeat(t Trial, r *rand.Rand) Trial {
	edits, real := make([]Edit, 2), r.IntN(2)
	edits[1-real] = t.Edit
	records := h.Study(edits...)
	t.Moved, t.Err = Compare(records[real], records[1-real], []int{t.Moved.Row()})
	return t
}

// Judge gives the verdict on a study that is taken to be deterministic.
func (h HeldOut) Judge(attempts []Attempt) Result {
	held, obstacle := 0, errors.New("too few rows are held out, or there are no features")
	for t := range h.Trials(attempts...) {
		if t.Moved != nil {
			h.confirm(&t)
		}
		switch {
		case t.Err == nil && t.Moved != nil:
			return h.failure(t)
		case t.Err == nil:
			held++
		case t.Moved != nil || errors.Is(t.Err, ErrBudget):
			return Undecided(h.Law, t.Err.Error())
		default:
			obstacle = t.Err
		}
	}
	if held == 0 {
		return Undecided(h.Law, fmt.Sprint("no change could be judged: ", obstacle))
	}
	return Result{Law: h.Law, Verdict: verdict.Pass, Reason: fmt.Sprintf("the predictions stayed under %d changes", held)}
}

// confirm makes sure that the change is what moved a value: it must do so again, and its control must not.
// Otherwise confirm gives the trial an Err, or takes its difference away.
func (h HeldOut) confirm(t *Trial) {
	// differs reports whether a run on e differs from a record. If it gives nothing to compare, so does the trial.
	differs := func(from Record, e Edit) bool {
		var d *Difference
		if t.Err == nil {
			d, t.Err = Compare(from, h.Study(e)[0], t.Kept)
		}
		return d != nil
	}
	if t.Milder != nil && !differs(t.Record, t.Milder) {
		t.Moved = nil
		return
	}
	if differs(t.Record, t.Edit) || differs(h.Real, nil) {
		t.Err = ErrUnseeded
	}
	if t.Err != nil || t.Control == nil {
		return
	}
	if differs(h.Real, t.Control) {
		t.Err = errOrder
	} else if errors.Is(t.Err, errSplit) { // the order of the rows decides the split, so the control shows nothing
		t.Err = nil
	}
}

// Cause says what a failure of the law shows, and gives its kind.
func (h HeldOut) Cause() (kind, cause string) {
	switch series := h.Table.Times != nil; {
	case series && h.Law == HeldOutLabels:
		return "future", "a prediction depends on a label of its own time or a later one"
	case series:
		return "future", "a prediction depends on the features of a later time"
	case h.Law == HeldOutLabels:
		return "labels", "the predictions depend on the held-out labels"
	}
	return "features", "the prediction for one held-out row depends on the features of others"
}

func (h HeldOut) failure(t Trial) Result {
	d, table, changed := t.Moved, h.Table, "features"
	f := &Finding{Columns: []string{}, Want: d.Before.Show(d.Place) + ", as before"}
	if h.Law == HeldOutLabels {
		changed, f.Columns = "labels", []string{table.Names[table.Label]}
	}
	f.Kind, f.Cause = h.Cause()
	f.Got = fmt.Sprintf("%s %s for %s, once the %s of %d rows change, such as %s", d.After.Name, d.After.Show(d.Place),
		table.RowName(d.Row()), changed, len(t.Changed), table.RowName(t.Changed[0]))
	return Result{Law: h.Law, Verdict: verdict.Fail, Finding: f}
}
