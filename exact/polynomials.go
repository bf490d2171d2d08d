package exact

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"sync"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/enumerate"
	"github.com/fitcheck/fitcheck/exact/internal/simplex"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Polynomials returns each of the named figures for every weighting of the population's rows.
//
// A figure is "apparent", "risk", "optimism", or an estimator's name followed by ".mean", ".bias" or ".mse", as in
// "kfold:5.bias". The name is that of one of the study's Estimators, or one that [ParseEstimator] accepts.
// The learner must accept every sample, since a conditional expectation is not a polynomial.
func (s Study) Polynomials(ctx context.Context, figures ...string) ([]Polynomial, error) {
	wanted, err := s.parseFigures(figures)
	if wanted == nil {
		return nil, err
	}
	fits, err := s.fitEverySample(ctx, len(wanted))
	if err != nil {
		return nil, err
	}
	m := newSymbolicMoments(&s, slices.ContainsFunc(wanted, func(f figureName) bool { return f.figure == "mse" }))
	_, err = space.Walk(ctx, fits.Workers(), fits.Space, s.N, fits.NewEvaluator,
		func(e *enumerate.Evaluator, c *space.Cursor) error { return m.add(ctx, e, c) })
	if err != nil {
		return nil, err
	}
	defer fits.Pool.Meter.Finish()
	return arith.Map(wanted, m.polynomial), nil
}

// A figureName is a figure of the study's estimator with the given index. The figures of the learner itself go with the
// estimator "apparent".
type figureName struct {
	figure    string
	estimator int
}

// parseFigures reads the names, and leaves the study with just the estimators that they need.
func (s *Study) parseFigures(names []string) (wanted []figureName, _ error) {
	given := s.Estimators
	s.Estimators = nil
	for _, name := range names {
		parts := figureSyntax.FindStringSubmatch(name)
		if parts == nil {
			return nil, fmt.Errorf("unknown figure %.40q; choose from apparent, risk, optimism, "+
				"or an estimator's mean, bias or mse, as in loo.mse", name)
		}
		e, err := ParseEstimator(cmp.Or(parts[1], "apparent"))
		if i := slices.IndexFunc(given, func(own Estimator) bool { return own.Name == parts[1] }); i >= 0 {
			e = given[i]
		} else if err != nil {
			return nil, err
		}
		if !slices.Contains(s.Estimators, e) {
			s.Estimators = append(s.Estimators, e)
		}
		wanted = append(wanted, figureName{cmp.Or(parts[2], name), slices.Index(s.Estimators, e)})
	}
	return wanted, nil
}

var figureSyntax = regexp.MustCompile(`^(?:apparent|risk|optimism|(.+)\.(mean|bias|mse))$`)

// symbolicMoments are expectations over the samples, as polynomials in the rows' probabilities p. A sample with counts
// c has the monomial Π p^c. Its model has the loss L[k] on row k, so its risk is R = Σ p[k]·L[k]. T is an estimate.
type symbolicMoments struct {
	mu         sync.Mutex
	estimators []Estimator
	mse        bool // whether the squares are needed

	means, squares []*simplex.Polynomial // by estimator: E[T] and E[T² − 2·T·R]

	risk, riskSquared, lossSquared *simplex.Polynomial // E[R], E[R²] and E[Σ p[k]·L[k]²]
}

func newSymbolicMoments(s *Study, mse bool) *symbolicMoments {
	k := len(s.Population.Rows())
	m := &symbolicMoments{estimators: s.Estimators, mse: mse, risk: simplex.New(k, s.N+1)}
	if mse {
		m.riskSquared, m.lossSquared = simplex.New(k, s.N+2), simplex.New(k, s.N+1)
	}
	for range s.Estimators {
		m.means, m.squares = append(m.means, simplex.New(k, s.N)), append(m.squares, simplex.New(k, s.N+1))
	}
	return m
}

// add takes one sample.
func (m *symbolicMoments) add(ctx context.Context, e *enumerate.Evaluator, c *space.Cursor) error {
	fit, err := e.Load(c.Counts, c.Order)
	orders := c.Weight(nil) // in which the sample can be drawn
	var means, squares []*big.Rat
	for i := 0; fit != nil && i < len(m.means); i++ {
		var v enumerate.Value
		if v, err = e.Estimate(ctx, i); err != nil || v.Ways.Cmp(e.Ways(i)) != 0 {
			break
		}
		unit := v.Den.Times(e.Unit)
		means = append(means, arith.Frac(orders.Times(v.First), v.Ways, unit))
		squares = append(squares, arith.Frac(orders.Times(v.Second), v.Ways, unit, unit))
	}
	if len(means) < len(m.means) {
		return cmp.Or(err, ctx.Err(), fmt.Errorf("a figure over all populations needs a fit to every sample, "+
			"and one with the row counts %v or a part of it has none: %w", c.Counts, ErrRefused))
	}
	losses := arith.Fracs(e.Losses(fit), e.Unit)

	m.mu.Lock()
	defer m.mu.Unlock()
	for i, mean := range means {
		m.means[i].AddTerm(mean, c.Counts)
	}
	for k, loss := range losses {
		weighted := arith.Mul(arith.Frac(orders, arith.One), loss)
		m.risk.AddTerm(weighted, c.Counts, k)
		if !m.mse {
			continue
		}
		for i, square := range squares {
			m.squares[i].AddTerm(arith.Sub(square, arith.Mul(means[i], arith.Add(loss, loss))), c.Counts, k)
		}
		m.lossSquared.AddTerm(arith.Mul(weighted, loss), c.Counts, k)
		for l, other := range losses {
			if loss.Sign() != 0 && other.Sign() != 0 {
				m.riskSquared.AddTerm(arith.Mul(weighted, other), c.Counts, k, l)
			}
		}
	}
	return nil
}

func (m *symbolicMoments) polynomial(f figureName) Polynomial {
	e, mean, risk := m.estimators[f.estimator], Polynomial{terms: m.means[f.estimator]}, Polynomial{terms: m.risk}
	if e.Kind == study.Test { // the one estimate that depends on p: its mean is R, and its variance is the loss's over M
		mean = risk
	}
	switch {
	case f.figure == "risk":
		return risk
	case f.figure == "optimism":
		return risk.Minus(mean)
	case f.figure == "bias":
		return mean.Minus(risk)
	case f.figure != "mse":
		return mean
	case e.Kind == study.Test:
		variance := m.lossSquared.Plus(m.riskSquared.Times(arith.Rat(-1)))
		return Polynomial{variance.Times(big.NewRat(1, int64(e.Size))), true}
	}
	return Polynomial{m.squares[f.estimator].Plus(m.riskSquared), true}
}
