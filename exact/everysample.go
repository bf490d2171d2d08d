package exact

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/enumerate"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Polynomials and distributions need each sample on its own, so no method that sums many at once serves them.

// walkCost returns the cost of fitting and visiting every sample, and of making so many polynomials whose coefficients
// take so many machine words.
func (s *Study) walkCost(polynomials int, limbs float64) Cost {
	in, ordered := s.internal(), s.Method == "sequences" || s.ordered()
	cost := enumerate.Cost(in, ordered)
	cost.Method = s.enumeration(ordered).name
	cost.Work += enumerate.SplittingWork(in, ordered)
	for _, e := range s.Estimators {
		if e.Kind == study.Test && polynomials == 0 { // a distribution weighs every multiset of test losses
			losses := in.Rows()
			if in.Loss == ZeroOne {
				losses = 2
			}
			cost.Work += cost.Fits * space.Multisets(losses, e.Size) * float64(300+e.Size)
		}
	}
	if polynomials > 0 {
		k, n := float64(in.Rows()), float64(s.N)
		terms, length := float64(polynomials)*space.Multisets(in.Rows(), s.N+1), limbs+n/16
		cost.Work += (cost.Fits*k + terms*(k+50)) * (300 + 20*length*length)
		cost.Memory += terms*(1200+160*length) + 16*k*n*n
	}
	return cost
}

// checkWalk returns the error with which [Study.fitEverySample] would refuse to start.
func (s *Study) checkWalk(polynomials int) error {
	if err := s.check(); err != nil {
		return err
	}
	return cmp.Or(s.Population.checkListed(), s.checkCost(func(s *Study) Cost { return s.walkCost(polynomials, 1) }))
}

// fitEverySample fits all the samples that the study's estimators need. There must be at least one estimator.
func (s *Study) fitEverySample(ctx context.Context, polynomials int) (*enumerate.Fits, error) {
	if err := s.checkWalk(polynomials); err != nil {
		return nil, err
	}
	cost := s.walkCost(polynomials, 1)
	if err := s.tryPromises(ctx, cost); err != nil {
		return nil, err
	}
	in := s.internal()
	in.Pool.Meter = space.NewMeter(cost.Visits, s.Progress)
	fits, err := enumerate.NewFits(ctx, in, cost.Method == "sequences")
	if err != nil {
		return nil, err
	}
	// A bootstrap mixes all the fits, so its values are as long as their common denominator, which is known only now.
	if slices.ContainsFunc(s.Estimators, Estimator.Resamples) {
		cost = s.walkCost(polynomials, float64(arith.LimbsFor(fits.Unit.BitLen())))
	}
	if fits.Slack != nil || excess(cost, s.Limits) != nil {
		return nil, fmt.Errorf("%w: the fits' common denominator is too long to work with each sample exactly; "+
			"take a smaller n, or raise the limits", ErrOutOfReach)
	}
	return fits, nil
}
