package faults

import (
	"fmt"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/props"
)

// errorOf is the study that validates a classifier on the splits of p.
func (p plan) errorOf(fit learner) study { return p.pooled(errorRate).of(fit) }

// aucOf is the study that reports the mean AUC of three neighbours over the splits of p.
func aucOf(p plan) study {
	pairs := func(y, p, w vector) float64 { return choose(len(distinct(y)) == 2, auc(y, p, w), math.NaN()) }
	return p.perFold(pairs, mean).of(neighbours(squaredDistance, nearest(3)).voting(mean))
}

// onFeature is the nearest centroid on one feature.
func onFeature(j int) learner { return after(feature(j), centroids) }

func workflows(c *catalogue) {
	sound, fault := entries(c, props.RoleWorkflow, func(s study, _ props.Subject) any { return s.call })
	const numbers, classes = "by squared", "by zero-one"
	cv, majority, meanAUC := dealt(3), constant(commonest), aucOf(stratified(3).shuffled())
	explained := cv.pooled(r2)

	sound("study-select-in-fold", classes, cv.errorOf(after(selectBest(2), centroids)))
	sound("study-stratified-majority", classes, stratified(2).shuffled().errorOf(majority))
	sound("study-stratified-knn-unseeded", classes,
		stratified(5).shuffledBy(unseeded).errorOf(after(firstFeatures(3), knn(3))))
	sound("study-nested-cv", classes, cv.errorOf(dealt(2).pooled(errorRate).tuned(tabulate(3, onFeature))))
	sound("study-holdout-refuses-one-class", classes, lastRows(4).shuffled().errorOf(func(X matrix, y vector) model {
		require(len(distinct(y)) > 1, errTooFew)
		return centroids(X, y)
	}))
	sound("study-stratified-holdout-rounds-down", classes,
		ofEachClass(func(n int) int { return n * 33 / 100 }).errorOf(majority))
	sound("study-ridge", numbers, cv.pooled(mse).of(after(selectBest(2), ridge(1))))
	sound("study-seeded-inside", classes, stratified(5).shuffledBy(fixed).errorOf(onRows(halfOf(fixed), knn(1))))
	sound("study-blend-in-fold", classes,
		stratified(3).errorOf(func(X matrix, y vector) model { return knn(1)(synthesise(X, y)) }))
	sound("study-auc", "by roc-auc", meanAUC)
	sound("study-r2", "by r2", explained.of(after(selectBest(3), ridge(1))))

	// The minority of a stratified training set is the majority of its test set, wherever a fold rounds the classes.
	minority := majority.then(complement)
	for _, k := range []int{4, 5, 7, 8} {
		sound(fmt.Sprint("study-stratified-minority-", k), classes, stratified(k).errorOf(minority))
	}
	sound("study-stratified-quarter", classes, plan(stratified(4).firstSplit).errorOf(minority))

	fault("study-select-first", classes, leakage, "features are selected before cross-validation",
		prepared(selectBest(3), cv.errorOf(centroids)))
	fault("study-select-first-regression", numbers, leakage, "features are selected before a regression is validated",
		prepared(selectBest(3), dealt(5).pooled(mse).of(ridge(1))))
	fault("study-select-first-r2", "by r2", leakage, "features are selected before R² is cross-validated",
		prepared(selectBest(3), explained.of(ridge(1))))
	fault("study-encode-first", classes, leakage, "a feature is encoded by all labels before cross-validation",
		prepared(firstFeatures(1), prepared(targetEncode, cv.errorOf(centroids))))
	fault("study-oversample-first", classes, leakage, "classes are oversampled before cross-validation",
		onRows(oversample, cv.shuffled().errorOf(after(firstFeatures(3), knn(1)))))
	fault("study-blend-first", "by roc-auc", leakage, "rows of the rare class are blended before cross-validation",
		func(X matrix, y vector) float64 { return meanAUC(synthesise(X, y)) })
	fault("study-best-model", classes, leakage, "the best validation score of eight models is reported",
		func(X matrix, y vector) float64 {
			return slices.Min(cv.pooled(errorRate).scores(tabulate(8, onFeature), X, y))
		})
	fault("study-training-error", classes, leakage, "the training error is reported", resubstitute.errorOf(centroids))
	fault("study-cleans-first", classes, leakage, "rows that a first fit gets wrong are removed as outliers",
		onRows(func(X matrix, y vector) rowList { return find(minus(y, centroids.fitted(X, y)), 0) },
			cv.errorOf(centroids)))
	fault("study-best-fold", classes, aggregation, "the best fold is reported",
		dealt(5).perFold(errorRate, slices.Min).of(centroids))
}

// keyedStudies has the workflows that are given groups or times.
func keyedStudies(c *catalogue) {
	type keyed func(keys vector) study
	sound, fault := entries(c, props.RoleWorkflow, func(s keyed, _ props.Subject) any {
		return func(X matrix, y, keys vector) (float64, error) { return s(keys).call(X, y) }
	})
	forecast := func(latest int) keyed {
		return func(vector) study {
			return func(_ matrix, y vector) float64 {
				X := columns(matrix{each(window(y, -2, latest), zeroIfMissing)})
				return lastShare(0.5, math.Floor).pooled(mae)(ridge(1), X, y)
			}
		}
	}

	sound("study-by-group", "by roc-auc", func(groups vector) study { return aucOf(modulo3.by(groups)) }, byGroup)
	sound("study-lagged-labels", "by mae", forecast(-1), byTime)

	fault("study-ignores-groups", "by roc-auc", leakage, "the folds ignore the groups",
		func(vector) study { return aucOf(stratified(3)) }, byGroup)
	fault("study-unshifted-window", "by mae", leakage, "a window of labels holds the row's own", forecast(0), byTime)
}
