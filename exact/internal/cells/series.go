package cells

import (
	"cmp"
	"context"
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/enumerate"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A term f of a cell of weight w has the series A(z) = Σ a(m)·zᵐ/m!, where a(m) sums f over the sequences of m draws
// from the cell, each times its weight. With W the population's weight, Wⁿ·E[f] is the coefficient of zⁿ/n! in
// A(z)·exp((W − w)·z). For the product of terms in two cells, it is that in A(z)·A′(z)·exp((W − w − w′)·z).

// A series holds the coefficients of zᵐ/m!, for m from 0 to n.
type series []arith.Integer

// timesExp returns the series times exp(a·z). It takes n²/2 steps, so it works in place.
func (s series) timesExp(ctx context.Context, a arith.Integer) series {
	z, product := arith.Map(s, func(v arith.Integer) *big.Int { return new(big.Int).Set(v.Big()) }), new(big.Int)
	for i := 1; i < len(z) && ctx.Err() == nil; i++ {
		for m := len(z) - 1; m >= i; m-- {
			z[m].Add(z[m], product.Mul(a.Big(), z[m-1]))
		}
	}
	return arith.Map(z, arith.Wrap)
}

// lastOfProduct returns Σ C(n,m)·aⁿ⁻ᵐ·term(m). That is the last coefficient of a product of series.
func lastOfProduct(n int, a arith.Integer, term func(m int) arith.Integer) (total arith.Integer) {
	for m, factor := range arith.BinomialTerms(n, arith.One, a) {
		total.AddProduct(factor, term(m))
	}
	return total
}

// A term is a cell's part of a statistic, as the series of the part and of its square, over den and den².
type term struct {
	first, second series
	den           arith.Integer
}

// A share holds a cell's terms. Each estimator has two: T and T − R, or for a test error, R and the risk under the
// square of the loss.
type share struct {
	inside, outside arith.Integer // w and W − w
	slack           *big.Rat
	terms           []term
}

func newShare(cell *study.Study, slack *big.Rat) *share {
	inside := arith.Sum(cell.Weights)
	s := &share{inside, cell.Total.Minus(inside), slack, nil}
	for range 2 * len(cell.Estimators) {
		s.terms = append(s.terms, term{first: make(series, cell.N+1), second: make(series, cell.N+1)})
	}
	return s
}

// add takes the evaluator's sample, which has m draws in the cell. Calls with different m may be concurrent.
func (s *share) add(ctx context.Context, e *enumerate.Evaluator, fit study.Fit, m int, weight arith.Integer) {
	add := func(i int, num, den arith.Integer) {
		term := &s.terms[i]
		term.first[m].AddProduct(weight, num)
		term.second[m].AddProduct(weight, num.Squared())
		if m == 0 { // every sample has the same
			term.den = arith.Product(den, e.Total, e.Unit)
		}
	}
	for i, estimator := range e.Estimators {
		risk := e.Risk(fit)
		if estimator.Kind == study.Test {
			add(2*i, risk, arith.One)
			add(2*i+1, e.SquareRisk(fit), e.Unit)
			continue
		}
		v, _ := e.Estimate(ctx, i) // only a user's own estimator can fail
		add(2*i, v.First.Times(e.Total), v.Den)
		add(2*i+1, arith.Cross(v.First, e.Total, risk, v.Den), v.Den)
	}
}

// describe puts the cells' shares together. What it returns is meaningless if ctx has ended.
func describe(ctx context.Context, s *study.Study, shares []*share) (estimates []study.Estimate) {
	var slack *big.Rat
	for _, share := range shares {
		if share.slack != nil {
			slack = arith.Add(cmp.Or(slack, new(big.Rat)), share.slack)
		}
	}
	for i, e := range s.Estimators {
		means := make([]arith.Bounds, 4)
		means[0], means[1] = moments(ctx, s, shares, 2*i)
		means[2], means[3] = moments(ctx, s, shares, 2*i+1)
		if e.Kind == study.Test { // given the model, a test error has mean R and variance (E[loss²] − R²)/M
			spread := means[2].Minus(means[1]).Times(big.NewRat(1, int64(e.Size)))
			means = []arith.Bounds{means[0], means[1].Plus(spread), arith.Exactly(new(big.Rat)), spread}
		}
		estimates = append(estimates, enumerate.Describe(means, slack))
	}
	return estimates
}

// moments returns the means of a statistic and of its square. Splitting the exponential for two cells as
// exp(−w·z)·exp((W − w′)·z) lets each cell be multiplied by the sum of all the others, and not by each in turn.
func moments(ctx context.Context, s *study.Study, shares []*share, statistic int) (first, second arith.Bounds) {
	factors, den := arith.Cofactors(arith.Map(shares, func(s *share) arith.Integer { return s.terms[statistic].den }))
	n, pool := s.N, s.Pool.Computing()
	spread, all, seconds := make([]series, len(shares)), make(series, n+1), make([]arith.Integer, len(shares))
	_ = space.Each(ctx, pool, len(shares), func(i int) { // the caller looks at ctx
		spread[i] = shares[i].terms[statistic].first.timesExp(ctx, shares[i].outside)
		arith.Scale(spread[i], factors[i])
	})
	for _, each := range spread {
		arith.AddScaled(all, arith.One, each)
	}
	_ = space.Each(ctx, pool, len(shares), func(i int) {
		term := shares[i].terms[statistic]
		own := term.first.timesExp(ctx, arith.Zero.Minus(shares[i].inside))
		square := lastOfProduct(n, shares[i].outside, func(m int) arith.Integer { return term.second[m] })
		across := lastOfProduct(n, arith.One, func(m int) arith.Integer {
			return all[n-m].Minus(spread[i][n-m]).Times(own[m])
		})
		seconds[i] = square.Times(factors[i]).Plus(across)
	})
	weight := s.Total.Pow(n)
	return arith.Exactly(arith.Frac(all[n], weight, den)),
		arith.Exactly(arith.Frac(arith.Dot(seconds, factors), weight, den, den))
}
