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

// A Selection fits several learners on the same N rows, scores each on the same M further rows, and chooses the one
// with the least mean loss there, the first on a tie. The fields after M are optional, and as in a [Study].
type Selection struct {
	Population *Population
	Learners   []Learner // all with the same loss
	N, M       int

	Workers  int
	Limits   Limits
	Progress func(done, total int64)
}

// A Winner describes the model that a [Selection] chooses. Expectations are over both samples. It has these fields:
//
//	Score     Figure    the expected mean loss on the validation rows
//	Risk      Figure    the expected loss on a fresh row
//	Optimism  Figure    Risk − Score, which is never negative
//	Chosen    []Figure  the probability that each learner wins
//	Refused   *big.Rat  the probability of a sample that some learner refuses; the figures are conditional on none
type Winner = enumerate.Winner

// Run weighs every pair of samples. A selection that is past its limits gets a [*LimitError] before any work is done.
func (s Selection) Run(ctx context.Context) (*Winner, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	first := s.study(s.Learners[0], s.N)
	ordered := slices.ContainsFunc(s.Learners, func(l Learner) bool { return !l.Symmetric })
	costAt := func(at *Study) Cost {
		cost := enumerate.SelectionCost(s.studies(at.N), s.M, ordered)
		cost.Method = first.enumeration(ordered).name
		return cost
	}
	if err := first.checkCost(costAt); err != nil {
		return nil, err
	}
	for _, learner := range s.Learners {
		if err := s.study(learner, s.N).tryPromises(ctx, costAt(first)); err != nil {
			return nil, err
		}
	}
	studies, meter := s.studies(s.N), space.NewMeter(costAt(first).Visits, s.Progress)
	studies[0].Pool.Meter = meter
	defer meter.Finish()
	return enumerate.Select(ctx, studies, s.M, ordered)
}

// study returns the study of a learner on n training rows.
func (s *Selection) study(learner Learner, n int) *Study {
	return &Study{Population: s.Population, Learner: learner, N: n, Workers: s.Workers, Limits: s.Limits}
}

func (s *Selection) studies(n int) []*study.Study {
	return arith.Map(s.Learners, func(learner Learner) *study.Study { return s.study(learner, n).internal() })
}

func (s *Selection) check() error {
	if len(s.Learners) == 0 {
		return errors.New("the selection has no learners")
	}
	if s.M < 1 {
		return fmt.Errorf("the number of validation rows m must be at least 1, not %d", s.M)
	}
	for i, learner := range s.Learners {
		if err := s.study(learner, s.N).check(); err != nil {
			return err
		}
		if learner.Loss != s.Learners[0].Loss {
			return fmt.Errorf("learner 1 takes %s loss, but learner %d takes %s loss",
				s.Learners[0].Loss, i+1, learner.Loss)
		}
	}
	return s.Population.checkListed()
}
