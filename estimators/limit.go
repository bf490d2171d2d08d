package estimators

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// This file decides between classes with full care: in the limit of a singular
// covariance, and at ties.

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
