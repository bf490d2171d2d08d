package estimators

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

// covariance is Σ = scatter/df, with the means to project onto its null space.
// Its vectors list the basis's features first, and then the rest.
type covariance struct {
	span
	df    float64
	order []int // the features, in that order

	t, absT         coupling // each dependent feature's t
	lifts, absLifts coupling // (UᵀU)⁻¹t
	doubts          coupling // bounds on the errors of t
}

// newCovariance pools the scatter of some classes.
func newCovariance(classes ...moments) *covariance {
	var v covariance
	noise := make([]float64, len(classes[0].root))
	roots := make([][][]float64, len(classes))
	for c, m := range classes {
		roots[c] = m.root
		floats.Add(noise, m.noise())
		v.df += m.n - 1
	}
	a, _ := stack(len(noise), roots...)
	v.span = newSpan(a, noise)
	v.order = slices.Clone(v.basis)
	if v.rest == nil {
		return &v
	}
	rank, inverse := len(v.basis), v.r.inverse()
	for _, row := range inverse { // into the lengths of its prefixes
		prefix := 0.0
		for k, value := range row {
			prefix = math.Hypot(prefix, value)
			row[k] = prefix
		}
	}
	fresh := func() coupling { return coupling{len(v.rest), rank, make([]float64, len(v.rest)*rank)} }
	v.t, v.lifts, v.doubts = fresh(), fresh(), fresh()
	for i, d := range v.rest {
		v.order = append(v.order, d.column)
		copy(v.t.row(i), d.t)
		copy(v.lifts.row(i), d.t)
		v.u.solveGram(v.lifts.row(i))
		for k := range d.t {
			v.doubts.row(i)[k] = d.noise * inverse[k][len(d.t)-1]
		}
	}
	v.absT, v.absLifts = v.t.abs(), v.lifts.abs()
	return &v
}

// project turns off, which is zero on the basis, into its part orthogonal to the
// span. It carries the slack through the same steps, together with that which
// comes from the doubt about each t.
func (v *covariance) project(off, slack, scratch []float64) {
	v.lifts.up(-1, off, off)
	v.t.down(1, off, off)
	for k, value := range off {
		scratch[k] = math.Abs(value)
	}
	v.doubts.up(1, scratch, slack)
	v.doubts.down(1, scratch, slack)
	v.absT.down(1, slack, slack)
	v.absLifts.up(1, slack, slack)
	v.absT.down(1, slack, slack)
}

// coupling is a matrix C with a row for each dependent feature and a column for each of the basis.
type coupling struct {
	rest, rank int
	data       []float64
}

func (c coupling) row(i int) []float64 { return c.data[i*c.rank : (i+1)*c.rank] }

func (c coupling) abs() coupling {
	c.data = slices.Clone(c.data)
	for i, v := range c.data {
		c.data[i] = math.Abs(v)
	}
	return c
}

// down adds to dst's dependent entries by·C times x's basis entries.
func (c coupling) down(by float64, x, dst []float64) {
	blas64.Implementation().Dgemv(blas.NoTrans, c.rest, c.rank, by, c.data, max(1, c.rank), x, 1, 1, dst[c.rank:], 1)
}

// up adds to dst's basis entries by·Cᵀ times x's dependent entries.
func (c coupling) up(by float64, x, dst []float64) {
	blas64.Implementation().Dgemv(blas.Trans, c.rest, c.rank, by, c.data, max(1, c.rank), x[c.rank:], 1, 1, dst, 1)
}
