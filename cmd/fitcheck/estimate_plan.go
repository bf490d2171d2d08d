package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/internal/report"
)

func (a *analysis) note(notes ...string) {
	for _, note := range notes {
		if !slices.Contains(a.report.Notes, note) {
			a.report.Notes = append(a.report.Notes, note)
		}
	}
}

func (o *estimateOptions) planLearners(a *analysis) error {
	names := o.learners
	if len(names) == 0 {
		names = []string{"least-squares"}
		if looksLikeClasses(a.data, func(a, b float64) bool { return a == b }) {
			names = []string{"lda"}
		}
	}
	names, err := expandNames(names, estimators.LearnerNames())
	if err != nil {
		return err
	}
	learners, err := parseEach(names, estimators.ParseLearner)
	if err != nil {
		return err
	}
	loss := learners[0].Loss()
	if i := slices.IndexFunc(learners, func(l estimators.Learner) bool { return l.Loss() != loss }); i > 0 {
		return fmt.Errorf("%s has %s loss and %s has %s loss, so their errors do not compare", names[0], loss, names[i], learners[i].Loss())
	}
	if loss == estimators.Squared && a.data.NotNumeric != nil {
		return fmt.Errorf("%s needs numbers as labels: %w", names[0], a.data.NotNumeric)
	}
	if n := len(a.data.Y); loss == estimators.ZeroOne {
		if a.classes = len(slices.Compact(slices.Sorted(slices.Values(a.data.Y)))); a.classes > max(5, n/2) {
			a.note(fmt.Sprintf("Each distinct label is a class, and the %d rows have %d. If the label is a quantity, use a regressor.", n, a.classes))
		}
	}
	a.report.Loss = string(loss)
	return o.addSteps(a, names, learners)
}

// addSteps puts standardising and selection in front of each learner.
func (o *estimateOptions) addSteps(a *analysis, names []string, learners []estimators.Learner) error {
	add := func(name string, learner estimators.Learner) {
		if o.standardize {
			learner = estimators.Standardized(learner)
		}
		a.learners, a.report.Results = append(a.learners, learner), append(a.report.Results, report.Estimated{Learner: name})
	}
	if o.standardize {
		a.report.Steps = []string{"standardize"}
	}
	if len(o.keeps) == 0 {
		for i, name := range names {
			add(name, learners[i])
			a.note(unusedFeatures(name, a.report.Data)...)
		}
		return nil
	}
	keeps, err := expandCounts(o.keeps, "the number of features to --select")
	if err != nil {
		return err
	}
	if most, p := slices.Max(keeps), len(a.report.Data.Features); most > p {
		return fmt.Errorf("--select %d asks for more features than the file's %d", most, p)
	}
	if len(names)*len(keeps) > maxList {
		return fmt.Errorf("%d learners with %d selections are past the limit of %d in one run", len(names), len(keeps), maxList)
	}
	a.report.Steps = append(a.report.Steps, "select features")
	for i, name := range names {
		for _, k := range keeps {
			add(name+" select:"+strconv.Itoa(k), estimators.Selected(k, learners[i]))
		}
	}
	return nil
}

// maxDefaultBootstrap is the most feature values on which the bootstraps run unasked.
const maxDefaultBootstrap = 100_000

func (a *analysis) defaultEstimators(folds estimators.Estimator) []string {
	switch {
	case estimators.Point632Plus().Leaks(folds):
	case len(a.data.Y)*len(a.report.Data.Features) > maxDefaultBootstrap:
		a.note("The bootstraps are slow on a file this large. To have them, give --estimator optimism-bootstrap,632plus.")
	default:
		return []string{"apparent", "optimism-bootstrap", "632plus", folds.Name()}
	}
	return []string{"apparent", folds.Name()}
}

func (o *estimateOptions) planEstimators(a *analysis) error {
	forms := slices.DeleteFunc(estimators.EstimatorNames(), func(form string) bool { return form == "cp" }) // not for all learners
	names, err := expandEstimators(o.estimators, forms)
	if err != nil {
		return err
	}
	asked, err := parseEach(slices.DeleteFunc(append([]string{o.chooseBy, o.outer}, names...), func(name string) bool {
		return name == "" || name == "none"
	}), estimators.ParseEstimator)
	if err != nil {
		return err
	}
	groups := len(slices.Compact(slices.Sorted(slices.Values(a.data.Groups))))
	folds := estimators.DefaultFolds(len(a.data.Y), groups, asked...)
	if len(names) == 0 {
		names = a.defaultEstimators(folds)
	}
	a.report.Estimators = names
	if a.estimators, err = parseEach(names, estimators.ParseEstimator); err != nil {
		return err
	}
	if len(a.learners) > 1 && o.chooseBy != "none" {
		sound := append(slices.DeleteFunc(slices.Clone(a.estimators), func(e estimators.Estimator) bool { return !e.HoldsOut() || e.Leaks(folds) }), folds)
		w := &report.Winner{ChosenBy: cmp.Or(o.chooseBy, sound[0].Name()), Outer: cmp.Or(o.outer, folds.Name())}
		nested, err := parseEach([]string{w.ChosenBy, w.Outer}, estimators.ParseEstimator)
		if err != nil {
			return err
		}
		a.report.Winner, a.inner, a.outer = w, nested[0], nested[1]
	}
	for _, e := range asked {
		if e.Caveat() != "" {
			a.note(e.Name() + " " + e.Caveat())
		}
		if e.Leaks(folds) {
			a.note(e.Name() + " ignores the rows' groups or their order in time, so it may be optimistic.")
		}
	}
	return nil
}
