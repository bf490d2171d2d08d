package exact

import (
	"fmt"
	"math/big"
	"slices"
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

// Float64 returns the float64 nearest to the middle of f.
func (f Figure) Float64() float64 {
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

func (f Figure) plus(g Figure) Figure {
	if f.Exact() && g.Exact() {
		return exactly(ratAdd(f.Low, g.Low))
	}
	return Figure{ratAdd(f.Low, g.Low), ratAdd(f.High, g.High)}
}

func (f Figure) minus(g Figure) Figure {
	return f.plus(Figure{new(big.Rat).Neg(g.High), new(big.Rat).Neg(g.Low)})
}

func (f Figure) times(r *big.Rat) Figure {
	if f.Exact() {
		return exactly(ratMul(f.Low, r))
	}
	if r.Sign() < 0 {
		f.Low, f.High = f.High, f.Low
	}
	return Figure{ratMul(f.Low, r), ratMul(f.High, r)}
}

func (f Figure) squared() Figure {
	if f.Exact() {
		return exactly(ratMul(f.Low, f.Low))
	}
	ends := []*big.Rat{ratMul(f.Low, f.Low), ratMul(f.High, f.High)}
	slices.SortFunc(ends, compareRats)
	if f.Low.Sign() != f.High.Sign() {
		ends[0] = new(big.Rat)
	}
	return Figure{ends[0], ends[1]}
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
