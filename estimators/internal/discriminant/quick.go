package discriminant

import (
	"math"
	"slices"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// This file has the quick ways, for rows that lie in the span of some class. They measure on each class's
// basis alone. A close call is never decided here. Costs are held by class, then row.

// ruleOut makes a cost infinite where the limit's terms in 1/ε or log ε decide against it: where the
// row lies off the class's span, or in that of another class of lower rank.
func (m *Model) ruleOut(costs [][]float64, row int, x []float64) {
	lowest := math.MaxInt
	for c := range m.classes {
		if g := &m.classes[c]; g.clearlySpans(x) || !g.cost(x).outside {
			lowest = min(lowest, len(g.Basis))
		} else {
			costs[c][row] = math.Inf(1)
		}
	}
	for c := range m.classes {
		if len(m.classes[c].Basis) > lowest {
			costs[c][row] = math.Inf(1)
		}
	}
}

// clearlySpans is the test of [gaussian.cost], with only the least of its allowances for error.
// With a redundant feature, it makes LDA on 100,000 × 20 three times as fast.
func (g *gaussian) clearlySpans(x []float64) bool {
	for _, d := range g.Rest {
		excess := x[d.Column] - g.Shift[d.Column] - g.Mean[d.Column]
		for k, c := range g.Basis[:len(d.T)] {
			excess -= d.T[k] * (x[c] - g.Shift[c] - g.Mean[c])
		}
		if math.Abs(excess)*math.Sqrt(g.N) > d.Noise {
			return false
		}
	}
	return true
}

// Predict sets dst[i] to the class of least cost at X[i].
func (m *Model) Predict(dst []float64, X linalg.Rows) {
	costs := m.costs(X)
	for i, x := range X {
		// Two classes need no branch that is hard to predict. That saves a tenth of a simulation's time.
		if len(costs) == 2 && !m.scores && !m.singular {
			if gap := costs[1][i] - costs[0][i]; math.Abs(gap) > 1e-7*(1+math.Abs(costs[1][i])) {
				dst[i] = m.classes[math.Float64bits(gap)>>63].label
				continue
			}
		}
		if dst[i] = m.clearWinner(costs, i, x); math.IsNaN(dst[i]) {
			dst[i] = m.classify(x)
		}
	}
}

// distances are squared, from each class's mean under its scatter.
func (m *Model) distances(X linalg.Rows) (out [][]float64) {
	for _, g := range m.classes {
		out = append(out, g.R.Mahalanobis(X, g.Moments, g.Basis))
	}
	return out
}

// costs are −2 log(prior · density), less what all classes share.
func (m *Model) costs(X linalg.Rows) [][]float64 {
	if !m.pooled {
		costs := m.distances(X)
		for c, g := range m.classes {
			floats.Scale(g.df, costs[c])
			floats.AddConst(g.constant, costs[c])
		}
		return costs
	}
	// Under one covariance, a class's cost less the first's is linear in x.
	first := m.classes[0]
	costs, slopes := linalg.Zeros(len(m.classes), len(X)), make([]float64, len(first.Mean))
	for c, g := range m.classes[1:] {
		w := first.gap(g)
		level := first.df*first.whiten(w) + g.constant - first.constant
		first.R.Solve(w)
		for k, column := range first.Basis {
			slopes[column] = -2 * first.df * w[k]
		}
		linalg.Affine(costs[c+1], X, first.Shift, slopes, level-floats.Dot(slopes, first.Mean))
	}
	return costs
}

// gap returns the other class's mean less g's, on the basis.
func (g *gaussian) gap(other gaussian) []float64 {
	w := make([]float64, len(g.Basis))
	for k, c := range g.Basis {
		w[k] = g.Gap(other.Moments, c)
	}
	return w
}

// clearWinner returns the label of least cost in a row, or NaN if another comes close. For scores it returns
// the probability, or NaN if both classes are ruled out.
func (m *Model) clearWinner(costs [][]float64, row int, x []float64) float64 {
	if m.singular {
		m.ruleOut(costs, row, x)
	}
	if m.scores {
		return probability(costs[1][row] - costs[0][row])
	}
	best, least, next, size := 0, costs[0][row], math.Inf(1), 1.0
	for c := 1; c < len(costs); c++ {
		cost := costs[c][row]
		if !math.IsInf(cost, 1) {
			size += math.Abs(cost)
		}
		if cost < least {
			best, least, next = c, cost, least
		} else if cost < next {
			next = cost
		}
	}
	if next-least > 1e-7*size {
		return m.classes[best].label
	}
	return math.NaN()
}

// LeaveOneOut predicts each fitted row by the others, or gives NaN, by the Sherman–Morrison formula.
// Let D be a row's squared distance from its class's mean under the scatter, and a = n_c/(n_c − 1).
// Without the row, its offset from the mean grows by a, and the scatter shrinks along it by 1 − aD.
func (m *Model) LeaveOneOut(j parallel.Job, X linalg.Rows, y []float64) ([]float64, error) {
	predicted := vek.Repeat(math.NaN(), len(y))
	labels, apart := make([]float64, len(m.classes)), linalg.Zeros(len(m.classes), len(m.classes))
	for c, g := range m.classes {
		labels[c] = g.label
		for k := 0; k < len(m.classes) && m.pooled; k++ {
			apart[c][k] = g.whiten(g.gap(m.classes[k]))
		}
	}
	return predicted, j.Chunks(len(y), linalg.ChunkRows, func(lo, hi int) {
		costs := m.distances(X[lo:hi])
		for i, label := range y[lo:hi] {
			own, _ := slices.BinarySearch(labels, label)
			if m.withoutRow(costs, i, own, apart[own]) {
				predicted[lo+i] = m.clearWinner(costs, i, X[lo+i]) // a row that takes no rank with it changes no span
			}
		}
	})
}

// leastShrinkage is as far as one row may shrink a scatter and leave the closed form accurate.
const leastShrinkage = 1e-3

// withoutRow turns a row's squared distances into its costs under the fit that
// lacks it, unless that fit loses a class or comes near to losing a rank. Under one
// scatter, apart holds the squared distance of each mean from that of the row's own class.
func (m *Model) withoutRow(costs [][]float64, row, own int, apart []float64) bool {
	n, distance := m.classes[own].N, costs[own][row]
	a := n / (n - 1)
	free := 1 - a*distance
	if n < 2 || free < leastShrinkage {
		return false
	}
	for c := range m.classes {
		g, cost := &m.classes[c], &costs[c][row]
		switch {
		case c == own:
			*cost = (g.df-1)*a*a*distance/free + g.constant + 2*math.Log(a)
			if !m.pooled {
				*cost += math.Log(free) + float64(len(g.Basis))*math.Log(g.df/max(1, g.df-1))
			}
		case m.pooled:
			inner := (*cost + distance - apart[c]) / 2
			*cost = (g.df-1)*(*cost+a*inner*inner/free) + g.constant
		default:
			*cost = g.df*(*cost) + g.constant
		}
	}
	return true
}
