package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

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

// stem is a name without its argument.
func stem(name string) string {
	stem, _, _ := strings.Cut(name, ":")
	return stem
}

func holdsOut(name string) bool {
	return slices.Contains([]string{"holdout", "kfold", "stratified-kfold", "group-kfold", "forward", "loo"}, stem(name))
}

// folds is the default cross-validation: of the kind that the groups or the named
// estimators call for, and with so few folds that it can be nested in itself.
func (a *analysis) folds(names []string) string {
	n := len(a.data.Y)
	named := func(kind string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return stem(name) == kind })
	}
	kind, k := "kfold", n/2
	switch {
	case named("forward"):
		kind, k = "forward", min(5, int(math.Sqrt(float64(n)))-1)
	case a.data.Groups != nil:
		kind, k = "group-kfold", (int(slices.Max(a.data.Groups))+1)/2
	case named("stratified-kfold"):
		kind = "stratified-kfold"
	}
	return kind + ":" + strconv.Itoa(max(2, min(10, k)))
}

// maxDefaultBootstrap is the most feature values on which the bootstraps run unasked.
const maxDefaultBootstrap = 100_000

func (a *analysis) defaultEstimators(folds string) []string {
	if leaks("632plus", folds) {
		return []string{"apparent", folds}
	}
	if len(a.data.Y)*len(a.report.Data.Features) > maxDefaultBootstrap {
		a.note("The bootstraps are slow on a file this large. To have them, give --estimator optimism-bootstrap,632plus.")
		return []string{"apparent", folds}
	}
	return []string{"apparent", "optimism-bootstrap", "632plus", folds}
}

func (o *estimateOptions) planEstimators(a *analysis) error {
	forms := slices.DeleteFunc(estimators.EstimatorNames(), func(form string) bool { return form == "cp" }) // not for all learners
	names, err := expandEstimators(o.estimators, forms)
	if err != nil {
		return err
	}
	folds := a.folds(append([]string{o.chooseBy, o.outer}, names...))
	if len(names) == 0 {
		names = a.defaultEstimators(folds)
	}
	a.report.Estimators = names
	if a.estimators, err = parseEach(names, estimators.ParseEstimator); err != nil {
		return err
	}
	if len(a.learners) > 1 && o.chooseBy != "none" {
		candidates := append(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !holdsOut(name) || leaks(name, folds) }), folds)
		w := &report.Winner{ChosenBy: cmp.Or(o.chooseBy, candidates[0]), Outer: cmp.Or(o.outer, folds)}
		nested, err := parseEach([]string{w.ChosenBy, w.Outer}, estimators.ParseEstimator)
		if err != nil {
			return err
		}
		a.report.Winner, a.inner, a.outer = w, nested[0], nested[1]
		names = slices.Concat(names, []string{w.ChosenBy, w.Outer})
	}
	for _, name := range names {
		switch {
		case stem(name) == "group-kfold" && a.data.Groups == nil:
			return fmt.Errorf("%s needs --group to name a column", name)
		case name == "cp":
			a.note("cp estimates the error on fresh labels at the same inputs, for a model that was fixed in advance.")
		case stem(name) == "corrected":
			a.note(name + " adds an expected optimism: it is right on average over samples, not for this one.")
		case leaks(name, folds):
			a.note(name + " ignores the rows' groups or their order in time, so it may be optimistic.")
		}
	}
	return nil
}

// leaks reports whether an estimator mixes rows that the default folds keep apart.
func leaks(name, folds string) bool {
	apart := []string{"group-kfold", "forward"}
	return slices.Contains(apart, stem(folds)) && !slices.Contains(apart, stem(name)) &&
		!slices.Contains([]string{"apparent", "cp", "corrected"}, stem(name))
}
