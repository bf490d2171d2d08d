package metric

import (
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// Sums and products of floats are held in big.Floats of unlimited precision, which never
// round and, unlike big.Rats, need no greatest common divisor. Only a quotient is a big.Rat.

func zero() *big.Float               { return new(big.Float).SetPrec(big.MaxPrec) }
func number(x float64) *big.Float    { return zero().SetFloat64(x) }
func add(a, b *big.Float) *big.Float { return zero().Add(a, b) }
func sub(a, b *big.Float) *big.Float { return zero().Sub(a, b) }
func mul(a, b *big.Float) *big.Float { return zero().Mul(a, b) }
func abs(a *big.Float) *big.Float    { return zero().Abs(a) }
func square(a *big.Float) *big.Float { return mul(a, a) }

func rat(a *big.Float) *big.Rat {
	r, _ := a.Rat(nil)
	return r
}

// sum returns Σ term(item).
func sum[T any](items []T, term func(T) *big.Float) *big.Float {
	total := zero()
	for _, item := range items {
		total.Add(total, term(item))
	}
	return total
}

// weightedSum returns Σ weight·term(row).
func weightedSum(rows []row, term func(row) *big.Float) *big.Float {
	return sum(rows, func(r row) *big.Float { return mul(number(r.weight), term(r)) })
}

func totalWeight(rows []row) *big.Float {
	weight := zero()
	return sum(rows, func(r row) *big.Float { return weight.SetFloat64(r.weight) })
}

// ratio returns a/b, which is undefined if b is 0.
func ratio(a, b *big.Float) Value {
	if b.Sign() == 0 {
		return undefined
	}
	r := arith.Quo(rat(a), rat(b))
	return Value{Low: r, High: r}
}

// between returns the bracket from low/b to high/b, for b > 0.
func between(low, high, b *big.Float) Value {
	return Value{Low: ratio(low, b).Low, High: ratio(high, b).Low}
}

// A fraction is num/den, with den > 0.
type fraction struct{ num, den *big.Float }

// maxExactTerms limits the terms of an exact sum, whose denominator grows with each.
const maxExactTerms = 256

// sumOver returns the sum of the terms, divided by a divisor that is not negative.
func sumOver(terms []fraction, divisor *big.Float) Value {
	if len(terms) <= maxExactTerms {
		num, den := zero(), number(1)
		for _, t := range terms {
			num, den = add(mul(num, t.den), mul(t.num, den)), mul(den, t.den)
		}
		return ratio(num, mul(den, divisor))
	}
	low, high := zero(), zero()
	down := new(big.Float).SetPrec(128).SetMode(big.ToNegativeInf)
	up := new(big.Float).SetPrec(128).SetMode(big.ToPositiveInf)
	for _, t := range terms {
		low.Add(low, down.Quo(t.num, t.den))
		high.Add(high, up.Quo(t.num, t.den))
	}
	return between(low, high, divisor)
}

// root returns the square root of a fraction that is not negative, as √(a·b)/b for a/b.
func root(v Value) Value {
	a, b := arith.Parts(v.Low)
	scale := arith.Int(2).Pow(64)
	radicand := arith.Product(a, b, scale, scale)
	floor := arith.Wrap(new(big.Int).Sqrt(radicand.Big()))
	ceiling := floor.Plus(arith.Int(radicand.Cmp(floor.Squared())))
	return Value{Low: arith.Frac(floor, b, scale), High: arith.Frac(ceiling, b, scale)}
}
