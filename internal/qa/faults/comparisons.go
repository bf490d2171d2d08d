package faults

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fitcheck/fitcheck/props"
)

// A pairedTest gives the p-value for the differences of two models' losses.
type pairedTest statistic

func (test pairedTest) adapt(props.Subject) any {
	return func(a, b vector) (float64, error) { return attempt(func() float64 { return test(minus(a, b)) }) }
}

// mcnemar tests the numbers of rows on which only one of the models errs, the smaller first.
func mcnemar(p func(fewer, more float64) float64) pairedTest {
	return func(d vector) float64 {
		onlyA, onlyB := size(find(d, 1)), size(find(d, -1))
		return p(min(onlyA, onlyB), max(onlyA, onlyB))
	}
}

// atMost is the chance of at most so many heads, in heads + tails tosses of a fair coin.
func atMost(heads, tails float64) float64 {
	return distuv.Binomial{N: heads + tails, P: 0.5}.CDF(heads)
}

// chiSquared is McNemar's test on one degree of freedom. The corrected difference of the counts is at least floor.
func chiSquared(correction, floor float64) pairedTest {
	return mcnemar(func(k, m float64) float64 {
		return math.Erfc(math.Sqrt(ratio(square(max(m-k-correction, floor)), 2*(m+k))))
	})
}

// signFlips gives the share of all sign flips whose sum is as extreme as the one seen. It compares the two after
// passing each through its function, and allows the sum a margin relative to the differences.
func signFlips(ofSum, ofSeen unary, margin float64) pairedTest {
	return func(d vector) float64 {
		d = take(d, nonZero(d))
		require(len(d) <= 20, errors.New("too many rows to list every flip"))
		sums := vector{0}
		for _, difference := range d {
			sums = append(shifted(sums, difference), shifted(sums, -difference)...)
		}
		least := ofSeen(sums[0]) - margin*floats.Norm(d, 1)
		return mean(each(sums, func(s float64) float64 { return indicator(ofSum(s) >= least) }))
	}
}

func comparisons(c *catalogue) {
	sound, fault := entries(c, props.RoleComparison, pairedTest.adapt)

	sound("mcnemar-exact", "mcnemar", mcnemar(func(k, m float64) float64 { return min(2*atMost(k, m), 1) }))
	sound("mcnemar-chi-squared", "mcnemar", chiSquared(0, 0))
	sound("mcnemar-corrected", "mcnemar", chiSquared(1, -1))
	sound("mcnemar-corrected-to-zero", "mcnemar", chiSquared(1, 0))
	sound("flips", "permutation", signFlips(math.Abs, math.Abs, 1e-12))

	fault("mcnemar-above-one", "mcnemar", significance, "the doubled tail is not held to 1",
		mcnemar(func(k, m float64) float64 { return 2 * atMost(k, m) }), says("clamp"))
	fault("mcnemar-one-sided", "mcnemar", significance, "the tail is not doubled", mcnemar(atMost))
	fault("mcnemar-open-tail", "mcnemar", significance, "the tail leaves out the count that was seen",
		mcnemar(func(k, m float64) float64 { return 2 * atMost(k-1, m+1) }))
	fault("mcnemar-half-correction", "mcnemar", significance, "the correction is 1/2, as for a cell of a table",
		chiSquared(0.5, -1))
	fault("mcnemar-int64", "mcnemar", numberTypes, "binomial coefficients overflow an int64",
		mcnemar(func(k, m float64) (total float64) {
			n, ways := int64(k+m), int64(1)
			for i := range int64(k) + 1 {
				total, ways = total+float64(ways), ways*(n-i)/(i+1)
			}
			return min(math.Ldexp(total, 1-int(n)), 1)
		}))
	fault("flips-strict", "permutation", significance, "only larger sums count, so not the one that was seen",
		signFlips(math.Abs, math.Abs, -1e-12))
	fault("flips-no-margin", "permutation", numberTypes, "sums are compared with no margin, so rounding loses ties",
		signFlips(math.Abs, math.Abs, 0))
	fault("flips-one-sided", "permutation", significance, "only one tail counts", signFlips(identity, identity, 1e-12))
	fault("flips-signed", "permutation", significance, "the sum that was seen keeps its sign",
		signFlips(math.Abs, identity, 1e-12))
}
