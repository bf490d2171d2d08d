package simplex

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// An Extreme brackets a polynomial's least or greatest value.
type Extreme struct {
	Weights []*big.Rat // a point, which is called the witness
	Value   *big.Rat   // at the witness
	Bound   *big.Rat   // no point has a value past this
}

// Within reports whether the bound is within gap of the value.
func (e Extreme) Within(gap *big.Rat) bool {
	return new(big.Rat).Abs(arith.Sub(e.Bound, e.Value)).Cmp(gap) <= 0
}

const (
	coefficientBits = 60      // so the sum of two cannot overflow
	finestGap       = 1 << 20 // in units, far above what rounding up can add
	polishWork      = 3e7     // the most steps to spend on a better witness, once the gap is reached
	signWork        = 1e9     // the most steps to spend on the sign alone
)

// A Goal says when a search may stop.
type Goal struct {
	Gap     *big.Rat        // the width of the bracket, above 0
	Work    float64         // the most steps to take, each of about a nanosecond
	Ceiling *big.Rat        // a bound that is known already, or nil
	Spent   func(steps int) // told of the work as it is done
}

// Max returns a bracket no wider than the gap, or the one reached when the work runs out.
// It spends a little more on the witness, and on whether p is ever positive if the bracket leaves that open.
func (p *Polynomial) Max(ctx context.Context, g Goal) (Extreme, error) {
	coefficients := p.bernstein()
	corner, greatest := 0, slices.MaxFunc(coefficients, arith.Cmp)
	for i := range p.K {
		if coefficients[p.corner(i)].Cmp(coefficients[p.corner(corner)]) > 0 {
			corner = i
		}
	}
	if g.Ceiling != nil && g.Ceiling.Cmp(greatest) < 0 {
		greatest = g.Ceiling
	}
	// Heights are measured from the best corner, so if that is the maximum, rounding does not hide it.
	scale := newScale(coefficients, coefficients[p.corner(corner)])
	s := newSearch(p.basis, arith.Map(coefficients, scale.up), corner, g)

	// Some of the gap is kept for making the witness and the bound short.
	slack := arith.Mul(g.Gap, big.NewRat(1, 100))
	goal := max(finestGap, scale.up(arith.Add(scale.origin, g.Gap))/16*15)
	height := s.tighten(ctx, scale.up(greatest), goal)
	left := s.Work
	s.Work = min(left, polishWork)
	height = s.tighten(ctx, height, max(finestGap, goal/1024))
	if zero := scale.down(new(big.Rat)); s.best <= zero && zero < height {
		s.Work = min(left, signWork)
		signKnown := func(bound int64) bool { return bound <= zero || s.best > zero+finestGap }
		height = min(height, s.refine(ctx, s.root, 0, signKnown))
	}
	if err := ctx.Err(); err != nil {
		return Extreme{}, err
	}

	m := Extreme{Bound: scale.value(height)}
	if height > 0 {
		m.Bound = roundUp(m.Bound, slack)
	}
	if m.Bound.Cmp(greatest) > 0 {
		m.Bound = greatest
	}
	m.Weights, m.Value = p.shorten(s.witness, slack, m.Bound)
	// A search of many variables that ran out of work may not have come near the centre.
	equal := slices.Repeat([]*big.Rat{big.NewRat(1, int64(p.K))}, p.K)
	if value := p.At(equal); value.Cmp(m.Value) > 0 {
		m.Weights, m.Value = equal, value
	}
	return m, nil
}

// tighten lowers a bound until it is within goal of the best corner, or the work runs out.
// It searches anew for each narrower gap, so that a search cut short loses little.
func (s *search) tighten(ctx context.Context, bound, goal int64) int64 {
	for bound-s.best > goal {
		gap := goal
		for gap < (bound-s.best)/8 {
			gap *= 4
		}
		bound = min(bound, s.refine(ctx, s.root, 0, func(b int64) bool { return b-s.best <= gap }))
		if bound-s.best > gap {
			break
		}
	}
	return bound
}

// A scale turns values into whole numbers of units above an origin.
type scale struct{ origin, unit *big.Rat }

// newScale takes for its unit a power of two, small enough to leave the values nearly coefficientBits.
func newScale(values []*big.Rat, origin *big.Rat) scale {
	exponent := math.MinInt
	for _, v := range values {
		if distance := arith.Sub(v, origin); distance.Sign() != 0 {
			exponent = max(exponent, arith.Exponent(distance)+1)
		}
	}
	if exponent == math.MinInt {
		exponent = 0
	}
	return scale{origin, arith.PowerOfTwo(exponent - coefficientBits)}
}

// up and down return the height of v, rounded that way. A height past any coefficient's is cut short.
func (s scale) up(v *big.Rat) int64   { return -s.floor(arith.Sub(s.origin, v)) }
func (s scale) down(v *big.Rat) int64 { return s.floor(arith.Sub(v, s.origin)) }

func (s scale) floor(distance *big.Rat) int64 {
	num, den := arith.Parts(arith.Quo(distance, s.unit))
	if units := num.Over(den); units.BitLen() <= coefficientBits+1 {
		return units.Word()
	}
	return int64(distance.Sign()) << (coefficientBits + 1)
}

func (s scale) value(height int64) *big.Rat {
	return arith.Add(s.origin, arith.Mul(s.unit, big.NewRat(height, 1)))
}

// roundUp returns the least decimal at or above v, with just enough places to be within slack of it.
func roundUp(v, slack *big.Rat) *big.Rat {
	places := arith.One
	for arith.Frac(arith.One, places).Cmp(slack) > 0 {
		places = places.Times(arith.Int(10))
	}
	num, den := arith.Parts(v)
	return arith.Frac(num.Times(places).Plus(den).Minus(arith.One).Over(den), places)
}

// shorten returns short fractions near the point, and the value there. It takes the first of some small
// totals that loses no more than slack, keeps the value's sign, and does not give up a value that is the bound.
func (p *Polynomial) shorten(point []float64, slack, bound *big.Rat) ([]*big.Rat, *big.Rat) {
	weights := apportion(point, 1<<40)
	value := p.At(weights)
	least := arith.Sub(value, slack)
	if value.Cmp(bound) == 0 {
		least = value
	}
	for _, total := range []float64{1, 2, 3, 4, 5, 6, 8, 10, 12, 20, 24, 60, 100, 1e3, 1e4, 1e6} {
		short := apportion(point, total)
		if v := p.At(short); v.Cmp(least) >= 0 && v.Sign() >= value.Sign() {
			return short, v
		}
	}
	return weights, value
}

// apportion rounds the point to multiples of 1/total, by the method of largest remainders.
func apportion(point []float64, total float64) []*big.Rat {
	weights, remainders, left := make([]*big.Rat, len(point)), make([]float64, len(point)), total
	for i, v := range point {
		var whole float64
		whole, remainders[i] = math.Modf(v * total)
		weights[i], left = big.NewRat(int64(whole), int64(total)), left-whole
	}
	for ; left > 0; left-- {
		i := slices.Index(remainders, slices.Max(remainders))
		weights[i].Add(weights[i], big.NewRat(1, int64(total)))
		remainders[i] = -1
	}
	return weights
}
