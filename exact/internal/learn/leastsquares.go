// Package learn holds the arithmetic of the built-in learners: their fits to a table of fractions, and their integer
// forms, which fit one multiset of a population's rows after another.
package learn

import (
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Options vary a linear fit.
type Options struct {
	Ridge       *big.Rat // the penalty on ‖slopes‖²; nil is 0
	NoIntercept bool
}

// A LinearFit is the function Intercept + Σ Slopes[j]·x[j].
type LinearFit struct {
	Intercept *big.Rat
	Slopes    []*big.Rat
	Rank      int
	MSE       *big.Rat

	nums []arith.Integer // the intercept and the slopes, times den
	den  arith.Integer
}

// FitFunction minimises Σ residual² + Ridge·‖slopes‖², and then ‖slopes‖². It returns only the fitted function.
func FitFunction(X [][]*big.Rat, y []*big.Rat, options Options) study.Model {
	return newSolver(X, y, options).fitAll().Predict
}

// FitLinear is like [FitFunction], but sets every field of the fit.
func FitLinear(rows []study.Row, options Options) *LinearFit {
	X, y := study.Columns(rows)
	s := newSolver(X, y, options)
	f := s.fitAll()
	coefficients := arith.Fracs(f.nums, f.den)
	f.Intercept, f.Slopes = coefficients[0], coefficients[1:]
	residuals := arith.Map(s.rows, func(row []arith.Integer) arith.Integer {
		return arith.Dot(row[:s.q], s.fit).Minus(row[s.q].Times(s.fit[s.q]))
	})
	f.MSE = arith.Frac(arith.Dot(residuals, residuals), f.den, f.den, arith.Int(len(rows)))
	if s.penalties != nil { // the rank is that of the equations without the penalty
		s.pivots, _ = s.normal.eliminate(nil)
	}
	f.Rank = len(s.pivots)
	return f
}

// fitAll fits each row of the design once.
func (s *solver) fitAll() *LinearFit {
	for _, row := range s.rows {
		s.take(row, 1)
	}
	s.solve()
	nums := make([]arith.Integer, 1-s.free) // no intercept is an intercept of 0
	for j, v := range s.fit {
		nums = append(nums, v.Times(s.scale[j]))
	}
	return &LinearFit{nums: nums[:len(nums)-1], den: nums[len(nums)-1]}
}

// Predict returns the fitted value at x, or nil if x has the wrong length.
func (f *LinearFit) Predict(x []*big.Rat) *big.Rat {
	if len(x)+1 != len(f.nums) {
		return nil
	}
	values, scale := arith.CommonDenominator(x)
	return arith.Frac(arith.Dot(values, f.nums[1:]).Plus(scale.Times(f.nums[0])), f.den, scale)
}

// FastRegression returns the integer form of a linear fit to a function of the features.
func FastRegression(t *study.Table, basis func(x []*big.Rat) []*big.Rat, options Options) study.FastFit {
	origin := basis(t.Inputs[len(t.Inputs)/2])
	s := newSolver(arith.Map(t.List(), func(row study.Row) []*big.Rat {
		x := slices.Clone(basis(row.X))
		// With an intercept, a shift changes no prediction, and it keeps the numbers small.
		for j := 0; j < len(x) && !options.NoIntercept; j++ {
			x[j] = arith.Sub(x[j], origin[j])
		}
		return x
	}), t.Labels(), options)
	inputs, taken, fit := atInputs(t, s.rows), make([]int, t.Rows()), make(study.Fit, len(t.Inputs)+1)
	return func(counts []int, out *study.Predictions) bool {
		for k, count := range counts { // few differ from the last sample's
			if count != taken[k] {
				s.take(s.rows[k], count-taken[k])
				taken[k] = count
			}
		}
		if !s.solve() {
			arith.Reduce(s.fit)
		}
		for i, row := range inputs {
			fit[i] = arith.Dot(s.fit[:s.q], row)
		}
		fit[len(inputs)] = s.fit[s.q].Times(s.scale[s.q])
		fit.Export(out)
		return true
	}
}

// atInputs returns one of the rows at each input.
func atInputs(t *study.Table, rows [][]arith.Integer) [][]arith.Integer {
	inputs := make([][]arith.Integer, len(t.Inputs))
	for k, i := range t.Input {
		inputs[i] = rows[k]
	}
	return inputs
}
