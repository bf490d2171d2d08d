// Package study defines a study as the methods take it, and holds what they all need: a way to fit a sample, and a way
// to score the fit. Package exact exports several of these types under the same names.
package study

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
)

// A Row is one observation: features X and a label Y.
type Row struct {
	X []*big.Rat
	Y *big.Rat
}

// CheckRows returns an error unless there is a row, and all rows are complete and of one length.
func CheckRows(rows []Row) error {
	if len(rows) == 0 {
		return errors.New("no rows")
	}
	for k, row := range rows {
		if len(row.X) != len(rows[0].X) {
			return fmt.Errorf("row %d has %d features, but row 1 has %d", k+1, len(row.X), len(rows[0].X))
		}
		if row.Y == nil || slices.Contains(row.X, nil) {
			return fmt.Errorf("row %d has a missing value", k+1)
		}
	}
	return nil
}

// Columns returns the features and the labels of some rows.
func Columns(rows []Row) (X [][]*big.Rat, y []*big.Rat) {
	for _, row := range rows {
		X, y = append(X, row.X), append(y, row.Y)
	}
	return X, y
}

// A Table is a population's distinct rows, sorted by input and then by label.
type Table struct {
	Inputs       [][]*big.Rat    // the distinct features, sorted
	Classes      []*big.Rat      // the distinct labels, sorted
	Input, Class []int           // row k is (Inputs[Input[k]], Classes[Class[k]])
	Weights      []arith.Integer // row k has probability Weights[k]/Total
	Total        arith.Integer
}

// Rows returns the number of rows.
func (t *Table) Rows() int { return len(t.Input) }

// List returns the rows.
func (t *Table) List() (rows []Row) {
	for k, input := range t.Input {
		rows = append(rows, Row{t.Inputs[input], t.Classes[t.Class[k]]})
	}
	return rows
}

// Design returns the count of each input, given those of the last rows. The other rows count for 0.
func (t *Table) Design(counts []int) []int {
	design := make([]int, len(t.Inputs))
	for k, input := range t.Input[t.Rows()-len(counts):] {
		design[input] += counts[k]
	}
	return design
}

// Labels returns the label of each row.
func (t *Table) Labels() []*big.Rat {
	_, y := Columns(t.List())
	return y
}

// LabelMoments describe the rows at one input: their total weight, and the means of the label and of its square.
type LabelMoments struct {
	Weight       arith.Integer
	Mean, Square *big.Rat
}

// LabelMoments returns the moments at each input.
func (t *Table) LabelMoments() (moments []LabelMoments) {
	for k, y := range t.Labels() {
		if t.Input[k] == len(moments) {
			moments = append(moments, LabelMoments{arith.Zero, new(big.Rat), new(big.Rat)})
		}
		m := &moments[t.Input[k]]
		m.Weight = m.Weight.Plus(t.Weights[k])
		share := arith.Frac(t.Weights[k], m.Weight) // of the rows so far
		m.Mean.Add(m.Mean, arith.Mul(share, arith.Sub(y, m.Mean)))
		m.Square.Add(m.Square, arith.Mul(share, arith.Sub(arith.Mul(y, y), m.Square)))
	}
	return moments
}

// ClassOf returns the place of y among the sorted classes, or -1.
func ClassOf(classes []*big.Rat, y *big.Rat) int {
	// Most classifiers return one of the pointers that they were given, and comparing pointers is quicker.
	if c := slices.Index(classes[:min(len(classes), 16)], y); c >= 0 {
		return c
	}
	if c, ok := slices.BinarySearchFunc(classes, y, arith.Cmp); ok {
		return c
	}
	return -1
}

// A Study asks how a learner behaves on samples of N rows of a table.
type Study struct {
	*Table
	Learner    Learner
	Loss       Loss
	N          int
	Estimators []Estimator
	Joint      bool

	// Unseen is set if the table is one cell of a population. A sample then has one more count, of the draws that fall
	// elsewhere. They are neither fitted nor scored, and a sample of nothing else predicts Unseen.
	Unseen Fit

	Pool   space.Pool
	Limits Limits
}

// Counts returns how many counts describe a sample: one for each row, and in a cell one more.
func (s *Study) Counts() int {
	if s.Unseen != nil {
		return s.Rows() + 1
	}
	return s.Rows()
}

// WeightLimbs returns about how many machine words the weight of a sample takes.
func (s *Study) WeightLimbs() float64 {
	return 1 + float64(s.N)*float64(s.Total.Minus(arith.One).BitLen())/64
}

// Moments are what a method finds.
type Moments struct {
	Apparent arith.Bounds
	Refused  *big.Rat // may be nil for 0

	// Under squared loss, First and Second are E[g(x)] and E[g(x)²] at each input, from which the risk follows.
	// Under any other, there is only Risk.
	First, Second []arith.Bounds
	Risk          arith.Bounds

	Estimates []Estimate
	Joint     []Point // with the apparent error as the estimate
}

// An Estimate describes an estimator. A method need set only the figures.
type Estimate struct {
	Estimator                 string
	Mean, Bias, Variance, MSE arith.Bounds
	Refused                   *big.Rat
	OutOfReach                string
}

// A Point is one value of an estimate and of the risk.
type Point struct{ Estimate, Risk, Probability *big.Rat }
