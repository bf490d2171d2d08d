package faults

import "github.com/fitcheck/fitcheck/props"

// backtests has the estimators whose claims are those of splitters by class, group or time. Each is a plan, which is
// shown the column that the subject declares, and a measure.
func backtests(c *catalogue) {
	type validation struct {
		plan
		measure
		combine statistic // nil pools the folds
	}
	sound, fault := entries(c, props.RoleEstimator, func(v validation, s props.Subject) any {
		call := func(fit props.Fit, X matrix, y, keys vector) (float64, error) {
			p := v.by(keys)
			return choose(v.combine == nil, p.pooled(v.measure), p.perFold(v.measure, v.combine)).of(probe(fit)).call(X, y)
		}
		if s.Groups || s.Time {
			return call
		}
		return func(fit props.Fit, X matrix, y vector) (float64, error) { return call(fit, X, y, keysOf(s, X, y)) }
	})
	squares := func(p plan) validation { return validation{p, mse, nil} }
	errs := func(p plan) validation { return validation{p, errorRate, mean} }
	oneAhead := func(y vector) splitList { return forward(len(y)-1, 0)(y) }
	const threeAhead = "forward:3 by squared"

	sound("backtest", threeAhead, squares(forward(3, 0)))
	sound("backtest-one-step-ahead", "forward by squared", squares(oneAhead))
	sound("backtest-by-time", "forward:2 by rmse",
		validation{forward(2, 2).ordered(ranked), rmse, mean}, byTime, gap(2))
	sound("backtest-latest-quarter", "holdout:0.25 by squared", squares(lastQuarter.ordered(ranked)), byTime)
	sound("cv-purged", "purged-kfold:4 by squared", squares(purged(4, 1, 2)), gap(1))
	sound("cv-stratified", "stratified-kfold:3 by zero-one", errs(stratified(3).shuffled()))
	sound("holdout-stratified", "stratified-holdout:0.25 by zero-one", errs(stratified(4).firstSplit))
	sound("cv-groups-by-column", "group-kfold:3 by squared", squares(smallestFirst))
	sound("holdout-groups", "group-holdout:0.25 by squared", squares(lastQuarter.shuffled().ofGroups), byGroup)
	sound("out-of-bag-error", "bootstrap by squared", squares(ordinaryBootstrap(20)))

	fault("backtest-last-window", threeAhead, aggregation, "only the last window's error is reported",
		validation{forward(3, 0), mse, last[float64]}, says("last fold"))
	fault("backtest-last-step", "forward by squared", aggregation, "only the last step's error is reported",
		validation{oneAhead, mse, last[float64]}, says("last fold"))
	fault("backtest-one-window", threeAhead, badSplit, "only one window is fitted", squares(forward(1, 0)))
	fault("backtest-is-kfold", threeAhead, leakage, "the folds train on later rows too", squares(blocks(3)))
	fault("backtest-ignores-time", threeAhead, leakage, "the rows are assumed to be in time order",
		squares(forward(3, 0)), byTime)
	fault("cv-purged-one-side", "purged-kfold:4 by squared", leakage, "no rows are purged after the test block",
		squares(purged(4, 1, 0)), gap(1))
	fault("cv-not-stratified", "stratified-kfold:3 by zero-one", badSplit, "the labels are not looked at",
		errs(dealt(3).shuffled()))
	fault("cv-groups-ignored", "group-kfold:3 by squared", leakage, "the groups are never used", squares(blocks(3)))
}
