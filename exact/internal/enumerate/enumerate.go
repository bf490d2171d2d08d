// Package enumerate is the methods "sequences" and "multisets", which fit every sample in a space. They differ only in
// whether the space is ordered.
package enumerate

import (
	"context"
	"fmt"
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Run carries out a study.
func Run(ctx context.Context, s *study.Study, ordered bool) (*study.Moments, error) {
	if inner := innerRows(s); inner > 0 && !ordered {
		return runBlocks(ctx, s, inner, false)
	}
	fits, err := NewFits(ctx, s, ordered)
	if err != nil {
		return nil, err
	}
	if work := Cost(s, ordered).Work + SplittingWork(s, ordered); fits.refusals.Load() && work > s.Limits.Work {
		return nil, fmt.Errorf("%w: the learner refuses some samples, so every split into folds must be listed; "+
			"that needs about %.3g steps of work, and the limit is %.3g", study.ErrOutOfReach, work, s.Limits.Work)
	}
	all, err := space.Gather(ctx, fits.Workers(), fits.Space, s.N, fits.newWorker,
		func(w *worker, c *space.Cursor) error { return w.add(ctx, c) })
	if err != nil {
		return nil, err
	}
	m, err := all.totals.Moments(nil)
	if err != nil {
		return nil, err
	}
	m.Estimates = make([]study.Estimate, len(s.Estimators))
	for i, e := range s.Estimators {
		if fits.bySample(i) {
			m.Estimates[i] = all.describe(i)
		} else if m.Estimates[i], err = fits.foldMoments(ctx, e.Folds(s.N)); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// bySample reports whether estimator i must be weighed sample by sample.
func (f *Fits) bySample(i int) bool { return !f.splits[i].varies || f.refusals.Load() }

// splitsVary reports whether the estimate on a multiset depends on how its rows are split into folds.
func splitsVary(e study.Estimator, n int, ordered bool) bool {
	sizes := e.Folds(n)
	return !ordered && sizes != nil && sizes[0].Count < n
}

// A worker gathers its share of a study.
type worker struct {
	*Evaluator
	totals *Totals

	// By estimator: the weight of the samples on which it is defined, and the sums of T, T², T − R and (T − R)².
	masses []arith.Integer
	sums   []*arith.Sums
}

func (f *Fits) newWorker() *worker {
	w := &worker{f.NewEvaluator(), NewTotals(f.Study), make([]arith.Integer, len(f.Estimators)), nil}
	for range f.Estimators {
		w.sums = append(w.sums, arith.NewSums([]int{1, 2, 1, 2}, f.Limits.Bits, arith.BoundPlaces))
	}
	return w
}

func (w *worker) add(ctx context.Context, c *space.Cursor) error {
	fit, err := w.Load(c.Counts, c.Order)
	if err != nil {
		return err
	}
	weight := c.Weight(w.Weights)
	w.totals.Add(c.Counts, weight, fit)
	if err := w.totals.joint.checkSize(w.Study); err != nil || fit == nil || len(w.Estimators) == 0 {
		return err
	}
	wholeRisk := w.Risk(fit)
	for i := range w.Estimators {
		if !w.bySample(i) {
			continue
		}
		v, err := w.Estimate(ctx, i)
		if err != nil {
			return err
		}
		if v.Ways == arith.Zero {
			continue
		}
		// These are over Den·Unit·Total, or its square.
		first, second, risk := v.First.Times(w.Total), v.Second.Times(w.Total.Squared()), wholeRisk.Times(v.Den)
		miss := first.Minus(v.Ways.Times(risk))
		w.sums[i].Add(v.Den, weight, first, second, miss, second.Minus(risk.Times(first.Plus(miss))))
		w.masses[i].AddProduct(v.Ways, weight)
	}
	return nil
}

// Merge adds another worker's share.
func (w *worker) Merge(other *worker) {
	w.totals.Merge(other.totals, arith.One)
	arith.AddScaled(w.masses, arith.One, other.masses)
	for i, sums := range other.sums {
		w.sums[i].Merge(sums, arith.One)
	}
}

// describe returns the figures of an estimator, once every sample is in.
func (w *worker) describe(i int) (e study.Estimate) {
	mass, all, unit := w.masses[i], w.Total.Pow(w.N).Times(w.Ways(i)), w.Unit.Times(w.Total)
	if mass != arith.Zero {
		once, twice := mass.Times(unit), arith.Product(mass, unit, unit)
		e = Describe(w.sums[i].Totals(once, twice, once, twice), w.Slack)
	}
	e.Refused = arith.Frac(all.Minus(mass), all)
	return e
}

// Describe returns an estimator's figures from the means of T, T², T − R and (T − R)², which rounding may have moved by
// up to the slack; see [Fits].
func Describe(means []arith.Bounds, slack *big.Rat) study.Estimate {
	return study.Estimate{
		Mean: means[0].Widened(slack), Variance: arith.Variance(means[0], means[1]).WidenedSquare(slack),
		Bias: means[2].Widened(slack), MSE: means[3].WidenedSquare(slack),
	}
}
