package props

import (
	"math"
	"slices"

	"pgregory.net/rapid"
)

// Classifications generates samples on which classifiers go wrong: ties, rare
// classes, label codings, units and offsets. Each has unlabelled test rows.
func Classifications(shape Shape) *rapid.Generator[Case] {
	return rapid.OneOf(classifications(Learner("", "classifier", nil).Accepting(shape))...)
}

// classification draws the kinds of classification sample.
type classification struct{ Shape }

// clouds draws overlapping classes that differ in centre, spread and tilt.
// Two test rows are training rows, and one is far from them all.
func (g classification) clouds(rows, features span, classes, tests int) func(*rapid.T) Case {
	return func(t *rapid.T) Case {
		n, d, r := g.rows(rows).draw(t), g.features(features).draw(t), even(t)
		codes := g.classes(t, classes)
		centres, shapes := matrix(len(codes), d, spread(r, 12)), matrix(len(codes), 2, spread(r, 1))
		c := Case{Y: labels(t, r, n, codes), X: matrix(n, d, spread(r, 20)), TestX: matrix(tests, d, spread(r, 30))}
		for i, x := range c.X {
			k := slices.Index(codes, c.Y[i])
			for j := d - 1; j > 0; j-- {
				x[j] += shapes[k][0] * x[0]
			}
			for j := range x {
				x[j] = centres[k][j] + math.Round(x[j]*(1+shapes[k][1]/2))
			}
		}
		c.TestX = append(c.TestX, slices.Clone(c.X[0]), slices.Clone(c.X[n-1]), vector(d, spread(r, 2000)))
		return c
	}
}

// cells draws few distinct inputs, so that each is seen many times.
func (g classification) cells(rows span) func(*rapid.T) Case {
	return func(t *rapid.T) Case {
		n, d, r := g.rows(rows).draw(t), g.features(span{1, 2}).draw(t), even(t)
		levels := pick(t, []float64{0, 1, 2}, []float64{0.25, 0.5, -0.25}, []float64{1, 11, 111}, []float64{1e8, 1e8 + 1, 1e-7, 0})
		level := func() float64 { return levels[r.IntN(len(levels))] }
		return Case{X: matrix(n, d, level), Y: labels(t, r, n, g.classes(t, 4)), TestX: matrix(8, d, level)}
	}
}

// signs draws features and labels of −1 and +1.
func (g classification) signs(rows, features span) func(*rapid.T) Case {
	return func(t *rapid.T) Case {
		n, d, r := g.rows(rows).draw(t), g.features(features).draw(t), even(t)
		sign := func() float64 { return float64(2*r.IntN(2) - 1) }
		return Case{X: matrix(n, d, sign), Y: vector(n, sign), TestX: matrix(6, d, sign)}
	}
}

// moved changes the unit and the origin of every feature. Units are powers of two, so no tie is lost to rounding.
func moved(draw func(*rapid.T) Case, units []float64, offset float64) func(*rapid.T) Case {
	return func(t *rapid.T) Case {
		c, unit := draw(t), pick(t, units...)
		for j := range c.features() {
			scale := unit * pick(t, 1.0, 1, 16)
			c.rewrite(j, func(v float64) float64 { return v*scale + offset })
		}
		return c
	}
}

// padded makes the last feature constant, or a copy of the first.
func padded(draw func(*rapid.T) Case) func(*rapid.T) Case {
	return func(t *rapid.T) Case {
		c, copies := draw(t), pick(t, 1.0, 0)
		c.derive(c.features()-1, func(x []float64) float64 { return copies*x[0] + 1 - copies })
		return c
	}
}

func (g classification) repeated(draw func(*rapid.T) Case, n int) func(*rapid.T) Case {
	return func(t *rapid.T) Case {
		c := draw(t)
		c.Repeat = min(n, limit(g.MaxRows)) / len(c.X)
		return c
	}
}

// classifications are the samples for a classifier with the given claim.
func classifications(s Subject) Inputs {
	g := classification{s.Shape}
	few, some := span{3, 8}, span{10, 30}
	plain := g.clouds(some, span{1, 3}, 3, 24)
	tiny, many := g.clouds(span{2, 8}, span{1, 2}, 3, 12), g.clouds(span{40, 70}, span{2, 5}, 6, 12)
	units := moved(plain, []float64{1.0 / 16, 1024}, 0)
	minute := moved(plain, []float64{1.0 / (1 << 17), 1.0 / (1 << 24)}, 0)
	switch s.kind() {
	case "best-predictor":
		return kinds(g.signs(span{1, 6}, span{1, 3}), g.signs(some, span{2, 12}), g.signs(span{300, 700}, span{2, 3}))
	case "majority", "histogram":
		return kinds(g.cells(few), g.cells(some), g.cells(some), g.repeated(g.cells(few), 1500))
	case "knn":
		k := s.number()
		plain = g.clouds(span{k + 2, k + 14}, span{1, 3}, 3, 10)
		return kinds(tiny, g.clouds(span{2, max(k, 2)}, span{1, 2}, 2, 4), g.cells(some), moved(plain, []float64{1.0 / 64, 1024}, 0), minute,
			moved(g.clouds(span{2*k + 4, 2*k + 16}, span{1, 3}, 3, 10), []float64{1}, 1e9), many, plain, g.clouds(span{k + 260, k + 330}, span{2, 2}, 3, 2))
	case "lda", "qda":
		return kinds(tiny, plain, g.clouds(span{7, 12}, span{1, 1}, 2, 24), units, minute, moved(plain, []float64{1}, 2020),
			padded(g.clouds(some, span{2, 3}, 2, 12)), many, g.repeated(g.clouds(span{8, 12}, span{1, 2}, 2, 12), 600))
	}
	return kinds(plain, tiny, units, many)
}
