package watch

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// A source is a statement at which an edit first reaches other rows, in one column.
type source struct {
	at observe.Place
	*taint
}

// A taint is a column in which two runs differ, for rows that were not edited.
type taint struct {
	variable
	rows    []int
	sources []source
}

// A variable is a column of one of the script's tables.
type variable struct{ table, column string }

// A changedCell is a row, and the bits of its code in each of two runs.
type changedCell struct {
	row           int
	before, after uint32
}

// A tracer follows the taints through two runs, statement by statement. A column takes its sources from an earlier
// one with the same values, or from those that it can have been computed from. What they do not explain is new.
type tracer struct {
	*breach
	own     bool // the edited rows count too, for a feature that is made from a row's own label
	byValue map[changedCell]*taint
	byFrame map[*frame][]*taint
	all     []*taint
	clean   map[variable]bool // those that were last seen without a taint
	fits    map[int]*event    // of each transformer
}

// sources lists the statements at which the differences in an evaluation's inputs begin.
func (b *breach) sources(own bool) []source {
	t := &tracer{
		breach: b, own: own, byValue: map[changedCell]*taint{}, byFrame: map[*frame][]*taint{},
		clean: map[variable]bool{}, fits: map[int]*event{},
	}
	v := b.before.again(b.of)
	for _, e := range append(slices.Clip(b.before.until(v.predict)), v.predict) {
		if e.Kind == observe.Metric || e.Kind == observe.Read {
			continue
		}
		twin := b.after.twin(e)
		for k, f := range e.Inputs[:min(len(e.Inputs), len(twin.Inputs))] {
			t.follow(e, f, twin.Inputs[k], t.all)
		}
		earlier := t.all
		if e.Origins != nil && data.All(e.Origins, t.followed) { // it owes nothing to other tables, however tainted
			earlier = t.taints(e.Origins...)
		}
		t.follow(e, e.X, twin.X, earlier)
		t.follow(e, e.Y, twin.Y, t.all)
		if e.Fitted {
			t.fits[e.Model] = e
		}
		if e.Kind == observe.Transform || e.Kind == observe.Resample {
			t.follow(e, e.Out, twin.Out, t.taints(e.X, e.Y))
		}
	}
	return inherit(nil, t.taints(v.fit.X, v.fit.Y, v.predict.X)...)
}

// inherit adds the sources of some taints to a list.
func inherit(sources []source, taints ...*taint) []source {
	for _, t := range taints {
		for _, s := range t.sources {
			if !slices.Contains(sources, s) {
				sources = append(slices.Clip(sources), s)
			}
		}
	}
	return sources
}

// taints lists those of some frames.
func (t *tracer) taints(frames ...*frame) (all []*taint) {
	for _, f := range frames {
		all = append(all, t.byFrame[f]...)
	}
	return all
}

func (t *tracer) followed(f *frame) bool { return t.byFrame[f] != nil }

// holdsEdits reports whether a frame holds edited rows, or may do so.
func (t *tracer) holdsEdits(f *frame) bool {
	return t.before.rows[f] == nil || t.edited.count(t.before.rows[f]) > 0
}

// follow finds the taints of f, which is g in the other run. The event e made it, perhaps out of some earlier taints.
func (t *tracer) follow(e *event, f, g *frame, earlier []*taint) {
	rows := t.before.rows[f]
	if t.followed(f) || rows == nil || g == nil || g.Rows != f.Rows {
		return
	}
	t.byFrame[f] = []*taint{}
	for j, c := range f.Columns {
		next := &taint{variable: variable{e.Name, cmp.Or(c.Name, strconv.Itoa(j))}}
		if e.Kind == observe.Transform && f.Find(c.Name) < 0 && len(e.X.Columns) == len(f.Columns) {
			next.column = cmp.Or(e.X.Columns[j].Name, next.column) // a transformer keeps the places of its input
		}
		other := g.Named(c.Name)
		if other == nil && j < len(g.Columns) {
			other = g.Columns[j]
		}
		after := slices.Repeat([]float32{math.MaxFloat32}, f.Rows) // if the column is gone
		if other != nil {
			after = other.Codes()
		}
		var cells []changedCell
		for i, code := range c.Codes() {
			cell := changedCell{rows[i], math.Float32bits(code), math.Float32bits(after[i])}
			if cell.before != cell.after && cell.row != unknown && (t.own || !t.edited[cell.row]) {
				next.rows, cells = append(next.rows, cell.row), append(cells, cell)
			}
		}
		wasClean := t.clean[next.variable]
		if t.clean[next.variable] = cells == nil; cells == nil {
			continue
		}
		if same := t.byValue[cells[0]]; same != nil && same == t.byValue[cells[len(cells)-1]] {
			next.sources = same.sources
		} else {
			t.explain(next, e, f, earlier, wasClean)
			for _, cell := range cells {
				t.byValue[cell] = next
			}
		}
		t.all, t.byFrame[f] = append(t.all, next), append(t.byFrame[f], next)
	}
}

// explain gives a new taint of f its sources.
func (t *tracer) explain(next *taint, e *event, f *frame, earlier []*taint, wasClean bool) {
	transforms, unexplained := e.Kind == observe.Transform, data.Set(next.rows)
	var parents []*taint
	for _, old := range slices.Backward(earlier) {
		left := len(unexplained)
		for _, row := range old.rows {
			delete(unexplained, row)
		}
		if len(unexplained) < left || transforms {
			parents = append(parents, old)
		}
		if old.variable == next.variable {
			next.sources = inherit(next.sources, old)
		}
	}
	spreads := len(unexplained) > 0
	// Once the training rows differ, honest steps carry that over to the test rows.
	train := setOf(t.of.train)
	trained := func(x *taint) bool { return slices.ContainsFunc(x.rows, train.has) }
	carried := !trained(next) && slices.ContainsFunc(t.all, trained)
	// What a transformer returns is blamed on its fit, and not on the statement that applies it.
	applied := transforms && f == e.Out
	if !applied && t.holdsEdits(f) && !carried && (spreads || wasClean || t.own) {
		if next.sources == nil && !wasClean && !t.own {
			next.sources = inherit(nil, parents...)
		}
		next.sources = append(slices.Clip(next.sources), source{e.At, next})
		return
	}
	next.sources = inherit(next.sources, parents...)
	// A step that is fitted on edited rows is a source if it learns from them, or taints more rows or columns.
	if fit := t.fits[e.Model]; transforms && fit != nil {
		next.sources = inherit(next.sources, t.taints(fit.X, fit.Y)...)
		mixes := len(earlier) < len(e.X.Columns) &&
			!slices.ContainsFunc(earlier, func(old *taint) bool { return old.column == next.column })
		if t.holdsEdits(fit.X) && (fit.Learns || spreads || mixes) {
			next.sources = append(slices.Clip(next.sources), source{fit.At, next})
		}
	}
	if next.sources == nil {
		next.sources = inherit(nil, latest(earlier, 1)...)
	}
}
