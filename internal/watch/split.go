package watch

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// strays is the most rows on both sides of a split that are only a note.
const strays = 2

// heldOutRows gives each evaluation its first status, and checks the splits of those that hold rows out.
func (a *audit) heldOutRows() {
	for _, v := range a.claims {
		if v.status = HeldOut; v.onTrainingRows() {
			v.status = Training
		}
	}
	overlaps := func(v *evaluation) bool { return setOf(v.train).count(v.test) > 0 }
	var tested []*evaluation // on rows of their own, and not by folds
	for _, v := range a.claims {
		// A model that has a score on rows of its own may also be tried on a mixture, such as the table's first rows.
		if overlaps(v) && slices.ContainsFunc(a.claims, func(w *evaluation) bool {
			return w.fit == v.fit && w.status == HeldOut && !w.crossValidates() && !overlaps(w)
		}) {
			v.status = Training
		}
		if v.status == HeldOut {
			a.checkSplit(v)
		}
		if v.status != Training && !v.crossValidates() {
			tested = append(tested, v)
		}
	}
	for _, v := range a.claims {
		if v.status == Training && len(setOf(v.rows)) > 0 &&
			!slices.ContainsFunc(tested, func(w *evaluation) bool { return w.fit == v.fit }) &&
			slices.ContainsFunc(tested, func(w *evaluation) bool { return slices.Equal(w.rows, v.train) }) {
			v.status, tested = HeldOut, append(tested, v)
			a.find(v, "overlap", v.fit.At, nil, fmt.Sprintf("The model is fitted on the %d test rows "+
				"of another score, and is scored on them.", len(v.rows))).unmeasured = true
		}
	}
	if data.All(a.claims, func(v *evaluation) bool { return v.status == Training }) {
		for _, v := range latest(a.claims, 1) {
			a.find(v, "no-test-set", v.fit.At, nil, fmt.Sprintf("The model is fitted here on %d rows, and scored on %d "+
				"rows that include them or are among them.", len(v.train), len(v.rows)))
		}
	}
}

// onTrainingRows reports whether all rows of v were fitted, or v takes all the fitted rows along with others.
// Rows that cannot be told are compared by content.
func (v *evaluation) onTrainingRows() bool {
	if v.crossValidates() {
		return false
	}
	if len(setOf(v.train)) > 0 && len(setOf(v.test)) > 0 {
		return nested(setOf(v.train), setOf(v.test))
	}
	train, test := v.fit.X.Hashes(), v.predict.X.Hashes()
	if 4*len(data.Set(test)) < 3*len(test) { // such rows agree by chance
		return slices.Equal(train, test)
	}
	return nested(data.Set(train), data.Set(test))
}

// nested reports whether one of two sets holds all of the other.
func nested[T comparable](a, b map[T]bool) bool {
	both := 0
	for member := range a {
		both += count(b[member])
	}
	return both == min(len(a), len(b))
}

// validates reports whether v takes place within the rows that w is fitted on, and w has other test rows.
func (v *evaluation) validates(w *evaluation) bool {
	if w.crossValidates() || slices.Equal(v.rows, w.rows) {
		return false
	}
	fitted, test := setOf(w.train), setOf(w.test)
	for _, held := range w.fit.Validation {
		maps.Copy(fitted, setOf(w.run.of(held.X)))
	}
	rows := data.Filter(slices.Concat(v.rows, v.train), func(row int) bool { return row >= 0 })
	return len(test) > 0 && len(rows) > 0 && data.All(rows, fitted.has) && test.count(rows) == 0
}

// sharing lists the test rows whose key is that of a training row. A row with no key has none to share.
func (s split) sharing(keys map[int]float64) []int {
	fitted := data.Set(data.Map(s.train, func(row int) float64 { return keys[row] }))
	return data.Filter(s.test, func(row int) bool { return keys[row] != 0 && fitted[keys[row]] })
}

// early lists the test rows whose time is before that of a training row.
func (s split) early(times map[int]float64) []int {
	last := math.Inf(-1)
	for _, row := range s.train {
		if time, known := times[row]; known && time > last {
			last = time
		}
	}
	return data.Filter(s.test, func(row int) bool {
		time, known := times[row]
		return known && time < last
	})
}

