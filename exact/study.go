package exact

import (
	"context"
	"errors"
	"fmt"
)

// A Study asks how a learner behaves on samples of N independent rows from a population.
// The fields after N are optional.
type Study struct {
	Population *Population
	Learner    Learner
	N          int

	Estimators []Estimator // the estimators to describe
	Joint      bool        // also give the joint distribution of apparent error and risk

	Method  string // one of [MethodNames]; "" is "auto", the cheapest that applies
	Workers int    // goroutines; 0 is GOMAXPROCS. The result does not depend on it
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
	if p.cost.Work > maxWork || s.N > maxCount {
		return nil, errTooLarge
	}
	if s.Method != "sequences" {
		if err := s.tryPromises(ctx, p.parts[0].name, p.cost.Work); err != nil {
			return nil, err
		}
	}
	return p.run(ctx, &s)
}

func (s *Study) check() error {
	switch {
	case s.Population == nil || s.Population.table == nil:
		return errors.New("the study has no population")
	case s.Learner.Fit == nil:
		return errors.New("the study has no learner")
	case s.Learner.Loss.check() != nil:
		return fmt.Errorf("the learner's Loss: %w", s.Learner.Loss.check())
	case s.N < 1:
		return fmt.Errorf("the sample size n must be at least 1, not %d", s.N)
	case s.Workers < 0:
		return fmt.Errorf("the number of workers is negative: %d", s.Workers)
	case !(s.Limits.Work >= 0 && s.Limits.Memory >= 0 && s.Limits.Bits >= 0):
		return errors.New("a limit is negative or not a number")
	}
	for _, e := range s.Estimators {
		if err := e.check(s.N); err != nil {
			return err
		}
	}
	if s.Learner.Check != nil {
		return s.Learner.Check(s.Population)
	}
	return nil
}
