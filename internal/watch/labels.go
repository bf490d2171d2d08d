package watch

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// labelChecks returns the forms of held-out-labels, and the first trial that they need, if any.
//
// The first changes all test labels. If that moves the split, as balancing the classes before it does, the labels
// stay and the test rows move among them, which shows only what the fit owes to them.
func (r *round) labelChecks() (first []*trial, checks []check) {
	if r.members[0].shows("oversampling") { // other labels would give other copies
		return nil, nil
	}
	if r.label == nil {
		r.checkDerived()
		return nil, nil
	}
	view := r.label.table.forLaws(r.label)
	// The labels of rows that the script drops are not handed out, since it would drop their takers too.
	used := data.Set(slices.Concat(r.train, r.table.own(r.members[0].rows)))
	for i := range view.Labels {
		if !used[i] {
			view.Labels[i] = math.NaN()
		}
	}
	if r.label.table == r.table {
		view.RowName = strconv.Itoa
	}
	edited := setOf(r.table.rowsAt(r.test))
	for k, form := range (leak.Changes{Table: view, Rand: r.Rand}).Relabelling(r.test) {
		t, d := &trial{table: r.label.table, edit: func() leak.Edit { return form().Edit }}, fitting
		if k == 0 {
			first, d = append(first, t), outputs
		}
		checks = append(checks, func(v *evaluation) error {
			err := r.checkLabels(v, r.try(t), d, edited)
			if err == nil && r.relabelled.events == nil {
				r.relabelled = t.run
			}
			return err
		})
	}
	return first, checks
}

// checkLabels judges v by a run in which the labels of some test rows were edited.
func (r *round) checkLabels(v *evaluation, after *run, d depth, edited rowSet) error {
	moved, err := v.compare(r.real, after, d, v.rows)
	if err != nil {
		return err
	}
	if moved != "" && d == outputs && r.lags(v, after) {
		// Only the rows up to the first that was edited must stay.
		kept := r.table.rowsAt(r.test[:1])
		if v.crossValidates() {
			kept = v.rows[:slices.Index(v.rows, kept[0])+1]
		}
		if moved, _ = v.compare(r.real, after, d, kept); moved == "" && !r.inTime() {
			r.note("The features of some test rows depend on the labels of earlier ones. That is sound in a series, " +
				"which --time checks.")
		}
	}
	if moved != "" && !r.excused(v, after, moved) {
		r.breaches = append(r.breaches, breach{
			law: leak.HeldOutLabels, of: v, before: r.real, after: after, edited: edited, moved: moved,
		})
	}
	return nil
}

// lags reports whether lagged labels may explain why an edit of the labels moved the features of v. In a series,
// the features of a test row may be made from the labels of earlier ones.
func (r *round) lags(v *evaluation, after *run) bool {
	edited := data.Set(r.test)
	neighbours := data.Count(r.test, func(i int) bool { return edited[i+1] })
	series := r.inTime() || r.table.times == nil && (r.table.dated >= 0 || 5*neighbours > 3*len(r.test))
	return series && v.moves(after, inputs)
}

// excused reports whether something else than a leak explains a difference under the edit of labels. One is that v
// only scores again the best of several kinds of model, each of which has had its score: that is a comparison, whose
// optimism gets a note. The other is that some model drew other random numbers.
func (r *round) excused(v *evaluation, after *run, moved string) bool {
	chosen := after.again(v).fit.Name != v.fit.Name &&
		slices.ContainsFunc(r.members, func(w *evaluation) bool { return w != v && w.model() == v.model() })
	if chosen || moved != movedPredictions || len(v.fit.Validation) > 0 {
		return chosen
	}
	return slices.ContainsFunc(r.real.evaluations, func(w *evaluation) bool {
		twin := after.again(w)
		if twin == nil || w.crossValidates() || !slices.Equal(w.rows, v.rows) {
			return false
		}
		takes := func(m *event) bool { return slices.Contains(twin.metrics, after.twin(m)) }
		redrawn := !slices.Equal(w.predict.Out.Hashes(), twin.predict.Out.Hashes())
		return w.fit.Name != v.fit.Name && slices.ContainsFunc(v.metrics, takes) ||
			redrawn && !w.moves(after, fitting) && !w.moves(after, inputs)
	})
}

// checkSelectors finds a step that was seen to choose the columns of v's model with the test labels in hand.
// That is a leak even if the choice is so clear that the edits do not change it.
func (r *round) checkSelectors(v *evaluation) {
	fits, test := map[int]*event{}, setOf(r.table.rowsAt(r.test))
	for _, e := range r.real.until(v.fit) {
		if e.Fitted && e.Y != nil && test.count(r.real.rows[e.X]) > 0 {
			fits[e.Model] = e
		}
		fit, kept := fits[e.Model], len(v.fit.X.Columns)
		if e.Kind != observe.Transform || fit == nil || e.Out == nil ||
			len(e.Out.Columns) != kept || len(e.X.Columns) <= kept ||
			slices.ContainsFunc(v.findings, func(f *Finding) bool { return f.Place == fit.At || f.Place == e.At }) {
			continue
		}
		f := r.find(v, "labels", fit.At, nil, fmt.Sprintf("This step is fitted on the test rows and "+
			"their labels, and keeps %d of %d columns for the model.", kept, len(e.X.Columns)))
		if f.Size == nil {
			f.Size, f.Effect = known(0), "The edits did not change its choice."
		}
	}
}
