package estimators

import (
	"math"
)

// LDA is linear discriminant analysis. Priors are the classes' shares of the rows,
// and the pooled covariance has divisor n − classes. A singular Σ stands for the
// limit of Σ + εI as ε → 0: first the distance off Σ's span decides, then the
// usual score within it. A class with no rows is never predicted.
func LDA() Learner {
	return Learner{name: "lda", loss: ZeroOne, rule: newAnalysis(true)}
}

// QDA is quadratic discriminant analysis: [LDA] with a covariance for each class,
// of divisor n_c − 1. Among classes equally near their own spans, the lowest rank wins.
func QDA() Learner {
	return Learner{name: "qda", loss: ZeroOne, rule: newAnalysis(false)}
}

// discriminant summarizes rows by the moments of each class.
type discriminant struct{ pooled bool }

// analysis is the rule that a [discriminant] describes.
type analysis struct {
	merging[[]moments]
	spec discriminant
}

func newAnalysis(pooled bool) analysis {
	d := discriminant{pooled}
	return analysis{merging[[]moments]{d}, d}
}

func (discriminant) summarize(j job, s sample, rows, counts []int) ([]moments, error) {
	members := make([][]int, len(s.classes))
	for c := range members {
		members[c] = make([]int, 0, len(rows)/len(members))
	}
	for _, i := range rows {
		c := s.class[i]
		members[c] = append(members[c], i)
	}
	summary := make([]moments, len(members))
	for c, own := range members {
		var err error
		part := j.part(float64(len(own)) / float64(max(1, len(rows))))
		if summary[c], err = (table{s.X, len(s.X[0]), nil, s.rounding}).moments(part, own, counts); err != nil {
			return nil, err
		}
	}
	return summary, nil
}

func (discriminant) merge(a, b []moments) []moments {
	both := make([]moments, len(a))
	for c := range both {
		both[c] = a[c].merge(b[c])
	}
	return both
}

func (d discriminant) solve(s sample, summary []moments) model {
	classes := d.gaussians(s, summary)
	if !regular(classes) {
		return bulk(blockRows, func(dst []float64, X [][]float64) { classify(dst, X, classes) })
	}
	var measure costFunc
	if d.pooled {
		measure = linearCosts(classes)
	} else {
		measure = quadraticCosts(classes)
	}
	return bulk(chunkRows, func(dst []float64, X [][]float64) {
		costs := grid(len(classes), min(len(X), blockRows))
		inBlocks(X, func(lo int, b *block) {
			measure(costs, b)
			for i := lo; i < lo+len(b.rows); i++ {
				if dst[i] = clearWinner(classes, costs, i-lo); math.IsNaN(dst[i]) {
					classify(dst[i:i+1], X[i:i+1], classes)
				}
			}
		})
	})
}

// gaussian is a fitted class.
type gaussian struct {
	moments
	*covariance
	label    float64
	constant float64 // log pdet Σ − 2 log n_c
}

// gaussians returns the classes that have rows, in order.
func (d discriminant) gaussians(s sample, summary []moments) []gaussian {
	var classes []gaussian
	var present []moments
	for c, m := range summary {
		if m.n > 0 {
			present = append(present, m)
			classes = append(classes, gaussian{moments: m, label: s.classes[c], constant: -2 * math.Log(m.n)})
		}
	}
	var shared *covariance
	if d.pooled {
		shared = newCovariance(present...)
	}
	for c := range classes {
		g := &classes[c]
		if g.covariance = shared; shared == nil {
			g.covariance = newCovariance(g.moments)
			g.constant += g.r.logDet() + g.u.logDet() - float64(len(g.basis))*math.Log(max(1, g.df))
		}
	}
	return classes
}
