package exact

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/learn"
)

const maxDegree = 100

// A family makes the linear learners that have an intercept, or those that have none.
type family struct{ noIntercept bool }

var withIntercept, throughOrigin = family{false}, family{true}

// leastColumns returns how many columns a basis must have for there to be anything to fit.
func (f family) leastColumns() int {
	if f.noIntercept {
		return 1
	}
	return 0
}

func (f family) ridge(argument string) (Learner, error) {
	penalty, err := ParseNumber(argument)
	if err != nil {
		return Learner{}, err
	}
	if penalty.Sign() < 0 {
		return Learner{}, errors.New("the penalty is negative")
	}
	return f.regression(f.leastColumns(), 1, func(x []*big.Rat) []*big.Rat { return x }, penalty), nil
}

func (f family) leastSquares(argument string) (Learner, error) {
	if argument == "" {
		return f.ridge("0")
	}
	return counted(f.leastColumns(), maxCount, func(p int) Learner {
		return f.regression(p, 1, func(x []*big.Rat) []*big.Rat { return x[:p] }, nil)
	})(argument)
}

func (f family) polynomial(degree int) Learner {
	learner := f.regression(min(degree, 1), degree, func(x []*big.Rat) []*big.Rat {
		powers := make([]*big.Rat, degree)
		for j := range powers {
			powers[j] = x[0]
			if j > 0 {
				powers[j] = arith.Mul(powers[j-1], x[0])
			}
		}
		return powers
	}, nil)
	learner.Blind = degree == 0
	return learner
}

// eliminationCost estimates the elimination of q equations of some rank, whose numbers grow by so many bits at each step,
// and the use of the solution at so many inputs.
func eliminationCost(q, rank, inputs, bits int) (work, bytes float64) {
	entries, limbs := float64(q)*float64(q), float64(rank)*float64(bits)/64
	return (entries*float64(rank) + float64(q*inputs)) * (2 + 20*limbs + limbs*limbs/4), entries * (64 + 8*limbs)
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
	form := &learn.Regression{Basis: basis, Options: learn.Options{Ridge: penalty, NoIntercept: f.noIntercept}}
	return Learner{
		Loss: Squared, Symmetric: true, Linear: true, regression: form, Fast: publicForm(form.Fast),
		Check: func(p *Population) error { return check(p.features) },
		fitCost: func(p *Population, n int) (work, bytes float64) {
			q := len(basis(slices.Repeat([]*big.Rat{arith.Rat(1)}, p.features))) + 1
			if penalty != nil && penalty.Sign() > 0 {
				return eliminationCost(q, q, len(p.Inputs()), degree*p.bits+(penalty.Num().BitLen()+penalty.Denom().BitLen())/2)
			}
			return eliminationCost(q, min(q, len(p.Inputs()), n), len(p.Inputs()), degree*p.bits)
		},
		Fit: func(sample []Row, _ []*big.Rat) (Model, error) {
			if err := checkRows(sample); err != nil {
				return nil, err
			}
			if err := check(len(sample[0].X)); err != nil {
				return nil, err
			}
			X, y := columns(sample)
			for i, x := range X {
				X[i] = basis(x)
			}
			fit := learn.FitLinear(X, y, form.Options)
			return func(x []*big.Rat) *big.Rat { return fit.Predict(basis(x)) }, nil
		},
	}
}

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

	function *learn.Linear
}

// FitLinear minimises Σ residual² + L·‖slopes‖². Where that leaves the slopes open, they are those of least norm.
func FitLinear(rows []Row, options LinearOptions) (*LinearFit, error) {
	if err := checkRows(rows); err != nil {
		return nil, err
	}
	if options.Ridge != nil && options.Ridge.Sign() < 0 {
		return nil, errors.New("the ridge penalty is negative")
	}
	X, y := columns(rows)
	f := learn.FitLinear(X, y, learn.Options(options))
	coefficients := make([]*big.Rat, len(f.Nums))
	for j, num := range f.Nums {
		coefficients[j] = arith.Frac(num, f.Den)
	}
	return &LinearFit{coefficients[0], coefficients[1:], f.Rank(), f.MSE(), f}, nil
}

// Predict returns the fitted value at x, or nil if x has the wrong length. It is a [Model].
func (f *LinearFit) Predict(x []*big.Rat) *big.Rat {
	if f.function == nil {
		return nil
	}
	return f.function.Predict(x)
}
