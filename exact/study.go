package exact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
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
	m, _, err := s.plan()
	if err != nil {
		return nil, err
	}
	if s.Method != "sequences" {
		if err := s.spotCheckFast(); err != nil {
			return nil, err
		}
	}
	result, err := m.run(ctx, &s)
	if err != nil {
		return nil, err
	}
	result.Method, result.Optimism = m.name, result.Risk.minus(result.Apparent)
	if result.Refused == nil {
		result.Refused = new(big.Rat)
	}
	return result, nil
}

func (s *Study) check() error {
	switch {
	case s.Population == nil || s.Population.list == nil:
		return errors.New("the study has no population")
	case s.Learner.Fit == nil:
		return errors.New("the study has no learner")
	case s.Learner.Loss != Squared && s.Learner.Loss != ZeroOne:
		return fmt.Errorf("unknown loss %d", int(s.Learner.Loss))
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

func (s *Study) workers() int {
	if s.Workers > 0 {
		return s.Workers
	}
	return runtime.GOMAXPROCS(0)
}

func (s *Study) maxBits() int { return cmp.Or(s.Limits.Bits, DefaultBits) }

// A meter reports a study's progress. It is safe for concurrent use.
type meter struct {
	mu          sync.Mutex
	done, total int64
	told        int64
	report      func(done, total int64)
}

func (s *Study) meter(total int64) *meter { return &meter{total: total, report: s.Progress} }

func (m *meter) add(work int64) {
	if m.report != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.done += work; m.done > m.told {
			m.told = m.done
			m.report(m.done, m.total)
		}
	}
}

// restart is for work that begins again. Reports resume once it has caught up.
func (m *meter) restart() { m.done = 0 }

// parallel calls do for tasks 0 to tasks−1, until one fails or ctx ends. Calls with the same worker, a number below
// s.workers(), do not overlap.
func (s *Study) parallel(ctx context.Context, tasks int, do func(ctx context.Context, worker, task int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for worker := range min(s.workers(), tasks) {
		group.Go(func() error {
			for task := int(next.Add(1) - 1); task < tasks; task = int(next.Add(1) - 1) {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := do(ctx, worker, task); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
