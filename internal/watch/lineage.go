package watch

import (
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// A lineage tells, for the frames of one run, which rows of the tables they hold.
type lineage struct {
	reads    []*event // one for each table
	untraced int      // how many frames had rows of no table, and so count as tables of their own
	rows     map[*frame][]int
	history  []*frame // those whose rows are known, in order
	folds    [][]int  // the places of the latest splits' training and test rows
}

// maxTables is the number after which the untraced tables are counted.
const maxTables = 1 << 20

// add tells the rows of an event's frames.
func (l *lineage) add(e *event) {
	switch e.Kind {
	case observe.Read:
		l.read(e)
	case observe.Split:
		if len(e.Inputs) > 0 && len(e.Folds) > 0 {
			l.split(e)
		}
	case observe.Resample:
		if e.X != nil && e.Out != nil {
			l.resample(e)
		}
	case observe.Fit, observe.CV:
		if e.X != nil {
			l.set(l.name(e.X, e.Y), e.Out)
		}
	case observe.Metric:
	default:
		l.set(l.of(e.X, e.Y), e.X, e.Y, e.Out)
	}
}

// set gives some frames their rows, unless they have them already.
func (l *lineage) set(rows []int, frames ...*frame) {
	for _, f := range frames {
		if f != nil && rows != nil && l.rows[f] == nil && f.Rows == len(rows) {
			l.rows[f], l.history = rows, append(l.history, f)
		}
	}
}

// of returns the rows of the first of some frames that can be told, or nil.
func (l *lineage) of(frames ...*frame) []int {
	for _, f := range frames {
		if _, tried := l.rows[f]; !tried && f != nil {
			l.rows[f] = nil
			l.set(l.guess(f), f)
		}
		if l.rows[f] != nil {
			return l.rows[f]
		}
	}
	return nil
}

// name gives some frames, which hold the same rows, those rows. If none can be told, they become a new table.
func (l *lineage) name(frames ...*frame) []int {
	rows := l.of(frames...)
	if rows == nil {
		l.untraced++
		rows = rowsOf(maxTables+l.untraced, frames[0])
	}
	l.set(rows, frames...)
	return rows
}

// rowsOf names the rows of the table with some number.
func rowsOf(table int, f *frame) []int {
	return data.Times(f.Rows, func(i int) int { return table*tableSize + i })
}

func (l *lineage) read(e *event) {
	for _, t := range l.reads {
		if t.Source == e.Source && t.Written == e.Written && t.X.Rows == e.X.Rows {
			l.set(l.rows[t.X], e.X)
			return
		}
	}
	if !e.Written || l.of(e.X) == nil { // what the run wrote itself holds rows that it read before
		l.set(rowsOf(len(l.reads), e.X), e.X)
		l.reads = append(l.reads, e)
	}
}

func (l *lineage) split(e *event) {
	rows := l.name(e.Inputs...)
	train, test := e.Folds[0].Places()
	l.folds = append(latest(l.folds, 20), train, test)
	for k, f := range e.Outputs {
		delete(l.rows, f) // the split knows better than an earlier guess
		l.set(data.Take(rows, latest(l.folds, 2)[k%2]), f)
	}
}

// resample finds the rows that a resampler kept or copied. It made the others.
func (l *lineage) resample(e *event) {
	rows, before, first := l.name(e.X, e.Y), e.X.Hashes(), map[uint64]int{}
	for i, hash := range slices.Backward(before) {
		first[hash] = rows[i]
	}
	after := e.Out.Hashes()
	l.set(data.Times(len(after), func(i int) int {
		if i < len(before) && before[i] == after[i] {
			return rows[i]
		}
		if row, copied := first[after[i]]; copied {
			return row
		}
		return synthetic
	}), e.Out, e.OutY)
}
