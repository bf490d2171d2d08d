package exact

import (
	"errors"
	"fmt"
	"math/big"
	"slices"
)

const maxDegree = 100

func parseRidge(argument string) (Learner, error) {
	penalty, err := ParseNumber(argument)
	if err != nil {
		return Learner{}, err
	}
	if penalty.Sign() < 0 {
		return Learner{}, errors.New("the penalty is negative")
	}
	return regression(0, 1, func(x []*big.Rat) []*big.Rat { return x }, penalty), nil
}

func parseLeastSquares(argument string) (Learner, error) {
	if argument == "" {
		return parseRidge("0")
	}
	return counted(0, maxCount, func(p int) Learner {
		return regression(p, 1, func(x []*big.Rat) []*big.Rat { return x[:p] }, nil)
	})(argument)
}

func polynomial(degree int) Learner {
	learner := regression(min(degree, 1), degree, func(x []*big.Rat) []*big.Rat {
		powers := make([]*big.Rat, degree)
		for j := range powers {
			if powers[j] = x[0]; j > 0 {
				powers[j] = ratMul(powers[j-1], x[0])
			}
		}
		return powers
	}, nil)
	learner.Blind = degree == 0
	return learner
}

// A linearForm is what the method "linear" needs to know of a built-in regressor.
type linearForm struct {
	basis   func(x []*big.Rat) []*big.Rat
	degree  int
	penalty *big.Rat
}

func (f *linearForm) columns(p *Population) float64 {
	return float64(len(f.basis(slices.Repeat([]*big.Rat{ratInt(1)}, p.features))) + 1)
}

// limbs estimates the length of the numbers in a fit to n rows, which are minors of the normal equations.
func (f *linearForm) limbs(p *Population, n int) float64 {
	bits := f.degree * p.bits
	if f.penalized() {
		bits += (f.penalty.Num().BitLen() + f.penalty.Denom().BitLen()) / 2
	}
	return f.rank(p, n) * float64(bits) / 64
}

// rank bounds the rank of the normal equations of n rows.
func (f *linearForm) rank(p *Population, n int) float64 {
	if f.penalized() {
		return f.columns(p)
	}
	return min(f.columns(p), p.inputCount(), float64(n))
}

func (f *linearForm) penalized() bool { return f.penalty != nil && f.penalty.Sign() > 0 }

// solveWork estimates the work of one solution of the normal equations, with its predictions.
func (f *linearForm) solveWork(p *Population, n int) float64 {
	q, inputs, limbs := f.columns(p), p.inputCount(), f.limbs(p, n)
	return q * (q*f.rank(p, n) + inputs + q) * (4 + 20*limbs + limbs*limbs/4)
}

// solveBytes estimates the memory of a solver, and of the products that a refitter keeps for each row.
func (f *linearForm) solveBytes(p *Population, n int) float64 {
	cells := f.columns(p) * f.columns(p)
	return cells*(64+8*f.limbs(p, n)) + min(p.size()*cells/2, maxProducts)*(16+float64(f.degree*p.bits))
}

// regression returns the learner that fits a linear function of basis(x). The basis reads the first needs features,
// and raises none past the given degree.
func regression(needs, degree int, basis func(x []*big.Rat) []*big.Rat, penalty *big.Rat) Learner {
	check := func(features int) error {
		if features < needs {
			return fmt.Errorf("the rows have %d features, and the learner needs %d", features, needs)
		}
		return nil
	}
	form := &linearForm{basis, degree, penalty}
	return Learner{
		Loss: Squared, Symmetric: true, Linear: true, form: form,
		Check: func(p *Population) error { return check(p.features) },
		Fast:  func(p *Population, n int) FastFit { return fastRegression(p, n, basis, penalty) },
		moreWork: func(p *Population, n int, fast bool) float64 {
			return regressionWork(p, n, form, fast)
		},
		fitBytes: form.solveBytes,
		Fit: func(sample []Row, _ []*big.Rat) (Model, error) {
			if err := checkRows(sample); err != nil {
				return nil, err
			}
			if err := check(len(sample[0].X)); err != nil {
				return nil, err
			}
			rows := make([]Row, len(sample))
			for i, row := range sample {
				rows[i] = Row{basis(row.X), row.Y}
			}
			fit := solverOf(rows, LinearOptions{Ridge: penalty}).linearFit()
			return func(x []*big.Rat) *big.Rat { return fit.Predict(basis(x)) }, nil
		},
	}
}
