package main

import (
	"math"
	"strings"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/internal/table"
)

// modelOptions are the flags with which estimate, exact, extremes and simulate name a file, learners and estimators.
type modelOptions struct {
	batch
	columns                        table.Spec
	learners, subjects, estimators []string
	metric                         estimators.Loss // or empty, for each learner's own
	standardize                    bool

	defaultLearner string // as the labels call for
	noDefault      error  // why they call for none
}

// addFlags also lists the learners and the estimators in the command's help.
func (o *modelOptions) addFlags(learners, estimators []string, defaultLearners string, defaultWork float64) {
	o.Long += "\n\nLearners:   " + strings.Join(learners, ", ") + "\nEstimators: " + strings.Join(estimators, ", ")
	flags := o.Flags()
	flags.StringSliceVar(&o.learners, "learner", nil,
		"the `learners`, such as lda,knn:1..5 (default by the labels: "+defaultLearners+")")
	flags.StringSliceVar(&o.columns.Features, "features", nil, "the `columns` to predict from (default all others)")
	flags.StringSliceVar(&o.columns.Ignore, "ignore", nil, "the `columns` to leave out of the features")
	flags.Float64Var(&o.maxGiB, "max-memory", 4, "refuse a run that needs more `GiB`")
	o.workFlag(defaultWork)
	o.fileFlags(&o.columns)
	o.formatFlag("text", "json", "csv")
	o.complete("learner", learners)
}

// estimatorFlag adds --estimator and --plot.
func (o *modelOptions) estimatorFlag(forms []string, usage string) {
	o.Flags().StringSliceVar(&o.estimators, "estimator", nil, usage)
	o.complete("estimator", forms)
	o.plotFlag()
}

// defaultFloatWork is about an hour of one core. It is above the limit of exact, as the forecast is rougher.
const defaultFloatWork = 4e12

// maxTested limits the rows times the repeats, as each held-out prediction is kept.
const maxTested = 50_000_000

// addFloatFlags adds the flags of the commands that use package estimators.
func (o *modelOptions) addFloatFlags(options *estimators.Options) {
	flags := o.Flags()
	metrics := []string{"zero-one", "roc-auc", "brier", "log-loss", "balanced-accuracy", "squared", "mae", "r2"}
	o.choiceFlag((*string)(&o.metric), "metric", "",
		"the `metric`: "+strings.Join(metrics, ", ")+" (default the first that applies)", metrics...)
	o.countFlag(&options.Repeats, "repeats", "1", 1, maxTested, "draw shuffled folds and hold-outs this `number` of times")
	o.countFlag(&options.Resamples, "resamples", "200", 1, math.MaxInt, "the `number` of bootstrap resamples")
	flags.StringVar(&o.columns.Group, "group", "", "keep rows with the same text in this `column` in one fold")
	flags.BoolVar(&o.columns.Impute, "impute", false,
		"fill each missing feature with its column's mean, inside each training set")
	flags.BoolVar(&o.standardize, "standardize", false,
		"scale each feature to mean 0 and deviation 1, inside each training set")
	o.seedFlag(&options.Seed)
	options.Progress = o.showShare
}

// learnerNames spells out --learner. If the user has named none, the metric decides, or else the labels do.
func (o *modelOptions) learnerNames(forms []string) ([]string, error) {
	switch {
	case len(o.learners)+len(o.subjects) > 0:
		return expandNames(o.learners, forms)
	case o.metric.HasClasses():
		return []string{"lda"}, nil
	case o.metric != "":
		return []string{"least-squares"}, nil
	}
	return []string{o.defaultLearner}, o.noDefault
}

// prepared puts imputing and standardizing in front of a learner, where they are called for.
func (o *modelOptions) prepared(l estimators.Learner, missing bool) estimators.Learner {
	if o.standardize {
		l = estimators.Standardized(l)
	}
	if missing {
		l = estimators.Imputed(l)
	}
	return l
}

// workOf returns the work of a forecast, and records its memory.
func (o *modelOptions) workOf(cost estimators.Cost) float64 {
	o.gib = max(o.gib, cost.Memory/(1<<30))
	return cost.Work
}

var intervalMethods = map[string]estimators.IntervalMethod{
	"wilson": estimators.Wilson, "wald": estimators.Wald, "clopper-pearson": estimators.ClopperPearson,
}
