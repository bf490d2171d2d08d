package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/report"
)

// compute fills in the result's figures.
func (a *analysis) compute() error {
	choosing := 0.0
	for i, learner := range a.candidates {
		a.addTask(a.workOf(estimators.Forecast(learner, a.shape, a.options, a.asked...)), func() error {
			return a.evaluate(learner, &a.result.Results[i])
		})
		if a.nested != nil {
			choosing += estimators.Forecast(learner, a.shape, a.options, a.nested[0]).Work
		}
	}
	if a.nested != nil {
		a.addTask(choosing*float64(1+a.nested[1].Folds(a.shape.Rows)), a.choose)
	}
	return a.runTasks()
}

func (a *analysis) evaluate(learner estimators.Learner, row *report.Estimated) error {
	ctx, X, y := a.Context(), a.train.X, a.train.Y
	var singular *estimators.SingularError
	if errors.As(learner.CheckRank(ctx, X, y), &singular) {
		return fmt.Errorf("%s: %s; use lda, or leave features out with --ignore", row.Learner, a.describe(singular))
	}
	results, err := estimators.Evaluate(ctx, learner, X, y, a.options, a.result.Level, a.asked...)
	if a.defaults && len(a.asked) > 2 && errors.Is(err, estimators.ErrUndefined) {
		a.dropBootstraps("in over a tenth of the resamples, the classes are separated or the labels all alike. " +
			"A penalty, as in logistic:1, cures separation.")
		return a.evaluate(learner, row) // this fails too if the resamples were not the cause
	}
	if err != nil {
		return err
	}
	for k, result := range results {
		row.Figures = append(row.Figures, a.figure(a.estimators[k], result))
	}
	if a.defaults && a.inflated(results) {
		a.dropBootstraps(fmt.Sprintf(askForBootstraps,
			"some resamples barely determine the fit of "+row.Learner+", which inflates them."))
	}
	if a.testPath == "" {
		return nil
	}
	model, err := learner.FitContext(ctx, X, y)
	if err != nil {
		return err
	}
	score, err := estimators.TestError(model, a.result.Loss, a.test.X, a.test.Y)
	if err != nil {
		return fmt.Errorf("%s: %w", a.test.source.Name, err)
	}
	row.Test = &report.Figure{Estimator: "test", Value: score.Mean, StdErr: &score.StdErr, Bounds: new(report.Bounds)}
	row.Test.Low, row.Test.High, err = score.Interval(intervalMethods[a.interval], a.result.Level)
	return err
}

// describe words a degenerate fit in the file's own names.
func (a *analysis) describe(singular *estimators.SingularError) string {
	class, column := fmt.Sprint(singular.Class), ""
	if a.train.Classes != nil {
		class = strconv.Quote(a.train.Classes[int(singular.Class)])
	}
	if singular.Column >= 0 {
		column = "column " + strconv.Quote(a.train.Names[singular.Column])
	}
	return singular.Describe(class, column)
}

// figure converts an estimator's result, and notes what its reader must know.
func (a *analysis) figure(estimator string, result estimators.Result) report.Figure {
	f := report.Figure{Estimator: estimator, Value: result.Value}
	if result.Clipped {
		a.note("%s is shown as %v where its formula gives a value that cannot occur.", estimator, f.Value)
	}
	if result.Skipped > 0 {
		a.note("%s skips %d of its folds or resamples, where the fit or the metric is undefined because "+
			"the classes are separated or the labels all alike.", estimator, result.Skipped)
	}
	if result.Low <= result.High { // neither is NaN
		f.Bounds = &report.Bounds{Low: result.Low, High: result.High}
		a.note("A held-out estimate's %.6g%% interval is for the score that the final model, fitted to all "+
			"rows, would get on new data.", 100*a.result.Level)
		if loss := a.result.Loss; !loss.HasClasses() || loss == estimators.LogLoss { // these have no bound
			a.note("The interval may be too narrow if new data have rare, large errors that this file does not show.")
		}
	}
	return f
}

// inflated reports whether a bootstrap among the default estimators is far worse than the folds, which come last, as
// when a polynomial's resamples lack the outermost rows.
func (a *analysis) inflated(results []estimators.Result) bool {
	last, slack := len(results)-1, 0.1 // a few errors more are chance
	if loss := a.result.Loss; loss == estimators.Squared || loss == estimators.Absolute {
		variance := stat.Variance(a.train.Y, nil)
		slack = 1e-10 * min(variance, math.Sqrt(variance)) // an exact fit leaves rounding
	}
	return slices.ContainsFunc(results[1:last], func(bootstrap estimators.Result) bool {
		if a.result.HigherIsBetter {
			return 1-bootstrap.Value > 1.5*(1-results[last].Value)+slack
		}
		return bootstrap.Value > 1.5*results[last].Value+slack
	})
}

// dropBootstraps leaves only the first and last of the default estimators: the apparent error and the folds.
func (a *analysis) dropBootstraps(reason string) {
	a.note("The bootstraps are left out: %s", reason)
	ends := []int{0, len(a.asked) - 1}
	a.asked, a.estimators = data.Take(a.asked, ends), data.Take(a.estimators, ends)
	for i, row := range a.result.Results {
		a.result.Results[i].Figures = data.Take(row.Figures, ends)
	}
}

// choose names the winner, and scores that way of choosing by nested cross-validation.
func (a *analysis) choose() error {
	X, y, inner, outer, quiet := a.train.X, a.train.Y, a.nested[0], a.nested[1], a.options
	quiet.Progress = nil // the one choice is quick beside those in each fold
	c, err := estimators.Choose(a.Context(), a.candidates, X, y, quiet, inner)
	var nested estimators.Result
	if err == nil {
		nested, err = estimators.EvaluateNested(a.Context(), a.candidates, X, y, a.options, a.result.Level, outer, inner)
	}
	if err != nil {
		return fmt.Errorf("nested cross-validation: %w\n"+
			"Set its estimators with --choose-by and --outer, or skip it with --choose-by none", err)
	}
	a.result.Winner = &report.Winner{
		Learner: a.result.Results[c.Winner].Learner, ChosenBy: a.chooseBy, Score: a.result.Loss.Clip(c.Scores[c.Winner]),
		Outer: a.outer, Nested: nested.Value, Bounds: a.figure(a.outer, nested).Bounds,
	}
	return nil
}
