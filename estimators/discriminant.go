package estimators

import (
	"math"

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
	df     float64
	lifts  [][]float64 // (UᵀU)⁻¹t for each of the rest
	doubts [][]float64 // bounds on the errors of each t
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
	if v.rest == nil {
		return &v
	}
	rank := len(v.basis)
	inverse := grid(rank, rank) // by rows
	for k, row := range inverse {
		row[k] = 1
		v.r.solveT(row)
	}
	v.lifts, v.doubts = grid(len(v.rest), rank), grid(len(v.rest), rank)
	for i, d := range v.rest {
		copy(v.lifts[i], d.t)
		v.u.solveGram(v.lifts[i])
		for k := range d.t {
			v.doubts[i][k] = d.noise * length(inverse[k][:len(d.t)])
		}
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
	for k, v := range c.off {
		c.slack[k] = 16*epsilon*math.Abs(v) + roundingBetween(x[k], g.shift[k])
	}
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
		excess, slack := c.off[d.column], d.noise*reach+c.slack[d.column]
		for k, t := range d.t {
			excess -= t * c.off[g.basis[k]]
			slack += math.Abs(t) * c.slack[g.basis[k]]
		}
		if math.Abs(excess) <= slack {
			excess, slack = 0, 0
		}
		c.off[d.column], c.slack[d.column], off = excess, slack, off || excess != 0
	}
	for k, column := range g.basis {
		z[k], c.off[column], c.slack[column] = c.off[column], 0, 0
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
// orthogonal to the span that has them. It carries their slack through the same
// steps, together with that which comes from the doubt about each t.
func (v *covariance) project(c *cost) {
	v.lift(c.off, func(factor float64) float64 { return -factor })
	v.lower(c.off, func(factor float64) float64 { return factor })
	for i, d := range v.rest {
		for k, doubt := range v.doubts[i] {
			c.slack[v.basis[k]] += doubt * math.Abs(c.off[d.column])
			c.slack[d.column] += doubt * math.Abs(c.off[v.basis[k]])
		}
	}
	v.lower(c.slack, math.Abs)
	v.lift(c.slack, math.Abs)
	v.lower(c.slack, math.Abs)
}

// lift adds to the basis's entries of x each dependent entry times f of its lift.
func (v *covariance) lift(x []float64, f func(float64) float64) {
	for i, d := range v.rest {
		for k, factor := range v.lifts[i] {
			x[v.basis[k]] += f(factor) * x[d.column]
		}
	}
}

// lower adds to each dependent entry of x the basis's entries times f of its t.
func (v *covariance) lower(x []float64, f func(float64) float64) {
	for _, d := range v.rest {
		for k, factor := range d.t {
			x[d.column] += f(factor) * x[v.basis[k]]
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
