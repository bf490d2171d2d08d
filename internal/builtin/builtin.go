// Package builtin presents package estimators to the laws, as anybody's code would be.
package builtin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props"
)

type (
	matrix = [][]float64
	vector = []float64
	adder  = func(...props.Subject)
)

// options keep the bootstraps short: their laws are exact for any number of resamples.
var options = estimators.Options{Seed: 1, Resamples: 20}

var losses = []props.Loss{props.Squared, props.ZeroOne}

// Subjects returns the oracle, and then package estimators in every role. Names are distinct.
func Subjects() []props.Subject {
	subjects := []props.Subject{props.Oracle()}
	for _, role := range []func(adder){learners, metrics, estimates, splitters, studies, summaries, shortcuts} {
		role(func(more ...props.Subject) { subjects = append(subjects, more...) })
	}
	return subjects
}

// must panics on an error. It is used only to parse constant names.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func learner(name string) estimators.Learner     { return must(estimators.ParseLearner(name)) }
func estimator(name string) estimators.Estimator { return must(estimators.ParseEstimator(name)) }

func learners(add adder) {
	for _, claim := range []string{
		"least-squares", "least-squares:1", "polynomial:0", "polynomial:3", "ridge:1/2",
		"best-predictor", "majority", "histogram", "knn:1", "knn:4", "lda", "qda",
	} {
		add(props.Learner(claim, claim, learner(claim).Fit))
	}
	family := func(name, claim, stem string) {
		add(props.Family(name, claim, func(X matrix, y vector, k int) (props.Predict, error) {
			return learner(fmt.Sprint(stem, k)).Fit(X, y)
		}))
	}
	add(props.Learner("standardized-lda", "classifier", estimators.Standardized(learner("lda")).Fit))
	family("polynomials", "polynomial", "polynomial:")
	family("leading-features", "nested", "least-squares:")

	// These are the classifiers as the metrics of scores see them.
	for _, claim := range []string{"logistic", "logistic:1/2", "lda", "qda"} {
		s := props.Learner(claim+"-probabilities", claim, nil)
		s.Probabilities, s.Shape.MaxClasses = true, 2
		s.Func = func(X matrix, y vector) (props.PredictProbabilities, error) {
			model, err := learner(claim).ScoredBy(estimators.Brier).Fit(X, y)
			return func(X matrix) (matrix, error) {
				larger, err := model(X)
				return data.Map(larger, func(p float64) vector { return vector{1 - p, p} }), err
			}, err
		}
		add(s)
	}
}

// metrics adds each metric alone and within the estimators that take it on each fold or resample, and then the scorers.
func metrics(add adder) {
	for _, name := range []string{"roc-auc", "brier", "log-loss", "balanced-accuracy", "r2", "mae"} {
		loss := estimators.Loss(name)
		add(props.WeightedMetric(name, name, func(y, p, weights vector) (float64, error) {
			// Rows of no weight say what the two classes are, where y has only one.
			both := vector{0, 1}
			return loss.Mean(slices.Concat(y, both), slices.Concat(p, both), slices.Concat(weights, vector{0, 0}))
		}))
		for _, claim := range []string{"kfold:3", "optimism-bootstrap"} {
			s := props.Estimator(claim+"-"+name, claim, "", probed(loss, claim))
			s.Metric = name
			add(s)
		}
	}
	for _, loss := range losses {
		add(props.Scorer("test-error-"+string(loss), loss, func(f props.Predict, X matrix, y vector) (props.Score, error) {
			score, err := estimators.TestError(f, estimators.Loss(loss), X, y)
			return props.Score{Mean: score.Mean, StdErr: &score.StdErr}, err
		}))
	}
}

// estimate is the workflow that applies the named estimator to a learner.
func estimate(l estimators.Learner, name string) func(matrix, vector) (float64, error) {
	return func(X matrix, y vector) (float64, error) {
		values, err := estimators.Estimate(context.Background(), l, X, y, options, estimator(name))
		return cmp.Or(values...), err // there is one value, or an error
	}
}

// probed applies an estimator to the auditor's model.
func probed(loss estimators.Loss, claim string) func(props.Fit, matrix, vector) (float64, error) {
	return func(model props.Fit, X matrix, y vector) (float64, error) {
		return estimate(estimators.NewLearner("probe", loss, model), claim)(X, y)
	}
}

