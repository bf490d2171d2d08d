package watch

import (
	"errors"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
)

// A round edits one set of test rows, and judges every evaluation that holds them out.
type round struct {
	*audit
	members []*evaluation
	table   *table
	test    []int  // the places in table of the rows to edit, in the order of their prediction or of time
	train   []int  // those of the rows that lend their values
	label   *label // nil if no one column is the label

	view    *leak.Table // table, with the features that may be edited
	changed []int       // the places of the rows whose features are edited
	edited  rowSet      // those rows

	relabelled *run // with the held-out labels changed; it has no events until such a run could be compared
	breaches   []breach
}

// A check judges one evaluation by one form of an edit. Its error says that the next form must be tried.
type check func(v *evaluation) error

// heldOutCells runs held-out-features and held-out-labels, beginning with the test rows that were scored last.
// It takes as many rounds as there are test sets. Once the runs are used up, the remaining ones are undecided.
func (a *audit) heldOutCells() {
	open := data.Filter(a.claims, func(v *evaluation) bool { return v.status != Training && !v.onTrainingRows() })
	for _, v := range open {
		if v.status == HeldOut && slices.ContainsFunc(open, v.validates) {
			v.status = Selection
		}
	}
	open = data.Filter(open, func(v *evaluation) bool { return v.status != Selection && !a.unseen(v) })
	slices.Reverse(open)
	slices.SortStableFunc(open, func(v, w *evaluation) int {
		return count(v.crossValidates()) - count(w.crossValidates())
	})
	var rounds []*round
	for len(open) > 0 {
		r := a.newRound(open)
		open = slices.DeleteFunc(open, func(v *evaluation) bool { return slices.Contains(r.members, v) })
		if len(r.test) == 0 {
			for _, law := range []string{leak.HeldOutFeatures, leak.HeldOutLabels} {
				a.doubt(law, "the rows of the score at %v could not be traced to a table that the script reads, "+
					"so they cannot be edited", r.members[0].predict.At)
			}
			continue
		}
		r.play()
		if r.breaches != nil && len(open) > 3 { // the later rounds might leave no run to confirm them
			a.try(&a.control)
		}
		rounds = append(rounds, r)
	}
	for _, r := range rounds {
		if !slices.ContainsFunc(rounds, r.steers) {
			r.report()
			continue
		}
		for _, v := range r.members {
			if v.status == HeldOut {
				v.status = Selection
			}
		}
	}
}

// steers reports whether the labels of r move a model whose own test rows are others, and clean.
func (r *round) steers(other *round) bool {
	rows := setOf(r.members[0].rows)
	return other.breaches == nil && slices.ContainsFunc(other.members, func(v *evaluation) bool {
		return rows.count(v.rows) == 0 && v.moves(r.relabelled, outputs)
	})
}

// newRound takes the test rows of the first of some evaluations. Each other one joins if it holds out most of those
// rows too, and only the rows that all hold out are edited. Rows with a twin stay as they are, since a script that
// drops duplicates would keep the twin of an edited row.
func (a *audit) newRound(open []*evaluation) *round {
	lead := open[0]
	t := lead.table
	r := &round{audit: a, members: []*evaluation{lead}, table: t, relabelled: &run{}}
	if t == nil {
		return r
	}
	taken := setOf(lead.train)
	rows := data.Filter(lead.test, func(row int) bool {
		free := t.has(row) && !taken[row]
		taken[row] = true
		return free
	})
	if single := data.Filter(rows, func(row int) bool { return t.twins[row] == 0 }); len(single) >= min(10, len(rows)) {
		rows = single
	}
	all := len(rows)
	for _, v := range open[1:] {
		shared := data.Filter(rows, setOf(v.rows).has)
		if !v.crossValidates() {
			shared = slices.DeleteFunc(shared, setOf(v.train).has)
		}
		if 2*len(shared) > all {
			r.members, rows = append(r.members, v), shared
		}
	}
	r.test, r.train, r.label = t.own(rows), t.own(lead.train), lead.label()
	if r.inTime() {
		slices.SortStableFunc(r.test, t.byTime)
	}
	if a.File == "" {
		if a.File, a.Rows = t.read.Source, t.Rows; r.label != nil {
			a.Report.Label = r.label.Name
		}
	}
	return r
}

// inTime reports whether the rows have times, and the split respects them.
func (r *round) inTime() bool { return r.table.times != nil && !r.members[0].shows("time-order") }

// play makes the first edit of each law side by side, and then what further ones they need.
func (r *round) play() {
	r.chooseCells()
	pushed, features := r.featureChecks()
	relabelled, labels := r.labelChecks()
	r.try(append(relabelled, pushed)...)
	r.judge(leak.HeldOutLabels, labels)
	r.judge(leak.HeldOutFeatures, features)
	r.checkModes()
}

// judge holds each member to a law, by the first check that can judge it.
func (r *round) judge(law string, checks []check) {
	for _, v := range r.members {
		var obstacle error
		for _, c := range checks {
			if obstacle = c(v); obstacle == nil || errors.Is(obstacle, leak.ErrBudget) {
				break
			}
		}
		if obstacle != nil {
			r.doubt(law, "no edit could be judged for the score at %v: %v", v.predict.At, obstacle)
		}
	}
}

// repeats makes sure that a breach is not the script's own randomness: another run must leave alone what moved.
func (r *round) repeats(b breach) bool {
	v, d := b.of, inputs
	if b.moved == movedSettings || b.moved == movedPredictions {
		d = outputs
	}
	differs := func(other *run) error {
		moved, err := v.compare(r.real, other, d, v.rows)
		if moved != "" || err == nil && d == outputs && !v.repeatsUntil(other) {
			return leak.ErrUnseeded
		}
		return err
	}
	if b.law == leak.HeldOutFeatures && differs(r.relabelled) == nil {
		return true
	}
	err := differs(r.try(&r.control))
	if err != nil {
		r.doubt(b.law, "%v", err)
	}
	return err == nil
}

// report turns the breaches into findings, each at the line where it begins.
func (r *round) report() {
	var blind *trial
	if r.label != nil {
		blind = r.scrambling(r.label.table, []int{r.label.place}, r.test)
	}
	for _, b := range r.breaches {
		if b.choosesAgain() || !r.repeats(b) {
			continue
		}
		if findings := r.locate(b); b.law == leak.HeldOutFeatures {
			b.measureFeatures(findings)
		} else if blind != nil {
			r.measureLabels(b.of, r.try(blind), findings)
		}
	}
	for _, v := range r.members {
		r.checkSelectors(v)
	}
}

// scrambling is the trial in which some cells of t take those of random rows, each column by itself.
func (r *round) scrambling(t *table, columns, places []int) *trial {
	return &trial{table: t, edit: func() leak.Edit {
		e, donors := leak.Edit{}, slices.Concat(r.train, r.test)
		for _, j := range columns {
			from := data.UpTo(t.Rows)
			for _, i := range places {
				from[i] = donors[r.Rand.IntN(len(donors))]
			}
			e[j] = copying(from)
		}
		return e
	}}
}

// copying is the column in which each row i takes the cell of the row from[i].
func copying(from []int) func(int) leak.Cell {
	return func(i int) leak.Cell { return leak.Cell{From: from[i]} }
}
