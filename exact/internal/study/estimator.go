package study

import "math/big"

// An Estimator is a way to estimate a model's risk from its sample.
type Estimator struct {
	Kind Kind
	Size int // M or K; for Own, the number of fits that one estimate takes

	// For Own, this makes one worker's function from a sample, given as to [Fitter.Fit], to its estimate.
	Own func(t *Table) func(counts, order []int) (*big.Rat, error)
}

// A Kind is an estimator without its argument.
type Kind int

// The kinds of estimator.
const (
	Apparent Kind = iota + 1
	Test
	Holdout
	KFold
	LOO
	OptimismBootstrap
	LOOBootstrap
	Point632
	Point632Plus
	Own
)

// LeastN returns the smallest sample on which the estimator is defined.
func (e Estimator) LeastN() int {
	switch e.Kind {
	case Holdout:
		return e.Size + 1
	case KFold:
		return e.Size
	case LOO, LOOBootstrap, Point632, Point632Plus:
		return 2
	}
	return 1
}

// Resamples reports whether the estimator is a bootstrap.
func (e Estimator) Resamples() bool { return e.Kind >= OptimismBootstrap && e.Kind <= Point632Plus }

// A FoldSize says that Count folds have so many rows.
type FoldSize struct{ Rows, Count int }

// Folds returns the sizes of the groups of rows that the estimator holds out of n, one group at a time.
// The groups stand in order at the end of the sample.
func (e Estimator) Folds(n int) (sizes []FoldSize) {
	switch e.Kind {
	case Holdout:
		return []FoldSize{{e.Size, 1}}
	case LOO:
		return []FoldSize{{1, n}}
	case KFold:
		if n%e.Size > 0 {
			sizes = append(sizes, FoldSize{n/e.Size + 1, n % e.Size})
		}
		return append(sizes, FoldSize{n / e.Size, e.Size - n%e.Size})
	}
	return nil
}

// A Blender is the room for working out the .632 estimators.
type Blender struct{ num, den, rest, x, below, t, u big.Int }

// Blend returns the .632+ estimate with the weight w as num/den, for rates in any one unit.
// With gamma = err that is the .632 estimate. The result is valid until the next call.
func (b *Blender) Blend(w *big.Rat, err, err1, gamma *big.Int) (num, den *big.Int) {
	rest := b.rest.Sub(w.Denom(), w.Num())
	num = b.num.Add(b.t.Mul(rest, err), b.u.Mul(w.Num(), err1))
	capped := err1
	if gamma.Cmp(err1) < 0 {
		capped = gamma
	}
	if capped.Cmp(err) <= 0 {
		return num, w.Denom()
	}
	// With x = E − err, the addition is w·(1 − w)·x² / (gamma − err − (1 − w)·x).
	x := b.x.Sub(capped, err)
	below := b.below.Mul(b.t.Sub(gamma, err), w.Denom())
	below.Sub(below, b.t.Mul(rest, x))
	b.t.Mul(b.u.Mul(&b.t, x), w.Num())
	return num.Add(b.u.Mul(num, below), &b.t), b.den.Mul(w.Denom(), below)
}
