package faults

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/props"
)

// A pipeline predicts the test rows of a split.
type pipeline func(X matrix, y vector, s split) vector

func (p pipeline) call(X matrix, y vector, train, test rowList) (vector, error) {
	return attempt(func() vector { return p(X, y, split{train, test}) })
}

// leaky fits a step on all rows, before the split.
func leaky(first step, fit learner) pipeline {
	return func(X matrix, y vector, s split) vector { return fit.honest(first.apply(X, y), y, s) }
}

// tunedOnTest returns the predictions that do best on the test rows.
func tunedOnTest(m measure, fits []learner) pipeline {
	return func(X matrix, y vector, s split) vector {
		all := each(fits, func(fit learner) vector { return fit.honest(X, y, s) })
		return all[floats.MinIdx(each(all, func(p vector) float64 { return m.of(take(y, s.test), p) }))]
	}
}

// bagged averages ridge regressions on five resamples.
func bagged(random source) pipeline {
	return func(X matrix, y vector, s split) vector {
		return centroid(each(resamples(5, random, uniform)(take(y, s.train)), func(resample split) vector {
			return ridge(1).honest(X, y, split{take(s.train, resample.train), s.test})
		}))
	}
}

func pipelines(c *catalogue) {
	sound, fault := entries(c, props.RolePipeline, func(p pipeline, _ props.Subject) any { return p.call })
	const numbers, classes = "by squared", "by zero-one"
	line, penalties := ridge(1), each(vector{0.1, 10, 1000}, ridge)

	sound("impute-scale-ridge", numbers, after(impute, after(standardise, line)).honest)
	sound("select-then-knn", classes, after(selectBest(1), knn(3)).honest)
	sound("encode-in-fold", numbers, after(targetEncode, line).honest)
	sound("oversample-in-fold", classes, onRows(oversample, knn(3)).honest)
	sound("tune-in-fold", numbers, dealt(2).pooled(mse).tuned(penalties).honest)
	sound("bagging-fixed-seed", numbers, bagged(fixed))
	sound("bagging-unseeded", numbers, bagged(unseeded))
	sound("random-subsample-knn", classes, onRows(halfOf(counted()), knn(1)).honest)
	sound("pipeline-seeded-guess", classes, learner(guess).honest)

	fault("scale-first", numbers, leakage, "features are standardised before the split", leaky(standardise, line))
	fault("min-max-first", classes, leakage, "features are mapped to [0, 1] before the split, which seldom moves a class",
		leaky(minMax, knn(1)))
	fault("impute-first", numbers, leakage, "missing values, coded 0, are filled with the mean of all rows",
		leaky(impute, line))
	fault("select-first", classes, leakage, "the feature is selected with all labels", leaky(selectBest(1), centroids))
	fault("encode-first", numbers, leakage, "features are encoded by the labels of all rows", leaky(targetEncode, line))
	fault("project-first", numbers, leakage, "the principal component is found before the split",
		leaky(firstComponent, ols))
	fault("fit-on-all", classes, leakage, "the model is fitted on all rows",
		func(X matrix, y vector, s split) vector { return knn(3)(X, y)(take(X, s.test)) })
	fault("tune-on-test", numbers, leakage, "the penalty is chosen on the test rows", tunedOnTest(mse, penalties))
	fault("threshold-on-test", classes, leakage, "the threshold between the classes is tuned on the test rows",
		tunedOnTest(errorRate, each(vector{0.5, 0.2, 0.8}, func(cut float64) learner {
			return line.then(func(v float64) float64 { return indicator(v > cut) })
		})), twoClasses)
	fault("clip-to-all-labels", numbers, leakage, "predictions are clipped to the range of all labels",
		func(X matrix, y vector, s split) vector {
			return each(ols.honest(X, y, s), clip(slices.Min(y), slices.Max(y)))
		})
	fault("pipeline-centre-labels-unseeded", numbers, leakage, "labels are centred on the mean of all rows, with noise",
		func(_ matrix, y vector, s split) vector {
			return each(s.test, func(int) float64 { return mean(y) + unseeded().NormFloat64()/1000 })
		})
	fault("scale-test-apart", numbers, state, "the test rows are standardised by their own mean and spread",
		perBatch(standardise, line).honest)
	fault("scale-in-place", numbers, state, "the caller's features are standardised in place",
		func(X matrix, y vector, s split) vector {
			overwrite(X, each(X, standardise(take(X, s.train), nil)))
			return line.honest(X, y, s)
		})
	fault("pipeline-running-mean", numbers, state, "each test row is centred on a running mean of the test rows",
		func(X matrix, _ vector, s split) vector {
			v := column(take(X, s.test), 0)
			return minus(v, window(v, -len(v), 0))
		})
}

// window gives each row i the mean of v from i+from to i+to, as far as there are rows.
func window(v vector, from, to int) vector {
	return tabulate(len(v), func(i int) float64 { return mean(v[max(i+from, 0):min(i+to+1, len(v))]) })
}

// carried gives the sum of each row, whose missing values come from the nearest row in a direction.
func carried(X matrix, direction int) vector {
	return tabulate(len(X), func(i int) (total float64) {
		for j := range X[i] {
			k := i
			for k+direction >= 0 && k+direction < len(X) && math.IsNaN(X[k][j]) {
				k += direction
			}
			total += zeroIfMissing(X[k][j])
		}
		return total
	})
}

func groupMeans(v, groups vector) vector {
	return each(groups, func(group float64) float64 { return mean(take(v, find(groups, group))) })
}

// series has the pipelines that are given times or groups. Each makes a new column from the table and those keys,
// and fits ridge regression on it and the first feature, which are 0 where missing.
func series(c *catalogue) {
	type newColumn func(X matrix, y, keys vector) vector
	sound, fault := entries(c, props.RolePipeline, func(engineer newColumn, _ props.Subject) any {
		return func(X matrix, y vector, train, test rowList, keys vector) (vector, error) {
			rows := columns(matrix{column(X, 0), engineer(X, y, keys)})
			return leaky(cellwise(zeroIfMissing), ridge(1)).call(rows, y, train, test)
		}
	})
	const claim = "by squared"

	sound("series-lagged-labels", claim, func(_ matrix, y, _ vector) vector { return window(y, -3, -1) }, byTime)
	sound("series-trailing-window", claim,
		func(X matrix, _, _ vector) vector { return window(column(X, 0), -2, 0) }, byTime)
	sound("series-forward-fill", claim, func(X matrix, _, _ vector) vector { return carried(X, -1) }, byTime)
	sound("pipeline-group-mean", claim,
		func(X matrix, _, groups vector) vector { return groupMeans(column(X, 0), groups) }, byGroup)

	fault("series-unshifted-window", claim, leakage, "a window of labels is not shifted, so it holds the row's own",
		func(_ matrix, y, _ vector) vector { return window(y, -6, 0) }, byTime)
	fault("series-centred-window", claim, leakage, "a window of a feature is centred",
		func(X matrix, _, _ vector) vector { return window(column(X, 0), -1, 1) }, byTime)
	fault("series-back-fill", claim, leakage, "missing values are filled from later rows",
		func(X matrix, _, _ vector) vector { return carried(X, 1) }, byTime)
	fault("series-scale-by-all", claim, leakage, "a feature is divided by its largest size at any time",
		func(X matrix, _, _ vector) vector {
			return scaled(column(X, 0), 1/floats.Norm(column(X, 0), math.Inf(1)))
		}, byTime)
	fault("pipeline-group-label", claim, leakage, "a group's mean label is a feature",
		func(_ matrix, y, groups vector) vector { return groupMeans(y, groups) }, byGroup)
}
