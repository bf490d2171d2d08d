package leaks

import (
	"cmp"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/props/leak"
)

// attempts lists the changes that the law tries.
func (l *exactLaw) attempts() (attempts []attempt) {
	f, test := l.file, l.real.predictions.rows
	labels := []leak.Move{leak.Rotate, leak.Shuffle, leak.Shuffle}
	if f.classes == nil {
		labels[2] = leak.Raise
	}
	switch {
	case f.times == nil && l.name == leak.HeldOutLabels:
		for _, move := range labels {
			// A stratified split moves with the labels, so there the features are dealt anew instead.
			attempts = append(attempts, append(l.relabelling(leak.AllHeldOut(test), move, "once the held-out labels change", 0), l.dealing))
		}
	case f.times == nil:
		for _, move := range []leak.Move{leak.Raise, leak.Lower} {
			attempts = append(attempts, l.moving(leak.LaterHalf(test, f.groups), move, "once the features of other held-out rows change", 0))
		}
	case l.name == leak.HeldOutLabels:
		for k, now := range f.moments(test, []int{f.label}, 3) {
			scope := leak.Future(l.name, test, f.times, f.times[now])
			attempts = append(attempts, l.relabelling(scope, labels[2*(k%2)], "once the labels change from "+f.Cell(now, f.time)+" on", now))
		}
	default:
		for k, now := range f.moments(test, f.features, 2) {
			scope := leak.Future(l.name, test, f.times, f.times[now])
			attempts = append(attempts, l.moving(scope, leak.Raise+leak.Move(k%2), "once the features change after "+f.Cell(now, f.time), now))
		}
	}
	return attempts
}

// moments chooses held-out rows after which to change the future: some evenly spread, and two at
// the gaps of each of the first few columns that have any, since only there does back-filling show.
func (f *file) moments(test, columns []int, spread int) (rows []int) {
	last := slices.Max(append(leak.Levels(f.times), math.Inf(-1)))
	test = slices.DeleteFunc(slices.Clone(test), func(row int) bool { return !(f.times[row] < last) })
	slices.SortStableFunc(test, func(a, b int) int { return cmp.Compare(f.times[a], f.times[b]) })
	if len(test) == 0 {
		return nil
	}
	for k := range spread {
		rows = append(rows, test[len(test)*(k+spread)/(2*spread)])
	}
	for _, j := range columns {
		if row := f.gap(j, test); row >= 0 && len(rows) < spread+8 {
			rows = append(rows, row, row)
		}
	}
	return rows
}

// relabelling moves the labels in scope.
func (l *exactLaw) relabelling(scope leak.Scope, move leak.Move, words string, now int) attempt {
	return attempt{func() change {
		f, y := l.file, slices.Clone(l.file.y)
		move.Apply(y, scope.Changed, false, l.r)
		return change{Scope: scope, edit: edit{f.label: f.rewrite(f.y, y)}, words: words, now: now}
	}}
}

// dealing deals all cells but the labels anew among the held-out rows. Its control does so within each class.
func (l *exactLaw) dealing() change {
	f, test := l.file, l.real.predictions.rows
	deal := func(columns int, hands ...[]int) edit {
		c, e := f.unchanged(), edit{}
		for _, rows := range hands {
			for k, place := range l.r.Perm(len(rows)) {
				c.from[rows[k]] = int32(rows[place])
			}
		}
		for j := range columns {
			e[j] = c
		}
		return e
	}
	c := change{Scope: leak.AllHeldOut(test), edit: deal(len(f.Header), test), words: "once the held-out labels are dealt anew"}
	delete(c.edit, f.label)
	c.control = func() edit {
		if f.classes == nil { // each label goes with its row
			return deal(len(f.Header), test)
		}
		return deal(len(f.Header), f.byClass(test)...)
	}
	return c
}

// moving moves the features in scope: all of them and far, or else only measurements, and those within their range.
func (l *exactLaw) moving(scope leak.Scope, move leak.Move, words string, now int) attempt {
	f := l.file
	form := func(columns func() []int, far bool) func() change {
		return func() change {
			return change{Scope: scope, edit: f.moveFeatures(columns(), scope.Changed, move, far), words: words, now: now}
		}
	}
	all := func() []int { return f.features }
	measurements := func() []int {
		return slices.DeleteFunc(slices.Clone(f.features), func(j int) bool { return !isMeasurement(f.column(j)) })
	}
	return attempt{form(all, true), form(all, false), form(measurements, true), form(measurements, false)}
}

// isMeasurement reports whether a column holds numbers that are too many to be the levels of a category.
func isMeasurement(values []float64, numeric bool) bool {
	seen := map[float64]bool{}
	for i := 0; numeric && i < len(values) && len(seen) <= 20; i++ {
		if !math.IsNaN(values[i]) {
			seen[values[i]] = true
		}
	}
	return len(seen) > 20
}

// moveFeatures is the edit that raises or lowers some rows of some columns. A category keeps its levels and the
// order in which they first appear, since a script may number them before the split and learn nothing by it.
func (f *file) moveFeatures(columns, rows []int, move leak.Move, far bool) edit {
	e := edit{}
	for _, j := range columns {
		old, numeric := f.column(j)
		measured, values := isMeasurement(old, numeric), slices.Clone(old)
		// Positive numbers stay so, for the sake of logarithms.
		move.Apply(values, rows, far && measured && (move == leak.Raise || slices.ContainsFunc(old, func(v float64) bool { return v < 0 })), nil)
		if !measured {
			first := firstRows(old)
			for _, i := range rows {
				if !math.IsNaN(old[i]) && (first[old[i]] == i || first[values[i]] > i) {
					values[i] = old[i]
				}
			}
		}
		if slices.ContainsFunc(rows, func(i int) bool { return values[i] != old[i] && !math.IsNaN(old[i]) }) {
			e[j] = f.rewrite(old, values)
		}
	}
	return e
}
