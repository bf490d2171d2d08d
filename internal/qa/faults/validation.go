package faults

import (
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/fitcheck/fitcheck/props"
)

// predictAll predicts every row, and discards all but the test rows.
func predictAll(fit learner, X matrix, y vector, s split) vector {
	return take(fit.honest(X, y, testOnAll(s, len(y))), s.test)
}

// concurrently is 4-fold cross-validation with a goroutine for each fold.
func concurrently(fit learner, X matrix, y vector) float64 {
	predictions := make(vector, len(y))
	var group errgroup.Group
	for _, s := range dealt(4)(y) {
		group.Go(func() error {
			fold, err := attempt(func() vector { return fit.honest(X, y, s) })
			for i, p := range fold {
				predictions[s.test[i]] = p
			}
			return err
		})
	}
	return mse.of(y, must(predictions, group.Wait()))
}

func validations(c *catalogue) {
	sound, fault := entries(c, props.RoleEstimator, estimator.adapt)
	threeFold, fiveFold, projections := blocks(3), blocks(5).pooled(mse), counted()

	sound("apparent", "apparent by squared", resubstitute.pooled(mse))
	sound("holdout-row-by-row", "holdout:3 by zero-one",
		lastRows(3).shuffled().pooledWith(func(fit learner, X matrix, y vector, s split) vector {
			return fit.serving(model.oneByOne).honest(X, y, s)
		}, errorRate))
	sound("cv-pooled", "kfold:5 by squared", fiveFold)
	sound("cv-mean-of-folds-unseeded", "kfold:3 by squared", threeFold.shuffledBy(unseeded).perFold(mse, mean))
	sound("cv-stratified-predicts-all", "kfold:3 by zero-one",
		stratified(3).shuffled().pooledWith(predictAll, errorRate))
	sound("cv-goroutines", "kfold:4 by squared", concurrently)
	sound("loo-predicts-all", "loo by zero-one", leaveOneOut.pooledWith(predictAll, errorRate))
	sound("cv-absolute", "kfold:4 by absolute", blocks(4).perFold(mae, mean))
	sound("cv-repeated", "kfold:3 by squared", threeFold.shuffled().repeated(2).pooled(mse))
	sound("holdout-quarter", "holdout:0.25 by squared", lastQuarter.shuffled().pooled(mse))
	sound("cv-rmse-per-fold", "kfold:3 by rmse", threeFold.perFold(rmse, mean))
	sound("cv-rmse-over-all", "kfold:3 by rmse", threeFold.pooled(rmse))
	sound("cv-auc-per-fold", "kfold:3 by roc-auc", stratified(3).perFold(auc, mean))
	sound("loo-auc", "loo by roc-auc", leaveOneOut.pooled(auc))
	sound("cv-macro-f1", "kfold:4 by macro-f1", dealt(4).perFold(macroF1, mean))
	sound("holdout-log-loss", "holdout:0.25 by log-loss", lastQuarter.pooled(logLoss(1e-15)))
	sound("cv-winsorises-in-folds", "kfold:5 by squared",
		func(fit learner, X matrix, y vector) float64 { return fiveFold(after(winsorise, fit), X, y) }, orUndecided)
	sound("cv-projects-at-random", "kfold:5 by squared", func(fit learner, X matrix, y vector) float64 {
		r := projections()
		axes := tabulate(3, func(int) vector { return each(X[0], func(float64) float64 { return r.NormFloat64() }) })
		return fiveFold(fit, each(X, func(x vector) vector { return times(axes, x) }), y)
	}, orUndecided)
	sound("cv-also-permutes-labels", "kfold:5 by squared", func(fit learner, X matrix, y vector) float64 {
		fiveFold(fit, X, take(y, fixed().Perm(len(y))))
		return fiveFold(fit, X, y)
	}, orUndecided)

	fault("cv-float32", "kfold:5 by squared", numberTypes, "the estimate is returned as a float32",
		blocks(5).perFold(mse, func(v vector) float64 { return single(mean(v)) }), digits(6), says("float32"))
	fault("cv-absolute-is-squared", "kfold:4 by absolute", metrics, "the loss is squared, whatever was asked for",
		blocks(4).pooled(mse))
	fault("cv-trains-on-fewer", "kfold:3 by squared", badSplit, "the training rows stop one short of the end",
		threeFold.edited(func(s split, _ int) split {
			return split{s.train[:max(len(s.train)-1, 1)], s.test}
		}).pooled(mse), says("fewer rows"))
	fault("holdout-quarter-swapped", "holdout:0.25 by squared", badSplit, "the share is that of the training rows",
		lastShare(0.75, math.Floor).pooled(mse))
	fault("cv-fits-on-all", "kfold:5 by squared", leakage, "every fold's model is fitted on all rows",
		blocks(5).edited(trainOnAll).pooled(mse))
	fault("cv-f1-fits-on-all", "kfold:3 by f1", leakage, "every fold's model is fitted on all rows",
		threeFold.edited(trainOnAll).pooled(binary(counts.f1)))
	fault("holdout-scores-all", "holdout:3 by squared", leakage, "the training rows are scored with the held-out ones",
		lastRows(3).edited(testOnAll).pooled(mse))
	fault("cv-oversamples-first", "kfold:3 by zero-one", leakage, "classes are oversampled before the split",
		threeFold.shuffled().ordered(func(y vector) rowList { return oversample(nil, y) }).pooled(errorRate))
	fault("cv-drops-remainder", "kfold:5 by squared", badSplit, "the last n mod K rows are never scored",
		floorBlocks(5).shuffled().pooled(mse))
	fault("cv-empty-fold", "kfold:4 by zero-one", badSplit, "an empty last fold makes the mean NaN",
		ceilBlocks(4).perFold(errorRate, mean))
	fault("loo-gives-up", "loo by squared", badSplit, "above 30 rows it silently becomes 10-fold",
		plan(func(y vector) splitList { return choose(len(y) > 30, blocks(10), leaveOneOut)(y) }).pooled(mse))
	fault("cv-labels-out-of-step", "kfold:3 by zero-one", badSplit, "training features are shuffled without labels",
		threeFold.pooledWith(func(fit learner, X matrix, y vector, s split) vector {
			return fit(take(X, take(s.train, fixed().Perm(len(s.train)))), take(y, s.train))(take(X, s.test))
		}, errorRate))
	fault("cv-brier-out-of-step", "kfold:3 by brier", badSplit, "predictions are in fold order, and labels in row order",
		func(fit learner, X matrix, y vector) float64 {
			return dealt(3).pooled(func(_, p, w vector) float64 { return mse(y, p, w) })(fit, X, y)
		})
	fault("cv-sum", "kfold:3 by squared", aggregation, "the folds' errors are summed",
		threeFold.perFold(mse, sum), says("sum"))
	fault("cv-mean-of-roots", "kfold:3 by squared", aggregation, "the square of the mean root error is reported",
		threeFold.perFold(rmse, func(v vector) float64 { return square(mean(v)) }))
	fault("cv-rmse-rooted-twice", "kfold:3 by rmse", aggregation, "a root is taken in each fold, and again of the mean",
		threeFold.perFold(rmse, func(v vector) float64 { return math.Sqrt(mean(v)) }), says("root"))
	fault("cv-extra-score", "kfold:3 by squared", aggregation, "the training error is averaged in as one more fold",
		plan(func(y vector) splitList { return append(threeFold(y), resubstitute(y)...) }).perFold(mse, mean))
	fault("loo-stops-early", "loo by zero-one", aggregation, "the last row's loss is left out",
		leaveOneOut.perFold(errorRate, func(v vector) float64 { return mean(v[:len(v)-1]) }))
	fault("apparent-n-minus-one", "apparent by squared", aggregation, "the divisor is n − 1",
		resubstitute.pooled(squared.unweighted(func(l vector) float64 { return ratio(sum(l), size(l)-1) })))
	fault("cv-r2-best-fold", "kfold:3 by r2", aggregation, "the best fold's score is reported",
		threeFold.perFold(r2, slices.Max))
	fault("cv-auc-as-loss", "kfold:3 by roc-auc", metrics, "1 − AUC is reported",
		stratified(3).perFold(auc.then(complement), mean))
	fault("cv-auc-of-classes", "kfold:3 by roc-auc", metrics, "the AUC is taken of predicted classes",
		stratified(3).perFold(auc.predicting(math.Round), mean))
	fault("loo-truncated", "loo by squared", numberTypes, "held-out predictions are stored as integers",
		leaveOneOut.pooled(truncated.unweighted(mean)))
	fault("cv-shuffles-in-place", "kfold:3 by squared", state, "the caller's rows are shuffled in place",
		func(fit learner, X matrix, y vector) float64 {
			fixed().Shuffle(len(y), func(i, j int) { X[i], X[j], y[i], y[j] = X[j], X[i], y[j], y[i] })
			return threeFold.pooled(mse)(fit, X, y)
		})
}
