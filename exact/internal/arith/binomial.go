package arith

import "iter"

// BinomialTerms yields k and C(n,k)·aᵏ·cⁿ⁻ᵏ for k = 0..n, given a, c ≥ 0.
func BinomialTerms(n int, a, c Integer) iter.Seq2[int, Integer] {
	return func(yield func(int, Integer) bool) {
		for k, term := 0, c.Pow(n); yield(k, term) && k < n; k++ {
			if c != Zero {
				term = term.Times(a.Times(Int(n - k))).Over(c.Times(Int(k + 1)))
			} else if k+1 == n {
				term = a.Pow(n)
			}
		}
	}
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
