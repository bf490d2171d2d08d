// Package learn holds the arithmetic of the built-in learners: their fits to a table of fractions, and their integer
// forms, which fit one multiset of a population's rows after another.
package learn

import (
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// Options vary a linear fit.
type Options struct {
	Ridge       *big.Rat // the penalty on ‖slopes‖²; nil is 0
	NoIntercept bool
}

// A Linear is a fitted linear function.
type Linear struct {
	Nums []*big.Int // the intercept and the slopes, times Den
	Den  *big.Int

	solver *solver
}

// FitLinear minimises Σ residual² + Ridge·‖slopes‖², and then ‖slopes‖².
func FitLinear(X [][]*big.Rat, y []*big.Rat, options Options) *Linear {
	s := newSolver(newDesign(X, y, options))
	for _, row := range s.rows {
		s.addRow(s.normal, row)
	}
	s.solve()
	fit := &Linear{arith.Ints(s.q + 1 - s.free), arith.Product(s.fit[s.q].Big(new(big.Int)), s.scale[s.q]), s}
	for j := range s.q {
		num := fit.Nums[j+1-s.free]
		num.Mul(s.fit[j].Big(num), s.scale[j])
	}
	return fit
}

// Rank returns the rank of the design matrix, whatever the penalty.
func (f *Linear) Rank() int {
	s := f.solver
	if s.ridge != nil {
		arith.SetAll(s.work.cells, s.normal.cells)
		s.pivots, _ = s.eliminate(s.work, s.pivots[:0])
	}
	return len(s.pivots)
}

// MSE returns the mean squared residual of the rows fitted.
func (f *Linear) MSE() *big.Rat {
	s := f.solver
	var total, residual [1]arith.Integer
	for _, row := range s.rows {
		residual[0].Word = 0
		for j := range s.q {
			s.AddScaled(residual[:], &s.fit[j], row[j:j+1])
		}
		s.Cross(residual[:], &arith.One, &s.fit[s.q], row[s.q:], &arith.One)
		s.AddScaled(total[:], &residual[0], residual[:])
	}
	return arith.Frac(total[0].Big(new(big.Int)), arith.Product(f.Den, f.Den, arith.Int(len(s.rows))))
}

// Predict returns the fitted value at x, or nil if x has the wrong length.
func (f *Linear) Predict(x []*big.Rat) *big.Rat {
	if len(x)+1 != len(f.Nums) {
		return nil
	}
	values, scale := arith.CommonDenominator(x)
	total := arith.Product(f.Nums[0], scale)
	var term big.Int
	for j, v := range values {
		total.Add(total, term.Mul(v, f.Nums[j+1]))
	}
	return arith.Frac(total, term.Mul(f.Den, scale))
}
