package exact

import (
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// An Interval is a confidence interval for an error rate, held as a test: it
// reports whether the closed interval built from k errors in m trials contains p.
// The end points are irrational as a rule, but the test is exact.
//
// The intervals of this package contain nothing unless m ≥ 1 and 0 ≤ k ≤ m.
type Interval func(k, m int, p *big.Rat) bool

// Wald returns the interval r ± z·√(r(1−r)/m) about r = k/m, not clipped to [0, 1].
func Wald(z *big.Rat) (Interval, error) {
	return normalInterval(z, func(k, m int, _ *big.Rat) *big.Rat { return big.NewRat(int64(k), int64(m)) })
}

// Wilson returns the interval of every p with |k/m − p| ≤ z·√(p(1−p)/m).
func Wilson(z *big.Rat) (Interval, error) {
	return normalInterval(z, func(_, _ int, p *big.Rat) *big.Rat { return p })
}

// normalInterval tests (k − m·p)² ≤ z²·m·r·(1−r), where rate gives r.
func normalInterval(z *big.Rat, rate func(k, m int, p *big.Rat) *big.Rat) (Interval, error) {
	if z == nil || z.Sign() < 0 {
		return nil, errors.New("the normal quantile z must be a number that is not negative")
	}
	zNum, zDen := arith.Parts(z)
	return func(k, m int, p *big.Rat) bool {
		if !validTrials(k, m, p) {
			return false
		}
		a, b := arith.Parts(rate(k, m, p))
		num, den := arith.Parts(p)
		gap := arith.Cross(arith.Int(k), den, arith.Int(m), num)
		allowed := arith.Product(zNum, zNum, den, den, arith.Int(m), a, b.Minus(a))
		return arith.Product(gap, zDen, b).Squared().Cmp(allowed) <= 0
	}, nil
}

// ClopperPearson returns the interval of every p under which both P(K ≤ k) and
// P(K ≥ k) are at least (1 − level)/2, for K binomial with m trials.
func ClopperPearson(level *big.Rat) (Interval, error) {
	if level == nil || level.Sign() <= 0 || level.Cmp(arith.Rat(1)) >= 0 {
		return nil, errors.New("the confidence level must lie strictly between 0 and 1")
	}
	least := arith.Mul(arith.Sub(arith.Rat(1), level), big.NewRat(1, 2)) // in each tail
	roughLeast, _ := least.Float64()
	return func(k, m int, p *big.Rat) bool {
		if !validTrials(k, m, p) || !isProbability(p) {
			return false
		}
		a, den := arith.Parts(p)
		c := den.Minus(a)
		// The tail that reaches across the mean holds a median, so only the other can be too small.
		switch arith.Int(k).Times(den).Cmp(arith.Int(m).Times(a)) {
		case 0:
			return true
		case 1:
			k, a, c = m-k, c, a
		}
		if c == arith.Zero {
			return false
		}
		// Integers need only decide where the proven error of float64 leaves a doubt. That makes the
		// coverage at m = 2,000 some 300 times as fast.
		odds, _ := arith.Frac(a, c).Float64()
		if rough := arith.RoughTail(m, k, odds); math.Abs(rough-roughLeast) > roughLeast*float64(m)*0x1p-46+0x1p-300 {
			return rough > roughLeast
		}
		return binomialProbability(m, a, c, func(j int) bool { return j <= k }).Cmp(least) >= 0
	}, nil
}

// binomialProbability returns the probability that a count of successes in m trials, at odds of a to c, is in a set.
func binomialProbability(m int, a, c arith.Integer, in func(k int) bool) *big.Rat {
	var total arith.Integer
	for k, term := range arith.BinomialTerms(m, a, c) {
		if in(k) {
			total = total.Plus(term)
		}
	}
	return arith.Frac(total, a.Plus(c).Pow(m))
}

// maxCoverageBits limits the length of a coverage's denominator.
const maxCoverageBits = 1 << 18

// Coverage returns the probability that the interval contains p, when each of m
// independent trials is an error with probability p. It refuses if m times the
// length of p's denominator exceeds 2¹⁸ bits.
func Coverage(interval Interval, m int, p *big.Rat) (*big.Rat, error) {
	switch {
	case interval == nil:
		return nil, errors.New("no interval given")
	case m < 1:
		return nil, fmt.Errorf("coverage needs at least 1 trial, not %d", m)
	case p == nil || !isProbability(p):
		return nil, errors.New("the error rate p must lie between 0 and 1")
	}
	if most := maxCoverageBits / p.Denom().BitLen(); m > most {
		return nil, fmt.Errorf("coverage at this p is limited to %d trials, not %d", most, m)
	}
	num, den := arith.Parts(p)
	return binomialProbability(m, num, den.Minus(num), func(k int) bool { return interval(k, m, p) }), nil
}

func validTrials(k, m int, p *big.Rat) bool { return p != nil && m >= 1 && 0 <= k && k <= m }

func isProbability(p *big.Rat) bool { return p.Sign() >= 0 && p.Num().Cmp(p.Denom()) <= 0 }
