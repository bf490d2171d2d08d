package exact

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// An Estimator is a way to estimate a model's risk from its sample. Get one from [ParseEstimator].
type Estimator struct {
	name string
	rule study.Estimator
}

var estimators = []named[Estimator]{
	{"apparent", unsized(study.Apparent)},
	{"test:M", sized(study.Test, 1)},
	{"holdout:M", sized(study.Holdout, 1)},
	{"kfold:K", sized(study.KFold, 2)},
	{"loo", unsized(study.LOO)},
	{"optimism-bootstrap", unsized(study.OptimismBootstrap)},
	{"loo-bootstrap", unsized(study.LOOBootstrap)},
	{"632", unsized(study.Point632)},
	{"632plus", unsized(study.Point632Plus)},
}

func unsized(kind study.Kind) func(string) (Estimator, error) {
	return bare(Estimator{rule: study.Estimator{Kind: kind}})
}

func sized(kind study.Kind, least int) func(string) (Estimator, error) {
	return counted(least, maxCount, func(size int) Estimator { return Estimator{rule: study.Estimator{Kind: kind, Size: size}} })
}

// ParseEstimator returns an estimator by a name such as "loo", "kfold:5" or "632plus".
// Folds and held-out rows are taken in row order, held-out rows last, and the bootstraps weigh every resample.
func ParseEstimator(name string) (Estimator, error) {
	e, err := parseName("estimator", estimators, name)
	if err == nil {
		e.name = name
	}
	return e, err
}

// EstimatorNames lists the forms that [ParseEstimator] accepts.
func EstimatorNames() []string { return syntaxes(estimators) }

// String returns the estimator's name.
func (e Estimator) String() string { return e.name }

func (e Estimator) check(n int) error {
	if e.rule.Kind == 0 {
		return errors.New("an estimator must come from ParseEstimator")
	}
	if n < e.rule.LeastN() {
		return fmt.Errorf("%s needs n of at least %d, not %d", e, e.rule.LeastN(), n)
	}
	return nil
}

// Point632 returns (1 − w)·err + w·err1, for the training error err and the leave-one-out bootstrap's err1.
// The usual weight w is 0.632.
func Point632(w, err, err1 *big.Rat) *big.Rat {
	return Point632Plus(w, err, err1, err)
}

// Point632Plus returns [Point632] + (E − err)·(1 − w)·w·R / (1 − (1 − w)·R), where gamma is the no-information error
// rate, E = min(err1, gamma), and R = (E − err)/(gamma − err) if E > err, else 0. It needs 0 < w ≤ 1.
func Point632Plus(w, err, err1, gamma *big.Rat) *big.Rat {
	rates, scale := arith.CommonDenominator([]*big.Rat{err, err1, gamma})
	num, den := study.Blend(w, rates[0], rates[1], rates[2])
	return arith.Frac(num, den.Mul(den, scale))
}