func estimates(add adder) {
	for _, claim := range []string{
		"apparent", "holdout:2", "kfold:3", "loo", "optimism-bootstrap", "loo-bootstrap", "632", "632plus",
	} {
		for _, loss := range losses {
			add(props.Estimator(claim+"-"+string(loss), claim, loss, probed(estimators.Loss(loss), claim)))
		}
	}
}

func splits(name string, y, groups vector, seed uint64) ([]props.Split, error) {
	all, err := estimator(name).Splits(y, estimators.Options{Seed: seed, Resamples: options.Resamples, Groups: groups})
	return data.Map(all, func(s estimators.Split) props.Split { return props.Split(s) }), err
}

func splitters(add adder) {
	for _, claim := range []string{"bootstrap", "forward:3", "holdout:2", "kfold:4", "stratified-kfold:3"} {
		name := strings.Replace(claim, "bootstrap", "loo-bootstrap", 1)
		var calls atomic.Uint64
		s := props.Splitter(claim+"-splits", claim, func(_ matrix, y vector) ([]props.Split, error) {
			if estimator(name).Repeats() { // a new seed at each call puts the shuffle to the test
				return splits(name, y, nil, calls.Add(1))
			}
			return splits(name, y, nil, options.Seed)
		})
		s.Shuffled = estimator(name).Repeats()
		add(s)
	}
	add(props.GroupedSplitter("group-kfold:3-splits", "group-kfold:3",
		func(_ matrix, y, groups vector) ([]props.Split, error) {
			return splits("group-kfold:3", y, groups, options.Seed)
		}))
}

// studies are the parts that could leak: steps before a fit, and choices among models.
func studies(add adder) {
	pipeline := func(name string, l estimators.Learner) {
		add(props.Pipeline(name, props.Loss(l.Loss()), func(X matrix, y vector, train, test []int) (vector, error) {
			model, err := l.Fit(data.Take(X, train), data.Take(y, train))
			if err != nil {
				return nil, err
			}
			return model(data.Take(X, test))
		}))
	}
	selected, lda := estimators.Selected(2, estimators.Standardized(learner("knn:3"))), learner("lda")
	candidates := []estimators.Learner{estimators.Selected(1, lda), estimators.Selected(2, lda), learner("majority")}
	pipeline("standardized-ridge", estimators.Standardized(learner("ridge:2")))
	pipeline("imputed-least-squares", estimators.Imputed(learner("least-squares")))
	pipeline("selected-knn", selected)
	add(props.Workflow("selection-within-folds", props.ZeroOne, estimate(selected, "stratified-kfold:5")),
		props.Workflow("nested-cross-validation", props.ZeroOne, func(X matrix, y vector) (float64, error) {
			return estimators.Nested(context.Background(), candidates, X, y, options, estimator("kfold:3"), estimator("kfold:2"))
		}),
		props.Workflow("train-validate-test", props.ZeroOne, func(X matrix, y vector) (float64, error) {
			trial, err := estimators.TrainValidateTest(context.Background(), candidates, X, y, options, len(y)/3, len(y)/3)
			return trial.Test.Mean, err
		}))
}

// summaries adds the intervals and the decompositions of an error.
func summaries(add adder) {
	for method := range estimators.ClopperPearson + 1 {
		add(props.Interval(method.String(), method.String(), method.Interval))
	}
	decompose := func(model props.Fit, X matrix, y vector, testX matrix, testY vector) (props.Terms, error) {
		probe := estimators.NewLearner("probe", estimators.Squared, model)
		terms, err := estimators.Decompose(context.Background(), probe, X, y, testX, testY, options)
		return props.Terms(terms), err
	}
	add(props.Decomposition("bias-variance", decompose), props.NoiseDecomposition("noise-bias-variance", decompose))
}

func shortcuts(add adder) {
	for _, name := range []string{
		"least-squares", "ridge:1/2", "polynomial:2", "lda", "qda", "knn:3", "histogram", "majority",
	} {
		for _, by := range []string{"kfold:4", "loo", "632plus", "optimism-bootstrap"} {
			l := learner(name)
			add(props.Shortcut(name+"-by-"+by, props.Loss(l.Loss()), estimate(l, by), estimate(l.Plain(), by)))
		}
	}
}
