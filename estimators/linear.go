package estimators

import (
	"context"
	"errors"
	"fmt"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
	"github.com/fitcheck/fitcheck/estimators/internal/regression"
)

// LeastSquares minimises the sum of squared residuals, with an intercept. Where
// several slopes do so it takes the shortest, in the features' own units.
func LeastSquares() Learner { return linear{terms: allFeatures}.learner("least-squares", nil) }

// LeastSquaresOn is [LeastSquares] on the first p features.
func LeastSquaresOn(p int) Learner {
	return linear{terms: p}.learner(fmt.Sprintf("least-squares:%d", p), atLeast(0, p, "the number of features"))
}

// Ridge minimises Σ residual² + penalty·‖slopes‖². The intercept is free, and the
// features are not rescaled; see [Standardized].
func Ridge(penalty float64) Learner {
	r := linear{Ridge: regression.Ridge{Penalty: penalty}, terms: allFeatures}
	return r.learner(fmt.Sprintf("ridge:%v", penalty), within(penalty, maxValue, "the penalty"))
}

const maxDegree = 100

// Polynomial is [LeastSquares] on x, …, x^degree of the first feature. Degree 0
// is the mean, and the highest is 100. The powers are never formed, so it is accurate on inputs such as
// calendar years.
func Polynomial(degree int) Learner {
	return linear{terms: degree, powers: true}.learner(fmt.Sprintf("polynomial:%d", degree),
		within(float64(degree), maxDegree, "the degree"))
}

// linear describes a linear learner.
type linear struct {
	regression.Ridge
	terms  int  // how many features, or allFeatures
	powers bool // the terms are powers of the first feature
}

const allFeatures = -1

// linearFit is a [regression.Plane] or a [regression.Curve].
type linearFit interface {
	closedForm
	Coefficients(X [][]float64, y []float64) []float64
	Rank() int
}

func (r linear) learner(name string, err error) Learner {
	l := Learner{name: name, loss: Squared, err: err, linear: &r, needs: r.coefficients}
	// A polynomial is refitted, since a basis that suits all the rows need not suit some of them.
	m := summarizer{r.moments, func(_ sample, m summary) model { return inChunks(r.Solve(m[0]).Predict) }}
	if !r.powers {
		l.shortcuts = m.shortcuts()
	}
	setFit(&l, r.fit)
	if !r.powers && !r.Origin {
		l.standardized = m.standardized(1)
		if r.Penalty == 0 { // units do not matter to a row that the closed form settles
			l.standardized.leaveOneOut = l.leaveOneOut
		}
	}
	if l.isometric = r.terms == allFeatures && l.standardized != nil; l.isometric {
		l.wide, l.standardized.wide = r.normal(false), r.normal(true)
		l.fit = r.dual(l.fit)
	}
	return l
}

// dual fits wide rows by the dual equations, unless those would lose digits, and any others by the given fitter.
func (r linear) dual(other fitter) fitter {
	return func(j parallel.Job, s sample) (model, error) {
		if s.features() >= max(wideFeatures, len(s.y)) {
			if predict := regression.Dual(j, s.X, s.y, r.Penalty); predict != nil {
				return inChunks(predict), nil
			}
		}
		return other(j, s)
	}
}

func (r linear) coefficients(s Shape) int {
	if r.terms == allFeatures {
		return s.Features + 1
	}
	return r.terms + 1
}

func (r linear) normal(standardized bool) func(parallel.Job, sample) refitter {
	return func(j parallel.Job, s sample) refitter {
		if s.features() > len(s.y) { // the dual is smaller
			return nil
		}
		refit := regression.Normal(j, linalg.Table{X: s.X, P: s.features(), Y: s.y}, r.Penalty, standardized)
		return func(counts []int) model { return inChunks(refit(counts)) }
	}
}

func (r linear) moments(j parallel.Job, s sample, rows, counts []int) (summary, error) {
	t := s.table()
	if t.P, t.Y = r.coefficients(Shape{Features: t.P})-1, s.y; t.P > s.features() {
		return nil, tooFewFeatures(s)
	}
	m, err := t.Moments(j, rows, counts)
	return summary{m}, err
}

func tooFewFeatures(s sample) error {
	return fmt.Errorf("the data have only %s", count(s.features(), "feature"))
}

func (r linear) fit(j parallel.Job, s sample) (linearFit, error) {
	if r.powers && r.terms > 0 && s.features() == 0 {
		return nil, errors.New("the data have no features")
	}
	if r.powers {
		return regression.Polynomial(j, s.X, s.y, r.terms, r.Origin)
	}
	m, err := r.moments(j, s, s.rows(), nil)
	if err != nil {
		return nil, err
	}
	return r.Solve(m[0]), nil
}

var errNotLinear = errors.New("only least squares, ridge and polynomials have an intercept and slopes")

// ThroughOrigin returns l, which must be least squares, ridge or a polynomial,
// without its intercept.
func (l Learner) ThroughOrigin() Learner {
	if l.linear == nil {
		l.err = errNotLinear
		return l
	}
	r := *l.linear
	r.Origin = true
	through := r.learner(l.name+" through the origin", l.err)
	through.loss = l.loss
	if l.leaveOneOut == nil {
		return through.Plain()
	}
	return through
}

// Coefficients are those of a linear fit, which predicts Intercept + Σ Slopes[j]·x[j].
type Coefficients struct {
	Intercept float64
	Slopes    []float64 // for a polynomial, those of x, x², …
	Rank      int       // of the design, with the intercept
}

// Coefficients fits l, which must be least squares, ridge or a polynomial.
// To predict, use [Learner.Fit]: it loses no digits to large offsets, as a sum
// of these terms can.
func (l Learner) Coefficients(X [][]float64, y []float64) (Coefficients, error) {
	j, s, err := l.start(context.Background(), X, y, Options{})
	if err != nil {
		return Coefficients{}, err
	}
	if l.linear == nil {
		return Coefficients{}, prefix(l.name, errNotLinear)
	}
	f, err := l.linear.fit(j, s)
	if err != nil {
		return Coefficients{}, prefix(l.name, err)
	}
	values := f.Coefficients(X, y)
	return Coefficients{Intercept: values[0], Slopes: values[1:], Rank: f.Rank()}, nil
}
