package arith

import (
	"math/big"
	"slices"
)

// Rat returns k as a fraction.
func Rat(k int) *big.Rat { return big.NewRat(int64(k), 1) }

// Frac returns num over the product of dens.
func Frac(num Integer, dens ...Integer) *big.Rat {
	return new(big.Rat).SetFrac(num.Big(), Product(dens...).Big())
}

// Fracs returns each numerator over den.
func Fracs(nums []Integer, den Integer) []*big.Rat {
	return Map(nums, func(num Integer) *big.Rat { return Frac(num, den) })
}

// lowestTerms returns num/den, which have no common factor.
func lowestTerms(num, den Integer) *big.Rat {
	r := new(big.Rat).SetInt(num.Big())
	r.Denom().Set(den.Big())
	return r
}

// Parts returns the numerator and the denominator.
func Parts(r *big.Rat) (num, den Integer) {
	if r.IsInt() {
		return Wrap(r.Num()), One
	}
	return Wrap(r.Num()), Wrap(r.Denom())
}

// Add returns a + b.
func Add(a, b *big.Rat) *big.Rat { return new(big.Rat).Add(a, b) }

// Sub returns a − b.
func Sub(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }

// Mul returns a·b.
func Mul(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }

// Quo returns a/b.
func Quo(a, b *big.Rat) *big.Rat { return new(big.Rat).Quo(a, b) }

// Exponent returns an e for which |r| lies between 2ᵉ⁻¹ and 2ᵉ⁺¹, unless r is 0.
func Exponent(r *big.Rat) int { return r.Num().BitLen() - r.Denom().BitLen() }

// PowerOfTwo returns 2ᵉ.
func PowerOfTwo(e int) *big.Rat { return Frac(Int(2).Pow(max(e, 0)), Int(2).Pow(max(-e, 0))) }

// Cmp is [big.Rat.Cmp], without its allocations when the denominators are equal.
func Cmp(a, b *big.Rat) int {
	if a.IsInt() && b.IsInt() || a.Denom().Cmp(b.Denom()) == 0 {
		return a.Num().Cmp(b.Num())
	}
	return a.Cmp(b)
}

// CmpVectors orders vectors by their first difference.
func CmpVectors(a, b []*big.Rat) int { return slices.CompareFunc(a, b, Cmp) }

// CommonDenominator writes values over their least common denominator.
func CommonDenominator(values []*big.Rat) (nums []Integer, common Integer) {
	nums, common = make([]Integer, len(values), len(values)+1), One // callers often append the denominator
	for _, v := range values {
		_, den := Parts(v)
		common = LCM(common, den)
	}
	for i, v := range values {
		num, den := Parts(v)
		nums[i] = num.Times(common.Over(den))
	}
	return nums, common
}

// Cancel divides a and b > 0 by their greatest common divisor.
func Cancel(a, b Integer) (_, _, divisor Integer) {
	divisor = GCD(a, b)
	return a.Over(divisor), b.Over(divisor), divisor
}

// Transpose returns the columns of one or more rows.
func Transpose(rows [][]*big.Rat) (columns [][]*big.Rat) {
	for j := range rows[0] {
		columns = append(columns, Map(rows, func(row []*big.Rat) *big.Rat { return row[j] }))
	}
	return columns
}

// Map returns f of each value.
func Map[T, U any](values []T, f func(T) U) []U {
	results := make([]U, len(values))
	for i, v := range values {
		results[i] = f(v)
	}
	return results
}
