package exact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A plan lists the studies that are run to answer one. The first is the study itself.
//
// If K-fold estimators make it too large for every method, the first lacks them. The mean of K-fold is a mean of risks
// at smaller sizes, and each further study finds one of those risks.
type plan struct {
	parts      []Study
	outOfReach error // why the study cannot be carried out whole
}

func (s *Study) plan() (plan, error) {
	if err := s.check(); err != nil {
		return plan{}, err
	}
	whole := plan{parts: []Study{*s}}
	_, _, err := s.cheapest()
	if err == nil {
		err = s.checkCost((*Study).leastCost)
	}
	if err == nil || !slices.ContainsFunc(s.Estimators, isKFold) {
		return whole, err
	}
	byAnyMethod := *s
	byAnyMethod.Method = "auto"
	outOfReach := byAnyMethod.checkCost((*Study).leastCost)
	if outOfReach == nil {
		return whole, err
	}
	p := plan{s.withoutKFold(), outOfReach}
	if _, _, err := p.parts[0].cheapest(); err != nil {
		return p, err
	}
	return p, s.checkCost(func(s *Study) Cost { return totalCost(s.withoutKFold()) })
}

func isKFold(e Estimator) bool { return e.Kind == study.KFold }

// withoutKFold returns the study without its K-fold estimators, and then a study at each size that they train on.
func (s *Study) withoutKFold() []Study {
	rest := *s
	rest.Estimators = slices.DeleteFunc(slices.Clone(s.Estimators), isKFold)
	parts := []Study{rest}
	rest.Estimators, rest.Joint = nil, false
	kFolds := slices.DeleteFunc(slices.Clone(s.Estimators), func(e Estimator) bool { return !isKFold(e) })
	for _, rest.N = range study.FitSizes(s.N, kFolds)[1:] {
		parts = append(parts, rest)
	}
	return parts
}

func totalCost(parts []Study) (total Cost) {
	for _, part := range parts {
		total.Add(part.leastCost())
	}
	return total
}

// leastCost returns the cost of the cheapest method, which is infinite if none applies.
func (s *Study) leastCost() Cost {
	_, cost, _ := s.cheapest()
	return cost
}

// cheapest returns the method of least work among those that apply, preferring any that is within the limits.
func (s *Study) cheapest() (best method, least Cost, err error) {
	in := s.internal()
	least.Work = math.Inf(1)
	for _, m := range s.methods() {
		if cmp.Or(s.Method, "auto") != "auto" && m.name != s.Method {
			continue
		}
		if m.obstacle != nil {
			err = errors.Join(err, fmt.Errorf("the method %s does not apply: %w", m.name, m.obstacle))
			continue
		}
		cost := m.cost(in)
		cost.Method = m.name
		cost.Memory += min(float64(in.Pool.Workers), cost.Fits+1) * in.Learner.Bytes
		within, bestWithin := excess(cost, s.Limits) == nil, excess(least, s.Limits) == nil
		if best.run == nil || within && !bestWithin || within == bestWithin && cost.Work <= least.Work {
			best, least = m, cost
		}
	}
	if best.run != nil {
		err = nil
	}
	return best, least, err
}

// run carries out the plan for the study s.
func (p plan) run(ctx context.Context, s *Study) (*Result, error) {
	meter, results := space.NewMeter(totalCost(p.parts).Visits, s.Progress), map[int]*Result{}
	for _, part := range p.parts {
		m, _, _ := part.cheapest()
		in := part.internal()
		in.Pool.Meter = meter
		moments, err := m.run(ctx, in)
		if err != nil {
			return nil, err
		}
		results[part.N] = part.result(m.name, moments)
		if p.outOfReach != nil && results[part.N].Refused.Sign() > 0 {
			return nil, fmt.Errorf("the learner refuses some samples, so K-fold's mean is no mean of risks, and %w",
				p.outOfReach)
		}
	}
	result := results[s.N]
	for i, e := range s.Estimators {
		if p.outOfReach == nil || !isKFold(e) {
			continue
		}
		mean := arith.Exactly(new(big.Rat))
		for _, fold := range e.Folds(s.N) {
			mean = mean.Plus(results[s.N-fold.Rows].Risk.Times(big.NewRat(int64(fold.Rows*fold.Count), int64(s.N))))
		}
		result.Estimates = slices.Insert(result.Estimates, i, Estimate{
			Estimator: e.Name, Mean: mean, Bias: mean.Minus(result.Risk), Refused: new(big.Rat),
			OutOfReach: fmt.Sprintf("the variance and mse of %s are out of reach, because %v", e, p.outOfReach),
		})
	}
	meter.Finish()
	return result, nil
}
