package estimators

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/floats"
)

// Coefficients are those of a linear fit, which predicts Intercept + Σ Slopes[j]·x[j].
type Coefficients struct {
	Intercept float64
	Slopes    []float64 // for a polynomial, those of x, x², …
	Rank      int       // of the design, with the intercept
}

// linearRule is least squares, ridge or a polynomial.
type linearRule interface {
	plane(j job, s sample) (plane, error)
	coefficients(j job, s sample) (Coefficients, error)
	throughOrigin() rule
}

var errNotLinear = errors.New("only least squares, ridge and polynomials have an intercept and slopes")

// ThroughOrigin returns l, which must be least squares, ridge or a polynomial,
// without its intercept.
func (l Learner) ThroughOrigin() Learner {
	if r, ok := l.rule.(linearRule); ok {
		l.rule, l.name = r.throughOrigin(), l.name+" through the origin"
	} else {
		l.err = errNotLinear
	}
	return l
}

// Coefficients fits l, which must be least squares, ridge or a polynomial.
// To predict, use [Learner.Fit]: it loses no digits to large offsets, as a sum
// of these terms can.
func (l Learner) Coefficients(X [][]float64, y []float64) (Coefficients, error) {
	s, err := newSample(l, X, y, nil)
	if err != nil {
		return Coefficients{}, err
	}
	r, ok := l.rule.(linearRule)
	if !ok {
		return Coefficients{}, blame(l.name, errNotLinear)
	}
	c, err := r.coefficients(job{ctx: context.Background()}, s)
	return c, blame(l.name, err)
}

func (r regression) coefficients(j job, s sample) (Coefficients, error) {
	f, err := r.plane(j, s)
	if err != nil {
		return Coefficients{}, err
	}
	intercept, slopes := f.refined(s)
	c := Coefficients{Intercept: intercept.value(), Slopes: make([]float64, len(slopes)), Rank: f.rank()}
	for k, slope := range slopes {
		c.Slopes[k] = slope.value()
	}
	return c, nil
}

// refined returns the intercept and slopes to more than float64's precision, by a
// Newton step from residuals and a gradient that are computed exactly. Predictions
// have no need of it, but a coefficient can be far smaller than the terms that
// cancel to make it. Only a design of full rank gets the step.
func (f plane) refined(s sample) (intercept expansion, slopes []expansion) {
	p := len(f.slopes)
	intercept, slopes = expansion{}.plus(f.level).plus(f.shift[p]), make([]expansion, p)
	gradient := make([]expansion, p)
	for c, slope := range f.slopes {
		intercept, slopes[c] = intercept.plusProduct(-slope, f.shift[c]), expansion{slope}
		gradient[c] = gradient[c].plusProduct(f.penalty, slope)
	}
	if len(f.basis) < p {
		return intercept, slopes
	}
	var excess, total expansion // of the prediction over the label
	for i, x := range s.X {
		excess = append(excess[:0], intercept...).plus(-s.y[i])
		for c, slope := range f.slopes {
			excess = excess.plusProduct(slope, x[c])
		}
		high := excess.value()
		low := excess.plus(-high).value()
		total = total.plus(high).plus(low)
		for c := range gradient {
			gradient[c] = gradient[c].plusProduct(high, x[c]).plusProduct(low, x[c])
		}
	}
	centre, step := floats.AddTo(make([]float64, p), f.shift[:p], f.mean[:p]), make([]float64, p)
	for k, c := range f.basis {
		step[k] = gradient[c].plusProduct(-centre[c], total.value()).value()
	}
	f.r.solveGram(step)
	for k, c := range f.basis {
		intercept, slopes[c] = intercept.plusProduct(step[k], centre[c]), slopes[c].plus(-step[k])
	}
	if !f.origin {
		intercept = intercept.plus(-total.value() / f.n)
	}
	return intercept, slopes
}
