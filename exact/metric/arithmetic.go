package metric

import "math/big"

// Sums and products of floats are held in big.Floats of unlimited precision, which never
// round and, unlike big.Rats, need no greatest common divisor. Only a quotient is a big.Rat.

func zero() *big.Float               { return new(big.Float).SetPrec(big.MaxPrec) }
func number(x float64) *big.Float    { return zero().SetFloat64(x) }
func add(a, b *big.Float) *big.Float { return zero().Add(a, b) }
func sub(a, b *big.Float) *big.Float { return zero().Sub(a, b) }
func mul(a, b *big.Float) *big.Float { return zero().Mul(a, b) }
func square(a *big.Float) *big.Float { return mul(a, a) }

func rat(a *big.Float) *big.Rat {
	r, _ := a.Rat(nil)
	return r
}

// weightedSum returns Σ weight·term over the rows that have weight.
func weightedSum(rows []row, term func(row) *big.Float) *big.Float {
	sum := zero()
	for _, r := range rows {
		if r.weight > 0 {
			sum.Add(sum, mul(number(r.weight), term(r)))
		}
	}
	return sum
}

func totalWeight(rows []row) *big.Float {
	sum, weight := zero(), zero()
	for _, r := range rows {
		sum.Add(sum, weight.SetFloat64(r.weight))
	}
	return sum
}

// ratio returns a/b, which is undefined if b is 0.
func ratio(a, b *big.Float) Value {
	if b.Sign() == 0 {
		return undefined
	}
	r := rat(a)
	r.Quo(r, rat(b))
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
	const bits = 64
	radicand := new(big.Int).Mul(v.Low.Num(), v.Low.Denom())
	radicand.Lsh(radicand, 2*bits)
	den := new(big.Int).Lsh(v.Low.Denom(), bits)
	floor := new(big.Int).Sqrt(radicand)
	low := new(big.Rat).SetFrac(floor, den)
	if new(big.Int).Mul(floor, floor).Cmp(radicand) == 0 {
		return Value{Low: low, High: low}
	}
	return Value{Low: low, High: new(big.Rat).SetFrac(floor.Add(floor, big.NewInt(1)), den)}
}
