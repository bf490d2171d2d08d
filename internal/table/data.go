package table

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"runtime"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Data holds the chosen columns of a table, row by row.
type Data[T any] struct {
	X          [][]T
	Names      []string // of the columns of X
	Indicators []string // those of Names, such as "site=east", that stand for a text or a logical feature
	Missing    bool     // X holds NaN for missing values, as only Spec.Impute allows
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
	parse         func(string) (T, error)
	fraction      func(a, b int) T
	float         func(T) float64
	blank         T
	missingAdvice string
	maxCells      int
}

var (
	floats = kind[float64]{
		parse:         parseBounded,
		fraction:      func(a, b int) float64 { return float64(a) / float64(b) },
		float:         func(v float64) float64 { return v },
		blank:         math.NaN(),
		missingAdvice: "to fill in missing values inside each training set, give --impute",
		maxCells:      maxCells,
	}
	rats = kind[*big.Rat]{
		parse:         parseRat,
		fraction:      func(a, b int) *big.Rat { return big.NewRat(int64(a), int64(b)) },
		float:         func(v *big.Rat) float64 { f, _ := v.Float64(); return f },
		missingAdvice: "a population has no missing values: remove those rows, or --ignore the column",
		maxCells:      maxFractions,
	}
)

// Rats reads the table exactly: 0.1 is 1/10, and 1/3 is allowed. Rows may share their values.
func (t *Table) Rats() (*Data[*big.Rat], error) { return load(t, rats, nil) }

// Floats reads the table as float64.
func (t *Table) Floats() (*Data[float64], error) { return load(t, floats, nil) }

// RoundedRats is like [Table.Floats], but allows fractions such as 1/3, as [Table.Rats] does.
func (t *Table) RoundedRats() (*Data[float64], error) {
	k := floats
	k.parse = func(cell string) (float64, error) {
		if strings.Contains(cell, "/") {
			if r, err := parseRat(cell); err == nil {
				return rats.float(r), nil
			}
		}
		return parseBounded(cell)
	}
	return load(t, k, nil)
}

// FloatsLike reads a test set with the features of train, and codes its text as train's is.
// Classes that train lacks come after its own.
func (t *Table) FloatsLike(train *Data[float64]) (*Data[float64], error) {
	return load(t, floats, train)
}

// A loader fills in Data.
type loader[T any] struct {
	*Table
	kind[T]
	*Data[T]
	numeric []int // the columns that were read as numbers
}

func load[T any](t *Table, k kind[T], train *Data[T]) (*Data[T], error) {
	l := &loader[T]{Table: t, kind: k, Data: &Data[T]{levels: make([][]string, len(t.features))}}
	if err := l.checkSize(len(t.features)); err != nil {
		return nil, err
	}
	err := errors.Join(l.readLabels(train), l.readWeights(), l.readGroups(), l.readFeatures(train))
	if err == nil && t.Decimal == "" {
		err = t.checkMarks(l.numeric)
	}
	if err != nil {
		return nil, err
	}
	return l.Data, nil
}

func (l *loader[T]) checkSize(features int) error {
	if l.Rows()*(features+1) > l.maxCells {
		return fmt.Errorf("%s: %d rows of %d columns are past the limit of %d cells", l.Name, l.Rows(), features+1,
			l.maxCells)
	}
	return nil
}

func (l *loader[T]) number(cell string) (T, error) { return l.parse(l.plain(cell)) }

// readNumbers reads the features on all cores, and reports which of them hold anything but numbers.
func (l *loader[T]) readNumbers() []atomic.Bool {
	n, p := l.Rows(), len(l.features)
	values, other := make([]T, n*p), make([]atomic.Bool, p)
	l.X = make([][]T, n)
	var workers errgroup.Group
	for k, runs := 0, runtime.GOMAXPROCS(0); k < runs; k++ {
		workers.Go(func() error {
			for i := k * n / runs; i < (k+1)*n/runs; i++ {
				r, x := l.record(i), values[i*p:(i+1)*p:(i+1)*p]
				for j, column := range l.features {
					if other[j].Load() {
						continue
					}
					var err error
					if x[j], err = l.number(l.cell(r, column)); err != nil {
						other[j].Store(true)
					}
				}
				l.X[i] = x
			}
			return nil
		})
	}
	_ = workers.Wait() // no worker fails
	return other
}

func (l *loader[T]) readWeights() error {
	if l.Weight == "" {
		return nil
	}
	l.numeric = append(l.numeric, l.weight)
	for i, cell := range l.Column(l.weight) {
		w, err := l.number(cell)
		if err == nil && math.Signbit(l.float(w)) {
			err = errors.New("is a negative weight")
		}
		if err != nil {
			return l.ErrorAt(i, l.weight, explain(cell, err))
		}
		l.Weights = append(l.Weights, w)
	}
	return nil
}

func (l *loader[T]) readGroups() (err error) {
	if l.Group != "" {
		l.Groups, _, err = l.code(l.Column(l.group), l.group, nil)
	}
	return err
}
