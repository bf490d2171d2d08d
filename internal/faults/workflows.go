package faults

import (
	"slices"

	"github.com/fitcheck/fitcheck/props"
)

// errorRate validates a classifier.
func errorRate(p plan) validation { return validation{plan: p, cost: zeroOne} }

// prepared runs a study on features that s made from all rows.
func prepared(s step, study props.WorkflowFunc) props.WorkflowFunc {
	return func(X table, y []float64) (float64, error) { return study(s.apply(X, y), y) }
}

// filtered runs a study on rows that were chosen with all rows in sight.
func filtered(choose func(X table, y []float64) []int, study props.WorkflowFunc) props.WorkflowFunc {
	return func(X table, y []float64) (float64, error) {
		rows := choose(X, y)
		return study(take(X, rows), take(y, rows))
	}
}

// best reports the lowest of the models' scores.
func (v validation) best(models ...props.Fit) props.WorkflowFunc {
	return func(X table, y []float64) (float64, error) {
		scores, err := v.scores(models, X, y)
		if err != nil {
			return 0, err
		}
		return slices.Min(scores), nil
	}
}

// onFeature is the nearest centroid on feature j, counted round the row.
func onFeature(j int) props.Fit {
	return after(rowwise(func(x []float64) []float64 { return x[j%len(x):][:1] }), centroids)
}

func (c *catalogue) workflows() {
	study := func(name string, f props.WorkflowFunc) props.Subject { return props.Workflow(name, props.ZeroOne, f) }
	cv := errorRate(dealt(3))

	c.sound(study("study-select-in-fold", cv.of(after(selectBest(2), centroids))))
	c.sound(study("study-stratified-majority", errorRate(stratified(2).shuffled(counted())).of(constant(commonest))))
	c.sound(study("study-stratified-knn-unseeded", errorRate(stratified(5).shuffled(unseeded)).of(after(firstFeatures(3), knn(3)))))
	c.sound(study("study-nested-cv", cv.of(errorRate(dealt(2)).tuned(tabulate(3, onFeature)...))))
	c.sound(study("study-holdout-refuses-one-class", errorRate(lastRows(4).shuffled(counted())).of(func(X table, y []float64) (props.Predict, error) {
		if len(distinct(y)) < 2 {
			return nil, errTooFew
		}
		return centroids(X, y)
	})))
	c.sound(study("study-stratified-holdout-rounds-down", errorRate(func(_ table, y []float64) []props.Split {
		test := slices.Concat(each(levels(y), func(rows []int) []int { return rows[:len(rows)*33/100] })...)
		return []props.Split{{Train: others(len(y), test), Test: test}}
	}).of(constant(commonest))))
	c.sound(props.Workflow("study-ridge", props.Squared, validation{plan: dealt(3), cost: squared}.of(after(selectBest(2), ridge(1)))))

	c.fault(Leakage, "features are selected before cross-validation",
		study("study-select-first", prepared(selectBest(3), cv.of(centroids))))
	c.fault(Leakage, "features are selected before a regression is cross-validated",
		props.Workflow("study-select-first-regression", props.Squared, prepared(selectBest(3), validation{plan: dealt(5), cost: squared}.of(ridge(1)))))
	c.fault(Leakage, "a feature is encoded by all labels before cross-validation",
		study("study-encode-first", prepared(firstFeatures(1), prepared(targetEncode, cv.of(centroids)))))
	c.fault(Leakage, "classes are oversampled before cross-validation",
		study("study-oversample-first", filtered(oversample, errorRate(dealt(3).shuffled(counted())).of(after(firstFeatures(3), knn(1))))))
	c.fault(Leakage, "the best validation score of eight models is reported",
		study("study-best-model", cv.best(tabulate(8, onFeature)...)))
	c.fault(Leakage, "the training error is reported",
		study("study-training-error", errorRate(resubstitute).of(centroids)))
	c.fault(Leakage, "rows that a first fit gets wrong are removed as outliers before cross-validation",
		study("study-cleans-first", filtered(func(X table, y []float64) []int {
			all := span(0, len(y))
			guesses, _ := fitPredict(centroids, X, y, all, all) // centroids refuses nothing
			return where(len(y), func(i int) bool { return guesses[i] == y[i] })
		}, cv.of(centroids))))
	c.fault(Aggregation, "the best fold is reported",
		study("study-best-fold", validation{plan: dealt(5), cost: zeroOne, combine: ofMeans(slices.Min)}.of(centroids)))
}
