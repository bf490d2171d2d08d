// Package bestof is the method "best-of". On no-signal:D the products y·x_j are independent fair signs. So each
// feature's count of training errors, min(B, n − B) for a binomial B, is independent of the others. The learner makes
// the least of D such counts, and its risk is 1/2 whichever feature it follows.
package bestof

import (
	"context"
	"math"
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Cost returns what [Run] needs: n/2 powers of n·d bits, by Karatsuba's method.
func Cost(s *study.Study, d int) study.Cost {
	powers, words := float64(s.N/2+1), float64(s.N)*float64(d)/64
	cost := study.Cost{Visits: powers, Work: powers * 12 * words, Memory: 512 * words}
	if d > 1 {
		cost.Work += powers * 2 * math.Pow(words, math.Log2(3))
	}
	if s.Joint {
		cost.Memory += powers * 32 * words
	}
	return cost
}

// Run carries out a study of best-predictor on d features. It needs no table.
func Run(ctx context.Context, s *study.Study, d int) (*study.Moments, error) {
	n, stride := s.N, s.Pool.Computing().Workers
	first, second := make([]arith.Integer, stride), make([]arith.Integer, stride)
	var atLeast []arith.Integer // 2ⁿᴰ·P(errors ≥ k)
	if s.Joint {
		atLeast = make([]arith.Integer, n/2+2)
	}
	err := space.Each(ctx, s.Pool, stride, func(task int) {
		middle := arith.Int(2).Pow(n) // 2ⁿ·P(k ≤ B ≤ n − k)
		for k, term := range arith.BinomialTerms(n, arith.One, arith.One) {
			if k > n/2 || ctx.Err() != nil {
				break
			}
			if k%stride == task {
				tail := middle.Pow(d)
				if s.Joint {
					atLeast[k] = tail
				}
				if k > 0 { // E[e] = Σ P(e ≥ k) and E[e²] = Σ (2k − 1)·P(e ≥ k)
					first[task] = first[task].Plus(tail)
					second[task].AddProduct(arith.Int(2*k-1), tail)
				}
				s.Pool.Meter.Add(1)
			}
			middle.AddProduct(arith.Int(-2), term)
		}
	})
	if err != nil {
		return nil, err
	}
	perRow, half := big.NewRat(1, int64(n)), big.NewRat(1, 2)
	apparent := arith.Exactly(dyadic(arith.Sum(first), n*d)).Times(perRow)
	result := &study.Moments{Apparent: apparent, Risk: arith.Exactly(half)}
	for _, e := range s.Estimators {
		mean, variance := result.Risk, arith.Exactly(big.NewRat(1, 4*int64(max(e.Size, 1)))) // M fair coins
		if e.Kind == study.Apparent {
			square := arith.Exactly(dyadic(arith.Sum(second), n*d)).Times(arith.Mul(perRow, perRow))
			mean, variance = apparent, arith.Variance(apparent, square)
		}
		bias := mean.Minus(result.Risk)
		mse := variance.Plus(bias.Squared())
		result.Estimates = append(result.Estimates, study.Estimate{Mean: mean, Bias: bias, Variance: variance, MSE: mse})
	}
	for k := 0; k+1 < len(atLeast) && ctx.Err() == nil; k++ {
		probability := dyadic(atLeast[k].Minus(atLeast[k+1]), n*d)
		point := study.Point{Estimate: big.NewRat(int64(k), int64(n)), Risk: half, Probability: probability}
		result.Joint = append(result.Joint, point)
	}
	return result, ctx.Err()
}

// dyadic returns num/2^bits, with no search for a common divisor.
func dyadic(num arith.Integer, bits int) *big.Rat {
	if num == arith.Zero {
		return new(big.Rat)
	}
	r, shared := arith.Rat(1), min(num.Big().TrailingZeroBits(), uint(bits))
	r.Num().Rsh(num.Big(), shared)
	r.Denom().Lsh(r.Denom(), uint(bits)-shared)
	return r
}
