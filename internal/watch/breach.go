package watch

import (
	"cmp"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// A breach is a difference between two runs that breaks a law for one evaluation.
type breach struct {
	law           string
	of            *evaluation
	before, after *run
	edited        rowSet
	moved         string // the part of the evaluation that differs
	filter        *event // or else the statement that keeps other rows
	tied          bool   // both runs have the same edit of the training rows too
}

// compareOthers finds what moved for the rows that were not edited. If there are none, it compares only the fit.
func (b *breach) compareOthers() (err error) {
	d, kept := inputs, data.Filter(b.of.rows, func(row int) bool { return row >= 0 && !b.edited[row] })
	if len(kept) == 0 {
		d, kept = fitting, b.of.rows
	}
	b.moved, err = b.of.compare(b.before, b.after, d, kept)
	return err
}

// choosesAgain reports whether an edit of the features made the script choose another model, with inputs of its own.
// The edit of the labels judges that.
func (b *breach) choosesAgain() bool {
	if b.law != leak.HeldOutFeatures || b.filter != nil {
		return false
	}
	v, w := b.before.again(b.of), b.after.again(b.of)
	return v.fit.Name != w.fit.Name || v.model() != w.model() && b.sources(false) == nil
}

// findFilter returns the first statement before the split that keeps other rows of t in the edited run, among those
// that were not edited and have no twin. It returns nil if there is none, or if the rows were drawn afresh.
func (b *breach) findFilter(t *table) *event {
	train := setOf(b.of.train)
	input := func(e *event) *frame { return cmp.Or(append(slices.Clip(e.Inputs), e.X)...) }
	for _, e := range b.before.events {
		rows, others := b.before.rows[input(e)], b.after.rows[input(b.after.twin(e))]
		both := slices.Concat(rows, others)
		if e.Kind == observe.Read || others == nil || unknowns(both) > 0 ||
			train.count(rows) < len(train) || b.edited.count(rows) == 0 {
			continue
		}
		before, now := setOf(rows), setOf(others)
		differing := data.Count(both, func(row int) bool {
			return before[row] != now[row] && !b.edited[row] && t.twins[row] == 0
		})
		if differing > 0 && 5*differing < len(rows) && slices.IsSorted(rows) { // a sample would not be in order
			return e
		} else if differing > 0 {
			return nil
		}
	}
	return nil
}

// chooser returns the first search that takes edited rows and chooses other settings, or else the evaluation's fit.
func (b *breach) chooser() *event {
	for _, e := range b.before.until(b.of.fit) {
		twin := b.after.twin(e)
		if e.Kind == observe.Fit && e.Folds != nil && twin.X != nil && twin.Settings != e.Settings &&
			b.edited.count(b.before.rows[e.X]) > 0 {
			return e
		}
	}
	return b.of.fit
}
