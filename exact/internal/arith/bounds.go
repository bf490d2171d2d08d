package arith

import (
	"math"
	"math/big"
)

// Bounds hold a number that lies in [Low, High]. The zero value holds no number.
type Bounds struct{ Low, High *big.Rat }

// Exactly returns the bounds that hold r alone.
func Exactly(r *big.Rat) Bounds { return Bounds{r, r} }

// Exact reports whether f is a single fraction.
func (f Bounds) Exact() bool { return f.Low != nil && Cmp(f.Low, f.High) == 0 }

// Rat returns the fraction, or nil if f is only bounded.
func (f Bounds) Rat() *big.Rat {
	if f.Exact() {
		return f.Low
	}
	return nil
}

// Float64 returns the float64 nearest to the middle of f, or NaN if f is unset.
func (f Bounds) Float64() float64 {
	if f.Low == nil {
		return math.NaN()
	}
	middle := f.Rat()
	if middle == nil {
		middle = Quo(Add(f.Low, f.High), Rat(2))
	}
	value, _ := middle.Float64()
	return value
}

// String returns the fraction, such as "3/8", or the bounds as "[low, high]".
func (f Bounds) String() string {
	switch {
	case f.Low == nil:
		return "<nil>"
	case f.Exact():
		return f.Low.RatString()
	}
	return "[" + f.Low.RatString() + ", " + f.High.RatString() + "]"
}

// ends returns the bounds whose ends are op of those of f and g.
func ends(op func(a, b *big.Rat) *big.Rat, f, g Bounds) Bounds {
	if f.Exact() && g.Exact() {
		return Exactly(op(f.Low, g.Low))
	}
	return Bounds{op(f.Low, g.Low), op(f.High, g.High)}
}

// Plus bounds the sum.
func (f Bounds) Plus(g Bounds) Bounds { return ends(addLong, f, g) }

// Minus bounds the difference.
func (f Bounds) Minus(g Bounds) Bounds { return f.Plus(g.Times(Rat(-1))) }

// Times bounds the product.
func (f Bounds) Times(r *big.Rat) Bounds {
	if r.Sign() < 0 {
		f.Low, f.High = f.High, f.Low
	}
	return ends(mulLong, f, Exactly(r))
}

// Squared bounds the square.
func (f Bounds) Squared() Bounds {
	g := ends(mulLong, f, f)
	if Cmp(g.Low, g.High) > 0 {
		g.Low, g.High = g.High, g.Low
	}
	if f.Low.Sign() != f.High.Sign() {
		g.Low = new(big.Rat)
	}
	return g
}

// A gcd takes time as the length of its shorter operand times that of the longer, and big.Rat takes one of a result's
// whole numerator and denominator. addLong and mulLong take gcds of the parts (Knuth, TAOCP 4.5.1), which is much
// quicker when one fraction is short. Studies whose figures have 10⁵ bits take a half to a quarter of the time.

func addLong(a, b *big.Rat) *big.Rat {
	aNum, aDen := Parts(a)
	bNum, bDen := Parts(b)
	aDen, bDen, shared := Cancel(aDen, bDen)
	num, shared, _ := Cancel(aNum.Times(bDen).Plus(bNum.Times(aDen)), shared)
	return lowestTerms(num, Product(aDen, bDen, shared))
}

func mulLong(a, b *big.Rat) *big.Rat {
	aNum, aDen := Parts(a)
	bNum, bDen := Parts(b)
	if a != b {
		aNum, bDen, _ = Cancel(aNum, bDen)
		bNum, aDen, _ = Cancel(bNum, aDen)
	}
	return lowestTerms(aNum.Times(bNum), aDen.Times(bDen))
}

// Variance returns E[v²] − E[v]², given E[v] and E[v²].
func Variance(first, second Bounds) Bounds { return second.Minus(first.Squared()).NonNegative() }

// NonNegative tightens the bounds of a figure that cannot be below zero.
func (f Bounds) NonNegative() Bounds {
	if f.Low.Sign() < 0 {
		f.Low = new(big.Rat)
	}
	return f
}

// Widened bounds E[v], given f = E[u] and that u is always within slack of v. A nil slack is 0.
func (f Bounds) Widened(slack *big.Rat) Bounds {
	if slack == nil {
		return f
	}
	return Bounds{Sub(f.Low, slack), Add(f.High, slack)}
}

// WidenedSquare bounds E[v²], given f = E[u²] and that u is always within slack of v. By the triangle inequality the
// roots differ by at most slack, so the squares differ by at most slack·(2·√f + slack). It serves for variances too.
func (f Bounds) WidenedSquare(slack *big.Rat) Bounds {
	if slack == nil {
		return f.NonNegative()
	}
	twiceRoot := PowerOfTwo(Exponent(f.High)/2 + 2) // at least 2·√f
	return f.Widened(Mul(slack, Add(twiceRoot, slack))).NonNegative()
}
