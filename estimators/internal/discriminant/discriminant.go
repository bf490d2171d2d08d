// Package discriminant classifies by linear or quadratic discriminant analysis, from the moments of each class.
package discriminant

import (
	"math"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// Model is the classes that have rows, in order.
type Model struct {
	pooled   bool // one covariance serves all classes
	scores   bool // predict the probability of the second of two classes
	singular bool // some covariance is
	classes  []gaussian
}

// gaussian is a fitted class.
type gaussian struct {
	linalg.Moments
	*covariance
	label    float64
	constant float64 // log pdet Σ − 2 log n_c
}

// New fits LDA if pooled, and otherwise QDA. The labels ascend.
func New(pooled bool, classes []linalg.Moments, labels []float64, scores bool) *Model {
	m := &Model{pooled: pooled}
	var present []linalg.Moments
	for c, moments := range classes {
		if moments.N > 0 {
			present = append(present, moments)
			m.classes = append(m.classes, gaussian{Moments: moments, label: labels[c], constant: -2 * math.Log(moments.N)})
		}
	}
	m.scores = scores && len(present) == 2 // the label of a lone class, 0 or 1, is the probability too
	var shared *covariance
	if pooled {
		shared = newCovariance(present...)
	}
	for c := range m.classes {
		g := &m.classes[c]
		g.covariance = shared
		if !pooled {
			g.covariance = newCovariance(g.Moments)
			g.constant += g.R.LogDet() + g.U.LogDet() - float64(len(g.Basis))*math.Log(max(1, g.df))
		}
		m.singular = m.singular || g.Rest != nil
	}
	return m
}

// probability is that of the second class, given its cost less the first's.
func probability(gap float64) float64 { return 1 / (1 + math.Exp(gap/2)) }
