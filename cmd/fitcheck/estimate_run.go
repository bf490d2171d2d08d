package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/internal/report"
	"github.com/fitcheck/fitcheck/internal/table"
)

// An analysis is everything that a run of estimate will do, checked.
type analysis struct {
	data, test   *table.Data[float64] // test is nil without --test
	shape        estimators.Shape
	learners     []estimators.Learner
	estimators   []estimators.Estimator
	defaults     bool                 // the user named no estimator
	inner, outer estimators.Estimator // if report.Winner is set
	interval     estimators.IntervalMethod
	options      estimators.Options
	report       report.Estimate // all but the figures, until run
}

func (a *analysis) loss() estimators.Loss { return a.learners[0].Loss() }

func (a *analysis) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(a.report.Notes, note) {
			a.report.Notes = append(a.report.Notes, note)
		}
	}
}

// run fills in the report's figures.
func (a *analysis) run(ctx context.Context) error {
	if err := a.checkRanks(ctx); err != nil {
		return err
	}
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

	for i := range a.learners {
		if err := a.evaluate(ctx, i, next(1)); err != nil {
			return err
		}
	}
	if a.defaults {
		a.dropInflated()
	}
	if a.report.Winner == nil {
		return nil
	}
	if err := a.choose(ctx, next(choice), next(nesting)); err != nil {
		return fmt.Errorf("nested cross-validation: %w\nSet its estimators with --choose-by and --outer, or skip it with --choose-by none", err)
	}
	return nil
}

// checkRanks refuses a degenerate fit, in the file's own names.
func (a *analysis) checkRanks(ctx context.Context) error {
	for i, learner := range a.learners {
		var singular *estimators.SingularError
		if err := learner.CheckRank(ctx, a.data.X, a.data.Y); errors.As(err, &singular) {
			class, column := fmt.Sprint(singular.Class), ""
			if a.data.Classes != nil {
				class = strconv.Quote(a.data.Classes[int(singular.Class)])
			}
			if singular.Column >= 0 {
				column = "column " + strconv.Quote(a.data.Names[singular.Column])
			}
			return fmt.Errorf("%s: %s; use lda, or leave features out with --ignore", a.report.Results[i].Learner, singular.Describe(class, column))
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (a *analysis) evaluate(ctx context.Context, i int, options estimators.Options) error {
	results, err := estimators.Evaluate(ctx, a.learners[i], a.data.X, a.data.Y, options, a.report.Level, a.estimators...)
	if err != nil {
		return err
	}
	row := &a.report.Results[i]
	row.Intervals = make([]*report.Bounds, len(results))
	for k, result := range results {
		row.Values = append(row.Values, result.Value)
		if a.estimators[k].HoldsOut() {
			row.Intervals[k] = &report.Bounds{Low: result.Low, High: result.High}
		}
		if result.Clipped {
			a.note(fmt.Sprintf("%s is shown as %v where its formula gives an error that cannot occur.", a.report.Estimators[k], result.Value))
		}
	}
	if a.test != nil {
		if row.Test, err = a.score(ctx, a.learners[i]); err != nil {
			return fmt.Errorf("%s: %w", a.report.Test.Name, err)
		}
	}
	return nil
}

// dropInflated leaves only the first and last of the default estimators, the apparent error and the folds,
// if a bootstrap between them has gone wrong.
func (a *analysis) dropInflated() {
	r, folds := &a.report, len(a.estimators)-1
	i := slices.IndexFunc(r.Results, func(row report.Estimated) bool {
		return slices.ContainsFunc(row.Values[1:folds], func(v float64) bool { return estimators.Inflated(a.loss(), a.data.Y, v, row.Values[folds]) })
	})
	if i < 0 {
		return
	}
	a.note("The bootstraps are left out: some resamples barely determine the fit of " + r.Results[i].Learner + ", which inflates them." + askForBootstraps)
	r.Estimators = slices.Delete(r.Estimators, 1, folds)
	for i := range r.Results {
		row := &r.Results[i]
		row.Values, row.Intervals = slices.Delete(row.Values, 1, folds), slices.Delete(row.Intervals, 1, folds)
	}
}

const askForBootstraps = " To have them, give --estimator optimism-bootstrap,632plus."

func (a *analysis) choose(ctx context.Context, choice, nesting estimators.Options) error {
	c, err := estimators.Choose(ctx, a.learners, a.data.X, a.data.Y, choice, a.inner)
	if err != nil {
		return err
	}
	nested, err := estimators.EvaluateNested(ctx, a.learners, a.data.X, a.data.Y, nesting, a.report.Level, a.outer, a.inner)
	w := a.report.Winner
	w.Learner, w.Score = a.report.Results[c.Winner].Learner, a.loss().Clip(c.Scores[c.Winner])
	w.Nested, w.Low, w.High = nested.Value, nested.Low, nested.High
	return err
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
