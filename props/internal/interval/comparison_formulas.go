package interval

import (
	"cmp"
	"math"
	"math/big"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
)

// A test gives the two-sided p-value of paired differences under each convention, in one order, and after each known
// slip. The differences are whole numbers, and not all zero.

// Permutation is the share of all sign flips whose sum is at least as far from 0 as the one seen.
func Permutation(differences []float64) (right, slips check.Candidates) {
	seen, sizes := 0, map[int]int{}
	for _, d := range differences {
		seen += int(d)
		sizes[int(math.Abs(d))]++
	}
	delete(sizes, 0)
	ways := map[int]*big.Int{0: big.NewInt(1)} // to reach each sum
	for size, n := range sizes {
		next, choices := map[int]*big.Int{}, big.NewInt(1)
		for k := range n + 1 { // so many of the n are negative, in C(n, k) ways
			for sum, count := range ways {
				to := sum + (n-2*k)*size
				next[to] = new(big.Int).Add(cmp.Or(next[to], new(big.Int)), new(big.Int).Mul(count, choices))
			}
			choices.Quo(choices.Mul(choices, big.NewInt(int64(n-k))), big.NewInt(int64(k+1)))
		}
		ways = next
	}
	beyond := func(distance int) *big.Rat {
		var far, all big.Int
		for sum, count := range ways {
			if all.Add(&all, count); max(sum, -sum) >= distance {
				far.Add(&far, count)
			}
		}
		return new(big.Rat).SetFrac(&far, &all)
	}
	seen = max(seen, -seen)
	right.Add("exact", beyond(seen))
	if seen == 0 { // the sum 0 lies in both tails
		slips.Add("a clamp is missing: twice a tail can exceed 1", frac.Sub(frac.Int(2), beyond(1)))
	}
	slips.Add("flips that tie with the one seen are not counted", beyond(seen+1))
	slips.Add("it is one-sided", frac.Quo(beyond(seen), frac.Int(2)))
	return right, slips
}

// McNemar takes differences of −1, 0 and 1. Its exact form is their permutation test.
func McNemar(differences []float64) (right, slips check.Candidates) {
	gap, discordant := math.Abs(floats.Sum(differences)), floats.Norm(differences, 1)
	chiSquared := func(gap float64) *big.Rat { return frac.Of(math.Erfc(gap / math.Sqrt(2*discordant))) }
	right, slips = Permutation(differences)
	right.Add("chi-squared", chiSquared(gap))
	right.Add("chi-squared with the correction", chiSquared(max(gap-1, 0)))
	right.Add("chi-squared with the correction, even at a tie", chiSquared(math.Abs(gap-1)))
	return right, slips
}
