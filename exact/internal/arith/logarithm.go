package arith

import "math/big"

// PlusLog returns q + log r, for r > 0, with the right sign and a relative error
// below 2⁻⁶⁰. The logarithm of a rational other than 1 is irrational, so the sum is
// zero only if q = 0 and r = 1, and otherwise enough digits will settle it.
func PlusLog(q, r *big.Rat) *big.Float {
	if r.Num().Cmp(r.Denom()) == 0 {
		return new(big.Float).SetPrec(64).SetRat(q)
	}
	// r = 2ᵉ·a/b, with a/b between 1/2 and 2.
	e := r.Num().BitLen() - r.Denom().BitLen()
	a := new(big.Int).Lsh(r.Num(), uint(max(-e, 0)))
	b := new(big.Int).Lsh(r.Denom(), uint(max(e, 0)))
	for bits := 128; ; bits *= 2 {
		sum := new(big.Int).Lsh(q.Num(), uint(bits))
		sum.Quo(sum, q.Denom())
		sum.Add(sum, fixedLog(a, b, bits))
		sum.Add(sum, Product(Int(e), fixedLog(Int(2), Int(1), bits)))
		slack := Product(Int(max(e, -e)+2), Int(4*bits))
		if sum.BitLen() > slack.BitLen()+61 {
			z := new(big.Float).SetInt(sum)
			return z.SetMantExp(z, -bits)
		}
	}
}

// fixedLog returns 2^bits·log(a/b) to within 4·bits, for a/b in [1/2, 2]. It sums
// 2·(t + t³/3 + t⁵/5 + …) at t = (a−b)/(a+b). As |t| ≤ 1/3 there are at most
// bits/3 + 1 terms, and rounding costs each of them, and the tail, less than 4.
func fixedLog(a, b *big.Int, bits int) *big.Int {
	var power, square, term, sum big.Int
	power.Lsh(power.Abs(power.Sub(a, b)), uint(bits))
	power.Quo(&power, term.Add(a, b))
	square.Rsh(square.Mul(&power, &power), uint(bits))
	for odd := 1; power.Sign() > 0; odd += 2 {
		sum.Add(&sum, term.Quo(&power, Int(odd)))
		power.Rsh(term.Mul(&power, &square), uint(bits))
	}
	return Product(&sum, Int(2*a.Cmp(b)))
}
