package exact

import (
	"context"
	"errors"
	"math"
	"math/big"
)

// The method "best-of". On no-signal:D the products y·x_j are independent fair signs, so each feature's count of
// training errors, min(B, n − B) for a binomial B, is independent of the others. The learner makes the least of D such
// counts, and whichever it follows, its risk is 1/2.

func bestOfApplies(s *Study) error {
	if !s.Learner.bestOf || s.Learner.Fast == nil {
		return errors.New("the learner is not the built-in best-predictor")
	}
	// The learner's Check has seen to it that every value is a sign.
	if p := s.Population; !p.noSignal {
		if p.size() != math.Ldexp(2, p.features) || p.list().total.Cmp(intOf(len(p.Rows()))) != 0 {
			return errors.New("the population is not no-signal:D")
		}
	}
	return s.serves(kindApparent, kindTest, kindHoldout)
}

func bestOfCost(s *Study) Cost {
	n, counts := float64(s.N), float64(s.N/2+1)
	bits := n * float64(s.Population.features)
	workers := float64(s.computing().workers())
	cost := Cost{Work: 1000 + counts*(bits/32+n/6), Memory: bits * (workers + 4)}
	if s.Population.features > 1 {
		cost.Work += counts * productWork(bits/2)
	}
	for _, e := range s.Estimators {
		if e.kind == kindApparent {
			cost.Work += 2 * reductionWork(2*bits)
		}
	}
	if s.Joint {
		cost.Memory += counts * (300 + bits/2)
	}
	return cost
}

func runBestOf(ctx context.Context, s *Study) (*Result, error) {
	if bestOfCost(s).Work > 1<<62 {
		return nil, errTooManySamples
	}
	n, d, one, stride := s.N, s.Population.features, intOf(1), s.computing().workers()
	first, second, meter := newInts(stride), newInts(stride), s.meter(int64(n/2+1))
	var atLeast []*big.Int // 2ⁿᴰ·P(errors ≥ k)
	if s.Joint {
		atLeast = newInts(n/2 + 2)
	}
	err := s.parallel(ctx, stride, func(ctx context.Context, _, task int) error {
		middle := intPower(intOf(2), n) // 2ⁿ·P(k ≤ B ≤ n − k)
		for k, term := range binomialTerms(n, one, one) {
			if k > n/2 || ctx.Err() != nil {
				break
			}
			if k%stride == task {
				tail := intPower(middle, d)
				if s.Joint {
					atLeast[k] = tail
				}
				if k > 0 { // E[e] = Σ P(e ≥ k) and E[e²] = Σ (2k − 1)·P(e ≥ k)
					first[task].Add(first[task], tail)
					second[task].Add(second[task], intProduct(intOf(2*k-1), tail))
				}
				meter.add(1)
			}
			middle.Sub(middle.Sub(middle, term), term)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	perRow, half := big.NewRat(1, int64(n)), big.NewRat(1, 2)
	result := &Result{Apparent: exactly(dyadic(intSum(first), n*d)).times(perRow), Risk: exactly(half)}
	for _, e := range s.Estimators {
		mean, variance := result.Risk, exactly(big.NewRat(1, 4*int64(max(e.size, 1)))) // M fair coins
		if e.kind == kindApparent {
			mean = result.Apparent
			variance = varianceOf(mean, exactly(dyadic(intSum(second), n*d)).times(ratMul(perRow, perRow)))
		}
		bias := mean.minus(result.Risk)
		result.Estimates = append(result.Estimates, Estimate{e.name, mean, bias, variance, variance.plus(bias.squared()), new(big.Rat)})
	}
	for k := 0; k+1 < len(atLeast) && ctx.Err() == nil; k++ {
		probability := dyadic(new(big.Int).Sub(atLeast[k], atLeast[k+1]), n*d)
		result.Joint = append(result.Joint, Outcome{big.NewRat(int64(k), int64(n)), half, probability})
	}
	return result, ctx.Err()
}

// dyadic returns num/2^bits, with no search for a common divisor.
func dyadic(num *big.Int, bits int) *big.Rat {
	if num.Sign() == 0 {
		return new(big.Rat)
	}
	shared := min(num.TrailingZeroBits(), uint(bits))
	return lowestTerms(new(big.Int).Rsh(num, shared), new(big.Int).Lsh(intOf(1), uint(bits)-shared))
}
