package discriminant

import (
	"math"
	"slices"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// This file decides between classes with full care: in the limit of a singular
// covariance, and at ties.

// tie is the relative gap within which two scores count as equal.
const tie = 1e-11

// cost is −2 log(prior · density) under Σ + εI, as ‖off‖²/ε − rank·log ε + rest,
// less what all classes share.
type cost struct {
	off, slack []float64 // the part of x − μ off Σ's span, and a bound on its error
	error      float64   // a bound on that error's length
	rank       int
	rest, size float64 // the last term, and the size of what was added to make it
	outside    bool    // x lies off the span
}

// classify returns the class of least cost at x, or the probability.
func (m *Model) classify(x []float64) (label float64) {
	var best cost
	for c := range m.classes {
		switch next := m.classes[c].cost(x); {
		case c == 1 && m.scores:
			return probability(next.minus(best))
		case c == 0 || next.minus(best) < 0:
			best, label = next, m.classes[c].label
		}
	}
	return label
}

func (g *gaussian) cost(x []float64) cost {
	space, rank := linalg.Zeros(5, len(x)), len(g.Basis)
	c := cost{off: space[0], slack: space[1], rank: rank}
	off, slack, z := space[2], space[3], space[4][:rank] // in the covariance's order
	for k, column := range g.order {
		off[k] = (x[column] - g.Shift[column]) - g.Mean[column]
		slack[k] = 16*linalg.Epsilon*math.Abs(off[k]) + linalg.RoundingBetween(x[column], g.Shift[column])
	}
	copy(z, off)
	squared := g.whiten(slices.Clone(z))

	// Leave in each dependent feature its excess over what the basis predicts.
	g.t.down(-1, off, off)
	g.absT.down(1, slack, slack)
	reach := 1/math.Sqrt(g.N) + math.Sqrt(squared)
	for i, d := range g.Rest {
		if slack[rank+i] += d.Noise * reach; math.Abs(off[rank+i]) > slack[rank+i] {
			c.outside = true
		} else {
			off[rank+i], slack[rank+i] = 0, 0
		}
	}
	clear(off[:rank])
	clear(slack[:rank])
	if c.outside {
		c.error = g.project(off, slack)
		squared = g.whiten(vek.Sub(z, off[:rank]))
	}
	for k, column := range g.order {
		c.off[column], c.slack[column] = off[k], slack[k]
	}
	c.rest, c.size = g.df*squared+g.constant, g.df*squared+math.Abs(g.constant)+1
	return c
}

// whiten overwrites z with R⁻ᵀz, and returns its squared length.
func (g *gaussian) whiten(z []float64) float64 {
	g.R.SolveT(z)
	return floats.Dot(z, z)
}

// minus is c less o in the limit, and 0 at a tie. It compares the terms in 1/ε, log ε and 1 in turn. The first is
// compared feature by feature, so that a large distance that both classes share
// does not hide a small one that they do not.
func (c cost) minus(o cost) float64 {
	gap, slack, squares := 0.0, 0.0, 0.0
	for k := range c.off {
		a, b, e := math.Abs(c.off[k]), math.Abs(o.off[k]), c.slack[k]+o.slack[k]
		if math.Abs(a-b) > e {
			gap += (a - b) * (a + b)
			slack += 2 * e * (a + b)
			squares += (a + b) * (a + b)
		}
	}
	switch {
	case math.Abs(gap) > min(slack, 2*(c.error+o.error)*math.Sqrt(squares)):
		return math.Copysign(math.Inf(1), gap)
	case c.rank != o.rank:
		return math.Inf(c.rank - o.rank)
	case math.Abs(c.rest-o.rest) <= tie*(c.size+o.size):
		return 0
	}
	return c.rest - o.rest
}
