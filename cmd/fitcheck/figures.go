package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/plot"
	"github.com/fitcheck/fitcheck/internal/report"
)

// addFigureFlags adds the flags with which exact and simulate say which figures to give.
// The usage of --estimator ends with more.
func (o *studyOptions) addFigureFlags(estimators []string, more string) {
	o.Flags().BoolVar(&o.perInput, "per-x", false, "give noise, bias2 and variance at each x")
	o.countFlag(&o.validation, "validation", "", 1, math.MaxInt32,
		"give the optimism of the learner that scores best on so many further `rows`")
	o.choiceFlag(&o.coverage, "coverage", "",
		"give how often this interval, from an estimator's held-out errors, holds the risk", exact.IntervalNames()...)
	o.levelFlag(&o.level)
	o.estimatorFlag(estimators,
		"give the mean, bias, variance and mse of these `estimators`; all is each one without an argument"+more)
}

// checkCounts refuses the flags that so many learners cannot serve.
func (o *studyOptions) checkCounts(learners int) error {
	switch {
	case o.plot != "" && min(learners, len(o.sizes)) > plot.MaxRows:
		return fmt.Errorf("--plot draws at most %d learners against n, or %[1]d sizes against the learner", plot.MaxRows)
	case learners < 2:
		return o.refuse("chooses among two or more learners", "validation")
	}
	return nil
}

// checkLoss refuses the flags that a learner cannot serve.
func (o *studyOptions) checkLoss(learner, loss string, holdsOut bool) error {
	switch {
	case o.perInput && loss != "squared":
		return fmt.Errorf("--per-x splits squared loss, and %s takes %s loss", learner, loss)
	case o.coverage != "" && loss != "zero-one":
		return fmt.Errorf("--coverage is for an error rate, and %s takes %s loss", learner, loss)
	case o.coverage != "" && !holdsOut:
		return errors.New("--coverage needs an estimator that counts errors on held-out rows: " +
			"test:M, holdout:M, kfold:K or loo")
	}
	return nil
}

// addStudy adds a study to the result, and the task that fills it in.
func (o *studyOptions) addStudy(s *report.Study, work float64, fill func() error) {
	o.result.Studies = append(o.result.Studies, s)
	o.addTask(work, func() error { return failed(s, fill()) })
}

// addSelections is like addStudy, for the winner at each size, if --validation asks for it. A selection has its own
// limits, and takes an average task's share of the progress bar.
func (o *studyOptions) addSelections(fill func(*report.Selection) error) {
	if o.validation == 0 {
		return
	}
	for _, n := range o.sizes {
		s := &report.Selection{Study: report.Study{Learner: "the winner", N: n}, M: o.validation}
		o.result.Selections = append(o.result.Selections, s)
		o.addTask(o.work/float64(len(o.tasks)), func() error { return failed(&s.Study, fill(s)) })
	}
}

// failed says which study an error is about, and adds the flag that raises a limit or the reason for a refusal.
// It returns nil for nil.
func failed(s *report.Study, err error) error {
	var limit *exact.LimitError
	advice := ""
	switch {
	case err == nil:
		return nil
	case errors.As(err, &limit):
		advice = "; --max-" + limit.Resource + " raises the limit"
	case errors.Is(err, exact.ErrRefused) && s.Notes != nil:
		advice = "; " + s.Notes[0]
	}
	return fmt.Errorf("%s at n = %d: %w%s", s.Learner, s.N, err, advice)
}

func (o *studyOptions) printStudies() error {
	return o.printAndPlot(o.result.Report(), plot.Studies(o.result, o.sizes))
}
