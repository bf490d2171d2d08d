package main

import (
	"errors"
	"fmt"
	"sort"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/remote"
)

const (
	outsideFitWork  = 1e6     // the steps that a fit in another process counts for: about a millisecond
	maxSequenceFits = 100_000 // the most that "auto" spends on a learner that depends on row order
)

// outsideEntrants starts the command and returns its learners that --subject names. The caller must call stop.
func (o *studyOptions) outsideEntrants(cmd *cobra.Command, command []string, pop population) (entrants []entrant, stop func(), err error) {
	if (len(command) == 0) != (len(o.subjects) == 0) {
		return nil, nil, errors.New("an outside learner needs both its name and its command: --subject NAME -- COMMAND")
	}
	if len(command) == 0 {
		return nil, func() {}, idleFlags(cmd, "has no effect without an outside learner: --subject NAME -- COMMAND", "timeout", "start-timeout", "show-output")
	}
	session, err := o.process.start(cmd, command)
	if err != nil {
		return nil, nil, err
	}
	for _, name := range o.subjects {
		learner, err := session.Learner(name, pop.Population)
		if err != nil {
			session.Close()
			return nil, nil, err
		}
		entrants = append(entrants, entrant{learner.Exact(), func(s *exact.Study) ([]string, error) {
			return o.examine(learner, s)
		}})
	}
	return entrants, session.Close, nil
}

// examine finds out whether an outside learner may be fitted once per multiset, and returns what the report must say.
func (o *studyOptions) examine(learner *remote.Learner, s *exact.Study) (notes []string, err error) {
	inOrder := *s
	s.Learner = s.Learner.Sorted()
	if err := o.checkFits(*s); err != nil {
		return nil, err
	}
	ordered, err := learner.DependsOnOrder(s.N, o.seed)
	if err != nil {
		return nil, err
	}
	if refusal := learner.Refusal(); refusal != nil {
		notes = append(notes, fmt.Sprintf("its first refusal was %v", refusal))
	}
	if !ordered {
		return notes, nil
	}
	if cost, err := inOrder.Cost(); err == nil && (cost.Fits <= maxSequenceFits || s.Method == "sequences") {
		*s = inOrder
		return append(notes, "the fit depends on the order of the rows, so the method sequences weighs every order."), nil
	}
	return append(notes, fmt.Sprintf("the fit depends on the order of the rows, and at n = %d the figures are for rows in sorted order "+
		"(by features, then label). --method sequences weighs every order.", s.N)), nil
}

// checkFits refuses a study whose fits alone are past the limit on work.
func (o *studyOptions) checkFits(s exact.Study) error {
	n, most := s.N, o.maxWork/outsideFitWork
	cost, err := s.Cost()
	if cost.Fits <= most {
		return err
	}
	largest := sort.Search(n, func(i int) bool {
		s.N = i + 1
		cost, _ := s.Cost()
		return cost.Fits > most
	})
	return &exact.LimitError{Resource: "work", Need: cost.Fits * outsideFitWork, Limit: o.maxWork, Method: cost.Method, MaxN: largest}
}
