package estimators

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// LDA is linear discriminant analysis. Priors are the classes' shares of the rows,
// and the pooled covariance has divisor n − classes. A singular Σ stands for the
// limit of Σ + εI as ε → 0: first the distance off Σ's span decides, then the
// usual score within it. A class with no rows is never predicted.
func LDA() Learner {
	return Learner{name: "lda", loss: ZeroOne, rule: discriminant{pooled: true}.rule()}
}

// QDA is quadratic discriminant analysis: [LDA] with a covariance for each class,
// of divisor n_c − 1. Among classes equally near their own spans, the lowest rank wins.
func QDA() Learner {
	return Learner{name: "qda", loss: ZeroOne, rule: discriminant{}.rule()}
}

type discriminant struct{ pooled bool }

func (d discriminant) rule() rule { return merging[[]moments]{d} }

func (discriminant) summarize(j job, s sample, rows, counts []int) ([]moments, error) {
	members := make([][]int, len(s.classes))
	for _, i := range rows {
		c := s.class(i)
		members[c] = append(members[c], i)
	}
	summary := make([]moments, len(members))
	for c, own := range members {
		var err error
		part := j.part(float64(len(own)) / float64(max(1, len(rows))))
		if summary[c], err = (table{X: s.X, p: len(s.X[0])}).moments(part, own, counts); err != nil {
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
	return bulk(chunkRows/4, func(dst []float64, X [][]float64) { classify(dst, X, classes) })
}

// gaussian is a fitted class.
type gaussian struct {
	moments
	*covariance
	label    float64
	constant float64 // log pdet Σ − 2 log n_c
}

// covariance is Σ = scatter/df.
type covariance struct {
	span
	df    float64
	lifts [][]float64 // (UᵀU)⁻¹t for each of the rest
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

func newCovariance(classes ...moments) *covariance {
	var v covariance
	noise := make([]float64, len(classes[0].root))
	roots := make([][][]float64, len(classes))
	for c, m := range classes {
		roots[c] = m.root
		floats.Add(noise, m.noise())
		v.df += m.n - 1
	}
	a, _ := stack(len(noise), roots...)
	v.span = newSpan(a, noise)
	for _, d := range v.rest {
		lift := slices.Clone(d.t)
		v.u.solveGram(lift)
		v.lifts = append(v.lifts, lift)
	}
	return &v
}

// tie is the relative gap within which two scores count as equal.
const tie = 1e-11

// cost is −2 log(prior · density) under Σ + εI, as ‖off‖²/ε − rank·log ε + rest,
// less what all classes share.
type cost struct {
	off, slack []float64 // the part of x − μ off Σ's span, and a bound on its error
	rank       int
	rest, size float64 // the last term, and the size of what was added to make it
	within     []float64
}

func newCost(p int) *cost {
	space := grid(3, p)
	return &cost{off: space[0], slack: space[1], within: space[2]}
}

// classify sets each dst[i] to the class of least cost at X[i].
func classify(dst []float64, X [][]float64, classes []gaussian) {
	p := len(classes[0].mean)
	best, next := newCost(p), newCost(p)
	for i, x := range X {
		for c := range classes {
			if classes[c].cost(next, x); c == 0 || next.less(best) {
				best, next, dst[i] = next, best, classes[c].label
			}
		}
	}
}

func (g *gaussian) cost(c *cost, x []float64) {
	g.centre(c.off, x)
	clear(c.slack)
	z := c.within[:len(g.basis)]
	distance := func() float64 {
		g.r.solveT(z)
		return floats.Dot(z, z)
	}
	for k, column := range g.basis {
		z[k] = c.off[column]
	}
	squared := distance()
	// A dependent feature's excess is how far it is from what the basis predicts.
	off, reach := false, 1/math.Sqrt(g.n)+math.Sqrt(squared)
	for _, d := range g.rest {
		excess, size := c.off[d.column], math.Abs(c.off[d.column])
		for k, column := range g.basis {
			excess -= d.t[k] * c.off[column]
			size += math.Abs(d.t[k] * c.off[column])
		}
		slack := d.noise*reach + 16*epsilon*size
		if math.Abs(excess) <= slack {
			excess, slack = 0, 0
		}
		c.off[d.column], c.slack[d.column], off = excess, slack, off || excess != 0
	}
	for k, column := range g.basis {
		z[k], c.off[column] = c.off[column], 0
	}
	if off {
		g.project(c)
		for k, column := range g.basis {
			z[k] -= c.off[column]
		}
		squared = distance()
	}
	c.rank, c.rest, c.size = len(g.basis), g.df*squared+g.constant, g.df*squared+math.Abs(g.constant)+1
}

// project turns the dependent features' excesses, in c.off, into the vector
// orthogonal to the span that has them, and carries their slack along.
func (v *covariance) project(c *cost) {
	for i, d := range v.rest {
		for k, column := range v.basis {
			c.off[column] -= v.lifts[i][k] * c.off[d.column]
			c.slack[column] += math.Abs(v.lifts[i][k]) * c.slack[d.column]
		}
	}
	for _, d := range v.rest {
		for k, column := range v.basis {
			c.off[d.column] += d.t[k] * c.off[column]
			c.slack[d.column] += math.Abs(d.t[k]) * c.slack[column]
		}
	}
}

// less compares the terms in 1/ε, log ε and 1, in that order. The first is
// compared feature by feature, so that a large distance that both classes share
// does not hide a small one that they do not.
func (c *cost) less(o *cost) bool {
	gap, slack := 0.0, 0.0
	for k := range c.off {
		a, b, e := math.Abs(c.off[k]), math.Abs(o.off[k]), c.slack[k]+o.slack[k]
		if math.Abs(a-b) > e {
			gap += (a - b) * (a + b)
			slack += 2 * e * (a + b)
		}
	}
	switch {
	case math.Abs(gap) > slack:
		return gap < 0
	case c.rank != o.rank:
		return c.rank < o.rank
	}
	return c.rest < o.rest-tie*(c.size+o.size)
}
