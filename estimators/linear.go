package estimators

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// LeastSquares minimises the sum of squared residuals, with an intercept. Where
// several slopes do so it takes the shortest, in the features' own units.
func LeastSquares() Learner {
	return Learner{name: "least-squares", loss: Squared, rule: linear{features: allFeatures}.rule()}
}

// LeastSquaresOn is [LeastSquares] on the first p features.
func LeastSquaresOn(p int) Learner {
	return Learner{
		name: fmt.Sprintf("least-squares:%d", p), loss: Squared,
		rule: linear{features: p}.rule(), err: atLeast(0, p, "the number of features"),
	}
}

// Ridge minimises Σ residual² + penalty·‖slopes‖². The intercept is free, and the
// features are not rescaled; see [Standardized].
func Ridge(penalty float64) Learner {
	l := Learner{name: fmt.Sprintf("ridge:%v", penalty), loss: Squared, rule: linear{features: allFeatures, penalty: penalty}.rule()}
	if !(0 <= penalty && penalty <= largest) {
		l.err = fmt.Errorf("the penalty must be from 0 to %g", largest)
	}
	return l
}

const allFeatures = -1

// linear is ridge regression, and least squares as its limit.
type linear struct {
	features int
	penalty  float64
	origin   bool
}

// regression is the rule that a [linear] describes.
type regression struct {
	merging[moments]
	spec linear
}

func (r linear) rule() regression { return regression{merging[moments]{r}, r} }

func (r linear) summarize(j job, s sample, rows, counts []int) (moments, error) {
	p := len(s.X[0])
	if r.features > p {
		return moments{}, fmt.Errorf("the data have only %s", count(p, "feature"))
	}
	if r.features != allFeatures {
		p = r.features
	}
	return table{s.X, p, s.y, s.rounding}.moments(j, rows, counts)
}

func (linear) merge(a, b moments) moments { return a.merge(b) }

func (r linear) solve(_ sample, m moments) model { return bulk(chunkRows, r.minimise(m).predict) }

// plane is a linear fit.
type plane struct {
	linear
	moments           // of the features and then the label
	slopes  []float64 // of all the features
	level   float64   // the prediction less the label's shift, at the features' shift
	basis   []int     // the features that span the rest
	r       triangle  // RᵀR is the basis's scatter plus its penalty
}

// minimise solves for the basis's slopes b, then spreads them over all features.
// The least-norm slopes for b have length ‖U⁻ᵀb‖, so that is what ridge penalises.
func (r linear) minimise(m moments) plane {
	if r.origin {
		m = m.aboutOrigin()
	}
	p := len(m.root) - 1
	a := cloneRows(m.root)
	s := newSpan(a, m.noise()[:p])
	rank := len(s.basis)
	f, b := plane{linear: r, moments: m, basis: s.basis, r: s.r}, a[p][:rank]
	if r.penalty > 0 {
		a = grid(rank+1, 2*rank)
		for k, column := range s.r {
			a[k][k] = math.Sqrt(r.penalty)
			s.u.solveT(a[k][:rank])
			copy(a[k][rank:], column)
		}
		copy(a[rank][rank:], b)
		triangulate(a, 2*rank)
		f.r, b = a[:rank], a[rank][:rank]
	}
	f.r.solve(b)
	f.slopes = s.leastNorm(b)
	f.level = m.mean[p] - floats.Dot(f.slopes, m.mean[:p])
	return f
}

// rank counts the intercept.
func (f plane) rank() int {
	if f.origin {
		return len(f.basis)
	}
	return len(f.basis) + 1
}

func (f plane) predict(dst []float64, X [][]float64) {
	affine(dst, X, f.shift, f.slopes, f.level)
	floats.AddConst(f.shift[len(f.slopes)], dst)
}

func (r regression) plane(j job, s sample) (plane, error) {
	m, err := r.summarize(j, s, upTo(len(s.y)), nil)
	if err != nil {
		return plane{}, err
	}
	return r.spec.minimise(m), nil
}

func (r regression) throughOrigin() rule {
	r.spec.origin = true
	return r.spec.rule()
}

func (r regression) crossPredict(j job, s sample, folds [][]int) ([]float64, error) {
	return withClosedForm(j, s, folds, r.leaveOneOut, r.merging.crossPredict)
}

// leaveOneOut is the closed form y − residual/(1 − leverage). It gives NaN for a
// row whose leverage is so near 1 that the division would lose digits.
func (r regression) leaveOneOut(j job, s sample) ([]float64, error) {
	f, err := r.plane(j.part(0.5), s)
	if err != nil {
		return nil, err
	}
	base := 1 / f.n
	if r.spec.origin {
		base = 0
	}
	least := leastFreedom(f.r)
	u, predicted := newRuler(f.r, f.moments, f.basis), make([]float64, len(s.y))
	return predicted, j.part(0.5).chunks(len(s.y), chunkRows, func(lo, hi int) {
		distances := make([]float64, blockRows)
		inBlocks(s.X[lo:hi], func(at int, b *block) {
			y, dst := s.y[lo+at:], predicted[lo+at:][:len(b.rows)]
			f.predict(dst, b.rows)
			u.measure(distances, b)
			for i, fitted := range dst {
				free := 1 - base - distances[i]
				if dst[i] = y[i] - (y[i]-fitted)/free; free < least {
					dst[i] = math.NaN()
				}
			}
		})
	})
}
