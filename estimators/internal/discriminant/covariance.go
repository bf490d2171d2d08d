package discriminant

import (
	"math"
	"slices"

	"github.com/viterin/vek"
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
	var roots [][][]float64
	noise := make([]float64, len(classes[0].Root))
	for _, m := range classes {
		roots, v.df = append(roots, m.Root), v.df+m.N-1
		floats.Add(noise, m.Noise())
	}
	v.PivotedQR = linalg.NewPivotedQR(linalg.Stack(roots...), noise)
	v.order = slices.Clone(v.Basis)
	if v.Rest == nil {
		return &v
	}
	inverse := v.R.Inverse()
	for _, row := range inverse { // into the lengths of its prefixes
		for k := 1; k < len(row); k++ {
			row[k] = math.Hypot(row[k-1], row[k])
		}
	}
	for _, d := range v.Rest {
		lift, doubt := make([]float64, len(v.Basis)), make([]float64, len(d.T))
		copy(lift, d.T)
		v.U.SolveGram(lift)
		for k := range doubt {
			doubt[k] = d.Noise * math.Abs(inverse[k][len(d.T)-1])
		}
		v.order, v.doubts = append(v.order, d.Column), append(v.doubts, doubt)
		v.t, v.absT = append(v.t, d.T), append(v.absT, vek.Abs(d.T))
		v.lifts, v.absLifts = append(v.lifts, lift), append(v.absLifts, vek.Abs(lift))
	}
	return &v
}

// project turns off, which is zero on the basis, into its part orthogonal to the
// span. It carries the slack through the same steps, together with that which
// comes from the doubt about each t, and returns a bound on the error's length.
func (v *covariance) project(off, slack []float64) (most float64) {
	v.lifts.up(-1, off, off)
	v.t.down(1, off, off)
	size := vek.Abs(off)
	v.doubts.up(1, size, slack)
	v.doubts.down(1, size, slack)
	most = 2 * floats.Norm(slack, 2)
	v.absT.down(1, slack, slack)
	v.absLifts.up(1, slack, slack)
	v.absT.down(1, slack, slack)
	// Entry by entry the bound swells with the number of features, yet a projection lengthens no error.
	vek.MinimumNumber_Inplace(slack, most)
	return most
}

// coupling is a matrix C with a row for each dependent feature and a column for each of the basis. A row may leave
// out its last entries, which are then 0.
type coupling [][]float64

// down adds to dst's dependent entries by·C times x's basis entries.
func (c coupling) down(by float64, x, dst []float64) {
	for i, row := range c {
		dst[len(dst)-len(c)+i] += by * linalg.Dot(row, x[:len(row)])
	}
}

// up adds to dst's basis entries by·Cᵀ times x's dependent entries.
func (c coupling) up(by float64, x, dst []float64) {
	for i, row := range c {
		floats.AddScaled(dst[:len(row)], by*x[len(x)-len(c)+i], row)
	}
}
