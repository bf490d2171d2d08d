package exact

import (
	"errors"
	"math/big"
)

// LinearOptions vary [FitLinear]. The zero value is least squares with an intercept.
type LinearOptions struct {
	Ridge       *big.Rat // the penalty L on ‖slopes‖²; nil is 0
	NoIntercept bool
}

// A LinearFit is the function Intercept + Σ Slopes[j]·x[j]. Get one from [FitLinear].
type LinearFit struct {
	Intercept *big.Rat
	Slopes    []*big.Rat
	Rank      int      // of the design matrix, the intercept's column included, whatever the penalty
	MSE       *big.Rat // the mean squared residual of the rows fitted

	nums []*big.Int // the intercept and the slopes, times den
	den  *big.Int
}

// FitLinear minimises Σ residual² + L·‖slopes‖². Where that leaves the slopes open, they are those of least norm.
func FitLinear(rows []Row, options LinearOptions) (*LinearFit, error) {
	if err := checkRows(rows); err != nil {
		return nil, err
	}
	if options.Ridge != nil && options.Ridge.Sign() < 0 {
		return nil, errors.New("the ridge penalty is negative")
	}
	s := solverOf(rows, options)
	fit := s.linearFit()
	coefficients := make([]*big.Rat, len(fit.nums))
	for j, num := range fit.nums {
		coefficients[j] = ratFrac(num, fit.den)
	}
	fit.Intercept, fit.Slopes = coefficients[0], coefficients[1:]
	fit.MSE = ratFrac(s.residualSquares(), intProduct(fit.den, fit.den, intOf(len(rows))))
	if s.ridge != nil {
		fit.Rank = s.rank()
	}
	return fit, nil
}

// solverOf returns a solver that has taken each row once.
func solverOf(rows []Row, options LinearOptions) *solver {
	s := newSolver(newDesign(rows, options))
	for _, row := range s.rows {
		s.addRow(s.normal, row)
	}
	return s
}

// linearFit solves, and returns a fit that has its rank and can predict. The fractions are left unset, as they cost gcds.
func (s *solver) linearFit() *LinearFit {
	s.solve()
	fit := &LinearFit{Rank: len(s.pivots), nums: newInts(s.q + 1 - s.free)}
	fit.den = intProduct(s.fit[s.q].big(&s.a), s.scale[s.q])
	for j := range s.q {
		fit.nums[j+1-s.free].Mul(s.fit[j].big(&s.a), s.scale[j])
	}
	return fit
}

// residualSquares returns Σ residual² over the design's rows, in its units, times the fit's denominator squared.
func (s *solver) residualSquares() *big.Int {
	var total, residual [1]integer
	for _, row := range s.rows {
		residual[0].word = 0
		for j := range s.q {
			s.addScaled(residual[:], &s.fit[j], row[j:j+1])
		}
		s.cross(residual[:], &integerOne, &s.fit[s.q], row[s.q:], &integerOne)
		s.addScaled(total[:], &residual[0], residual[:])
	}
	return total[0].big(new(big.Int))
}

// Predict returns the fitted value at x, or nil if x has the wrong length. It is a [Model].
func (f *LinearFit) Predict(x []*big.Rat) *big.Rat {
	if len(x)+1 != len(f.nums) {
		return nil
	}
	values, scale := integers(x)
	total := intProduct(f.nums[0], scale)
	var term big.Int
	for j, v := range values {
		total.Add(total, term.Mul(v, f.nums[j+1]))
	}
	return ratFrac(total, term.Mul(f.den, scale))
}
