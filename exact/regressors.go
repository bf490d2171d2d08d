package exact

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/learn"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

const maxDegree = 100

// A family makes the linear learners that have an intercept, or those that have none.
type family struct {
	noIntercept  bool
	leastColumns int // how many a basis must have for there to be anything to fit
}

var withIntercept, throughOrigin = family{false, 0}, family{true, 1}

func (f family) ridge(argument string) (Learner, error) {
	penalty, err := ParseNumber(argument)
	if err != nil {
		return Learner{}, err
	}
	if penalty.Sign() < 0 {
		return Learner{}, errors.New("the penalty is negative")
	}
	return f.regression(f.leastColumns, 1, func(x []*big.Rat) []*big.Rat { return x }, penalty), nil
}

func (f family) leastSquares(argument string) (Learner, error) {
	if argument == "" {
		return f.ridge("0")
	}
	return counted(f.leastColumns, maxCount, func(p int) Learner {
		return f.regression(p, 1, func(x []*big.Rat) []*big.Rat { return x[:p] }, new(big.Rat))
	})(argument)
}

func (f family) polynomial(degree int) Learner {
	learner := f.regression(min(degree, 1), degree, func(x []*big.Rat) []*big.Rat {
		powers := []*big.Rat{arith.Rat(1)}
		for j := range degree {
			powers = append(powers, arith.Mul(powers[j], x[0]))
		}
		return powers[1:]
	}, new(big.Rat))
	learner.Blind = degree == 0
	return learner
}

// regression returns the learner that fits a linear function of basis(x). The basis reads the first needs features,
// and raises none past the given degree.
func (f family) regression(needs, degree int, basis func(x []*big.Rat) []*big.Rat, penalty *big.Rat) Learner {
	check := func(features int) error {
		if features < needs {
			return fmt.Errorf("the rows have %d features, and the learner needs %d", features, needs)
		}
		return nil
	}
	options := learn.Options{Ridge: penalty, NoIntercept: f.noIntercept}
	return Learner{
		Loss: Squared, Symmetric: true, Linear: true,
		Fast:  func(p *Population, _ int) FastFit { return learn.FastRegression(p.table, basis, options) },
		Check: func(p *Population) error { return check(p.features) },
		solveCost: func(p *Population, n int) (work, bytes float64) {
			q := len(basis(slices.Repeat([]*big.Rat{penalty}, p.features))) + 1
			if penalty.Sign() > 0 { // which gives full rank
				return p.eliminationCost(q, q, p.bits+(penalty.Num().BitLen()+penalty.Denom().BitLen())/2)
			}
			return p.eliminationCost(q, min(len(p.Inputs()), n), degree*p.bits)
		},
		Fit: func(sample []Row, _ []*big.Rat) (Model, error) {
			if err := study.CheckRows(sample); err != nil {
				return nil, err
			}
			if err := check(len(sample[0].X)); err != nil {
				return nil, err
			}
			X, y := study.Columns(sample)
			model := learn.FitFunction(arith.Map(X, basis), y, options)
			return func(x []*big.Rat) *big.Rat { return model(basis(x)) }, nil
		},
	}
}

// LinearOptions vary [FitLinear]. The zero value is least squares with an intercept. There are two fields:
//
//	Ridge        *big.Rat  the penalty L on ‖slopes‖²; nil is 0
//	NoIntercept  bool      the fit passes through the origin
type LinearOptions = learn.Options

// A LinearFit is the function Intercept + Σ Slopes[j]·x[j]. Its method Predict is a [Model], and it has these fields:
//
//	Intercept  *big.Rat
//	Slopes     []*big.Rat
//	Rank       int         the rank of the design matrix, with the intercept's column, whatever the penalty
//	MSE        *big.Rat    the mean squared residual of the rows fitted
type LinearFit = learn.LinearFit

// FitLinear minimises Σ residual² + L·‖slopes‖². If several slopes do so, it takes those of least norm.
func FitLinear(rows []Row, options LinearOptions) (*LinearFit, error) {
	if err := study.CheckRows(rows); err != nil {
		return nil, err
	}
	if options.Ridge != nil && options.Ridge.Sign() < 0 {
		return nil, errors.New("the ridge penalty is negative")
	}
	return learn.FitLinear(rows, options), nil
}
