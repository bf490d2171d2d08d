// Package study states a study in plain numbers, as the methods take it, and holds what they all need: a way to fit a
// sample, and a way to score the fit.
package study

import (
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
)

// A Table is a population's distinct rows, sorted by input and then by label.
type Table struct {
	Inputs       [][]*big.Rat // the distinct features, sorted
	Classes      []*big.Rat   // the distinct labels, sorted
	Input, Class []int        // row k is (Inputs[Input[k]], Classes[Class[k]])
	Weights      []*big.Int   // row k has probability Weights[k]/Total
	Total        *big.Int
}

// Rows returns the number of rows.
func (t *Table) Rows() int { return len(t.Input) }

// Labels returns the label of each row.
func (t *Table) Labels() []*big.Rat {
	labels := make([]*big.Rat, len(t.Class))
	for k, c := range t.Class {
		labels[k] = t.Classes[c]
	}
	return labels
}

// ClassOf returns the place of y among the sorted classes, or -1.
func ClassOf(classes []*big.Rat, y *big.Rat) int {
	if c := slices.Index(classes[:min(len(classes), 16)], y); c >= 0 { // most classifiers return one of the very pointers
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
	Unseen *Predictions

	Pool               space.Pool
	MaxBits            int // of a sum's denominator
	MaxWork, MaxMemory float64
}

// Counts returns the number of counts in a sample.
func (s *Study) Counts() int {
	if s.Unseen != nil {
		return s.Rows() + 1
	}
	return s.Rows()
}

// WeightLimbs returns the length of a sample's weight.
func (s *Study) WeightLimbs() float64 {
	return 1 + float64(s.N)*float64(new(big.Int).Sub(s.Total, arith.Int(1)).BitLen())/64
}

// A Cost is a rough count of what a method needs. It is quick to find at any N, and never falls as N grows.
type Cost struct {
	Fits   float64 // calls to the learner
	Visits float64 // what the method adds to the meter
	Work   float64 // in multiplications of machine words
	Memory float64 // in bytes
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
	Joint     []Outcome
}

// An Estimate describes an estimator.
type Estimate struct {
	Mean, Bias, Variance, MSE arith.Bounds
	Refused                   *big.Rat // may be nil for 0
}

// An Outcome is one value of a sample's apparent error and of its model's risk.
type Outcome struct{ Apparent, Risk, Probability *big.Rat }
