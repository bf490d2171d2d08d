package study

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// An Estimator is a way to estimate a model's risk from its sample.
type Estimator struct {
	Name string
	Kind Kind
	Size int // M or K; for Own, about how many fits one estimate takes, or 0

	// Only for Own, which is a user's own estimator. The pointer keeps estimators comparable.
	Func    *func(sample []Row, fit func([]Row) (Model, error)) (*big.Rat, error)
	Ordered bool // whether the estimate may depend on the order of the rows
}

// String returns the estimator's name.
func (e Estimator) String() string { return e.Name }

// IsOwn reports whether the estimator is a user's own.
func (e Estimator) IsOwn() bool { return e.Kind == Own }

// Estimate calls a user's own estimator on a copy of the sample.
func (s *Study) Estimate(e Estimator, sample []Row) (*big.Rat, error) {
	value, err := (*e.Func)(slices.Clone(sample), func(rows []Row) (Model, error) {
		if err := CheckRows(rows); err != nil {
			return nil, err
		}
		return s.Learner.Fit(slices.Clone(rows), s.Classes)
	})
	if err == nil && value == nil {
		err = errors.New("it returned no estimate")
	}
	if err != nil {
		return nil, fmt.Errorf("the estimator %s on %d rows: %w", e, len(sample), err)
	}
	return value, nil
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

// FitSizes returns n, and then the sizes of the other samples that some estimators need fitted.
func FitSizes(n int, estimators []Estimator) []int {
	sizes := []int{n}
	for _, e := range estimators {
		for _, fold := range e.Folds(n) {
			if !slices.Contains(sizes, n-fold.Rows) {
				sizes = append(sizes, n-fold.Rows)
			}
		}
	}
	return sizes
}

// HeldOut returns the number of rows that the estimator scores with a fit that has not seen them, each once.
func (e Estimator) HeldOut(n int) int {
	switch e.Kind {
	case Test, Holdout:
		return e.Size
	case KFold, LOO:
		return n
	}
	return 0
}

// Blend returns the .632+ estimate with the weight w as num/den, for rates in any one unit.
// With gamma = err that is the .632 estimate.
func Blend(w *big.Rat, err, err1, gamma arith.Integer) (num, den arith.Integer) {
	share, whole := arith.Parts(w)
	rest := whole.Minus(share)
	num = rest.Times(err).Plus(share.Times(err1))
	if gamma.Cmp(err1) < 0 {
		err1 = gamma
	}
	if err1.Cmp(err) <= 0 {
		return num, whole
	}
	// With x = min(err1, gamma) − err, the addition is w·(1 − w)·x² / (gamma − err − (1 − w)·x).
	x := err1.Minus(err)
	below := arith.Cross(gamma.Minus(err), whole, rest, x)
	return num.Times(below).Plus(arith.Product(share, rest, x, x)), whole.Times(below)
}
