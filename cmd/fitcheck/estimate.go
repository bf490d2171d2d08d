package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/internal/plot"
	"github.com/fitcheck/fitcheck/internal/report"
	"github.com/fitcheck/fitcheck/internal/table"
)

type estimateOptions struct {
	columns                     table.Spec
	learners, estimators, keeps []string
	standardize                 bool
	chooseBy, outer             string
	test, interval              string
	level, maxWork, maxGiB      float64
	format, plot                string
	estimators.Options
}

func newEstimate() *cobra.Command {
	var o estimateOptions
	cmd := &cobra.Command{
		Use:   "estimate FILE",
		Short: "Estimate a learner's error on a data set",
		Long: `Fit learners to the rows of a CSV file, and report the training (apparent) error beside corrected
and held-out estimates of the error on fresh rows. Of several learners, name the winner and
give its error by nested cross-validation.

Learners:   ` + strings.Join(estimators.LearnerNames(), ", ") + `
Estimators: ` + strings.Join(estimators.EstimatorNames(), ", "),
		Example: `  fitcheck estimate iris.csv --label Species --learner lda --estimator apparent --estimator loo
  fitcheck estimate cars.csv --label mpg --features power --learner polynomial:1..6 --plot degree.png
  fitcheck estimate train.csv --test test.csv --learner knn:1..15..2 --standardize
  fitcheck estimate visits.csv --group patient --select 1..5
  fitcheck estimate sales.csv --estimator apparent,forward:5`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("estimate takes one CSV file, not %d; see 'fitcheck estimate --help'", len(args))
			}
			return nil
		},
		RunE: o.run,
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&o.learners, "learner", nil, "the `learners`, such as lda,knn:1..5 (default by the labels: lda or least-squares)")
	flags.StringSliceVar(&o.estimators, "estimator", nil, "the `estimators` (default apparent,optimism-bootstrap,632plus,kfold:10)")
	flags.IntVar(&o.Resamples, "resamples", estimators.DefaultResamples, "the `number` of bootstrap resamples")
	flags.StringVar(&o.columns.Group, "group", "", "keep rows with the same text in this `column` in one fold")
	flags.BoolVar(&o.standardize, "standardize", false, "scale each feature to mean 0 and deviation 1, inside each training set")
	flags.StringSliceVar(&o.keeps, "select", nil, "keep this `number` of features, chosen inside each training set; a list compares several")
	flags.StringVar(&o.chooseBy, "choose-by", "", "the `estimator` that picks the winner, or none (default the first that holds rows out)")
	flags.StringVar(&o.outer, "outer", "", "the `estimator` around that choice in nested cross-validation (default up to 10 folds)")
	flags.StringVar(&o.test, "test", "", "score each model, fitted on all rows, on this independent `file`")
	flags.Float64Var(&o.level, "level", 0.95, "the confidence level of the test error's interval")
	choiceFlag(cmd, &o.interval, "interval", "the interval for a test error rate",
		estimators.Wilson.String(), estimators.Wald.String(), estimators.ClopperPearson.String())
	limitFlags(cmd, &o.maxWork, &o.maxGiB, defaultEstimateWork)
	columnFlags(cmd, &o.columns)
	formatFlag(cmd, &o.format, "csv")
	plotFlag(cmd, &o.plot)
	seedFlag(cmd, &o.Seed)
	completeNames(cmd, "learner", estimators.LearnerNames())
	for _, flag := range []string{"estimator", "choose-by", "outer"} {
		completeNames(cmd, flag, estimators.EstimatorNames())
	}
	return cmd
}

// An analysis is everything that a run of estimate will do, checked.
type analysis struct {
	data, test   *table.Data[float64] // test is nil without --test
	classes      int                  // how many; 0 under squared loss
	learners     []estimators.Learner
	estimators   []estimators.Estimator
	inner, outer estimators.Estimator // if report.Winner is set
	interval     estimators.IntervalMethod
	options      estimators.Options
	report       report.Estimate // all but the figures, until run
}

