package props

import (
	"math"
	"slices"

	"pgregory.net/rapid"
)

// Regressions generates samples on which least squares goes wrong: ties, fractions,
// units, offsets, dummy traps, nearly equal columns, and more columns than rows.
// Each has a few unlabelled test rows.
func Regressions(shape Shape) *rapid.Generator[Case] { return rapid.OneOf(regression{shape}.all()...) }

// regression draws the kinds of regression sample.
type regression struct{ Shape }

func (g regression) all() Inputs {
	return kinds(g.tiny, g.fractions, g.dummies, g.redundant, g.units, g.offsets, g.collinear, g.wide, g.many, g.shiftedLabels)
}

func (g regression) table(t *rapid.T, rows, features span, value func() float64) Case {
	n, d := g.rows(rows).draw(t), g.features(features).draw(t)
	return Case{X: matrix(n, d, value), Y: vector(n, value), TestX: matrix(3, d, value)}
}

func (g regression) generic(t *rapid.T, features span) Case {
	return g.table(t, span{features.hi + 2, features.hi + 9}, features, spread(even(t), 9))
}

func (g regression) tiny(t *rapid.T) Case { return g.table(t, span{2, 7}, span{1, 2}, small(t, 4)) }
func (g regression) wide(t *rapid.T) Case { return g.table(t, span{2, 4}, span{3, 6}, small(t, 9)) }

func (g regression) many(t *rapid.T) Case {
	return g.table(t, span{18, 40}, span{4, 12}, spread(even(t), 9))
}

// fractions also has an outlying label at times, and test rows beyond the sample's range.
func (g regression) fractions(t *rapid.T) Case {
	c := g.generic(t, span{1, 3})
	c.Y[0] *= pick(t, 1.0, 1, 100)
	c.TestX[0][0] *= 10
	for j := range c.features() + 1 {
		parts := pick(t, 4.0, 10, 1, 64)
		c.rewrite(j, func(v float64) float64 { return v / parts })
	}
	return c
}

// dummies is the dummy trap: a column for every level of a category, so that they add up to the intercept.
func (g regression) dummies(t *rapid.T) Case {
	c, r := g.table(t, span{6, 20}, span{2, 4}, spread(even(t), 9)), even(t)
	levels := max(c.features()-r.IntN(2), min(c.features(), 2))
	for i, x := range slices.Concat(c.X, c.TestX) {
		clear(x[:levels])
		x[max(i, r.IntN(2*levels))%levels] = 1
	}
	return c
}

// redundant has a column that the others, with the intercept, already span.
func (g regression) redundant(t *rapid.T) Case {
	c := g.generic(t, span{2, 4})
	d := c.features()
	j := span{0, d - 1}.draw(t)
	a, b := (j+1)%d, (j+d-1)%d
	pick(t,
		func() { c.derive(j, func(x []float64) float64 { return x[a] }) },
		func() { c.derive(j, func([]float64) float64 { return 3 }) },
		func() { c.derive(j, func(x []float64) float64 { return 2*x[a] - 3*x[b] + 32 }) },
		func() { c.derive(j, func([]float64) float64 { return 0 }) },
	)()
	return c
}

// units measures the columns and the label in units up to 1e11 apart.
func (g regression) units(t *rapid.T) Case {
	c := g.generic(t, span{1, 3})
	r := even(t)
	low, gap := pick(t, 0, -6, -9, -3), pick(t, 6, 11, 9)
	for j := range c.features() + 1 {
		power := low + gap*r.IntN(2)
		c.rewrite(j, func(v float64) float64 { return round(v*math.Pow10(power), 3) })
	}
	return c
}

// offsets has columns like calendar years, identifiers and timestamps.
func (g regression) offsets(t *rapid.T) Case {
	c := g.generic(t, span{1, 2})
	for j := range c.features() {
		offset := pick(t, 2020, 1e9, 1e6, 1e8)
		c.rewrite(j, func(v float64) float64 { return v + offset })
	}
	return c
}

func (g regression) shiftedLabels(t *rapid.T) Case {
	c := g.generic(t, span{1, 2})
	offset := pick(t, 1e8, 1e6, 1000)
	c.rewrite(c.features(), func(v float64) float64 { return v + offset })
	return c
}

// collinear has two columns that agree to many digits, which the normal equations cannot tell apart.
func (g regression) collinear(t *rapid.T) Case {
	c := g.generic(t, span{2, 3})
	scale := pick(t, 1e7, 5e6, 1e5)
	c.rewrite(0, func(v float64) float64 { return v * scale })
	c.derive(c.features()-1, func(x []float64) float64 { return x[0] + x[len(x)-1] })
	return c
}

// repeated draws a small table, and repeats its rows up to about n.
func (g regression) repeated(n int) func(*rapid.T) Case {
	return func(t *rapid.T) Case {
		c := regression{Shape{MinFeatures: g.MinFeatures, MaxFeatures: g.MaxFeatures}}.generic(t, span{1, 2})
		c.Repeat = min(n, limit(g.MaxRows)) / len(c.X)
		return c
	}
}

// curve draws one feature, in the units and offsets that make powers hard.
func (g regression) curve(unit, offset float64, rows span) func(*rapid.T) Case {
	return func(t *rapid.T) Case {
		c := g.table(t, rows, span{1, 1}, spread(even(t), 6))
		c.rewrite(0, func(v float64) float64 { return round(v*unit, 3) + offset })
		parts := pick(t, 1.0, 4)
		c.rewrite(c.features(), func(v float64) float64 { return v / parts })
		return c
	}
}

func (g regression) curves(degree int) Inputs {
	few, enough := span{2, 6}, span{degree + 2, degree + 9}
	return kinds(g.curve(1, 0, few), g.curve(1, 0, enough), g.curve(0.25, 0, enough),
		g.curve(1, 2020, enough), g.curve(1000, 0, enough), g.curve(0.001, 0, enough))
}

// regressions are the samples for a learner or family that claims a linear fit.
func regressions(s Subject) Inputs {
	g := regression{s.Shape}
	switch {
	case s.kind() == "polynomial" && s.Role == RoleFamily:
		return g.curves(maxDegree)
	case s.kind() == "polynomial":
		return g.curves(s.number())
	case s.kind() == "ridge":
		// The penalty is meant to bound the condition number, so the normal equations are a sound way to it.
		return kinds(g.tiny, g.fractions, g.redundant, g.offsets, g.wide, g.many, g.shiftedLabels)
	}
	return regression{s.withFeatures()}.all()
}

// samplesOnly drops the test rows, for a law that has no use for them.
func samplesOnly(inputs func(Subject) Inputs) func(Subject) Inputs {
	return func(s Subject) Inputs {
		var samples Inputs
		for _, g := range inputs(s) {
			samples = append(samples, rapid.Map(g, func(c Case) Case {
				c.TestX = nil
				return c
			}))
		}
		return samples
	}
}

// withFeatures is the subject's shape, with the P features that "least-squares:P" needs.
func (s Subject) withFeatures() Shape {
	if s.kind() == "least-squares" {
		s.Shape.MinFeatures = max(s.Shape.MinFeatures, s.number())
	}
	return s.Shape
}

// largeRegressions climb past the sizes at which code starts to sample, chunk or overflow.
func largeRegressions(s Subject) Inputs {
	if limit(s.Shape.MaxRows) < 30 {
		return nil
	}
	g := regression{s.withFeatures()}
	return kinds(g.repeated(300), g.repeated(2500), g.repeated(12_000), g.repeated(40_000), g.repeated(110_000), g.repeated(270_000))
}
