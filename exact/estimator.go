package exact

import (
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// An Estimator is a way to estimate a model's risk from its sample. Get one from [ParseEstimator] or [NewEstimator].
// Its String method returns its name.
type Estimator = study.Estimator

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
	return bare(Estimator{Kind: kind})
}

func sized(kind study.Kind, least int) func(string) (Estimator, error) {
	return counted(least, maxCount, func(size int) Estimator { return Estimator{Kind: kind, Size: size} })
}

// ParseEstimator returns an estimator by a name such as "loo", "kfold:5" or "632plus".
// Folds and held-out rows are taken in row order, held-out rows last, and the bootstraps weigh every resample.
func ParseEstimator(name string) (Estimator, error) {
	e, err := parseName("estimator", estimators, name)
	e.Name = name
	return e, err
}

// EstimatorNames lists the forms that [ParseEstimator] accepts.
func EstimatorNames() []string { return syntaxes(estimators) }

// EstimatorOptions say what is known of an estimator of your own.
type EstimatorOptions struct {
	// Symmetric promises that the order of the sample does not matter, if it does not to the learner. That allows the
	// method "multisets". A study tries it on some samples, as it does a learner's traits.
	Symmetric bool

	Fits int // about how often one estimate calls fit, for [Study.Cost]; 0 is once for each row
}

// NewEstimator returns an estimator of your own. From a sample, its function estimates the risk of the model fitted on
// all of that sample. It may call fit, which is the study's learner, on any rows. The same sample must give the same
// estimate, and calls may be concurrent. An error that wraps [ErrRefused] leaves the estimate undefined on this sample,
// and any other error stops the study.
func NewEstimator(
	name string, estimate func(sample []Row, fit func([]Row) (Model, error)) (*big.Rat, error), options EstimatorOptions,
) Estimator {
	return Estimator{
		Name: name, Kind: study.Own, Size: max(options.Fits, 0),
		Func: &estimate, Ordered: !options.Symmetric,
	}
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
	return arith.Frac(num, scale, den)
}
