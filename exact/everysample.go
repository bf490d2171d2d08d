package exact

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/enumerate"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Polynomials and distributions need each sample on its own, so no method that sums many at once serves them.

// A furtherCost is what is spent on the samples once they are fitted, if losses have so many limbs.
type furtherCost func(s *study.Study, ordered bool, limbs float64) (work, memory float64)

// walk returns the method that lists the study's samples one by one.
func (s *Study) walk() (name string, ordered bool) {
	if s.Method == "sequences" || s.ordered() {
		return "sequences", true
	}
	return "multisets", false
}

func (s *Study) walkCost(further furtherCost, limbs float64) study.Cost {
	_, ordered := s.walk()
	plain := s.plain()
	cost := enumerate.WalkCost(plain, ordered)
	work, memory := further(plain, ordered, limbs)
	cost.Work, cost.Memory = cost.Work+work, cost.Memory+memory
	return cost
}

// costOfEverySample is [Study.Cost] for [Study.fitEverySample].
func (s *Study) costOfEverySample(further furtherCost) (Cost, error) {
	if err := s.check(); err != nil {
		return Cost{}, err
	}
	if err := s.Population.checkListed(); err != nil {
		return Cost{}, err
	}
	method, _ := s.walk()
	cost := s.walkCost(further, 1)
	refuse := func(s *Study) error { return s.Limits.refuse(method, s.walkCost(further, 1)) }
	return Cost{method, cost.Fits, cost.Work, cost.Memory}, s.withLargestN(refuse)
}

// fitEverySample fits all the samples that the study's estimators need, of which there must be one.
func (s *Study) fitEverySample(ctx context.Context, further furtherCost) (*study.Study, *enumerate.Fits, error) {
	if _, err := s.costOfEverySample(further); err != nil {
		return nil, nil, err
	}
	method, ordered := s.walk()
	cost := s.walkCost(further, 1)
	if cost.Work > maxWork || s.N > maxCount {
		return nil, nil, errTooLarge
	}
	if !ordered {
		if err := s.tryPromises(ctx, method, cost.Work); err != nil {
			return nil, nil, err
		}
	}
	plain := s.plain()
	plain.Pool.Meter = space.NewMeter(cost.Visits, s.Progress)
	fits, err := enumerate.NewFits(ctx, plain, ordered)
	switch {
	case err != nil:
		return nil, nil, err
	case fits.Slack != nil:
		return nil, nil, errors.New("the fits' common denominator is too long to work with each sample exactly; take a smaller n, or raise the limit on bits")
	case !slices.ContainsFunc(plain.Estimators, study.Estimator.Resamples):
		return plain, fits, nil
	}
	// A bootstrap mixes all the fits, so its values are as long as their common denominator, which is known only now.
	var past *LimitError
	if errors.As(s.Limits.refuse(method, s.walkCost(further, float64(arith.LimbsFor(fits.Unit.BitLen())))), &past) {
		return nil, nil, fmt.Errorf("a bootstrap's fractions have %d bits here, and need about %.3g of %s where the limit is %.3g; take a smaller n",
			fits.Unit.BitLen(), past.Need, past.Resource, past.Limit)
	}
	return plain, fits, nil
}
