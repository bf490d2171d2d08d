package exact

import (
	"errors"
	"fmt"
	"math/big"
)

// An Estimator is a way to estimate a model's risk from its sample. Get one from [ParseEstimator].
type Estimator struct {
	name string
	kind estimatorKind
	size int // M or K
}

type estimatorKind int

const (
	kindApparent estimatorKind = iota + 1
	kindTest
	kindHoldout
	kindKFold
	kindLOO
	kindOptimismBootstrap
	kindLOOBootstrap
	kind632
	kind632Plus
)

var estimators = []named[Estimator]{
	{"apparent", unsized(kindApparent)},
	{"test:M", sized(kindTest, 1)},
	{"holdout:M", sized(kindHoldout, 1)},
	{"kfold:K", sized(kindKFold, 2)},
	{"loo", unsized(kindLOO)},
	{"optimism-bootstrap", unsized(kindOptimismBootstrap)},
	{"loo-bootstrap", unsized(kindLOOBootstrap)},
	{"632", unsized(kind632)},
	{"632plus", unsized(kind632Plus)},
}

func unsized(kind estimatorKind) func(string) (Estimator, error) {
	return plain(func() Estimator { return Estimator{kind: kind} })
}

func sized(kind estimatorKind, least int) func(string) (Estimator, error) {
	return counted(least, maxCount, func(size int) Estimator { return Estimator{kind: kind, size: size} })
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

// leastN returns the smallest sample on which the estimator is defined.
func (e Estimator) leastN() int {
	switch e.kind {
	case kindHoldout:
		return e.size + 1
	case kindKFold:
		return e.size
	case kindLOO, kindLOOBootstrap, kind632, kind632Plus:
		return 2
	}
	return 1
}

// folds returns the sizes of the groups of rows that the estimator holds out of n, one group at a time.
// The groups stand in order at the end of the sample.
func (e Estimator) folds(n int) (sizes []foldSize) {
	count := e.size
	switch e.kind {
	case kindHoldout:
		return []foldSize{{e.size, 1}}
	case kindLOO:
		count = n
	case kindKFold:
	default:
		return nil
	}
	if n%count > 0 {
		sizes = append(sizes, foldSize{n/count + 1, n % count})
	}
	return append(sizes, foldSize{n / count, count - n%count})
}

// A foldSize says that count folds have so many rows.
type foldSize struct{ rows, count int }

func (e Estimator) needsGap() bool { return e.kind == kindOptimismBootstrap }

func (e Estimator) needsErr1() bool {
	return e.kind == kindLOOBootstrap || e.kind == kind632 || e.kind == kind632Plus
}

func (e Estimator) check(n int) error {
	if e.kind == 0 {
		return errors.New("an estimator must come from ParseEstimator")
	}
	if n < e.leastN() {
		return fmt.Errorf("%s needs n of at least %d, not %d", e, e.leastN(), n)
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
	rates, scale := integers([]*big.Rat{err, err1, gamma})
	num, den := point632(w, rates[0], rates[1], rates[2])
	return ratFrac(num, den.Mul(den, scale))
}

// point632 returns num/den = Point632Plus, for rates in any one unit. With gamma = err that is Point632.
func point632(w *big.Rat, err, err1, gamma *big.Int) (num, den *big.Int) {
	rest := new(big.Int).Sub(w.Denom(), w.Num())
	num, den = intProduct(rest, err), new(big.Int).Set(w.Denom())
	num.Add(num, intProduct(w.Num(), err1))
	capped := err1
	if gamma.Cmp(err1) < 0 {
		capped = gamma
	}
	if capped.Cmp(err) <= 0 {
		return num, den
	}
	// With x = E − err, the addition is w·(1 − w)·x² / (gamma − err − (1 − w)·x).
	x := new(big.Int).Sub(capped, err)
	below := intProduct(new(big.Int).Sub(gamma, err), den)
	below.Sub(below, intProduct(rest, x))
	return num.Add(intProduct(num, below), intProduct(w.Num(), rest, x, x)), den.Mul(den, below)
}
