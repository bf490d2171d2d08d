package faults

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/props"
)

func strict(e *Entry) { e.Strict = true }

// meanWithError gives a weighted mean, and a standard error for so many rows.
func meanWithError(rows statistic) any {
	return func(v, w vector) (float64, float64) { return average(v, w), math.Sqrt(spread(v, w) / (rows(w) - 1)) }
}

// around gives the mean, its standard error times a factor, and an interval of z such errors.
func around(factor, z float64) any {
	return func(v vector) (estimate, se, low, high float64) {
		return mean(v), factor * sampleStdErr(v), mean(v) - z*sampleStdErr(v), mean(v) + z*sampleStdErr(v)
	}
}

// zTest compares two means, and joins their standard errors as given.
func zTest(join func(a, b float64) float64) func(a, b vector) float64 {
	return func(a, b vector) float64 {
		return 2 * distuv.UnitNormal.Survival(math.Abs(mean(a)-mean(b))/join(sampleStdErr(a), sampleStdErr(b)))
	}
}

// distances counts the distinct distances from the median, each as a share of the largest, and rounded as given.
func distances(round unary) any {
	return func(v vector) float64 {
		all := each(shifted(v, -median(v)), math.Abs)
		return size(distinct(each(scaled(all, 1/slices.Max(all)), round)))
	}
}

// squaredError stores each difference in the type of its arguments if it is narrow.
func squaredError(narrow bool) call.Function {
	return func(in call.Invocation) (call.Answer, error) {
		errors := minus(in.Arrays[0].Vector, in.Arrays[1].Vector)
		if narrow && in.Arrays[0].Type == "uint8" {
			errors = each(errors, func(e float64) float64 { return float64(uint8(int(e))) })
		}
		return call.Answer{Numbers: vector{mean(each(errors, square))}}, nil
	}
}

func functions(c *catalogue) {
	sound, fault := entries(c, props.RoleFunction, func(f any, _ props.Subject) any {
		return props.Function("", "", f).Func
	})
	const (
		one, weightedMean = "numbers -> number^1", "numbers, weights -> number^1, se"
		inference, test   = "numbers -> number^1, se, interval", "numbers, sample -> p"
		perGroup, paired  = "numbers, groups -> per-group^1", "numbers, numbers -> number^2"
		perQuery, classes = "numbers, queries -> per-query^1", "classes, classes -> number"
	)
	trim := func(e *Entry) { e.Subject = e.WithSetting("trim", 0, 2) }
	reference := func(e *Entry) { e.Reference = variance }
	var seen vector

	sound("gonum-mean", "numbers, weights -> number^1", stat.Mean)
	sound("gonum-correlation", "numbers, numbers, weights -> number^0", stat.Correlation)
	sound("mean-with-error", weightedMean, meanWithError(sum))
	sound("mean-with-interval", inference, around(1, 1.96))
	sound("z-test", test, zTest(math.Hypot))
	sound("group-means", perGroup, func(v, g vector) vector { return each(byLevel(v, g), mean) })
	sound("group-means-as-met", perGroup, func(v, g vector) vector {
		return each(byLevel(v, cells(columns(matrix{g}))), mean)
	})
	sound("centred-queries", perQuery, func(v, at vector) vector { return shifted(at, -mean(v)) })
	sound("distinct-distances", "numbers -> number^0", distances(single))
	sound("squared-error", paired, squaredError(false), strict)
	sound("gonum-variance", "numbers -> number^2", func(v vector) float64 { return stat.PopVariance(v, nil) }, reference)
	sound("trimmed-mean", one, func(v vector, k int) float64 { return mean(sorted(v)[min(k, len(v)-1):]) }, trim)
	sound("agreement", classes, func(a, b vector) float64 { return size(find(minus(a, b), 0)) / size(a) })

	fault("mean-remembers", one, state, "rows of earlier calls stay in the mean", func(v vector) float64 {
		seen = append(seen[max(len(seen)-3, 0):], v...)
		return mean(seen)
	})
	fault("median-sorts", one, state, "the input is sorted in place",
		func(v vector) float64 { return median(sortedInPlace(v)) }, says("changed its input"))
	fault("median-unsorted", one, aggregation, "the middle row is taken without sorting",
		func(v vector) float64 { return v[len(v)/2] }, says("order of the rows"))
	fault("agreement-as-distance", classes, metrics, "classes are subtracted as if they were numbers",
		func(a, b vector) float64 { return 1 - mean(each(minus(a, b), math.Abs)) }, says("coded"))
	fault("queries-centre-themselves", perQuery, aggregation, "the mean is taken over the wrong argument",
		func(_, at vector) vector { return shifted(at, -mean(at)) }, says("others that are asked"))
	fault("groups-share-a-mean", perGroup, aggregation, "each group shows the mean of all",
		func(v, g vector) vector { return filled(len(distinct(g)), mean(v)) }, says("others that are asked"))
	fault("error-counts-all-rows", weightedMean, weights, "rows of weight 0 count towards n",
		meanWithError(size), says("weight 0"))
	fault("weights-squared", "numbers, weights -> number^1", weights, "each weight is applied twice",
		func(v, w vector) float64 { return average(v, each(w, square)) }, says("copies"))
	fault("deviation-lacks-root", one, aggregation, "a variance is returned for a standard deviation",
		variance, says(`declare "numbers -> number^2"`))
	fault("distinct-distances-exactly", "numbers -> number^0", numberTypes, "ties among differences are lost to rounding",
		distances(identity), onDegenerate)
	fault("one-pass-variance", "numbers -> number^2", numberTypes, "E[v²] − E[v]² cancels", onePass, reference, onExtreme)
	fault("trim-ignored", one, aggregation, "an option never reaches the formula",
		func(v vector, _ int) float64 { return mean(v) }, trim, says("no effect"))
	fault("second-argument-ignored", paired, aggregation, "the predictions are never read",
		func(y, _ vector) float64 { return variance(y) }, strict, says("no effect"))
	fault("squared-error-wraps", paired, numberTypes, "differences of bytes wrap around", squaredError(true), strict)
	fault("interval-of-one-error", inference, intervals, "the quantile is left out", around(1, 1), says("too seldom"))
	fault("interval-of-the-values", inference, intervals, "the spread is not divided by √n", around(1, 10), says("wide"))
	fault("p-doubled", test, significance, "a two-sided p-value is doubled again", func(a, b vector) float64 {
		return 2 * zTest(math.Hypot)(a, b)
	}, says("range"))
	fault("error-thrice-the-variance", inference, intervals, "the variance is three times too large",
		around(math.Sqrt(3), 1.96), says("spread"))
	fault("z-test-one-error", test, significance, "only the smaller standard error counts", zTest(math.Min),
		says("too often"))
}