// contents has a key for each row of v that has a twin. Copies agree in it: in the table, and as the model sees them.
func (v *evaluation) contents() map[int]float64 {
	keys, seen := map[int]float64{}, slices.Concat(v.fit.X.Hashes(), v.predict.X.Hashes())
	for i, row := range slices.Concat(v.fitRows, v.rows) {
		if v.table != nil && v.table.twins[row] != 0 {
			keys[row] = float64(v.table.twins[row] + 3*seen[i])
		}
	}
	return keys
}

// checkSplit looks for what ties the test rows of v to its training rows, over all its folds.
func (a *audit) checkSplit(v *evaluation) {
	var tested, fitted, copies, grouped, early []int
	contents, at := v.contents(), v.splitEvent().At
	for _, s := range v.splits {
		train := setOf(s.train)
		tested = append(tested, s.test...)
		fitted = append(fitted, data.Filter(s.test, train.has)...)
		copies = append(copies, slices.DeleteFunc(s.sharing(contents), train.has)...)
		grouped = append(grouped, s.sharing(a.groups)...)
		early = append(early, s.early(a.times)...)
	}
	made := data.Filter(tested, rowSet{synthetic: true}.has)
	if v.table == nil && a.Group+a.Time != "" {
		a.doubt(leak.HeldOutRows, "the rows of the score at %v could not be traced to a table", v.predict.At)
	}
	if copies != nil && !v.table.copied {
		if 10*len(copies) > len(tested) {
			a.note("%v: Of %d test rows, %d equal a training row in every column. Chance can do that in such a table, "+
				"but if they are records of the same thing, drop them.", at, len(tested), len(copies))
		}
		copies = nil
	}
	report := func(rows []int, kind string, at observe.Place, words string, columns ...string) {
		evidence := fmt.Sprintf("Of %d test rows, %d %s.", len(tested), len(rows), words)
		switch n := len(rows); {
		case n == 0:
		case n <= strays && 5*n < len(tested):
			a.note("%v: %s That is too few to fail.", at, evidence)
		case a.unseen(v):
			a.note("%v: the score of this search is too high, though the script does not show it. %s", v.fit.At, evidence)
		case kind != "oversampling" && slices.ContainsFunc(a.claims, v.validates):
			a.note("%v: this validation within the training rows may be too kind. %s", at, evidence)
		default:
			f := a.find(v, kind, at, columns, evidence)
			// Leaving rows out does not undo a group, a wrong order, or the training rows that were made from test rows.
			if f.unmeasured = f.unmeasured || columns != nil || len(made) > 0; columns == nil {
				v.measureWithout(slices.Concat(made, fitted, copies), f)
			}
		}
	}
	if len(made) > 0 {
		report(made, "oversampling", a.real.origin(synthetic, 1).At, "are not rows of the table")
	}
	if fitted != nil {
		if e := a.real.origin(fitted[0], 2); e != nil {
			report(fitted, "oversampling", e.At, "were also fitted")
		} else {
			report(fitted, "overlap", at, "were also fitted")
		}
	}
	report(copies, "copies", at, "are copies of training rows")
	report(grouped, "group", at, "have the same "+a.Group+" as a training row", a.Group)
	report(early, "time-order", at, "come before a training row in "+a.Time, a.Time)
}

// origin returns the first event with a frame that holds a row so many times, or nil.
func (r *run) origin(row, times int) *event {
	for _, e := range r.events {
		for _, f := range append([]*frame{e.X, e.Out}, e.Inputs...) {
			if (rowSet{row: true}).count(r.rows[f]) >= times {
				return e
			}
		}
	}
	return nil
}

// splitEvent returns the event that parted the rows of v: a split, or the first step that holds just its test rows,
// or else its fit.
func (v *evaluation) splitEvent() (found *event) {
	for _, e := range v.run.until(v.predict) {
		if v.crossValidates() {
			break
		}
		if e.Kind == observe.Step && slices.Equal(v.run.rows[e.X], v.rows) {
			found = cmp.Or(found, e)
		}
		if e.Kind == observe.Split && len(e.Inputs) > 0 && len(e.Folds) > 0 {
			if _, test := e.Folds[0].Places(); slices.Equal(data.Take(v.run.rows[e.Inputs[0]], test), v.rows) {
				found = e
			}
		}
	}
	return cmp.Or(found, v.fit)
}
