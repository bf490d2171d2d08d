package watch

import (
	"cmp"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
)

// chooseCells chooses the features and the rows to edit: the later half of the test rows, or the future of a series.
// It leaves out the features that may have made the split: the group, the time, and a column of codes that has no
// value on both sides. If that has many, it names the groups.
func (r *round) chooseCells() {
	t := r.table
	view := t.forLaws(r.label)
	view.Features = data.Filter(view.Features, func(j int) bool {
		values := t.Columns[j].Values()
		held := data.Take(values, r.test)
		if levels := leak.Levels(held); leak.Whole(levels) && 3*len(levels) <= 2*len(held) {
			fitted := data.Set(leak.Levels(data.Take(values, r.train)))
			if len(fitted) > 0 && data.All(levels, func(v float64) bool { return !fitted[v] }) {
				if len(levels) >= 4 && view.Groups == nil {
					view.Groups = values
				}
				return false
			}
		}
		return j != t.Find(r.Group) && j != t.Find(r.Time)
	})
	if len(view.Features) == 0 && view.Label >= 0 && r.inTime() { // a lone series makes its features from its labels
		view.Features = []int{view.Label}
	}
	earlier, later := leak.Changes{Table: view, Test: r.test}.Halves()
	if len(later) == 0 { // one row or group, so only the fit can be compared
		later = earlier
	} else if r.inTime() {
		later = t.future(view.Features, earlier)
	}
	if len(r.train) < 5 {
		r.train = append(r.train, earlier...)
	}
	r.view, r.changed, r.edited = view, later, setOf(t.rowsAt(later))
}

// featureChecks returns the forms of held-out-features, which are ever less likely to upset the script or its split,
// and the first trial that they need.
//
// Each pushes the later test rows up. If that moves something, it pushes them down, and the two runs must differ too.
// They hold the same set of values in the same order, so a script that only lists or numbers them passes.
func (r *round) featureChecks() (first *trial, checks []check) {
	all := []leak.Kind{leak.Measurement, leak.Count, leak.Category, leak.Amount, leak.Identifier}
	for k, kinds := range [][]leak.Kind{all, all[:3], all[:2]} {
		pushing := func(side, reach float64) *trial { // only the first form goes past the range
			return &trial{table: r.table, edit: func() leak.Edit {
				return r.view.Borrow(r.changed, r.train, side, reach*float64(count(k == 0)), kinds, r.Rand)
			}}
		}
		up, down := pushing(1, 1), pushing(-1, 3)
		first = cmp.Or(first, up)
		checks = append(checks, func(v *evaluation) error { return r.checkFeatures(v, up, down) })
	}
	return first, checks
}

// future lists the rows after a moment in the first half of the test rows. If it can, it chooses one with a gap,
// since only there does back-filling show.
func (t *table) future(features, early []int) []int {
	now := early[len(early)-1]
	for _, c := range data.Take(t.Columns, features) {
		for _, i := range early {
			if gap(c.Codes()[i]) {
				now = i
			}
		}
	}
	later := data.Where(t.Rows, func(i int) bool { return t.times[i] > t.times[now] })
	slices.SortStableFunc(later, t.byTime)
	return later
}

// checkFeatures judges v by one form of the edit.
func (r *round) checkFeatures(v *evaluation, up, down *trial) error {
	b := breach{law: leak.HeldOutFeatures, of: v, before: r.real, after: r.try(up), edited: r.edited}
	err := b.compareOthers()
	if b.moved != "" {
		b.before, b.after = up.run, r.try(down)
		err = b.compareOthers()
	} else if err == nil {
		r.checkReach(v, up.run)
	}
	if err != nil {
		b.before, b.after = r.real, up.run
		if b.filter = b.findFilter(r.table); b.filter == nil {
			return err
		}
	}
	if b.moved != "" || b.filter != nil {
		r.breaches = append(r.breaches, b)
	}
	return nil
}

// checkReach makes sure that an edit which moved nothing else did reach v. Where no one column is the label, that edit
// has changed whatever the label is made from, so it stands for an edit of the labels too.
func (r *round) checkReach(v *evaluation, after *run) {
	t := r.table
	// A model may well have no features, or only the date.
	if len(v.fit.X.Columns) > 0 && t.dated < 0 && t.times == nil &&
		!v.moves(after, inputs) && !v.moves(r.relabelled, inputs) {
		r.doubt(leak.HeldOutFeatures, "no edit of %s reaches the features of the score at %v, "+
			"which may come from a cache", t.read.Source, v.predict.At)
	}
	if r.label != nil {
		return
	}
	// Where no metric shows the labels, they can only come from the table if the script reads no other.
	relabels := v.metrics == nil && !v.crossValidates() && len(r.tables) == 1
	for _, e := range append(slices.Clip(v.metrics), v.predict) {
		y := after.twin(e).Y
		relabels = relabels || e.Y != nil && y != nil && !slices.Equal(e.Y.Hashes(), y.Hashes())
	}
	if !relabels {
		r.doubt(leak.HeldOutLabels, "no edit of %s changes the labels of the score at %v", t.read.Source, v.predict.At)
	}
	_ = r.checkLabels(v, after, fitting, r.edited) // the caller has seen that the runs can be compared
}