func (o *estimateOptions) run(cmd *cobra.Command, args []string) error {
	if o.Resamples < 1 {
		return fmt.Errorf("--resamples must be at least 1, not %d", o.Resamples)
	}
	if !(o.level > 0 && o.level < 1) {
		return fmt.Errorf("--level must lie between 0 and 1, as 0.95 does, not %v", o.level)
	}
	data, source, err := load(cmd, args[0], o.columns, (*table.Table).Floats)
	if err != nil {
		return err
	}
	a := &analysis{data: data, options: o.Options, report: report.Estimate{Data: source, Seed: o.Seed}}
	a.options.Groups = data.Groups
	if err := o.planLearners(a); err != nil {
		return err
	}
	if err := o.planEstimators(a); err != nil {
		return err
	}
	if err := o.checkCost(a); err != nil {
		return err
	}
	if o.test != "" {
		if err := o.planTest(cmd, a); err != nil {
			return err
		}
	}
	r, err := interruptible(cmd.Context(), func() (*report.Estimate, error) { return &a.report, a.run(cmd.Context()) })
	if errors.Is(err, estimators.ErrNoGroups) {
		return errors.New("group-kfold needs --group to name a column")
	}
	if err != nil {
		return err
	}
	if err := report.Write(cmd.OutOrStdout(), o.format, *r); err != nil || o.plot == "" {
		return err
	}
	return plot.Estimate(*r).Save(o.plot)
}

func (o *estimateOptions) planTest(cmd *cobra.Command, a *analysis) error {
	train := a.report.Data
	if sameFile(train.Name, o.test) {
		a.note("The test file is the training file, so its error is the apparent one and its interval does not bound the risk.")
	}
	spec := table.Spec{Label: train.Label, Features: train.Features, Decimal: o.columns.Decimal, NoHeader: o.columns.NoHeader}
	test, source, err := load(cmd, o.test, spec, func(t *table.Table) (*table.Data[float64], error) { return t.FloatsLike(a.data) })
	if err != nil {
		return err
	}
	a.test, a.report.Test = test, &report.TestSet{Name: source.Name, Rows: source.Rows, Interval: o.interval, Level: o.level}
	if a.learners[0].Loss() == estimators.Squared {
		if cmd.Flags().Changed("interval") {
			return errors.New("--interval is for error rates; squared loss always has the normal interval")
		}
		a.report.Test.Interval = "normal"
	}
	if len(a.learners) > 1 {
		a.note("The test file had no part in any choice. A learner picked by its test error would need a fresh one.")
	}
	a.interval, err = estimators.ParseInterval(o.interval)
	return err
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// run fills in the report's figures.
func (a *analysis) run(ctx context.Context) error {
	// The bar counts a unit for each learner, and more for the choice, which nesting repeats.
	done, total := 0.0, float64(len(a.learners))
	choice, nesting := total/2, 5*total
	if a.report.Winner != nil {
		total += choice + nesting
	}
	bar := newProgress()
	defer bar.clear()
	next := func(units float64) estimators.Options {
		options, start := a.options, done
		options.Progress = func(share float64) { bar.show((start + units*share) / total) }
		done += units
		return options
	}

	X, y := a.data.X, a.data.Y
	for i, learner := range a.learners {
		var err error
		result := &a.report.Results[i]
		if result.Values, err = estimators.Estimate(ctx, learner, X, y, next(1), a.estimators...); err != nil {
			return err
		}
		if a.test != nil {
			if result.Test, err = a.score(ctx, learner); err != nil {
				return fmt.Errorf("%s: %w", a.report.Test.Name, err)
			}
		}
	}
	w := a.report.Winner
	if w == nil {
		return nil
	}
	c, err := estimators.Choose(ctx, a.learners, X, y, next(choice), a.inner)
	if err == nil {
		w.Learner, w.Score = a.report.Results[c.Winner].Learner, c.Scores[c.Winner]
		w.Nested, err = estimators.Nested(ctx, a.learners, X, y, next(nesting), a.outer, a.inner)
	}
	if err != nil {
		return fmt.Errorf("nested cross-validation: %w\nSet its estimators with --choose-by and --outer, or skip it with --choose-by none", err)
	}
	return nil
}

func (a *analysis) score(ctx context.Context, learner estimators.Learner) (*report.TestScore, error) {
	model, err := learner.FitContext(ctx, a.data.X, a.data.Y)
	if err != nil {
		return nil, err
	}
	score, err := estimators.TestError(model, learner.Loss(), a.test.X, a.test.Y)
	if err != nil {
		return nil, err
	}
	low, high, err := score.Interval(a.interval, a.report.Test.Level)
	return &report.TestScore{Value: score.Mean, StdErr: score.StdErr, Low: low, High: high}, err
}
