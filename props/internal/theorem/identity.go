package theorem

import (
	"context"
	"fmt"
	"strings"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// Each side of an identity is a polynomial in the rows' probabilities. Equal coefficients prove it for every
// population on the case's rows.

func optimismIdentity(s setting)  { s.replacementGap(s.N) }
func optimismSymmetric(s setting) { s.replacementGap(1) }

// replacementGap checks that the optimism is E[loss(g, Z′) − loss(g, Z_i)], for a fresh row Z′, averaged
// over the first few training rows i. It fits each sample with no help from the oracle's enumeration.
func (s setting) replacementGap(first int) {
	gap := must(s.population.Expectation(s.N+1, func(z []row) fraction {
		losses := s.losses(s.fit(z[:s.N]), z...)
		return frac.Sub(losses[s.N], mean(losses[:first]))
	}))
	identical(s.polynomial(s.N, "optimism", s.study().Optimism), gap,
		"the optimism is not the expected gap between a fresh row and a training row")
}

func looUnbiased(s setting) {
	assume(s.N >= 2)
	s.unbiasedWithout("loo", 1, 1)
}

func holdoutUnbiased(s setting) {
	assume(s.N > s.M)
	s.unbiasedWithout(fmt.Sprint("holdout:", s.M), s.M, 1)
}

func kfoldUnbiased(s setting) {
	assume(s.Folds >= 2 && s.N >= s.Folds)
	s.unbiasedWithout(fmt.Sprint("kfold:", s.Folds), s.N, s.Folds)
}

// unbiasedWithout takes an estimator that holds out so many rows in folds of nearly equal size. It compares its mean
// with the risk at n minus each fold, weighted by the folds' sizes.
func (s setting) unbiasedWithout(estimator string, held, folds int) {
	got := s.polynomial(s.N, estimator+".mean", s.study(estimator).Estimates[0].Mean)
	want := got.Times(zero)
	for fold := range folds {
		size := (held + fold) / folds
		risk := s.polynomial(s.N-size, "risk", s.ask(s.design(s.N-size)).Risk)
		want = want.Plus(risk.Times(divided(frac.Int(size), held)))
	}
	identical(got, want, "the mean of the estimate is not the risk at the size of its training sets")
}

// polynomial asks the oracle for a named figure at n. A study of the case's own population may take a quicker method,
// so its figure is compared with the polynomial too.
func (s setting) polynomial(n int, name string, studied exact.Figure) exact.Polynomial {
	p := must(s.polynomials(s.design(n), context.Background(), name))[0]
	reports(studied, must(p.At(s.population.Probabilities())), "a study's figure is not the value of its polynomial")
	return p
}

// identical fails with the given cause unless got = want on every population. It shows one on which they differ most.
func identical(got, want exact.Polynomial, cause string) {
	if got.Equal(want) {
		return
	}
	below, worst, err := got.Minus(want).Extremes(context.Background(), exact.Search{Work: 1e7})
	worst = must(worst, err)
	if frac.Add(below.Value, worst.Value).Sign() < 0 {
		worst = below
	}
	f := check.Broken(frac.String(must(got.At(worst.Weights))), frac.String(must(want.At(worst.Weights))), cause)
	f.Detail = "\nThe distinct rows, in increasing order, have the probabilities " +
		strings.Join(data.Map(worst.Weights, fraction.RatString), ", ") + "."
	panic(stop{f})
}
