// Package regression fits ridge regressions, least squares as their limit, polynomials, and logistic regressions.
package regression

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// Ridge minimises Σ residual² + Penalty·‖slopes‖².
type Ridge struct {
	Penalty float64
	Origin  bool // there is no intercept
}

// Plane is a linear fit.
type Plane struct {
	Ridge
	linalg.Moments                 // of the features and then the label
	slopes         []float64       // of all the features
	level          float64         // the prediction less the label's shift, at the features' shift
	basis          []int           // the features that span the rest
	r              linalg.Triangle // RᵀR is the basis's scatter plus its penalty
}

// Solve finds the basis's slopes b, then spreads them over all features.
// The least-norm slopes for b have length ‖U⁻ᵀb‖, so that is what ridge penalises.
func (r Ridge) Solve(m linalg.Moments) Plane {
	if r.Origin {
		m = m.AboutOrigin()
	}
	p := len(m.Root) - 1
	a := linalg.Clone(m.Root)
	qr := linalg.NewPivotedQR(a, m.Noise()[:p])
	rank := len(qr.Basis)
	f, b := Plane{Ridge: r, Moments: m, basis: qr.Basis, r: qr.R}, a[p][:rank]
	if r.Penalty > 0 {
		penalty, fit := linalg.Zeros(rank+1, rank), linalg.Zeros(rank+1, rank)
		for k, column := range qr.R {
			penalty[k][k] = math.Sqrt(r.Penalty)
			qr.U.SolveT(penalty[k])
			copy(fit[k], column)
		}
		copy(fit[rank], b)
		a = linalg.Triangulate(linalg.Stack(penalty, fit))
		f.r, b = a[:rank], a[rank][:rank]
	}
	f.r.Solve(b)
	f.slopes = qr.LeastNorm(b)
	f.level = m.Mean[p] - floats.Dot(f.slopes, m.Mean[:p])
	return f
}

// Rank counts the intercept.
func (f Plane) Rank() int {
	if f.Origin {
		return len(f.basis)
	}
	return len(f.basis) + 1
}

// Predict sets dst[i] to the prediction at X[i].
func (f Plane) Predict(dst []float64, X linalg.Rows) {
	linalg.Affine(dst, X, f.Shift, f.slopes, f.level)
	floats.AddConst(f.Shift[len(f.slopes)], dst)
}

// LeaveOneOut predicts each fitted row by the others, as y − residual/(1 − leverage).
// It gives NaN where the division would keep fewer than about nine digits.
func (f Plane) LeaveOneOut(j parallel.Job, X linalg.Rows, y []float64) ([]float64, error) {
	base := 1 / f.N // the intercept's leverage
	if f.Origin {
		base = 0
	}
	least, predicted := min(1e-3, 1e-6*(1+f.r.Condition())), make([]float64, len(y))
	return predicted, j.Chunks(len(y), linalg.ChunkRows, func(lo, hi int) {
		f.Predict(predicted[lo:hi], X[lo:hi])
		distances := f.r.Mahalanobis(X[lo:hi], f.Moments, f.basis)
		for i := lo; i < hi; i++ {
			free := 1 - base - distances[i-lo]
			predicted[i] = y[i] - (y[i]-predicted[i])/free
			if free < least {
				predicted[i] = math.NaN()
			}
		}
	})
}

// Coefficients returns the intercept and then the slopes, given the fitted rows.
func (f Plane) Coefficients(X linalg.Rows, y []float64) []float64 {
	intercept, slopes := f.refined(X, y)
	values := []float64{intercept.Value()}
	for _, slope := range slopes {
		values = append(values, slope.Value())
	}
	return values
}

// refined returns the intercept and slopes to more than float64's precision, by a
// Newton step from residuals and a gradient that are computed exactly. Predictions
// have no need of it, but a coefficient can be far smaller than the terms that
// cancel to make it. Only a design of full rank gets the step.
func (f Plane) refined(X linalg.Rows, y []float64) (intercept linalg.Expansion, slopes []linalg.Expansion) {
	p := len(f.slopes)
	intercept, slopes = linalg.Expansion{}.Plus(f.level).Plus(f.Shift[p]), make([]linalg.Expansion, p)
	gradient := make([]linalg.Expansion, p)
	for c, slope := range f.slopes {
		intercept, slopes[c] = intercept.PlusProduct(-slope, f.Shift[c]), linalg.Expansion{slope}
		gradient[c] = gradient[c].PlusProduct(f.Penalty, slope)
	}
	if len(f.basis) < p {
		return intercept, slopes
	}
	var excess, total linalg.Expansion // of the prediction over the label
	for i, x := range X {
		excess = append(excess[:0], intercept...).Plus(-y[i])
		for c, slope := range f.slopes {
			excess = excess.PlusProduct(slope, x[c])
		}
		high := excess.Value()
		low := excess.Plus(-high).Value()
		total = total.Plus(high).Plus(low)
		for c := range gradient {
			gradient[c] = gradient[c].PlusProduct(high, x[c]).PlusProduct(low, x[c])
		}
	}
	centre, step := floats.AddTo(make([]float64, p), f.Shift[:p], f.Mean[:p]), make([]float64, p)
	for k, c := range f.basis {
		step[k] = gradient[c].PlusProduct(-centre[c], total.Value()).Value()
	}
	f.r.SolveGram(step)
	for k, c := range f.basis {
		intercept, slopes[c] = intercept.PlusProduct(step[k], centre[c]), slopes[c].Plus(-step[k])
	}
	if !f.Origin {
		intercept = intercept.Plus(-total.Value() / f.N)
	}
	return intercept, slopes
}
