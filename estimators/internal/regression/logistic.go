package regression

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// Logistic minimises Σ log loss + penalty·‖slopes‖² on some rows, however they are counted. If the features are
// collinear it works on a basis of them, and spreads the slopes over all of them as [Ridge.Solve] does.
type Logistic struct {
	job     parallel.Job
	penalty float64
	qr      linalg.PivotedQR
	shift   []float64
	columns [][]float64 // 1, and the basis less its shift
	matrix  []float64   // those columns, one after the other
	signs   []float64   // −1 for class 0, and 1 for class 1

	beta    []float64 // the coefficients of the columns, fitted to all the rows
	weights []float64 // p(1 − p) of each row, near that fit
}

// How far any row's log odds may be off, relative to their size.
const (
	Final = 1e-8
	Rough = 1e-3 // enough for a start of the refits
)

// FitLogistic takes the rows, and their classes as 0 and 1. The accuracy is [Final] or [Rough].
func FitLogistic(j parallel.Job, t linalg.Table, class []int, penalty, accuracy float64) (*Logistic, error) {
	l := &Logistic{job: j, penalty: penalty, signs: linalg.Pick([]float64{-1, 1}, class)}
	l.columns, l.shift = t.Design()
	l.qr.Basis = linalg.Indices(t.P)
	var root linalg.Triangle
	if t.P < 2*len(class) { // if the Hessian at 0 is sound, there is no need to look for a basis
		root = linalg.Cholesky(l.hessian(vek.Repeat(0.25, len(class))), nil, leastKept)
	}
	if root == nil {
		m, err := t.Moments(j, linalg.Indices(len(class)), nil)
		if err != nil {
			return nil, err
		}
		// The slopes can be spread only about a point that obeys the relations between the features. The medians need
		// not, as when indicators sum to 1, so the row nearest to them takes their place.
		distances := make([]float64, len(class))
		for _, column := range l.columns {
			floats.Add(distances, vek.Abs(column))
		}
		centre := floats.MinIdx(distances)
		for _, column := range l.columns[1:] {
			floats.AddConst(-column[centre], column)
		}
		l.qr, l.shift = m.Factor(), slices.Clone(t.X[centre])
		l.columns = append(l.columns[:1], linalg.Pick(l.columns[1:], l.qr.Basis)...)
	}
	var err error
	l.matrix = slices.Concat(l.columns...)
	l.columns = slices.Collect(slices.Chunk(l.matrix, len(class))) // one copy stays in the cache
	l.beta = make([]float64, len(l.columns))
	l.weights, err = l.descend(l.beta, nil, root, accuracy)
	return l, err
}

// Refitter returns the function that fits on each row as often as it is counted. It starts from the fit to all the
// rows, with that fit's Hessian updated by the counts. It returns nil if it fails, as when the rows lose a rank.
func (l *Logistic) Refitter() func(counts []int) Predictor {
	whole := l.hessian(l.weights)
	return func(counts []int) Predictor {
		root := linalg.Cholesky(linalg.Recounted(l.job, whole, l.columns, l.weights, counts), whole, leastKept)
		if beta := slices.Clone(l.beta); root != nil {
			if _, err := l.descend(beta, counts, root, Final); err == nil {
				return l.logOdds(beta)
			}
		}
		return nil
	}
}

// LogOdds predicts the log odds of class 1.
func (l *Logistic) LogOdds() Predictor { return l.logOdds(l.beta) }

func (l *Logistic) logOdds(beta []float64) Predictor {
	return affine(l.shift, l.qr.LeastNorm(beta[1:]), beta[0])
}

// pull is the gradient of the penalty.
func (l *Logistic) pull(beta []float64) []float64 {
	gradient := vek.MulNumber(beta, 2*l.penalty)
	gradient[0] = 0
	l.qr.U.SolveGram(gradient[1:])
	return gradient
}

func (l *Logistic) hessian(weights []float64) [][]float64 {
	roots := vek.Sqrt(weights)
	scaled := linalg.MapRows(l.columns, len(roots), func(dst, column []float64) { vek.Mul_Into(dst, column, roots) })
	hessian := linalg.Gram(l.job, scaled)
	for k, row := range hessian {
		unit := make([]float64, len(row))
		unit[k] = 1
		floats.Add(row, l.pull(unit))
	}
	return hessian
}

// The reasons why a fit fails.
var (
	errSeparated = errors.New("a plane separates the classes, or all of one class from a part of the other, " +
		"so the slopes grow without bound")
	errFlat = errors.New("the classes are all but separated, or the features all but collinear, so it does not converge")
)

