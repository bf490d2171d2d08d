package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/table"
)

// read reads the population, and sets the default learner.
func (o *simulation) read() error {
	s, f, r := &o.template, &o.file, &o.result
	r.Samples, r.Seed, s.PerInput = s.Samples, s.Seed, o.perInput
	if o.noSignal > 0 {
		s.NoSignal(o.noSignal)
		return nil
	}
	if err := f.load(&o.command, o.population, o.columns, (*table.Table).RoundedRats); err != nil {
		return err
	}
	s.X, s.Y, s.Weights, s.Groups, r.Population = f.X, f.Y, f.Weights, f.Groups, f.source
	classifier := "histogram"
	if n, inputs := slices.Max(o.sizes), s.Inputs(); areCases(len(f.Y), inputs) {
		if classifier = "lda"; 10*n > inputs {
			r.Notes.Add(fmt.Sprintf("A sample of %d holds many of the file's %d distinct inputs, on which the true values "+
				"are measured too. So for any learner they are optimistic for new cases, as a training score is. "+
				"Use a larger file, or a smaller n.", n, inputs))
		} else if !o.given("size") {
			return errNoSize
		}
	}
	o.defaultLearner, o.noDefault = f.suitableLearner(classifier)
	return nil
}

func (o *simulation) planLearners() error {
	names, err := o.learnerNames(estimators.LearnerNames())
	if err != nil {
		return err
	}
	metric := o.result.Loss
	if o.loss == "absolute" {
		metric = estimators.Absolute
	}
	o.candidates, err = parseEach(append(names, o.subjects...), func(name string) (l estimators.Learner, err error) {
		if slices.Contains(o.subjects, name) {
			l, err = o.session.Estimated(name, metric)
		} else if l, err = estimators.ParseLearner(name); o.loss != "" && l.Loss().HasClasses() && !metric.HasClasses() {
			// As in exact, a class is scored as a number.
			l = estimators.NewLearner(name, metric, l.WithClasses(data.Distinct(o.template.Y)...).Fit).Concurrent()
		} else if metric != "" {
			l = l.ScoredBy(metric)
		}
		return o.prepared(l, o.file.Missing), cmp.Or(err, o.file.suits(name, l.Loss().HasClasses()))
	})
	return err
}

// minFoldRows is the least n at which folds are added unasked. On fewer rows, they may leave too few to fit.
const minFoldRows = 10

func (o *simulation) planEstimators() (err error) {
	n, metric, unsuited := o.sizes[0], o.result.Loss, []string{"cp"} // Cp suits only least squares
	var beside []estimators.Estimator
	if metric.HigherIsBetter() { // these metrics have no value on one row
		unsuited = append(unsuited, "loo")
		if metric.HasClasses() {
			beside = append(beside, estimators.StratifiedKFold(2))
		}
	}
	folds := estimators.DefaultFolds(n, min(n, data.Levels(o.file.Groups)), beside...)
	switch {
	case slices.Equal(o.estimators, []string{"none"}):
		o.estimators = nil
	case o.estimators == nil:
		o.estimators = o.usualEstimators(folds)
	case slices.Contains(o.estimators, "all") && n >= minFoldRows:
		o.estimators = append(o.estimators, folds.Name())
	}
	if o.estimators, err = expandEstimators(o.estimators, estimators.EstimatorNames(), unsuited...); err == nil {
		o.asked, err = parseEach(o.estimators, o.template.ParseEstimator)
	}
	return err
}

// maxUsualWork limits the estimators that run unasked. On small samples, a step of the forecast was measured at 3 to 30
// nanoseconds, so this is some seconds of one core.
const maxUsualWork = 5e8

// usualEstimators returns the defaults of estimate, or as many of them as are quick. It returns none for an outside
// learner, whose speed is unknown.
func (o *simulation) usualEstimators(folds estimators.Estimator) []string {
	all := []estimators.Estimator{estimators.Apparent(), folds, estimators.OptimismBootstrap(), estimators.Point632Plus()}
	for _, usual := range [][]estimators.Estimator{all, all[:2]} {
		work := 0.0
		for _, l := range o.candidates {
			for _, n := range o.sizes {
				work += o.at(n).Forecast(l, usual...).Work
			}
		}
		if o.subjects == nil && o.sizes[0] >= minFoldRows && work <= min(maxUsualWork, o.maxWork/2) {
			o.result.Notes.Add("By default the bootstraps run only if they are quick. --estimator all runs them.")
			return data.Map(usual, estimators.Estimator.Name)
		}
	}
	o.result.Notes.Add("To find which estimator to trust, add --estimator all, or a list such as " +
		"--estimator kfold:10,632plus.")
	return nil
}

// planIntervals reads the flags about the intervals whose coverage is measured.
func (o *simulation) planIntervals() error {
	if !slices.ContainsFunc(o.asked, func(e estimators.Estimator) bool {
		return e.HoldsOut() || strings.HasPrefix(e.Name(), "test:")
	}) {
		return o.refuse("has no effect without an estimator that holds rows out", "level", "repeats")
	}
	if method, ok := intervalMethods[o.coverage]; ok {
		o.template.Interval = &method
	}
	o.result.Interval, o.result.Level = cmp.Or(o.coverage, "default"), o.level
	o.template.Level, _ = o.level.Float64()
	_, err := exact.ClopperPearson(o.level) // this checks the level
	return err
}
