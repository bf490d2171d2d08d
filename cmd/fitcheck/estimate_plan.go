package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/report"
)

// planLearners lists each learner with each number of features to select.
func (a *analysis) planLearners() error {
	a.defaultLearner, a.noDefault = a.train.suitableLearner("lda")
	names, err := a.learnerNames(estimators.LearnerNames())
	if err != nil {
		return err
	}
	r, missing, counts := &a.result, a.train.Missing || a.test.Missing, []int{0} // 0 selects nothing
	if missing {
		r.Steps = append(r.Steps, "impute")
	}
	if a.standardize {
		r.Steps = append(r.Steps, "standardize")
	}
	if a.selections != nil {
		r.Steps = append(r.Steps, "select features")
		switch counts, err = expandCounts(a.selections, "the number of features to --select"); {
		case err != nil:
			return err
		case slices.Max(counts) > a.shape.Features:
			return fmt.Errorf("--select %d asks for more features than the file's %d", slices.Max(counts), a.shape.Features)
		case len(names)*len(counts) > maxList:
			return fmt.Errorf("the learners and selections are past the limit of %d in one run", maxList)
		}
	}
	for _, name := range names {
		learner, err := estimators.ParseLearner(name)
		if err != nil {
			return err
		}
		loss, classifier := cmp.Or(a.metric, learner.Loss()), learner.Loss().HasClasses()
		switch r.Loss = cmp.Or(r.Loss, loss); {
		case loss.HasClasses() != classifier:
			return fmt.Errorf("the predictions of %s cannot be scored by %s", name, loss)
		case loss != r.Loss:
			return fmt.Errorf("%s has %s loss and %s has %s loss, so their errors do not compare", names[0], r.Loss, name, loss)
		}
		for _, k := range counts {
			name, learner := name, learner.ScoredBy(loss)
			if k > 0 {
				name, learner = fmt.Sprint(name, " select:", k), estimators.Selected(k, learner)
			} else {
				r.Notes.Add(a.train.unusedFeatures(name)...)
			}
			a.candidates = append(a.candidates, a.prepared(learner, missing))
			r.Results = append(r.Results, report.Estimated{Learner: name})
		}
	}
	r.HigherIsBetter, a.shape.Classes = r.Loss.HigherIsBetter(), data.Levels(a.train.Y)
	return a.train.suits(names[0], r.Loss.HasClasses())
}

// planTest describes the test file, if there is one.
func (a *analysis) planTest() error {
	if a.testPath == "" {
		return nil
	}
	loss, test := a.result.Loss, a.test.source
	a.result.Test = &report.TestSet{Name: test.Name, Rows: test.Rows, Interval: "chi-squared", Level: a.result.Level}
	switch loss {
	case estimators.ZeroOne:
		a.result.Test.Interval = a.interval
	case estimators.AUC, estimators.BalancedAccuracy:
		a.result.Test.Interval = "binomial"
	}
	if loss != estimators.ZeroOne && loss.HasClasses() &&
		data.Levels(slices.Concat(a.train.Y, a.test.Y)) > a.shape.Classes {
		return fmt.Errorf("%s has a class that the training file lacks, so %s has no value", test.Name, loss)
	}
	first, _ := os.Stat(a.train.source.Name) // SameFile is false for nil
	if second, _ := os.Stat(test.Name); os.SameFile(first, second) {
		a.note("The test file is the training file, so its error is the apparent one and its interval does not bound " +
			"the risk.")
	}
	return nil
}

const askForBootstraps = "%s To have them, give --estimator optimism-bootstrap,632plus."

// planEstimators lists the estimators, and those that choose among several learners.
func (a *analysis) planEstimators() (err error) {
	// Mallows' Cp is not among "all", as it suits only least squares.
	if a.estimators, err = expandEstimators(a.estimators, estimators.EstimatorNames(), "cp"); err != nil {
		return err
	}
	choosers := data.Filter([]string{a.chooseBy, a.outer}, func(name string) bool { return name != "" && name != "none" })
	named, err := parseEach(append(choosers, a.estimators...), estimators.ParseEstimator)
	if err != nil {
		return err
	}
	folds := a.result.Loss.DefaultFolds(a.train.Y, a.options, named...)
	if a.asked, a.defaults = named[len(choosers):], a.estimators == nil; a.defaults {
		var reason string
		if a.asked, reason = estimators.Defaults(a.candidates, a.shape, folds); reason != "" {
			a.note(askForBootstraps, reason)
		}
		a.estimators = data.Map(a.asked, estimators.Estimator.Name)
	}
	for _, e := range named {
		if e.Caveat() != "" {
			a.note("%s %s", e.Name(), e.Caveat())
		}
		if e.Leaks(folds) {
			a.note("%s ignores the rows' groups or their order in time, so it may be optimistic.", e.Name())
		}
	}
	if a.shape.Rows < 1000 && !a.given("repeats") && slices.ContainsFunc(a.asked, estimators.Estimator.Repeats) {
		a.note("On so few rows, one shuffle of the folds varies with the seed. --repeats 10 averages several.")
	}
	if len(a.candidates) > 1 && a.testPath != "" {
		a.note("The test file had no part in any choice. A learner picked by its test error would need a fresh one.")
	}
	if len(a.candidates) == 1 || a.chooseBy == "none" {
		return nil
	}
	sound := data.Filter(append(slices.Clip(a.asked), folds), func(e estimators.Estimator) bool {
		return e.HoldsOut() && !e.Leaks(folds)
	})
	a.chooseBy, a.outer = cmp.Or(a.chooseBy, sound[0].Name()), cmp.Or(a.outer, folds.Name())
	a.nested, err = parseEach([]string{a.chooseBy, a.outer}, estimators.ParseEstimator)
	return err
}
