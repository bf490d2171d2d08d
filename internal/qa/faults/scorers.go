package faults

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/props"
)

// A scorer measures a fitted model on rows with the weights w.
type scorer func(m model, X matrix, y, w vector) props.Score

func (score scorer) adapt(s props.Subject) any {
	call := func(m props.Predict, X matrix, y, w vector) (props.Score, error) {
		return attempt(func() props.Score { return score(imported(m), X, y, w) })
	}
	if s.Weights {
		return call
	}
	return func(m props.Predict, X matrix, y vector) (props.Score, error) {
		return call(m, X, y, filled(len(y), 1))
	}
}

// score reports the measure, and no standard error.
func (m measure) score(fitted model, X matrix, y, w vector) props.Score {
	return props.Score{Mean: m(y, fitted(X), w)}
}

// withStdErr reports the measure and, on more than one row, a standard error.
func (m measure) withStdErr(stdErr measure) scorer {
	return func(fitted model, X matrix, y, w vector) props.Score {
		p := fitted(X)
		se := stdErr(y, p, w)
		return props.Score{Mean: m(y, p, w), StdErr: choose(len(y) > 1, &se, nil)}
	}
}

// stdErr is the standard error of a mean, where weights are counts and the variance has the divisor m.
func stdErr(v, w vector) float64 { return math.Sqrt(spread(v, w) / sum(w)) }

// sampleStdErr has the divisor m − 1.
func sampleStdErr(v vector) float64 { return math.Sqrt(variance(v) / (size(v) - 1)) }

func meanOfMeans(lists matrix) float64 { return mean(each(lists, mean)) }

func scorers(c *catalogue) {
	sound, fault := entries(c, props.RoleScorer, scorer.adapt)
	always999 := func(_, _, _ vector) float64 { return 999 }

	sound("mse", "by squared", mse.score)
	sound("mse-sample-std-err", "by squared", mse.withStdErr(squared.unweighted(sampleStdErr)))
	sound("absolute-error", "by absolute", mae.withStdErr(absolute.unweighted(sampleStdErr)))
	sound("error-rate-binomial-std-err", "by zero-one", errorRate.withStdErr(zeroOne.summarised(stdErr)))
	sound("one-minus-accuracy-row-by-row", "by zero-one", func(m model, X matrix, y, w vector) props.Score {
		return accuracy.then(complement).score(m.oneByOne, X, y, w)
	})
	sound("error-rate-from-confusion", "by zero-one",
		agreement(func(n, hits float64, _, _ vector) float64 { return 1 - hits/n }).score)
	sound("scorer-rmse", "by rmse", rmse.score)
	sound("scorer-macro-f1", "by macro-f1", macroF1.score)
	sound("scorer-auc", "by roc-auc", auc.score)
	sound("scorer-log-loss", "by log-loss", logLoss(1e-15).score)
	sound("weighted-std-err-of-counts", "by squared", mse.withStdErr(squared.summarised(stdErr)), weighted)
	sound("weighted-std-err-sandwich", "by squared", mse.withStdErr(squared.summarised(func(l, w vector) float64 {
		return norm(floats.MulTo(l, shifted(l, -average(l, w)), w)) / sum(w)
	})), weighted)

	fault("weighted-std-err-999", "by squared", weights, "the standard error is a constant",
		mse.withStdErr(always999), weighted)
	fault("weighted-std-err-unweighted", "by squared", weights, "the standard error ignores the weights",
		mse.withStdErr(squared.unweighted(sampleStdErr)), weighted)
	fault("scorer-rmse-std-err-999", "by rmse", intervals, "a metric's standard error is a constant",
		rmse.withStdErr(always999))
	fault("mse-float32", "by squared", numberTypes, "the mean is returned as a float32",
		mse.then(single).score, digits(6), says("float32"))
	fault("absolute-error-median", "by absolute", aggregation, "the median absolute error is reported for the mean",
		absolute.unweighted(median).score)
	fault("absolute-error-of-mean", "by absolute", metrics, "the residuals keep their signs until they are averaged",
		measure(func(y, p, _ vector) float64 { return absolute(mean(y), mean(p)) }).score)
	fault("scorer-auc-of-classes", "by roc-auc", metrics, "the AUC is taken of predicted classes",
		auc.predicting(math.Round).score)
	fault("scorer-log-loss-negated", "by log-loss", metrics, "the score is negated, so that higher is better",
		logLoss(1e-15).then(negative).score)
	fault("scorer-precision-swapped", "by precision", metrics, "labels and predictions change places",
		binary(counts.recall).score)
	fault("mse-sum", "by squared", aggregation, "the sum of the losses is reported for their mean",
		squared.unweighted(sum).score, says("sum"))
	fault("mse-mean-of-batches", "by squared", aggregation, "batches of 32 are averaged, so a short one weighs too much",
		squared.unweighted(func(l vector) float64 { return meanOfMeans(slices.Collect(slices.Chunk(l, 32))) }).score,
		says("batch"))
	fault("error-rate-balanced", "by zero-one", aggregation, "every class weighs the same, whatever its size",
		macro(counts.labelled, counts.recall).then(complement).score)
	fault("mse-std-err-rooted-twice", "by squared", aggregation, "the standard error's root is taken twice",
		mse.withStdErr(squared.unweighted(func(l vector) float64 { return math.Sqrt(deviation(l) / size(l)) })),
		says("root"))
	fault("error-rate-std-err-over-m", "by zero-one", intervals, "the standard error divides by m, not by √m",
		errorRate.withStdErr(zeroOne.unweighted(func(l vector) float64 { return deviation(l) / size(l) })))
	fault("mse-truncated", "by squared", numberTypes, "predictions are stored as integers",
		truncated.unweighted(mean).score)
	fault("error-rate-absolute", "by zero-one", numberTypes, "a mistake costs |y − ŷ|, which is 2 for labels ±1",
		mae.score)
	fault("mse-overwrites-labels", "by squared", state, "the residuals are written over the caller's labels",
		measure(func(y, p, _ vector) float64 { return mean(each(floats.SubTo(y, y, p), square)) }).score)
}
