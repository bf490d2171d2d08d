package regression

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/viterin/vek"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// newton is the basis φₖ(x) = φₖ₋₁(x)·(x − nodes[k−1])·scales[k−1], with φ₀ = 1.
// Each node is the input at which the last function is largest (Leja's order),
// which keeps the design well conditioned however the inputs cluster. When the
// distinct inputs run out the next function is exactly zero, which gives the rank.
type newton struct {
	nodes  []float64 // one more than scales
	scales []float64 // powers of two
}

// newNewton returns the basis for the first column of X.
func newNewton(X linalg.Rows, degree int, origin bool) newton {
	b := newton{nodes: []float64{0}}
	if degree > 0 && !origin {
		b.nodes[0] = slices.MinFunc(X, func(a, b []float64) int { return cmp.Compare(a[0], b[0]) })[0]
	}
	phi := vek.Ones(len(X))
	for scale := 1.0; len(b.scales) < degree; {
		node, at, top := b.nodes[len(b.scales)], 0, 0.0
		for i, x := range X {
			phi[i] *= scale * (x[0] - node)
			if size := math.Abs(phi[i]); size > top {
				at, top = i, size
			}
		}
		if top < linalg.Negligible {
			break
		}
		scale = math.Ldexp(1, -math.Ilogb(top))
		b.nodes, b.scales = append(b.nodes, X[at][0]), append(b.scales, scale)
	}
	return b
}

// expand returns φ₁, φ₂, … at each row.
func (b newton) expand(X linalg.Rows) [][]float64 {
	return linalg.MapRows(X, len(b.scales), func(dst, x []float64) {
		phi := 1.0
		for k, scale := range b.scales {
			phi *= (x[0] - b.nodes[k]) * scale
			dst[k] = phi
		}
	})
}

// Curve is a fitted polynomial: a plane in the Newton basis.
type Curve struct {
	newton
	Plane
	degree int

	// With too few nodes for the degree, the plane gives values only at the nodes, and these coefficients elsewhere.
	leastNorm []*big.Float
}

// Polynomial is least squares on x, …, x^degree of the first column of X.
func Polynomial(j parallel.Job, X linalg.Rows, y []float64, degree int, origin bool) (Curve, error) {
	c := Curve{newton: newNewton(X, degree, origin), degree: degree}
	m, err := linalg.Table{X: c.expand(X), P: len(c.scales), Y: y}.Moments(j, linalg.Indices(len(y)), nil)
	if err != nil {
		return c, err
	}
	c.Plane = Ridge{Origin: origin}.Solve(m)
	if len(c.scales) < degree {
		c.leastNorm = c.powers(X, y)
	}
	return c, nil
}

// Predict sets dst[i] to the prediction at X[i].
func (c Curve) Predict(dst []float64, X linalg.Rows) {
	c.Plane.Predict(dst, c.expand(X))
	for i, x := range X {
		if c.leastNorm != nil && !slices.Contains(c.nodes, x[0]) {
			dst[i], _ = horner(c.leastNorm, x[0]).Float64()
		}
	}
}

// LeaveOneOut is as [Plane.LeaveOneOut].
func (c Curve) LeaveOneOut(j parallel.Job, X linalg.Rows, y []float64) ([]float64, error) {
	return c.Plane.LeaveOneOut(j, c.expand(X), y)
}

// Coefficients returns those of 1, x, …, x^degree, given the fitted rows.
func (c Curve) Coefficients(X linalg.Rows, y []float64) []float64 {
	values := make([]float64, c.degree+1)
	for k, power := range c.powers(X, y) {
		values[k], _ = power.Float64()
	}
	return values
}
