package learn

import (
	"cmp"
	"math"
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A normal is one class of a [Discriminant]. For n rows and v = x − mean, twice its log posterior is, up to a constant
// and terms that vanish with ε,
//
//	−vᵀ·null·v/(c·ε) + rank·log ε − scale·vᵀ·inverse·v/inverseDen + log(n²·scale^rank/c).
type normal struct {
	class   int
	moments [][]arith.Integer // Σ z·zᵀ over its rows z
	*covariance

	// As floats: the logarithm in the last term, the sum of its parts' sizes, and scale/(inverseDen·n²).
	logarithm, size, perInside float64
}

func (c *normal) n() arith.Integer { return c.moments[0][0] }

// approximate sets the floats, once the covariance is set.
func (c *normal) approximate() {
	n, scale := c.n().Float(), c.scale.Float()
	above, below := 2*math.Log(n)+float64(c.rank)*math.Log(scale), math.Log(c.c.Float())
	c.logarithm, c.size, c.perInside = above-below, above+below, scale/c.inverseDen.Float()/(n*n)
}

// A posterior is a class's at one input, whose features are over den. With u = n·den·v, outside is uᵀ·null·u and
// inside is uᵀ·inverse·u.
type posterior struct {
	*normal
	den, outside, inside arith.Integer
}

// at returns the posterior at z, which holds a denominator and then the features.
func (c *normal) at(z []arith.Integer) posterior {
	p, u, sums := posterior{normal: c, den: z[0]}, make([]arith.Integer, 0, 4), c.moments[0]
	for j := 1; j < len(z); j++ {
		u = append(u, arith.Cross(sums[0], z[j], sums[j], p.den))
	}
	for j, v := range u {
		p.inside.AddProduct(v, arith.Dot(u, c.inverse[j]))
		if c.rank < len(u) {
			p.outside.AddProduct(v, arith.Dot(u, c.null[j]))
		}
	}
	return p
}

// compare returns the sign of a − b. Floats settle it unless it is nearly a tie. None takes as many as 32 roundings of
// 2⁻⁵², a logarithm's included, so 2⁻⁴⁰ of the terms' sizes is a safe margin. A NaN leaves it to integers.
func (a posterior) compare(b posterior) int {
	if order := a.compareInfinite(b); order != 0 {
		return order
	}
	insideA, insideB := a.perInside*a.inside.Float(), b.perInside*b.inside.Float()
	gap := a.logarithm - insideA - (b.logarithm - insideB)
	if a.den == arith.One && math.Abs(gap) > 0x1p-40*(a.size+insideA+b.size+insideB) {
		return cmp.Compare(gap, 0)
	}
	return a.minus(b).Sign()
}

// compareInfinite compares the terms in 1/ε, and then those in log ε.
func (a posterior) compareInfinite(b posterior) (order int) {
	if a.outside != arith.Zero || b.outside != arith.Zero {
		order = arith.Product(b.outside, a.n(), a.n(), a.c).Cmp(arith.Product(a.outside, b.n(), b.n(), b.c))
	}
	return cmp.Or(order, cmp.Compare(b.rank, a.rank))
}

// minus returns the limit of a − b, which may be infinite.
func (a posterior) minus(b posterior) *big.Float {
	if order := a.compareInfinite(b); order != 0 {
		return new(big.Float).SetInf(order < 0)
	}
	distance := func(p posterior) *big.Rat {
		return arith.Frac(p.scale.Times(p.inside), p.inverseDen, p.n().Times(p.den).Squared())
	}
	density := func(p posterior) arith.Integer { return p.n().Squared().Times(p.scale.Pow(p.rank)) }
	return arith.PlusLog(arith.Sub(distance(b), distance(a)), arith.Frac(density(a).Times(b.c), density(b), a.c))
}
