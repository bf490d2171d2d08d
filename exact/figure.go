package exact

import (
	"fmt"
	"math"
	"math/big"
)

// A Figure is a number known to lie in [Low, High]. Nearly always the two are equal, and the figure is exact.
// They are proven bounds where the fraction would be longer than [Limits.Bits].
type Figure struct{ Low, High *big.Rat }

func exactly(r *big.Rat) Figure { return Figure{r, r} }

// Exact reports whether f is a single fraction.
func (f Figure) Exact() bool { return f.Low != nil && compareRats(f.Low, f.High) == 0 }

// Rat returns the fraction, or nil if f is only bounded.
func (f Figure) Rat() *big.Rat {
	if f.Exact() {
		return f.Low
	}
	return nil
}

// Float64 returns the float64 nearest to the middle of f, or NaN if f is unset.
func (f Figure) Float64() float64 {
	if f.Low == nil {
		return math.NaN()
	}
	middle := f.Low
	if !f.Exact() {
		middle = ratQuo(ratAdd(f.Low, f.High), ratInt(2))
	}
	value, _ := middle.Float64()
	return value
}

// String returns the fraction, such as "3/8", or the bounds as "[low, high]".
func (f Figure) String() string {
	switch {
	case f.Low == nil:
		return "<nil>"
	case f.Exact():
		return f.Low.RatString()
	}
	return fmt.Sprintf("[%s, %s]", f.Low.RatString(), f.High.RatString())
}

// ends returns the figure whose ends are op of those of f and g.
func ends(op func(a, b *big.Rat) *big.Rat, f, g Figure) Figure {
	if f.Exact() && g.Exact() {
		return exactly(op(f.Low, g.Low))
	}
	return Figure{op(f.Low, g.Low), op(f.High, g.High)}
}

func (f Figure) plus(g Figure) Figure  { return ends(addLong, f, g) }
func (f Figure) minus(g Figure) Figure { return f.plus(g.times(ratInt(-1))) }

func (f Figure) times(r *big.Rat) Figure {
	if r.Sign() < 0 {
		f.Low, f.High = f.High, f.Low
	}
	return ends(mulLong, f, exactly(r))
}

func (f Figure) squared() Figure {
	g := ends(mulLong, f, f)
	if compareRats(g.Low, g.High) > 0 {
		g.Low, g.High = g.High, g.Low
	}
	if f.Low.Sign() != f.High.Sign() {
		g.Low = new(big.Rat)
	}
	return g
}

// A gcd takes time as the length of its shorter operand times that of the longer, and big.Rat takes one of a result's
// whole numerator and denominator. addLong and mulLong take gcds of the parts (Knuth, TAOCP 4.5.1), which is much
// quicker when one fraction is short.

func addLong(a, b *big.Rat) *big.Rat {
	aDen, bDen, shared := cancel(a.Denom(), b.Denom())
	num := intProduct(a.Num(), bDen)
	num, shared, _ = cancel(num.Add(num, intProduct(b.Num(), aDen)), shared)
	return lowestTerms(num, intProduct(aDen, bDen, shared))
}

func mulLong(a, b *big.Rat) *big.Rat {
	if a == b {
		return lowestTerms(intPower(a.Num(), 2), intPower(a.Denom(), 2))
	}
	aNum, bDen, _ := cancel(a.Num(), b.Denom())
	bNum, aDen, _ := cancel(b.Num(), a.Denom())
	return lowestTerms(intProduct(aNum, bNum), intProduct(aDen, bDen))
}

// cancel divides a and b > 0 by their greatest common divisor.
func cancel(a, b *big.Int) (_, _, divisor *big.Int) {
	divisor = new(big.Int).GCD(nil, nil, a, b)
	return new(big.Int).Quo(a, divisor), new(big.Int).Quo(b, divisor), divisor
}

// lowestTerms returns num/den, which have no common factor.
func lowestTerms(num, den *big.Int) *big.Rat {
	r := ratInt(1)
	r.Num().Set(num)
	r.Denom().Set(den)
	return r
}

// varianceOf returns E[v²] − E[v]², given E[v] and E[v²].
func varianceOf(first, second Figure) Figure { return second.minus(first.squared()).nonNegative() }

// nonNegative tightens the bounds of a figure that cannot be below zero.
func (f Figure) nonNegative() Figure {
	if f.Low.Sign() < 0 {
		f.Low = new(big.Rat)
	}
	return f
}

// widened bounds E[v], given f = E[u] and that u is always within slack of v. A nil slack is 0.
func (f Figure) widened(slack *big.Rat) Figure {
	if slack == nil {
		return f
	}
	return Figure{ratSub(f.Low, slack), ratAdd(f.High, slack)}
}

// widenedSquare bounds E[v²], given f = E[u²] and that u is always within slack of v. By the triangle inequality the
// roots differ by at most slack, so the squares differ by at most slack·(2·√f + slack). It serves for variances too.
func (f Figure) widenedSquare(slack *big.Rat) Figure {
	if slack == nil {
		return f.nonNegative()
	}
	exponent := (f.High.Num().BitLen()-f.High.Denom().BitLen())/2 + 2 // 2^exponent ≥ 2·√f
	twiceRoot, _ := new(big.Float).SetMantExp(big.NewFloat(1), exponent).Rat(nil)
	return f.widened(ratMul(slack, ratAdd(twiceRoot, slack))).nonNegative()
}
