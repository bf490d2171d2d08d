package regression

import (
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// powers returns the coefficients of 1, x, …, x^degree of the polynomial that has
// c's values at the nodes and the shortest slopes. On calendar years these cancel
// to dozens of digits, so this one small problem is solved in long floats.
func (c Curve) powers(X linalg.Rows, y []float64) []*big.Float {
	degree, prec := c.degree, c.precision(c.degree)
	long := func(v float64) *big.Float { return new(big.Float).SetPrec(prec).SetFloat64(v) }
	product := long(0)
	dot := func(a, b []*big.Float) *big.Float {
		sum := long(0)
		for k := range degree {
			sum.Add(sum, product.Mul(a[k], b[k]))
		}
		return sum
	}
	addScaled := func(dst []*big.Float, by *big.Float, v []*big.Float) {
		for k := range dst {
			dst[k].Add(dst[k], product.Mul(by, v[k]))
		}
	}
	lengthen := func(e linalg.Expansion) *big.Float {
		sum := long(0)
		for _, term := range e {
			sum.Add(sum, long(term))
		}
		return sum
	}
	level, weights := c.refined(c.expand(X), y)
	// equation returns z, z², …, z^degree and the curve's value at z.
	equation := func(z float64) []*big.Float {
		row, power := make([]*big.Float, degree+1), long(1)
		for k := range degree {
			power = long(0).Mul(power, long(z))
			row[k] = power
		}
		value, phi := lengthen(level), long(1)
		for k, w := range weights {
			phi.Mul(phi, product.Sub(long(z), long(c.nodes[k]))).Mul(phi, long(c.scales[k]))
			value.Add(value, product.Mul(phi, lengthen(w)))
		}
		row[degree] = value
		return row
	}

	// Taking the first equation from the others removes the intercept. Once they
	// are orthogonal, the shortest solution meets each by a step along it.
	first, slopes := equation(c.nodes[0]), make([]*big.Float, degree)
	for k := range slopes {
		slopes[k] = long(0)
	}
	var rows [][]*big.Float
	for _, z := range c.nodes[1:] {
		row := equation(z)
		addScaled(row, long(-1), first)
		for _, earlier := range rows {
			along := dot(row, earlier)
			addScaled(row, along.Neg(along.Quo(along, dot(earlier, earlier))), earlier)
		}
		rows = append(rows, row)
		addScaled(slopes, long(0).Quo(row[degree], dot(row, row)), row)
	}
	intercept := long(0).Sub(first[degree], dot(slopes, first))
	return append([]*big.Float{intercept}, slopes...)
}

// precision is enough bits for powers: each degree can cost the ratio of the
// largest node to the smallest gap, once in solving and once in evaluating.
func (b newton) precision(degree int) uint {
	nodes := slices.Sorted(slices.Values(b.nodes))
	top, gap := max(1, -nodes[0], nodes[len(nodes)-1]), 1.0
	for k, z := range nodes[1:] {
		gap = min(gap, z-nodes[k])
	}
	return uint(128 + 2*degree*(math.Ilogb(top)-math.Ilogb(gap)+2))
}

// horner evaluates a polynomial at x, in its coefficients' precision.
func horner(powers []*big.Float, x float64) *big.Float {
	sum, at := new(big.Float).SetPrec(powers[0].Prec()), big.NewFloat(x)
	for _, coefficient := range slices.Backward(powers) {
		sum.Mul(sum, at).Add(sum, coefficient)
	}
	return sum
}