const (
	maxSteps   = 300
	leastPivot = 1e-12 // below it, a Hessian counts as singular
)

// descend moves beta to the minimum by conjugate gradients, with a factored Hessian as the preconditioner. Whenever the
// steps shrink too slowly it factors a new one, and so takes Newton's step. The more columns there are, the longer it
// puts that off. It returns each row's weight in the Hessian.
func (l *Logistic) descend(beta []float64, counts []int, root linalg.Triangle, accuracy float64) ([]float64, error) {
	d, rowWise := float64(len(beta)), linalg.Zeros(3, len(l.signs))
	odds, scratch, weights := l.combine(rowWise[0], beta), rowWise[1], rowWise[2]
	slow, patience := min(0.7, 0.1+d/60), 1.0
	if l.penalty > 0 { // there is a minimum, so an old Hessian cannot hide that the classes are separated
		slow, patience = min(0.85, 0.1+d/60), d
	}
	step, before := vek.Zeros(len(beta)), beta // the last step, and the gradient before it
	last, limit := 0.0, 0.0                    // that step's size, and the most for the next
	for range maxSteps {
		gradient := l.gradient(beta, odds, counts, scratch, weights)
		if floats.Dot(gradient, step) < -floats.Dot(before, step)/2 { // far past the minimum: take half a step back
			floats.Scale(0.5, step)
			floats.Sub(beta, step)
			l.combine(odds, beta)
			continue
		}
		if root == nil {
			if root = linalg.Cholesky(l.hessian(weights), nil, leastPivot); root == nil {
				break
			}
			clear(step)
		}
		next, fall := slices.Clone(gradient), vek.Sub(before, gradient)
		root.SolveGram(next)
		// The share of the last step is the lesser of Hestenes and Stiefel's, and Dai and Yuan's.
		share := min(-floats.Dot(next, fall), floats.Dot(next, gradient)) / cmp.Or(floats.Dot(step, fall), 1)
		floats.AddScaled(next, max(0, share), step)

		change, curvature, size := l.combine(scratch, next), floats.Dot(next, l.pull(next)), 0.0
		for i, by := range change {
			if curvature += weights[i] * by * by; math.Abs(by) > size*(1+math.Abs(odds[i])) {
				size = math.Abs(by) / (1 + math.Abs(odds[i]))
			}
		}
		length := floats.Dot(gradient, next) / cmp.Or(curvature, 1)
		floats.Add(beta, floats.ScaleTo(step, length, next))
		floats.AddScaled(odds, length, change)
		switch size *= math.Abs(length); {
		case size < accuracy || size < min(10*accuracy, last/10):
			return weights, nil
		case last == 0:
			limit = size * patience
		case size < limit:
		case l.penalty == 0 && (l.separates(odds, counts) || l.separates(change, counts)):
			return nil, errSeparated
		default:
			root, limit = nil, size
		}
		before, last, limit = gradient, size, slow*limit
	}
	return nil, errFlat
}

// gradient points downhill from beta, whose log odds are given. It sets each row's residual and weight,
// times its count.
func (l *Logistic) gradient(beta, odds []float64, counts []int, residuals, weights []float64) []float64 {
	for i, sign := range l.signs { // in a loop of their own, the calls overlap
		residuals[i] = math.Exp(sign * odds[i])
	}
	for i, sign := range l.signs {
		miss := 1 / (1 + residuals[i]) // the probability of the other class
		counted := float64(linalg.Count(counts, i)) * miss
		residuals[i], weights[i] = sign*counted, counted*(1-miss)
	}
	gradient := l.pull(beta)
	for k, column := range l.columns {
		gradient[k] = linalg.Dot(column, residuals) - gradient[k]
	}
	return gradient
}

// combine sets dst to the columns times their coefficients, and returns it.
func (l *Logistic) combine(dst, coefficients []float64) []float64 {
	return linalg.Combine(vek.MatMul_Into, dst, coefficients, l.matrix)
}

// separates reports whether log odds favour the class of some row and, but for rounding, disfavour that of none.
// Any multiple of them then lowers the loss further, so it has no minimum.
func (l *Logistic) separates(odds []float64, counts []int) bool {
	margins := linalg.Pick(vek.Mul(l.signs, odds), linalg.Counted(len(odds), counts))
	return -vek.Min(margins) < 1e-10*vek.Max(margins)
}
