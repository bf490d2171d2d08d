package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/plot"
	"github.com/fitcheck/fitcheck/internal/report"
	"github.com/fitcheck/fitcheck/internal/table"
)

// An analysis is a run of estimate: its flags, and what they ask for once they have been checked against the file.
type analysis struct {
	modelOptions
	options                             estimators.Options
	selections                          []string
	chooseBy, outer, testPath, interval string

	train, test file[float64] // test has no rows without --test
	shape       estimators.Shape
	candidates  []estimators.Learner
	asked       []estimators.Estimator
	defaults    bool                   // the estimators are ours, and not the user's
	nested      []estimators.Estimator // those that choose the winner and that score the choice, if there is a choice
	result      report.Estimate
}

func newEstimate() *cobra.Command {
	var a analysis
	flags := a.define(a.run, &cobra.Command{
		Use:   "estimate FILE",
		Short: "Estimate a learner's error on a data set",
		Long: `Fit learners to the rows of a CSV file, and report the training (apparent) error beside corrected
and held-out estimates of the error on fresh rows, the latter with intervals. Of several
learners, name the winner and give its error by nested cross-validation.`,
		Example: `  fitcheck estimate iris.csv --label Species --learner lda --estimator apparent --estimator loo
  fitcheck estimate patients.csv --learner logistic --metric roc-auc --repeats 10
  fitcheck estimate cars.csv --label mpg --features power --learner polynomial:1..6 --plot degree.png
  fitcheck estimate train.csv --test test.csv --learner knn:1..15..2 --standardize
  fitcheck estimate visits.csv --group patient --impute --select 1..5
  fitcheck estimate sales.csv --estimator apparent,forward:5`,
	})
	a.addFlags(estimators.LearnerNames(), estimators.EstimatorNames(), "lda or least-squares", defaultFloatWork)
	a.addFloatFlags(&a.options)
	a.estimatorFlag(estimators.EstimatorNames(), "the `estimators` (default apparent,optimism-bootstrap,632plus,kfold:10)")
	flags.StringSliceVar(&a.selections, "select", nil,
		"keep this `number` of features, chosen inside each training set; a list compares several")
	flags.StringVar(&a.chooseBy, "choose-by", "",
		"the `estimator` that picks the winner, or none (default the first that holds rows out)")
	flags.StringVar(&a.outer, "outer", "",
		"the `estimator` around that choice in nested cross-validation (default up to 10 folds)")
	flags.StringVar(&a.testPath, "test", "", "score each model, fitted on all rows, on this independent `file`")
	flags.Float64Var(&a.result.Level, "level", 0.95, "the confidence level of the intervals")
	a.choiceFlag(&a.interval, "interval", "wilson", "the interval for a test error rate", exact.IntervalNames()...)
	a.complete("choose-by", estimators.EstimatorNames())
	a.complete("outer", estimators.EstimatorNames())
	return a.Command
}

func (a *analysis) run() error {
	if n := a.Flags().NArg(); n != 1 {
		return fmt.Errorf("estimate takes one CSV file, not %d; see 'fitcheck estimate --help'", n)
	}
	if err := inTurn(a.read, a.planLearners, a.planTest, a.planEstimators, a.checkFlags, a.compute); err != nil {
		return err
	}
	return a.printAndPlot(a.result.Report(), plot.Estimate(a.result))
}

func (a *analysis) note(format string, args ...any) { a.result.Notes.Add(fmt.Sprintf(format, args...)) }

// read reads the training file, and any test file.
func (a *analysis) read() error {
	err := a.train.load(&a.command, a.Flags().Arg(0), a.columns, func(t *table.Table) (*table.Data[float64], error) {
		rows, err := t.Floats()
		if err == nil {
			a.keepTogether(t.CopiesIn(rows), len(rows.Y))
		}
		return rows, err
	})
	if err != nil {
		return err
	}
	a.options.Groups, a.shape = a.train.Groups, estimators.Shape{Rows: len(a.train.Y), Features: len(a.train.Names)}
	a.result.Data, a.result.Seed, a.result.Repeats = a.train.source, a.options.Seed, a.options.Repeats
	if a.testPath == "" {
		return nil
	}
	spec := a.columns
	spec.Label, spec.Features, spec.Ignore, spec.Group = a.train.source.Label, a.train.source.Features, nil, ""
	return a.test.load(&a.command, a.testPath, spec, func(t *table.Table) (*table.Data[float64], error) {
		return t.FloatsLike(&a.train.Data)
	})
}

// keepTogether has every estimator take each set of copies as one row.
func (a *analysis) keepTogether(sets [][]int, rows int) {
	if sets == nil {
		return
	}
	a.options.Copies = data.Floats(data.UpTo(rows))
	for _, set := range sets {
		for _, i := range set[1:] {
			a.options.Copies[i] = float64(set[0])
			a.result.Copies++
		}
	}
	a.note("%d rows are copies of earlier ones, as row %d is of row %d, which is more than chance explains. "+
		"A row and its copies stay together in every fold and resample.", a.result.Copies, sets[0][1]+1, sets[0][0]+1)
}

// checkFlags refuses a flag that is out of range, or would have no effect.
func (a *analysis) checkFlags() error {
	used := func(kind func(estimators.Estimator) bool) bool {
		return slices.ContainsFunc(slices.Concat(a.asked, a.nested), kind)
	}
	switch level := a.result.Level; {
	case a.options.Repeats > maxTested/a.shape.Rows:
		return fmt.Errorf("--repeats must be from 1 to %d for this file", maxTested/a.shape.Rows)
	case !(level > 0 && level < 1):
		return fmt.Errorf("--level must lie between 0 and 1, as 0.95 does, not %v", level)
	case a.train.Groups == nil && used(func(e estimators.Estimator) bool { return strings.HasPrefix(e.Name(), "group-") }):
		return errors.New("group-kfold needs --group to name a column")
	}
	return cmp.Or(
		a.onlyIf(a.testPath != "", "interval", "a --test file; cross-validation has an interval of its own"),
		a.onlyIf(a.result.Loss == estimators.ZeroOne, "interval",
			"an error rate; every other metric has an interval of its own"),
		a.onlyIf(a.testPath != "" || used(estimators.Estimator.HoldsOut), "level",
			"a --test file, or an --estimator that holds rows out"),
		a.onlyIf(used(estimators.Estimator.Resamples), "resamples", "a bootstrap, such as --estimator 632plus"),
		a.onlyIf(used(estimators.Estimator.Repeats), "repeats", "shuffled folds or a hold-out"),
		a.onlyIf(len(a.candidates) > 1, "choose-by", "several learners"),
		a.onlyIf(a.nested != nil, "outer", "a choice among several learners"),
	)
}
