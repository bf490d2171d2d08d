package discriminant

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// covariance is Σ = scatter/df, with the means to project onto its null space.
// Its vectors list the basis's features first, and then the rest.
type covariance struct {
	linalg.PivotedQR
	df    float64
	order []int // the features, in that order

	t, absT         coupling // each dependent feature's t
	lifts, absLifts coupling // (UᵀU)⁻¹t
	doubts          coupling // bounds on the errors of t
}

// newCovariance pools the scatter of some classes.
func newCovariance(classes ...linalg.Moments) *covariance {
	var v covariance
	noise := make([]float64, len(classes[0].Root))
	roots := make([][][]float64, len(classes))
	for c, m := range classes {
		roots[c] = m.Root
		floats.Add(noise, m.Noise())
		v.df += m.N - 1
	}
	a, _ := linalg.Stack(len(noise), roots...)
	v.PivotedQR = linalg.NewPivotedQR(a, noise)
	v.order = slices.Clone(v.Basis)
	if v.Rest == nil {
		return &v
	}
	rank, inverse := len(v.Basis), v.R.Inverse()
	for _, c := range []*coupling{&v.t, &v.absT, &v.lifts, &v.absLifts, &v.doubts} {
		*c = coupling{len(v.Rest), rank, make([]float64, len(v.Rest)*rank)}
	}
	for _, row := range inverse { // into the lengths of its prefixes
		for k := 1; k < rank; k++ {
			row[k] = math.Hypot(row[k-1], row[k])
		}
	}
	for i, d := range v.Rest {
		v.order = append(v.order, d.Column)
		copy(v.t.row(i), d.T)
		copy(v.lifts.row(i), d.T)
		v.U.SolveGram(v.lifts.row(i))
		for k, t := range d.T {
			v.absT.row(i)[k], v.doubts.row(i)[k] = math.Abs(t), d.Noise*math.Abs(inverse[k][len(d.T)-1])
		}
		for k, lift := range v.lifts.row(i) {
			v.absLifts.row(i)[k] = math.Abs(lift)
		}
	}
	return &v
}

// project turns off, which is zero on the basis, into its part orthogonal to the
// span. It carries the slack through the same steps, together with that which
// comes from the doubt about each t, and returns a bound on the error's length.
func (v *covariance) project(off, slack, scratch []float64) (most float64) {
	v.lifts.up(-1, off, off)
	v.t.down(1, off, off)
	for k, value := range off {
		scratch[k] = math.Abs(value)
	}
	v.doubts.up(1, scratch, slack)
	v.doubts.down(1, scratch, slack)
	most = 2 * floats.Norm(slack, 2)
	v.absT.down(1, slack, slack)
	v.absLifts.up(1, slack, slack)
	v.absT.down(1, slack, slack)
	// Entry by entry the bound swells with the number of features, yet a projection lengthens no error.
	for k := range slack {
		slack[k] = min(slack[k], most)
	}
	return most
}

// coupling is a matrix C with a row for each dependent feature and a column for each of the basis.
type coupling struct {
	rest, rank int
	data       []float64
}

func (c coupling) row(i int) []float64 { return c.data[i*c.rank : (i+1)*c.rank] }

// down adds to dst's dependent entries by·C times x's basis entries.
func (c coupling) down(by float64, x, dst []float64) {
	blas64.Implementation().Dgemv(blas.NoTrans, c.rest, c.rank, by, c.data, max(1, c.rank), x, 1, 1, dst[c.rank:], 1)
}

// up adds to dst's basis entries by·Cᵀ times x's dependent entries.
func (c coupling) up(by float64, x, dst []float64) {
	blas64.Implementation().Dgemv(blas.Trans, c.rest, c.rank, by, c.data, max(1, c.rank), x[c.rank:], 1, 1, dst, 1)
}
