package theorem

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// Each side of an identity is a polynomial in the rows' probabilities. Equal coefficients prove it for every
// population on the case's rows.

// replacementGap holds the optimism to E[loss(g, Z′) − loss(g, Z_i)], for a fresh row Z′, averaged over the given places i.
func (s setting) replacementGap(places ...int) error {
	optimism, err := s.figure(s.N, "optimism")
	if err != nil {
		return err
	}
	f := refitter{setting: s}
	fresh, err1 := s.population.Expectation(s.N+1, func(z []exact.Row) *big.Rat { return f.loss(z[:s.N], z[s.N]) })
	training, err2 := s.population.Expectation(s.N, func(z []exact.Row) *big.Rat {
		return expected(places, func(i int) *big.Rat { return f.loss(z, z[i]) })
	})
	if err := errors.Join(err1, err2, f.err); err != nil {
		return err
	}
	return identical(optimism, fresh.Minus(training), "the optimism is not the expected gap between a fresh row and a training row")
}

func optimismIdentity(s setting) error  { return s.replacementGap(data.UpTo(s.N)...) }
func optimismSymmetric(s setting) error { return s.replacementGap(0) }

// A refitter scores one sample's model after another's, with no help from the oracle's enumeration.
type refitter struct {
	setting
	sample []exact.Row
	model  exact.Model
	err    error // of the first fit that failed
}

// loss returns the loss on z of the fit on the sample.
func (f *refitter) loss(sample []exact.Row, z exact.Row) *big.Rat {
	same := func(a, b exact.Row) bool { return a.Y == b.Y && slices.Equal(a.X, b.X) }
	if f.err == nil && !slices.EqualFunc(sample, f.sample, same) {
		f.sample = slices.Clone(sample)
		f.model, f.err = f.fit(f.sample)
	}
	if f.err != nil {
		return new(big.Rat)
	}
	return f.lossOf(f.model)(z)
}

// unbiasedWithout holds an estimator's mean to the risks of samples that lack a fold, weighted by the folds' sizes.
func (s setting) unbiasedWithout(estimator string, folds ...int) error {
	mean, err := s.figure(s.N, estimator+".mean")
	if err != nil {
		return err
	}
	held, total := map[int]int64{}, int64(0) // rows, by the size of their fold
	for _, size := range folds {
		held[size], total = held[size]+int64(size), total+int64(size)
	}
	risks := mean.Times(new(big.Rat))
	for _, size := range slices.Compact(folds) {
		risk, err := s.figure(s.N-size, "risk")
		if err != nil {
			return err
		}
		risks = risks.Plus(risk.Times(big.NewRat(held[size], total)))
	}
	return identical(mean, risks, "the mean of the estimate is not the risk at the size of its training sets")
}

func looUnbiased(s setting) error {
	if s.N < 2 {
		return check.ErrSkip
	}
	return s.unbiasedWithout("loo", 1)
}

func holdoutUnbiased(s setting) error {
	if s.N <= s.M {
		return check.ErrSkip
	}
	return s.unbiasedWithout(fmt.Sprint("holdout:", s.M), s.M)
}

func kfoldUnbiased(s setting) error {
	if s.Folds < 2 || s.N < s.Folds {
		return check.ErrSkip
	}
	folds := make([]int, s.Folds)
	for row := range s.N {
		folds[row%s.Folds]++
	}
	return s.unbiasedWithout(fmt.Sprint("kfold:", s.Folds), folds...)
}

// figure asks the oracle for the risk, the optimism or an estimator's mean at n, as a polynomial.
// A study of the case's own population may take a quicker method, so it is held to the polynomial's value there.
func (s setting) figure(n int, name string) (p exact.Polynomial, err error) {
	var estimators []string
	if estimator, ok := strings.CutSuffix(name, ".mean"); ok {
		estimators = append(estimators, estimator)
	}
	result, err1 := s.study(n, estimators...)
	polynomials, err2 := s.polynomials(exact.Study{Population: s.population, Learner: s.learner, N: n}, context.Background(), name)
	if err := errors.Join(err1, err2); err != nil {
		return p, err
	}
	studied := result.Risk
	switch {
	case estimators != nil:
		studied = result.Estimates[0].Mean
	case name == "optimism":
		studied = result.Optimism
	}
	value, err := polynomials[0].At(s.population.Probabilities())
	if err != nil {
		return p, err
	}
	return polynomials[0], equal(studied.Rat(), value, "a study's figure is not the value of its polynomial")
}

// identical returns a finding with the given cause unless got = want on every population. It shows one on which they differ most.
func identical(got, want exact.Polynomial, cause string) error {
	if got.Equal(want) {
		return nil
	}
	below, worst, err := got.Minus(want).Extremes(context.Background(), exact.Search{Work: 1e7})
	if err != nil {
		return err
	}
	if frac.Add(below.Value, worst.Value).Sign() < 0 {
		worst = below
	}
	here, err1 := got.At(worst.Weights)
	there, err2 := want.At(worst.Weights)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	weights := strings.Join(data.Map(worst.Weights, (*big.Rat).RatString), ", ")
	return &check.Miss{
		Got: frac.String(here), Want: frac.String(there), Cause: cause,
		Detail: "The distinct rows, in increasing order, have the probabilities " + weights + ".",
	}
}
