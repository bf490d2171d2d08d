package watch

import (
	"cmp"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// maxRounds limits the different test sets that are edited.
const maxRounds = 4

// A round edits one set of test rows, and judges every evaluation that holds them out.
type round struct {
	*audit
	members []*evaluation
	table   *table
	test    []int // the places in table of the rows to edit, in the order of their prediction or of time
	train   []int // those of the rows that lend their values

	labels *table // the table that has the label, or nil
	label  int

	relabelled *run // with the held-out labels changed
	breaches   []breach
}

// heldOutCells runs held-out-features and held-out-labels, beginning with the test rows that were scored last.
func (a *audit) heldOutCells() {
	var rounds []*round
	open := data.Filter(a.claims, func(v *evaluation) bool { return v.status != Training && !a.onTrainingRows(v) })
	for _, v := range slices.Clone(open) {
		if v.status == HeldOut && slices.ContainsFunc(open, func(w *evaluation) bool { return a.validates(v, w) }) {
			v.status = Selection
		}
	}
	open = data.Filter(open, func(v *evaluation) bool { return v.status != Selection && !a.unseen(v) })
	slices.Reverse(open)
	slices.SortStableFunc(open, func(v, w *evaluation) int {
		return count(v.crossValidates()) - count(w.crossValidates())
	})
	for len(open) > 0 && len(rounds) < maxRounds {
		r := a.newRound(open)
		if open = data.Filter(open, func(v *evaluation) bool { return !slices.Contains(r.members, v) }); r.test == nil {
			for _, law := range []string{leak.HeldOutFeatures, leak.HeldOutLabels} {
				a.doubt(law, "the rows of the score at %v could not be traced to a table that the script reads, "+
					"so they cannot be edited", r.members[0].predict.At)
			}
			continue
		}
		r.play()
		rounds = append(rounds, r)
	}
	if len(open) > 0 {
		a.note("Only %d test sets were edited, and not that of the score at %v.", maxRounds, open[0].predict.At)
	}
	for _, r := range rounds {
		if slices.ContainsFunc(rounds, r.steers) {
			for _, v := range r.members {
				if v.status == HeldOut {
					v.status = Selection
				}
			}
		} else {
			r.report()
		}
	}
}

// validates reports whether v takes place within the rows that w is fitted on, and w has other test rows.
func (a *audit) validates(v, w *evaluation) bool {
	if w.crossValidates() || slices.Equal(v.rows, w.rows) {
		return false
	}
	fitted, test := setOf(w.last().train), setOf(w.last().test)
	for _, held := range w.fit.Validation {
		for row := range setOf(a.real.of(held.X)) {
			fitted[row] = true
		}
	}
	rows := slices.Concat(v.rows, v.last().train)
	within := func(row int) bool { return row < 0 || fitted[row] && !test[row] }
	return len(test) > 0 && len(setOf(rows)) > 0 && data.All(rows, within)
}

// steers reports whether the labels of r move a model whose own test rows are others, and clean.
func (r *round) steers(other *round) bool {
	rows := setOf(r.members[0].rows)
	return other != r && other.breaches == nil && r.relabelled != nil &&
		slices.ContainsFunc(other.members, func(v *evaluation) bool {
			t := r.compare(v, r.real, r.relabelled, predictions, v.rows)
			return t.Moved != nil && !slices.ContainsFunc(v.rows, func(row int) bool { return rows[row] })
		})
}

// newRound takes the test rows of the first of some evaluations. Rows with a twin stay as they are, since
// a script that drops duplicates would keep the twin of an edited row.
func (a *audit) newRound(open []*evaluation) *round {
	lead := open[0]
	s := lead.last()
	r := &round{audit: a, members: open[:1:1], table: a.tableOf(s.test), label: -1}
	if r.table == nil {
		return r
	}
	t, taken := r.table, setOf(s.train)
	free := func(row int) bool {
		if !t.has(row) || taken[row] {
			return false
		}
		taken[row] = true
		return true
	}
	rows := data.Filter(s.test, free)
	if single := data.Filter(rows, func(row int) bool { return t.twins[row] == 0 }); len(single) >= min(10, len(rows)) {
		rows = single
	}
	if len(rows) == 0 {
		return r
	}
	r.test, r.train = t.own(rows), t.own(s.train)
	if r.inTime() {
		slices.SortStableFunc(r.test, func(i, k int) int { return cmp.Compare(t.times[i], t.times[k]) })
	}
	r.labels, r.label = a.labelOf(lead, t)
	if a.File == "" {
		if a.File, a.Rows = t.Source, t.X.Rows; r.labels != nil {
			a.Label = r.labels.X.Columns[r.label].Name
		}
	}
	edited := setOf(rows)
	among := func(rows []int) int { return data.Count(rows, func(row int) bool { return edited[row] }) }
	for _, v := range open[1:] {
		if 2*among(v.rows) > len(rows) && (v.crossValidates() || among(v.last().train) == 0) {
			r.members = append(r.members, v)
		}
	}
	return r
}

// inTime reports whether the rows have times, and the split respects them.
func (r *round) inTime() bool {
	return r.table.times != nil &&
		!slices.ContainsFunc(r.members[0].findings, func(f *Finding) bool { return f.Kind == "time-order" })
}

// start runs the script once on each list of edits. After an error that ends the audit, each run just has that error.
func (a *audit) start(edits ...[]observe.Edit) []*run {
	var runs []Run
	if a.fatal == nil {
		runs, a.fatal = a.script(edits...)
	}
	if a.fatal != nil {
		runs = slices.Repeat([]Run{{Err: a.fatal}}, len(edits))
	}
	return data.Map(runs, func(r Run) *run { return newRun(r.Events, r.Err) })
}

// compare holds two runs to the rule that what v computes for the kept rows stays.
func (a *audit) compare(v *evaluation, before, after *run, d depth, kept []int) leak.Trial {
	t := leak.Trial{Record: after.record(v, d)}
	t.Moved, t.Err = leak.Compare(before.record(v, d), t.Record, kept)
	return t
}

// play makes the first edit of each law side by side, and then what further ones they need.
func (r *round) play() {
	features, labels := r.featureForms(), r.labelForms()
	edits := [][]observe.Edit{r.table.edit(features[0](1).Edit)}
	if labels != nil {
		edits = append(edits, r.labels.edit(labels[0]().Edit))
	}
	runs := r.start(edits...)
	if labels != nil {
		r.heldOutLabels(labels, runs[1])
	}
	r.heldOutFeatures(features, runs[0])
}

// repeats makes sure that a breach is not the script's own randomness: another run must leave alone what moved.
func (r *round) repeats(b breach) bool {
	d := inputs
	if b.law == leak.HeldOutLabels && b.moved.Before.Name != "training" && b.moved.Before.Name != "features" {
		d = predictions
	}
	same := func(other *run) bool {
		t := r.compare(b.of, r.real, other, d, b.of.rows)
		return t.Err == nil && t.Moved == nil
	}
	if b.law == leak.HeldOutFeatures && r.relabelled != nil && same(r.relabelled) {
		return true
	}
	if r.control == nil {
		r.control = r.start(nil)[0]
	}
	if !same(r.control) {
		r.doubt(b.law, "%v", cmp.Or(r.control.record(b.of, d).Err, leak.ErrUnseeded))
	}
	return same(r.control)
}

// report turns the breaches into findings, each at the line where it begins.
func (r *round) report() {
	var blind *run
	for _, b := range r.breaches {
		if b.law == leak.HeldOutFeatures && b.moved != nil {
			// The script chose another model, with inputs of its own. The edit of the labels judges that.
			before, after := b.before.again(b.of).fit, b.after.again(b.of).fit
			if before.Name != after.Name || before.Settings != after.Settings && b.sources(false) == nil {
				continue
			}
		}
		if !r.repeats(b) {
			continue
		}
		findings := r.locate(b)
		if b.law == leak.HeldOutFeatures {
			r.measureFeatures(b, findings)
			continue
		}
		if r.labels == nil {
			continue
		}
		if blind == nil {
			donors := slices.Concat(r.train, r.test)
			from := map[int]int{}
			for _, i := range r.test {
				from[i] = donors[r.Rand.IntN(len(donors))] - i
			}
			random := func(i int) leak.Cell { return leak.Cell{From: i + from[i]} }
			blind = r.start(r.labels.edit(leak.Edit{r.label: random}))[0]
		}
		r.measureLabels(b.of, blind, findings)
	}
	for _, v := range r.members {
		r.checkSelectors(v)
	}
}
