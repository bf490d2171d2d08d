package exact

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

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

// A Winner describes the model that a [Selection] chooses. Expectations are over both samples.
type Winner struct {
	Score    Figure   // the expected mean loss on the validation rows
	Risk     Figure   // the expected loss on a fresh row
	Optimism Figure   // Risk − Score, which is never negative
	Chosen   []Figure // the probability that each learner wins

	// Refused is the probability of a sample that some learner refuses. The other figures are conditional on none.
	Refused *big.Rat
}

// Run weighs every pair of samples. A selection that is past its limits gets a [*LimitError] before any work is done.
func (s Selection) Run(ctx context.Context) (*Winner, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	ordered, method := slices.ContainsFunc(s.Learners, func(l Learner) bool { return !l.Symmetric }), "multisets"
	if ordered {
		method = "sequences"
	}
	refuse := func(at *Study) error {
		return s.Limits.refuse(method, enumerate.SelectionCost(s.studies(at.N), s.M, ordered))
	}
	if err := s.study(s.Learners[0], s.N).withLargestN(refuse); err != nil {
		return nil, err
	}
	cost := enumerate.SelectionCost(s.studies(s.N), s.M, ordered)
	if cost.Work > maxWork {
		return nil, errTooLarge
	}
	for _, learner := range s.Learners {
		if err := s.study(learner, s.N).tryPromises(ctx, method, cost.Work); err != nil {
			return nil, err
		}
	}
	studies, meter := s.studies(s.N), space.NewMeter(cost.Visits, s.Progress)
	studies[0].Pool.Meter = meter
	w, err := enumerate.Select(ctx, studies, s.M, ordered)
	if err != nil {
		return nil, err
	}
	meter.Finish()
	winner := &Winner{Figure(w.Score), Figure(w.Risk), Figure(w.Risk.Minus(w.Score).NonNegative()), nil, w.Refused}
	for _, chance := range w.Chosen {
		winner.Chosen = append(winner.Chosen, Figure(chance))
	}
	return winner, nil
}

// study returns the study of a learner on n training rows.
func (s *Selection) study(learner Learner, n int) *Study {
	return &Study{Population: s.Population, Learner: learner, N: n, Workers: s.Workers, Limits: s.Limits}
}

func (s *Selection) studies(n int) (studies []*study.Study) {
	for _, learner := range s.Learners {
		studies = append(studies, s.study(learner, n).plain())
	}
	return studies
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
			return fmt.Errorf("learner 1 takes %s loss, but learner %d takes %s loss", s.Learners[0].Loss, i+1, learner.Loss)
		}
	}
	return s.Population.checkListed()
}
