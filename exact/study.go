package exact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A Study asks how a learner behaves on samples of N independent rows from a population.
// The fields after N are optional.
type Study struct {
	Population *Population
	Learner    Learner
	N          int

	Estimators []Estimator // the estimators to describe
	Joint      bool        // also give the joint distribution of apparent error and risk

	// Method is one of [MethodNames], and "" is "auto", the cheapest that applies. All give the same figures.
	//
	//	sequences  any learner and any estimator
	//	multisets  a Symmetric learner, and any estimator but one of your own that is not Symmetric
	//	cells      a Blind learner with any built-in estimator, or a Local one with any but holdout, kfold and 632plus
	//	linear     a Linear learner under squared loss, with no estimator
	//	best-of    best-predictor on [NoSignal], with apparent, test and holdout
	//
	// Joint rules out "linear", and "cells" for a Local learner.
	Method string

	Workers int // goroutines; 0 is GOMAXPROCS. The result does not depend on it
	Limits  Limits

	// Progress is told how much of the work is done. Calls do not overlap, and the last has done == total.
	Progress func(done, total int64)
}

// Run carries out the study. One that is past its limits gets a [*LimitError] before any work is done.
func (s Study) Run(ctx context.Context) (*Result, error) {
	p, err := s.plan()
	if err != nil {
		return nil, err
	}
	if err := s.tryPromises(ctx, totalCost(p.parts)); err != nil {
		return nil, err
	}
	return p.run(ctx, &s)
}

// Cost returns what [Study.Run] would need, or the error with which it would refuse to start.
// The cost is set beside a [*LimitError] too.
func (s Study) Cost() (Cost, error) {
	p, err := s.plan()
	return totalCost(p.parts), err
}

// internal returns a checked study as the methods take it.
func (s *Study) internal() *study.Study {
	return &study.Study{
		Table: s.Population.table, Learner: s.Learner.internal(s.Population, s.N), Loss: s.Learner.Loss,
		N: s.N, Estimators: s.Estimators, Joint: s.Joint, Limits: s.Limits.WithDefaults(),
		Pool: space.Pool{Workers: cmp.Or(s.Workers, runtime.GOMAXPROCS(0)), Meter: new(space.Meter)},
	}
}

func (s *Study) check() error {
	switch {
	case s.Population == nil || s.Population.table == nil:
		return errors.New("the study has no population")
	case s.Learner.Fit == nil:
		return errors.New("the study has no learner")
	case !s.Learner.Loss.Known():
		return fmt.Errorf("the learner's Loss: %w", checkLoss(s.Learner.Loss))
	case !slices.Contains(MethodNames(), cmp.Or(s.Method, "auto")):
		return fmt.Errorf("unknown method %.40q; choose from %s", s.Method, strings.Join(MethodNames(), ", "))
	case s.N < 1:
		return fmt.Errorf("the sample size n must be at least 1, not %d", s.N)
	case s.Workers < 0:
		return fmt.Errorf("the number of workers is negative: %d", s.Workers)
	case !(s.Limits.Work >= 0 && s.Limits.Memory >= 0 && s.Limits.Bits >= 0):
		return errors.New("a limit is negative or not a number")
	}
	for _, e := range s.Estimators {
		if e.Kind == 0 || e.IsOwn() && *e.Func == nil {
			return errors.New("an estimator must come from ParseEstimator, or from NewEstimator with a function")
		}
		if s.N < e.LeastN() {
			return fmt.Errorf("%s needs n of at least %d, not %d", e, e.LeastN(), s.N)
		}
	}
	if s.Learner.Check != nil {
		return s.Learner.Check(s.Population)
	}
	return nil
}
