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
	cost := Cost{
		Work:   counts*(productWork(bits/2)+bits/16+n/4) + float64(2+8*len(s.Estimators))*reductionWork(bits),
		Memory: bits * float64(s.workers()+4),
	}
	if s.Joint {
		cost.Work += counts * reductionWork(bits)
		cost.Memory += counts * bits / 2
	}
	return cost
}

func runBestOf(ctx context.Context, s *Study) (*Result, error) {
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
	total, half := new(big.Int).Lsh(one, uint(n*d)), big.NewRat(1, 2)
	result := &Result{Apparent: exactly(ratFrac(intSum(first), intProduct(total, intOf(n)))), Risk: exactly(half)}
	for _, e := range s.Estimators {
		mean, variance := result.Risk, exactly(big.NewRat(1, 4*int64(max(e.size, 1)))) // M fair coins
		if e.kind == kindApparent {
			mean = result.Apparent
			variance = exactly(ratFrac(intSum(second), intProduct(total, intOf(n), intOf(n)))).minus(mean.squared())
		}
		bias := mean.minus(result.Risk)
		result.Estimates = append(result.Estimates, Estimate{e.name, mean, bias, variance, variance.plus(bias.squared()), new(big.Rat)})
	}
	for k := 0; k+1 < len(atLeast) && ctx.Err() == nil; k++ {
		probability := ratFrac(new(big.Int).Sub(atLeast[k], atLeast[k+1]), total)
		result.Joint = append(result.Joint, Outcome{big.NewRat(int64(k), int64(n)), half, probability})
	}
	return result, ctx.Err()
}
