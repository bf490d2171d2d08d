package estimators

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
)

// MaxDegree is the highest degree that [Polynomial] takes.
const MaxDegree = 100

// Polynomial is [LeastSquares] on x, …, x^degree of the first feature. Degree 0
// is the mean. The powers are never formed, so it is accurate on inputs such as
// calendar years.
func Polynomial(degree int) Learner {
	l := Learner{name: fmt.Sprintf("polynomial:%d", degree), loss: Squared, rule: polynomial{degree: degree}}
	if degree < 0 || degree > MaxDegree {
		l.err = fmt.Errorf("the degree must be from 0 to %d", MaxDegree)
	}
	return l
}

type polynomial struct {
	degree int
	origin bool
}

// newton is the basis φₖ(x) = φₖ₋₁(x)·(x − nodes[k−1])·scales[k−1], with φ₀ = 1.
// Each node is the input at which the last function is largest (Leja's order),
// which keeps the design well conditioned however the inputs cluster. When the
// distinct inputs run out the next function is exactly zero, which gives the rank.
type newton struct {
	nodes  []float64 // one more than scales
	scales []float64 // powers of two
}

// expand returns the basis for s, and s with φ₁, φ₂, … as its features.
func (r polynomial) expand(s sample) (newton, sample, error) {
	if r.degree > 0 && len(s.X[0]) == 0 {
		return newton{}, s, errors.New("the data have no features")
	}
	b := newton{nodes: []float64{0}}
	if r.degree > 0 && !r.origin {
		b.nodes[0] = slices.MinFunc(s.X, func(a, b []float64) int { return cmp.Compare(a[0], b[0]) })[0]
	}
	phi := slices.Repeat([]float64{1}, len(s.X))
	for scale := 1.0; len(b.scales) < r.degree; {
		node, at, top := b.nodes[len(b.scales)], 0, 0.0
		for i, x := range s.X {
			phi[i] *= scale * (x[0] - node)
			if size := math.Abs(phi[i]); size > top {
				at, top = i, size
			}
		}
		if top < negligible {
			break
		}
		scale = math.Ldexp(1, -math.Ilogb(top))
		b.nodes, b.scales = append(b.nodes, s.X[at][0]), append(b.scales, scale)
	}
	s.X, s.rounding = mapRows(s.X, len(b.scales), b.features), nil
	return b, s, nil
}

func (b newton) features(dst, x []float64) {
	phi := 1.0
	for k, scale := range b.scales {
		phi *= (x[0] - b.nodes[k]) * scale
		dst[k] = phi
	}
}

func (r polynomial) regression() regression {
	return linear{features: allFeatures, origin: r.origin}.rule()
}

// curve is a fitted polynomial. If it has too few nodes for its degree, the plane
// gives its values only at the nodes.
type curve struct {
	newton
	plane    plane
	expanded sample
}

func (r polynomial) curve(j job, s sample) (c curve, err error) {
	if c.newton, c.expanded, err = r.expand(s); err == nil {
		c.plane, err = r.regression().plane(j, c.expanded)
	}
	return c, err
}

func (r polynomial) plane(j job, s sample) (plane, error) {
	c, err := r.curve(j, s)
	return c.plane, err
}

func (r polynomial) fit(j job, s sample) (model, error) {
	c, err := r.curve(j, s)
	if err != nil {
		return nil, err
	}
	var powers []*big.Float
	if len(c.scales) < r.degree {
		powers = c.powers(r.degree)
	}
	b, f := c.newton, c.plane
	return bulk(chunkRows, func(dst []float64, X [][]float64) {
		f.predict(dst, mapRows(X, len(b.scales), b.features))
		for i, x := range X {
			if powers != nil && !slices.Contains(b.nodes, x[0]) {
				dst[i], _ = horner(powers, x[0]).Float64()
			}
		}
	}), nil
}

func (r polynomial) coefficients(j job, s sample) (Coefficients, error) {
	c, err := r.curve(j, s)
	if err != nil {
		return Coefficients{}, err
	}
	values := make([]float64, r.degree+1)
	for k, power := range c.powers(r.degree) {
		values[k], _ = power.Float64()
	}
	return Coefficients{Intercept: values[0], Slopes: values[1:], Rank: c.plane.rank()}, nil
}

func (r polynomial) throughOrigin() rule {
	r.origin = true
	return r
}

// crossPredict has a closed form for leave-one-out. Other folds are refitted,
// since a basis that suits all the rows need not suit some of them.
func (r polynomial) crossPredict(j job, s sample, folds [][]int) ([]float64, error) {
	return withClosedForm(j, s, folds, r.leaveOneOut, refitFolds(r))
}

func (r polynomial) leaveOneOut(j job, s sample) ([]float64, error) {
	_, expanded, err := r.expand(s)
	if err != nil {
		return nil, err
	}
	return r.regression().leaveOneOut(j, expanded)
}
