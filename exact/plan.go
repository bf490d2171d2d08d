package exact

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"sort"
	"strings"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A plan is how a study will be carried out. Its first part is the study itself.
//
// If K-fold estimators put that out of every method's reach, the first part lacks them. Their mean is a mean of risks at
// smaller sizes, and a further part finds each of those.
type plan struct {
	parts      []part
	cost       study.Cost // of all the parts
	outOfReach error      // why the study cannot be carried out whole
}

// A part is a study and its cheapest method.
type part struct {
	Study
	method
}

func (s *Study) plan() (plan, error) {
	if err := s.check(); err != nil {
		return plan{parts: []part{{}}}, err
	}
	p, err := s.planWhole()
	if err == nil {
		return p, nil
	}
	refuseWhole, byAnyMethod := func(s *Study) error { return errorOf(s.planWhole()) }, *s
	byAnyMethod.Method = "auto"
	if !slices.ContainsFunc(s.Estimators, Estimator.isKFold) || refuseWhole(&byAnyMethod) == nil {
		return p, s.withLargestN(refuseWhole)
	}
	p, _ = s.planByRisks()
	p.outOfReach = byAnyMethod.withLargestN(refuseWhole)
	return p, s.withLargestN(func(s *Study) error { return errorOf(s.planByRisks()) })
}

func errorOf[T any](_ T, err error) error { return err }

func (e Estimator) isKFold() bool { return e.kind == study.KFold }

func (s *Study) planWhole() (plan, error) { return s.planParts(*s) }

func (s *Study) planByRisks() (plan, error) {
	rest := *s
	rest.Estimators = slices.DeleteFunc(slices.Clone(s.Estimators), Estimator.isKFold)
	studies := []Study{rest}
	for _, e := range s.Estimators {
		for _, fold := range e.plain(s).Folds(s.N) {
			smaller := rest
			smaller.N, smaller.Estimators, smaller.Joint = s.N-fold.Rows, nil, false
			if e.isKFold() && !slices.ContainsFunc(studies, func(known Study) bool { return known.N == smaller.N }) {
				studies = append(studies, smaller)
			}
		}
	}
	return s.planParts(studies...)
}

// planParts chooses a method for each of some studies. Together they must be within the limits.
func (s *Study) planParts(studies ...Study) (p plan, err error) {
	for _, each := range studies {
		m, cost, obstacle := each.cheapest()
		p.parts = append(p.parts, part{each, m})
		p.cost = study.Cost{
			Fits: p.cost.Fits + cost.Fits, Visits: p.cost.Visits + cost.Visits,
			Work: p.cost.Work + cost.Work, Memory: max(p.cost.Memory, cost.Memory),
		}
		if obstacle != nil {
			return p, obstacle
		}
	}
	return p, s.Limits.refuse(p.parts[0].name, p.cost)
}

// withLargestN returns what refuse does for s. If that is a [*LimitError], it adds the largest N that is not refused.
func (s *Study) withLargestN(refuse func(*Study) error) error {
	err := refuse(s)
	var past *LimitError
	if !errors.As(err, &past) {
		return err
	}
	least, smaller := 1, *s
	for _, e := range s.Estimators {
		least = max(least, e.leastN())
	}
	fitting := sort.Search(s.N-least, func(i int) bool {
		smaller.N = least + i
		return refuse(&smaller) != nil
	})
	if fitting > 0 {
		past.MaxN = least + fitting - 1
	}
	return err
}

// cheapest returns the method of least work among those that apply, preferring any that is within the limits.
func (s *Study) cheapest() (best method, least study.Cost, err error) {
	auto := s.Method == "" || s.Method == "auto"
	plain, fitBytes := s.plain(), 0.0
	if s.Learner.fitCost != nil {
		_, fitBytes = s.Learner.fitCost(s.Population, s.N)
	}
	var reasons []error
	for _, m := range s.methods() {
		if !auto && m.name != s.Method {
			continue
		}
		if m.obstacle != nil {
			reasons = append(reasons, fmt.Errorf("the method %s does not apply: %w", m.name, m.obstacle))
			continue
		}
		cost := m.cost(plain)
		cost.Memory += min(float64(plain.Pool.Workers), cost.Fits+1) * fitBytes
		within, bestWithin := s.Limits.refuse(m.name, cost) == nil, s.Limits.refuse(best.name, least) == nil
		if best.run == nil || within && !bestWithin || within == bestWithin && cost.Work <= least.Work {
			best, least = m, cost
		}
	}
	switch {
	case best.run != nil:
		return best, least, nil
	case reasons != nil:
		return best, least, errors.Join(reasons...)
	}
	return best, least, fmt.Errorf("unknown method %.40q; choose from %s", s.Method, strings.Join(MethodNames(), ", "))
}

// run carries out the plan for the study s.
func (p *plan) run(ctx context.Context, s *Study) (*Result, error) {
	meter, results := space.NewMeter(p.cost.Visits, s.Progress), map[int]*Result{}
	for _, part := range p.parts {
		plain := part.plain()
		plain.Pool.Meter = meter
		moments, err := part.run(ctx, plain)
		if err != nil {
			return nil, err
		}
		results[part.N] = part.result(part.name, moments)
		if p.outOfReach != nil && results[part.N].Refused.Sign() > 0 {
			return nil, fmt.Errorf("the learner refuses some samples, so K-fold's mean is no mean of risks, and %w", p.outOfReach)
		}
	}
	result := results[s.N]
	for i, e := range s.Estimators {
		if p.outOfReach == nil || !e.isKFold() {
			continue
		}
		mean := arith.Exactly(new(big.Rat))
		for _, fold := range e.plain(s).Folds(s.N) {
			mean = mean.Plus(arith.Bounds(results[s.N-fold.Rows].Risk).Times(big.NewRat(int64(fold.Rows*fold.Count), int64(s.N))))
		}
		result.Estimates = slices.Insert(result.Estimates, i, Estimate{
			Estimator: e.name, Mean: Figure(mean), Bias: Figure(mean.Minus(arith.Bounds(result.Risk))), Refused: new(big.Rat),
			OutOfReach: fmt.Sprintf("the variance and mse of %s are out of reach, because %v", e, p.outOfReach),
		})
	}
	meter.Finish()
	return result, nil
}
