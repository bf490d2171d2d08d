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

// times multiplies by r ≥ 0.
func (f Figure) times(r *big.Rat) Figure {
	if f.Exact() {
		return exactly(ratMul(f.Low, r))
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
