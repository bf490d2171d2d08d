package estimators

import "github.com/fitcheck/fitcheck/estimators/internal/linalg"

// Shape is the size of a data set. Classes counts the distinct labels, and matters only to a classifier.
type Shape struct{ Rows, Features, Classes int }

// sample is a data set that has been checked.
type sample struct {
	X        [][]float64
	y        []float64
	groups   []float64 // nil if there are none
	copies   []float64 // likewise
	rounding []float64 // if not nil, an error in each feature that a step has hidden
	classes  []float64 // ascending; a subset keeps those of the whole
	scores   bool      // predict the probability of class 1, where the classes are 0 and 1
	class    []int     // the place of each row's label among them
}

func (s sample) features() int { return len(s.X[0]) }

// rows returns the indices of all the rows.
func (s sample) rows() []int { return linalg.Indices(len(s.y)) }

// table returns the features, without the labels.
func (s sample) table() linalg.Table {
	return linalg.Table{X: s.X, P: s.features(), Rounding: s.rounding}
}

// subset returns the given rows, which may repeat.
func (s sample) subset(rows []int) sample {
	pick := func(values []float64) []float64 { return linalg.Pick(values, rows) }
	s.X, s.class = linalg.Pick(s.X, rows), linalg.Pick(s.class, rows)
	s.y, s.groups, s.copies = pick(s.y), pick(s.groups), pick(s.copies)
	return s
}
