package faults

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fitcheck/fitcheck/props"
)

// ends is an interval from values, with probability tail beyond each end.
type ends func(v vector, tail float64) (low, high float64)

func (e ends) adapt(props.Subject) any {
	return func(v vector, level float64) (low, high float64, err error) {
		low, high = e(v, (1-level)/2)
		return low, high, nil
	}
}

// aboutMean is mean ± multiplier·stdErr.
func aboutMean(multiplier func(tail, n float64) float64, stdErr statistic) ends {
	return func(v vector, tail float64) (low, high float64) {
		half := multiplier(tail, size(v)) * stdErr(v)
		return mean(v) - half, mean(v) + half
	}
}

func student(tail, n float64) float64 { return -distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(tail) }

func normal(tail, _ float64) float64 { return zScore(tail) }

// percentile reads each end off the ordered values, at the place that a rule gives the share p among n.
func percentile(order transform, place func(p, n float64) float64) ends {
	return func(v vector, tail float64) (low, high float64) {
		v = order(v)
		return at(v, place(tail, size(v))), at(v, place(1-tail, size(v)))
	}
}

func sampleIntervals(c *catalogue) {
	sound, fault := entries(c, props.RoleSampleInterval, ends.adapt)
	rule7 := func(p, n float64) float64 { return p * (n - 1) } // of Hyndman and Fan

	sound("values-t", "t", aboutMean(student, sampleStdErr))
	sound("values-normal", "normal", aboutMean(normal, sampleStdErr))
	sound("values-normal-from-table", "normal",
		aboutMean(func(tail, _ float64) float64 { return math.Round(1000*zScore(tail)) / 1000 }, sampleStdErr))
	sound("values-percentile", "percentile", percentile(sorted, rule7))
	sound("values-percentile-stepped", "percentile",
		percentile(sorted, func(p, n float64) float64 { return math.Ceil(p*n) - 1 }))
	sound("values-percentile-n-plus-one", "percentile",
		percentile(sorted, func(p, n float64) float64 { return p*(n+1) - 1 }))
	sound("values-percentile-nearest", "percentile",
		percentile(sorted, func(p, n float64) float64 { return math.RoundToEven(rule7(p, n)) }))

	fault("values-t-is-z", "t", intervals, "the quantile is the normal one", aboutMean(normal, sampleStdErr))
	fault("values-t-n-degrees", "t", intervals, "t has n degrees of freedom",
		aboutMean(func(tail, n float64) float64 { return student(tail, n+1) }, sampleStdErr))
	fault("values-t-gives-up", "t", intervals, "above 30 values it silently takes z for t",
		aboutMean(func(tail, n float64) float64 { return choose(n > 30, normal, student)(tail, n) }, sampleStdErr))
	fault("values-t-divisor-n", "t", intervals, "the variance has the divisor n",
		aboutMean(student, func(v vector) float64 { return math.Sqrt(variance(v) / size(v)) }))
	fault("values-normal-no-root-n", "normal", intervals, "the standard deviation is not divided by √n",
		aboutMean(normal, func(v vector) float64 { return stat.StdDev(v, nil) }))
	fault("values-normal-one-pass", "normal", numberTypes, "E[v²] − E[v]² cancels when the values have a large offset",
		aboutMean(normal, func(v vector) float64 { return math.Sqrt(max(onePass(v), 0) / (size(v) - 1)) }))
	fault("values-percentile-one-sided", "percentile", intervals, "each tail gets the whole of 1 − level",
		func(v vector, tail float64) (_, _ float64) { return percentile(sorted, rule7)(v, 2*tail) })
	fault("values-percentile-of-a-percent", "percentile", intervals, "a share is passed where a percentage is wanted",
		percentile(sorted, func(p, n float64) float64 { return rule7(p/100, n) }))
	fault("values-percentile-unsorted", "percentile", intervals, "the values are not sorted",
		percentile(slices.Clone, rule7))
	fault("values-percentile-sorts", "percentile", state, "the caller's values are sorted in place",
		percentile(sortedInPlace, rule7))
}

type cutoff func(scores vector, level float64) (float64, error)

// cutting returns the score of the given rank, counted from 1, or +Inf if there is none so high.
func cutting(order transform, rank func(n, level float64) float64) cutoff {
	return func(scores vector, level float64) (float64, error) {
		scores = order(scores)
		k := rank(size(scores), level)
		return choose(k <= size(scores), at(scores, k-1), math.Inf(1)), nil
	}
}

func conformals(c *catalogue) {
	sound, fault := entries(c, props.RoleConformal, func(f cutoff, _ props.Subject) any { return f })
	textbook := func(n, level float64) float64 { return math.Ceil((n + 1) * level) }

	sound("conformal", "", cutting(sorted, textbook))
	sound("conformal-higher-quantile", "", cutting(sorted, func(n, level float64) float64 {
		return math.Ceil(textbook(n, level)/n*(n-1)) + 1 + indicator(textbook(n, level) > n)
	}))

	fault("conformal-plain-quantile", "", intervals, "the rank is ⌈n·level⌉, which forgets the fresh score",
		cutting(sorted, func(n, level float64) float64 { return textbook(n-1, level) }))
	fault("conformal-rounds-down", "", intervals, "the rank is rounded down",
		cutting(sorted, func(n, level float64) float64 { return math.Floor((n + 1) * level) }))
	fault("conformal-interpolates", "", intervals, "the cut-off is interpolated between two scores",
		cutting(sorted, func(n, level float64) float64 { return (n + 1) * level }))
	fault("conformal-never-infinite", "", intervals, "with too few scores it returns the largest",
		cutting(sorted, func(n, level float64) float64 { return min(textbook(n, level), n) }))
	fault("conformal-two-tails", "", intervals, "1 − level is halved, as for two tails",
		cutting(sorted, func(n, level float64) float64 { return textbook(n, (1+level)/2) }))
	fault("conformal-drops-ties", "", intervals, "equal scores count once", cutting(distinct, textbook))
	fault("conformal-sorts", "", state, "the caller's scores are sorted in place", cutting(sortedInPlace, textbook))
}
