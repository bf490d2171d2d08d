package table

import (
	"errors"
	"fmt"
	"math/big"
	"runtime"
	"sync"
)

// Data holds the chosen columns of a table, row by row.
type Data[T any] struct {
	X       [][]T
	Y       []T      // the labels; where they are text, their indices in Classes
	Classes []string // the text labels in byte order; nil where the labels are numbers
	Weights []T      // nil without a weight column
	Groups  []T      // 0, 1, … for the distinct texts of the group column; nil without one

	// NotNumeric is the error for a learner that needs numbers as labels; nil where they are.
	NotNumeric error
}

// A kind is a type that numbers are read into.
type kind[T any] struct {
	parse    func(string) (T, error)
	fromInt  func(int) T
	negative func(T) bool
	maxCells int
}

var (
	floats = kind[float64]{
		parse:    parseBounded,
		fromInt:  func(i int) float64 { return float64(i) },
		negative: func(v float64) bool { return v < 0 },
		maxCells: maxCells,
	}
	rats = kind[*big.Rat]{
		parse:    parseRat,
		fromInt:  func(i int) *big.Rat { return big.NewRat(int64(i), 1) },
		negative: func(v *big.Rat) bool { return v.Sign() < 0 },
		maxCells: maxFractions,
	}
)

// Rats reads the table exactly: 0.1 is 1/10, and 1/3 is allowed.
func (t *Table) Rats() (*Data[*big.Rat], error) { return load(t, rats, nil) }

// Floats reads the table as float64.
func (t *Table) Floats() (*Data[float64], error) { return load(t, floats, nil) }

// FloatsLike reads a test set, whose labels are coded as those of train.
// Classes that train lacks come after its own.
func (t *Table) FloatsLike(train *Data[float64]) (*Data[float64], error) {
	return load(t, floats, train)
}

// A loader fills in Data.
type loader[T any] struct {
	*Table
	kind[T]
	data           Data[T]
	labels, groups []string // the cells, until all are known
}

func load[T any](t *Table, k kind[T], train *Data[T]) (*Data[T], error) {
	n, p := t.Rows(), len(t.features)
	if n*(p+1) > k.maxCells {
		return nil, fmt.Errorf("%s: %d rows of %d columns are past the limit of %d cells", t.Name, n, p+1, k.maxCells)
	}
	l := &loader[T]{Table: t, kind: k, labels: make([]string, n)}
	l.data.X = make([][]T, n)
	if t.weight >= 0 {
		l.data.Weights = make([]T, n)
	}
	if t.group >= 0 {
		l.groups = make([]string, n)
	}
	seen, err := l.readRows()
	if err != nil {
		return nil, err
	}
	if err := l.readLabels(train, seen); err != nil {
		return nil, err
	}
	if t.decimal() == "" {
		if err := t.checkMarks(seen); err != nil {
			return nil, err
		}
	}
	if t.group >= 0 {
		if l.data.Groups, _, err = l.code(l.groups, t.group, nil); err != nil {
			return nil, err
		}
	}
	return &l.data, nil
}

// decimal is "point", "comma", or "" where the numbers must show which.
func (t *Table) decimal() string {
	switch {
	case t.Decimal == "point" || t.Decimal == "comma":
		return t.Decimal
	case t.sep == ',':
		return "point"
	}
	return ""
}

func (l *loader[T]) numbers() *numberReader[T] {
	return &numberReader[T]{decimal: l.decimal(), parse: l.parse}
}

// readRows gives each core a run of rows. The error is that of the earliest line.
func (l *loader[T]) readRows() (*marks, error) {
	n, p := l.Rows(), len(l.features)
	values := make([]T, n*p)
	runs := make([]struct {
		marks marks
		err   error
	}, min(runtime.GOMAXPROCS(0), 1+n*p/4096))
	var wg sync.WaitGroup
	for k := range runs {
		wg.Add(1)
		go func() {
			defer wg.Done()
			numbers := l.numbers()
			var err error
			for i := k * n / len(runs); i < (k+1)*n/len(runs) && err == nil; i++ {
				l.data.X[i] = values[i*p : (i+1)*p : (i+1)*p]
				err = l.readRow(i, numbers)
			}
			runs[k].marks, runs[k].err = numbers.marks, err
		}()
	}
	wg.Wait()
	var seen marks
	for _, run := range runs {
		if run.err != nil {
			return nil, run.err
		}
		seen.merge(&run.marks)
	}
	return &seen, nil
}

func (l *loader[T]) readRow(i int, numbers *numberReader[T]) (err error) {
	r := l.record(i)
	x := l.data.X[i]
	for j, column := range l.features {
		if x[j], err = numbers.read(sighting{l.cell(r, column), i, column}); err != nil {
			err = explain(l.cell(r, column), err)
			if i == 0 && errors.Is(err, errNotNumber) {
				err = fmt.Errorf("%w; to leave the column out, give --ignore %s or list the --features", err, quote(l.Header[column]))
			}
			return l.ErrorAt(i, column, err)
		}
	}
	l.labels[i] = l.cell(r, l.label)
	if l.group >= 0 {
		l.groups[i] = l.cell(r, l.group)
	}
	if l.weight >= 0 {
		w, err := numbers.read(sighting{l.cell(r, l.weight), i, l.weight})
		if err == nil && l.negative(w) {
			err = errors.New("is a negative weight")
		}
		if err != nil {
			return l.ErrorAt(i, l.weight, explain(l.cell(r, l.weight), err))
		}
		l.data.Weights[i] = w
	}
	return nil
}
