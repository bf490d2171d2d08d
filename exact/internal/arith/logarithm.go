package arith

import "math/big"

// PlusLog returns q + log r, for r > 0, with the right sign and a relative error
// below 2⁻⁶⁰. The logarithm of a rational other than 1 is irrational, so the sum is
// zero only if q = 0 and r = 1, and otherwise enough digits will settle it.
func PlusLog(q, r *big.Rat) *big.Float {
	if Cmp(r, Rat(1)) == 0 {
		return new(big.Float).SetPrec(64).SetRat(q)
	}
	e := Exponent(r)
	a, b := Parts(Mul(r, PowerOfTwo(-e)))
	num, den := Parts(q)
	for bits := 128; ; bits *= 2 {
		unit := Int(2).Pow(bits)
		sum := num.Times(unit).Over(den).Plus(fixedLog(a, b, bits))
		sum.AddProduct(Int(e), fixedLog(Int(2), One, bits))
		if slack := Int((max(e, -e) + 2) * 4 * bits); sum.BitLen() > slack.BitLen()+61 {
			z := new(big.Float).SetInt(sum.Big())
			return z.SetMantExp(z, -bits)
		}
	}
}

// fixedLog returns 2^bits·log(a/b) to within 4·bits, for a/b in [1/2, 2]. It sums
// 2·(t + t³/3 + t⁵/5 + …) at t = (a−b)/(a+b). As |t| ≤ 1/3 there are at most
// bits/3 + 1 terms, and rounding costs each of them, and the tail, less than 4.
func fixedLog(a, b Integer, bits int) Integer {
	var power, square, term, sum big.Int
	power.Lsh(power.Abs(a.Minus(b).Big()), uint(bits))
	power.Quo(&power, a.Plus(b).Big())
	square.Rsh(square.Mul(&power, &power), uint(bits))
	for odd := 1; power.Sign() > 0; odd += 2 {
		sum.Add(&sum, term.Quo(&power, Int(odd).Big()))
		power.Rsh(term.Mul(&power, &square), uint(bits))
	}
	return Wrap(&sum).Times(Int(2 * a.Cmp(b)))
}
