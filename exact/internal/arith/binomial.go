package arith

import (
	"iter"
	"math/big"
)

// BinomialTerms yields k and C(n,k)·aᵏ·cⁿ⁻ᵏ for k = 0..n, given a, c ≥ 0.
// The term is reused from one step to the next.
func BinomialTerms(n int, a, c *big.Int) iter.Seq2[int, *big.Int] {
	return func(yield func(int, *big.Int) bool) {
		var factor, product, rest big.Int
		term := Pow(c, n)
		for k := 0; yield(k, term) && k < n; k++ {
			if c.Sign() == 0 {
				if k+1 == n {
					term = Pow(a, n)
				}
				continue
			}
			product.Mul(term, factor.Mul(factor.SetInt64(int64(n-k)), a))
			term.QuoRem(&product, factor.Mul(factor.SetInt64(int64(k+1)), c), &rest)
		}
	}
}

// BinomialTail returns the sum of the terms 0..k of BinomialTerms as num/den,
// unreduced, given c > 0. Binary splitting keeps the operands balanced, which
// beats adding term by term when a and c are long.
func BinomialTail(n, k int, a, c *big.Int) (num, den *big.Int) {
	// Term i+1 is term i times rᵢ = (n−i)·a / ((i+1)·c). Over [lo, hi), p/q is the
	// product of the rᵢ, and t/q the sum of their running products.
	var split func(lo, hi int) (p, q, t *big.Int)
	split = func(lo, hi int) (p, q, t *big.Int) {
		if hi-lo == 1 {
			p = Product(a, Int(n-lo))
			return p, Product(c, Int(hi)), p
		}
		p1, q1, t1 := split(lo, (lo+hi)/2)
		p2, q2, t2 := split((lo+hi)/2, hi)
		t = Product(t1, q2)
		return Product(p1, p2), Product(q1, q2), t.Add(t, Product(p1, t2))
	}
	if k == 0 {
		return Pow(c, n), Int(1)
	}
	_, q, t := split(0, k)
	return Product(Pow(c, n), new(big.Int).Add(q, t)), q
}

// RoughTail returns P(K ≤ k), for a k below the mean of K successes in m trials at the given odds. The terms are
// positive and each takes four roundings more than the last, so the error is below m·2⁻⁴⁸ of the result, plus 2⁻³³⁰.
func RoughTail(m, k int, odds float64) float64 {
	tail, rest := 1.0, 0.0 // in units of P(K = k)
	for j, term := k, 1.0; j > 0 && term > 0x1p-200; j-- {
		term *= float64(j) / (float64(m-j+1) * odds)
		tail += term
	}
	for j, term := k, 1.0; j < m && term > 0x1p-200 && rest < 0x1p400; j++ {
		term *= float64(m-j) * odds / float64(j+1)
		rest += term
	}
	return tail / (tail + rest)
}
