// Package study defines a study as the methods take it, and holds what they all need: a way to fit a sample, and a way
// to score the fit. Package exact exports several of these types under the same names.
package study

import (
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
)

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
