package estimators

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// Result is an estimate as a report gives it.
type Result struct {
	Value   float64
	Clipped bool // the formula gave a value that no mean loss has, so Value is the nearest that one can
	Skipped int  // the test sets or resamples on which the fit or the metric was undefined

	// Low and High bound the risk of the model that is fitted on all the rows.
	// They are NaN unless the estimator holds rows out.
	Low, High float64
}

// Evaluate is [Estimate] with an interval, at a level such as 0.95, for each estimator that holds rows out.
//
// Held-out losses depend on each other, since each row helps to fit the others, so the interval counts only half of
// the rows. For an error rate it is Clopper and Pearson's, and for other losses that of [Score.Interval], widened as
// far as the fit overfits. Rows of one of [Options.Groups] count for less as far as their losses go together.
//
// The AUC and balanced accuracy get Clopper and Pearson's interval for a binomial sample of the same variance, which
// for the AUC is DeLong's. A loss is taken to be a multiple of χ², and R² is treated as the loss 1 − R². A row counts
// once, however many [Options.Repeats] test it.
//
// No interval holds its level on every population. docs/estimate.md gives the coverage that was measured.
func Evaluate(
	ctx context.Context, l Learner, X [][]float64, y []float64, opt Options, level float64, estimators ...Estimator,
) ([]Result, error) {
	j, s, err := l.start(ctx, X, y, opt)
	if err := cmp.Or(err, checkLevel(level)); err != nil {
		return nil, err
	}
	results, err := estimate(j, l, s, opt, level, estimators...)
	for k, r := range results {
		results[k].Value, results[k].Clipped = l.loss.Clip(r.Value), l.loss.Clip(r.Value) != r.Value
	}
	return results, err
}

// EvaluateNested is [Nested], with the interval of [Evaluate].
func EvaluateNested(
	ctx context.Context, learners []Learner, X [][]float64, y []float64, opt Options,
	level float64, outer, inner Estimator,
) (Result, error) {
	results, err := Evaluate(ctx, nested(learners, opt, outer, inner), X, y, opt, level, outer)
	if err != nil {
		return Result{}, err
	}
	return results[0], nil
}

// stableFolds is the most folds whose error rate is trusted alone. Where classes nearly tie, leaving out one row turns
// the fit against that row, so that leave-one-out can miss every row of a fair coin. The interval of more folds
// therefore takes in that of the same folds, merged into so many.
const stableFolds = 10

// leastShare is as far as overfitting may shrink the rows that count: a fit that interpolates still learns from them.
const leastShare = 0.1

// interval bounds the risk, given the predictions for the test rows of p and the estimate that they gave.
func (st *study) interval(p plan, predicted []float64, value, level float64) (low, high float64, err error) {
	loss, tested := st.learner.loss, slices.Concat(p.tests...)
	m := loss.metric()
	pooled := m.Of(linalg.Pick(st.y, tested), predicted, nil)
	score, rows := newScore(loss, pooled), float64(len(tested))
	counted := rows
	if p.repeats > 1 { // a row counts once, however often it is tested
		counted = float64(len(st.y) - len(without(len(st.y), tested)))
	}
	groups := st.groups
	if groups == nil {
		groups = st.copies
	}
	if groups != nil {
		counted = min(counted, effectiveRows(pooled.Deviations, linalg.Pick(groups, tested), level))
	}
	size := score.size() * counted / rows
	if m.Spread == 0 {
		score.Mean = value
	} else {
		if err := st.fitAll(); err != nil {
			return 0, 0, err
		}
		overfit := m.Regret(st.apparent) / cmp.Or(m.Regret(score.Mean), 1)
		size = min(size, 2*counted/m.Spread*max(leastShare, overfit))
	}
	low, high = score.bounds(size, level)
	wider := Result{Low: value, High: value} // the R² of small folds lies below that of their pool
	if folds := len(p.tests) / max(1, p.repeats); loss == ZeroOne && folds > stableFolds && p.train == nil {
		merged, _ := inTurn(shuffled(folds, st.opt.Seed), stableFolds) // there are enough
		wider, err = st.holdOut(st.job.Quiet(), merged.over(p.tests), level)
	}
	return min(low, wider.Low), max(high, wider.High), err
}

// effectiveRows is Korn and Graubard's sample size: the rows over the design effect,
// times (z/t)² since that effect is estimated from the groups.
func effectiveRows(deviations, groups []float64, level float64) float64 {
	members := byValue(linalg.Indices(len(groups)), groups)
	rows, g, between := float64(len(groups)), float64(len(members)), 0.0
	if g < 2 {
		return 1
	}
	length := floats.Norm(deviations, 2)
	for _, some := range members {
		between += math.Pow(floats.Sum(linalg.Pick(deviations, some))/length, 2) * g / (g - 1)
	}
	effect := rows / g // where no loss differs, each group counts as one row
	if length > 0 {
		effect = max(1, between)
	}
	z, t := normalQuantile(level), distuv.StudentsT{Sigma: 1, Nu: g - 1}.Quantile((1+level)/2)
	return max(1, rows/effect*z*z/(t*t))
}
