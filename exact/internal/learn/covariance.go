package learn

import "github.com/fitcheck/fitcheck/exact/internal/arith"

// A covariance is the p × p matrix Σ = a/scale, with the leading terms of its inverse and determinant as ε → 0:
//
//	(Σ + εI)⁻¹ = null/(c·ε) + scale·inverse/inverseDen + O(ε)
//	det(Σ + εI) = ε^(p − rank)·(c/scale^rank + O(ε))
//
// The first term projects on the null space of Σ, and the second is its pseudo-inverse.
type covariance struct {
	a, null, inverse, spare [][]arith.Integer
	scale, c, inverseDen    arith.Integer
	rank                    int
}

func newCovariance(p int) *covariance {
	all := arith.Matrix(4*p, p)
	return &covariance{a: all[:p], null: all[p : 2*p], inverse: all[2*p : 3*p], spare: all[3*p:]}
}

// fill sets each entry of a symmetric matrix.
func fill(matrix [][]arith.Integer, entry func(i, j int) arith.Integer) {
	for i := range matrix {
		for j := range i + 1 {
			v := entry(i, j)
			matrix[i][j], matrix[j][i] = v, v
		}
	}
}

// pool sets the covariance to the scatter of some classes about their means, over a divisor.
func (v *covariance) pool(classes []*normal, divisor int64) {
	v.scale = arith.One // the product of the classes' sizes so far
	for _, row := range v.a {
		clear(row)
	}
	for _, class := range classes {
		n, sums := class.moments[0][0], class.moments[0][1:]
		fill(v.a, func(i, j int) arith.Integer {
			negative := arith.Cross(sums[i], sums[j], n, class.moments[i+1][j+1]) // the scatter, times −n
			return arith.Cross(n, v.a[i][j], v.scale, negative)
		})
		v.scale = v.scale.Times(n)
	}
	v.scale = v.scale.Times(arith.Int(divisor))
	v.invert()
}

// invert runs the Faddeev–LeVerrier recurrence, which gives det(a + δI) = Σ c_r·δ^(p−r) and
// adj(a + δI) = Σ B_r·δ^(p−1−r) in integers: c_0 = 1, B_0 = I, c_r = tr(a·B_(r−1))/r, B_r = c_r·I − a·B_(r−1).
// As a is semidefinite, its rank is the last r with c_r ≠ 0. Dividing one series by the other gives null = B_r, and
// the pseudo-inverse of a as (c_r·B_(r−1) − c_(r−1)·B_r)/c_r². At full rank B_r is 0.
func (v *covariance) invert() {
	b, before, next := v.null, v.inverse, v.spare
	c, cBefore := arith.One, arith.Zero
	for i := range b {
		clear(b[i])
		clear(before[i])
		b[i][i] = arith.One
	}
	for v.rank = 0; v.rank < len(v.a); v.rank++ {
		fill(next, func(i, j int) arith.Integer { return arith.Zero.Minus(arith.Dot(v.a[i], b[j])) })
		var trace arith.Integer
		for i, row := range next {
			trace = trace.Minus(row[i])
		}
		if trace == arith.Zero {
			break
		}
		c, cBefore = trace.Over(arith.Int(v.rank+1)), c
		for i, row := range next {
			row[i] = row[i].Plus(c)
		}
		before, b, next = b, next, before
	}
	v.null, v.inverse, v.spare, v.c, v.inverseDen = b, before, next, c, c
	if v.rank < len(v.a) {
		fill(before, func(i, j int) arith.Integer { return arith.Cross(c, before[i][j], cBefore, b[i][j]) })
		v.inverseDen = c.Squared()
	}
}
