package estimators

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// This file has the discriminants' quick ways, for covariances that are not
// singular. A close call is never decided here. Costs are held by class, then row.

func regular(classes []gaussian) bool {
	return !slices.ContainsFunc(classes, func(g gaussian) bool { return g.rest != nil })
}

// costFunc fills in the costs of a block of rows.
type costFunc func(costs [][]float64, b *block)

// squaredDistances measures from each class's mean, under its scatter.
func squaredDistances(classes []gaussian) costFunc {
	rulers := make([]ruler, len(classes))
	for c, g := range classes {
		rulers[c] = newRuler(g.r, g.moments, g.basis)
	}
	return func(costs [][]float64, b *block) {
		for c, u := range rulers {
			u.measure(costs[c], b)
		}
	}
}

// clearWinner returns the label of least cost in a row, or NaN if another comes close.
func clearWinner(classes []gaussian, costs [][]float64, row int) float64 {
	best, least, next, size := 0, costs[0][row], math.Inf(1), 1.0
	for c := 1; c < len(costs); c++ {
		cost := costs[c][row]
		size += math.Abs(cost)
		if cost < least {
			best, least, next = c, cost, least
		} else if cost < next {
			next = cost
		}
	}
	if next-least > 1e-7*size {
		return classes[best].label
	}
	return math.NaN()
}

func quadraticCosts(classes []gaussian) costFunc {
	measure := squaredDistances(classes)
	return func(costs [][]float64, b *block) {
		measure(costs, b)
		for c, g := range classes {
			for i := range b.rows {
				costs[c][i] = g.df*costs[c][i] + g.constant
			}
		}
	}
}

// linearCosts gives each class's cost less the first's, which under one covariance is linear in x.
func linearCosts(classes []gaussian) costFunc {
	first := classes[0]
	slopes, levels := grid(len(classes), len(first.basis)), make([]float64, len(classes))
	for c, g := range classes {
		w := first.whitenMean(g)
		levels[c] = first.df*floats.Dot(w, w) + g.constant - first.constant
		first.r.solve(w)
		for k, column := range first.basis {
			slopes[c][column] = -2 * first.df * w[k]
		}
		levels[c] -= floats.Dot(slopes[c], first.mean)
	}
	return func(costs [][]float64, b *block) {
		for c := 1; c < len(classes); c++ {
			affine(costs[c], b.rows, first.shift, slopes[c], levels[c])
		}
	}
}

// whitenMean returns R⁻ᵀ times the other class's mean less g's.
func (g gaussian) whitenMean(other gaussian) []float64 {
	w := make([]float64, len(g.basis))
	for k, c := range g.basis {
		w[k] = g.gap(other.moments, c)
	}
	g.r.solveT(w)
	return w
}

func (r analysis) crossPredict(j job, s sample, folds [][]int) ([]float64, error) {
	return withClosedForm(j, s, folds, r.leaveOneOut, r.merging.crossPredict)
}

// leaveOneOut uses the Sherman–Morrison formula. Let D be a row's squared distance
// from its class's mean under the scatter, and a = n_c/(n_c − 1). Without the row,
// its offset from the mean grows by a, and the scatter shrinks along it by 1 − aD.
func (r analysis) leaveOneOut(j job, s sample) ([]float64, error) {
	summary, err := r.summarize(j.part(0.5), s, upTo(len(s.y)), nil)
	if err != nil {
		return nil, err
	}
	classes, predicted := r.spec.gaussians(s, summary), slices.Repeat([]float64{math.NaN()}, len(s.y))
	if !regular(classes) {
		return predicted, nil
	}
	labels, apart := make([]float64, len(classes)), grid(len(classes), len(classes))
	for c, g := range classes {
		labels[c] = g.label
		for k := 0; k < len(classes) && r.spec.pooled; k++ {
			w := g.whitenMean(classes[k])
			apart[c][k] = floats.Dot(w, w)
		}
	}
	measure := squaredDistances(classes)
	return predicted, j.part(0.5).chunks(len(s.y), chunkRows, func(lo, hi int) {
		costs := grid(len(classes), blockRows)
		inBlocks(s.X[lo:hi], func(at int, b *block) {
			measure(costs, b)
			for i, label := range s.y[lo+at:][:len(b.rows)] {
				own, _ := slices.BinarySearch(labels, label)
				if r.spec.withoutRow(costs, i, classes, own, apart[own]) {
					predicted[lo+at+i] = clearWinner(classes, costs, i)
				}
			}
		})
	})
}

// leastShrinkage is as far as one row may shrink a scatter and leave the closed form accurate.
const leastShrinkage = 1e-3

// withoutRow turns a row's squared distances into its costs under the fit that
// lacks it, unless that fit loses a class or comes near to losing a rank. Under one
// scatter, apart holds the squared distance of each mean from that of the row's own class.
func (d discriminant) withoutRow(costs [][]float64, row int, classes []gaussian, own int, apart []float64) bool {
	distance, a := costs[own][row], classes[own].n/(classes[own].n-1)
	free := 1 - a*distance
	if classes[own].n < 2 || free < leastShrinkage {
		return false
	}
	for c := range classes {
		g, cost := &classes[c], &costs[c][row]
		switch {
		case c == own:
			*cost = (g.df-1)*a*a*distance/free + g.constant + 2*math.Log(a)
			if !d.pooled {
				*cost += math.Log(free) + float64(len(g.basis))*math.Log(g.df/max(1, g.df-1))
			}
		case d.pooled:
			inner := (*cost + distance - apart[c]) / 2
			*cost = (g.df-1)*(*cost+a*inner*inner/free) + g.constant
		default:
			*cost = g.df*(*cost) + g.constant
		}
	}
	return true
}
