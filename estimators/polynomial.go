package estimators

import (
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
		b.nodes[0] = slices.MinFunc(s.X, func(a, b []float64) int { return sign(a[0] - b[0]) })[0]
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
	s.X = mapRows(s.X, len(b.scales), b.features)
	return b, s, nil
}

func sign(v float64) int {
	switch {
	case v < 0:
		return -1
	case v > 0:
		return 1
	}
	return 0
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

// curve is a fitted polynomial. If it has too few nodes for its degree, it is
// right only at the nodes.
type curve struct {
	newton
	plane plane
}

func (r polynomial) curve(j job, s sample) (curve, error) {
	b, s, err := r.expand(s)
	if err != nil {
		return curve{}, err
	}
	f, err := r.regression().plane(j, s)
	return curve{b, f}, err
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
	return bulk(chunkRows, func(dst []float64, X [][]float64) {
		phi := make([]float64, len(c.scales))
		for i, x := range X {
			if powers != nil && !slices.Contains(c.nodes, x[0]) {
				dst[i], _ = horner(powers, x[0]).Float64()
				continue
			}
			c.features(phi, x)
			dst[i] = c.plane.at(phi)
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
	rank := len(c.nodes)
	if r.origin {
		rank--
	}
	return Coefficients{Intercept: values[0], Slopes: values[1:], Rank: rank}, nil
}

func (r polynomial) throughOrigin() rule {
	r.origin = true
	return r
}

func (polynomial) penalized() bool { return false }

// crossPredict has a closed form for leave-one-out. Other folds are refitted,
// since a basis that suits all the rows need not suit some of them.
func (r polynomial) crossPredict(j job, s sample, folds [][]int) ([]float64, error) {
	refit := func(folds [][]int) ([]float64, error) {
		return refitEach(j, Learner{rule: r}, s, plan{tests: folds})
	}
	if len(folds) < len(s.y) {
		return refit(folds)
	}
	_, expanded, err := r.expand(s)
	if err != nil {
		return nil, err
	}
	predicted, err := r.regression().leaveOneOut(j, expanded)
	if err != nil {
		return nil, err
	}
	return settle(predicted, folds, refit)
}
