package props

import (
	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// The three kinds of input. A subject may refuse all but ordinary ones.
const (
	Ordinary   = data.Ordinary   // what a user brings: rows enough, frequent classes coded 0, 1, …, moderate values
	Degenerate = data.Degenerate // tiny samples, constant or copied columns, rare classes, other codings, zero weights
	Extreme    = data.Extreme    // far offsets, very unequal units, huge row counts
)

// Case is one input to a law: a table and named parameters. A law leaves zero what it does not need.
// It prints as a small table, and in JSON a missing value is null. Its method Sample returns X and Y in full.
//
//	X                      [][]float64  a sample, or a population whose rows weigh the same
//	Y                      []float64    its labels
//	Weights, Groups, Time  []float64    nil, or a value for each row
//	Repeat                 int          if above 1, each row stands this many times in a row
//	TestX, TestY                        test rows; TestY is nil if they have no labels
//	Noise                  [][]float64  equally likely vectors to add to Y
//	N, M, Folds            int          a sample size, a number of test rows, a number of folds
//	Features               int          of a population that is not listed
//	Errors                 int          among the M test rows
//	Level, Rate            float64      a confidence level, a true error rate
//	Rule                   string       the learner, probe or design that the law applies
//	Seed                   uint64       for a law that draws samples of its own
//	Kind                   string       such as "unequal units"
//	On                     string       Ordinary, Degenerate or Extreme; empty means Ordinary
type Case = data.Case

// Regressions generates samples on which least squares goes wrong: ties, fractions,
// units, offsets, dummy traps, nearly equal columns, and more columns than rows.
// Each has a few unlabelled test rows.
func Regressions(shape Shape) *rapid.Generator[Case] {
	return rapid.OneOf(gen.Generators(gen.Regressions, shape)...)
}

// Classifications generates samples on which classifiers go wrong: ties, rare
// classes, label codings and units. Each has unlabelled test rows.
func Classifications(shape Shape) *rapid.Generator[Case] {
	return rapid.OneOf(gen.Generators(gen.Classifications, shape)...)
}
