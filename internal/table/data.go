package table

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"runtime"
	"slices"
	"sync"
)

// Data holds the chosen columns of a table, row by row.
type Data[T any] struct {
	X          [][]T
	Names      []string // of the columns of X
	Indicators []string // those of Names, such as "site=east", that stand for a text or a logical feature
	Gaps       bool     // X holds NaN for missing values, as only Spec.Impute allows
	Y          []T      // the labels; where they are text, their indices in Classes
	Classes    []string // the text labels in byte order; nil where the labels are numbers
	Weights    []T      // nil without a weight column
	Groups     []T      // 0, 1, … for the distinct texts of the group column; nil without one

	NotNumeric error // why a regressor cannot take these labels, or nil
	NotClasses error // why a classifier cannot, or nil

	levels    [][]string // of each feature; nil for numbers
	classes   bool
	ambiguous error
}

// A kind is a type that numbers are read into.
type kind[T any] struct {
	parse     func(string) (T, error)
	fraction  func(a, b int) T
	float     func(T) float64
	gap       T
	gapAdvice string
	maxCells  int
}

var (
	floats = kind[float64]{
		parse:     parseBounded,
		fraction:  func(a, b int) float64 { return float64(a) / float64(b) },
		float:     func(v float64) float64 { return v },
		gap:       math.NaN(),
		gapAdvice: "to fill the gaps inside each training set, give --impute",
		maxCells:  maxCells,
	}
	rats = kind[*big.Rat]{
		parse:     parseRat,
		fraction:  func(a, b int) *big.Rat { return big.NewRat(int64(a), int64(b)) },
		float:     func(v *big.Rat) float64 { f, _ := v.Float64(); return f },
		gapAdvice: "a population has no gaps: remove those rows, or --ignore the column",
		maxCells:  maxFractions,
	}
)

// Rats reads the table exactly: 0.1 is 1/10, and 1/3 is allowed. Rows may share their values.
func (t *Table) Rats() (*Data[*big.Rat], error) { return load(t, rats, nil) }

// Floats reads the table as float64.
func (t *Table) Floats() (*Data[float64], error) { return load(t, floats, nil) }

// FloatsLike reads a test set with the features of train, and codes its text as train's is.
// Classes that train lacks come after its own.
func (t *Table) FloatsLike(train *Data[float64]) (*Data[float64], error) {
	return load(t, floats, train)
}

// A loader fills in Data.
type loader[T any] struct {
	*Table
	kind[T]
	data Data[T]
}

func load[T any](t *Table, k kind[T], train *Data[T]) (*Data[T], error) {
	l := &loader[T]{Table: t, kind: k, data: Data[T]{levels: make([][]string, len(t.features))}}
	if err := l.checkSize(len(t.features)); err != nil {
		return nil, err
	}
	plain, seen := l.readNumbers()
	numbers := l.numbers()
	err := errors.Join(l.readLabels(train, seen), l.readWeights(numbers), l.readGroups(), l.readOthers(plain, train, numbers))
	if seen.merge(&numbers.marks); err == nil && t.decimal() == "" {
		err = t.checkMarks(seen)
	}
	if err != nil {
		return nil, err
	}
	return &l.data, nil
}

func (l *loader[T]) checkSize(features int) error {
	if l.Rows()*(features+1) > l.maxCells {
		return fmt.Errorf("%s: %d rows of %d columns are past the limit of %d cells", l.Name, l.Rows(), features+1, l.maxCells)
	}
	return nil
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

// readNumbers gives each core a run of rows, and reports which features are numbers throughout.
func (l *loader[T]) readNumbers() (plain []bool, seen *marks) {
	n, p := l.Rows(), len(l.features)
	values := make([]T, n*p)
	l.data.X = make([][]T, n)
	runs := make([]struct {
		marks marks
		other []bool
	}, min(runtime.GOMAXPROCS(0), 1+n*p/4096))
	var wg sync.WaitGroup
	for k := range runs {
		wg.Add(1)
		go func() {
			defer wg.Done()
			numbers, other := l.numbers(), make([]bool, p)
			for i := k * n / len(runs); i < (k+1)*n/len(runs); i++ {
				r, x := l.record(i), values[i*p:(i+1)*p:(i+1)*p]
				for j, column := range l.features {
					if !other[j] {
						var err error
						x[j], err = numbers.read(sighting{l.cell(r, column), i, column})
						other[j] = err != nil
					}
				}
				l.data.X[i] = x
			}
			runs[k].marks, runs[k].other = numbers.marks, other
		}()
	}
	wg.Wait()
	plain, seen = slices.Repeat([]bool{true}, p), new(marks)
	for _, run := range runs {
		seen.merge(&run.marks)
		for j, other := range run.other {
			plain[j] = plain[j] && !other
		}
	}
	return plain, seen
}

func (l *loader[T]) readWeights(numbers *numberReader[T]) error {
	if l.weight < 0 {
		return nil
	}
	for i, cell := range l.Column(l.weight) {
		w, err := numbers.read(sighting{cell, i, l.weight})
		if err == nil && math.Signbit(l.float(w)) {
			err = errors.New("is a negative weight")
		}
		if err != nil {
			return l.ErrorAt(i, l.weight, explain(cell, err))
		}
		l.data.Weights = append(l.data.Weights, w)
	}
	return nil
}

func (l *loader[T]) readGroups() (err error) {
	if l.group >= 0 {
		l.data.Groups, _, err = l.code(l.Column(l.group), l.group, nil)
	}
	return err
}
