package gen

import (
	"math"
	"math/rand/v2"

	"github.com/fitcheck/fitcheck/internal/data"
)

// Pipelines are training and test rows with what the steps before a fit act on: many features,
// categories, unequal classes and missing values. In a series the first test row has one missing too.
func Pipelines(classes, series bool) []Kind {
	sample := func(rows, features, cells Range) Draw {
		return func(s *Source) data.Case {
			n, d := s.Rows(rows), s.Features(features)
			m := s.In(Range{2, max(n/2, 2)})
			n = max(min(n, s.MostRows()-m), 1)
			value := func() float64 { return float64(s.In(cells)) }
			c := data.Case{X: Matrix(n, d, value), Y: s.Targets(n, classes), TestX: Matrix(m, d, value)}
			c.TestY = Vector(m, s.OneOf(c.Y...))
			return c
		}
	}
	some, moderate := Range{12, 30}, Range{-20, 20}
	return []Kind{
		Ordinary("a few features", sample(some, Range{2, 4}, Range{-50, 50})),
		Ordinary("categories", sample(some, Range{1, 3}, Range{0, 3})),
		Ordinary("many features", sample(some, Range{6, 14}, moderate)),
		Degenerate("few rows", sample(Range{5, 10}, Range{2, 3}, Range{-9, 9})),
		Degenerate("missing values", Edited(sample(Range{8, 20}, Range{2, 4}, moderate), func(s *Source, c *data.Case) {
			for i := 1; i < len(c.X); i += 3 {
				c.X[i][s.IntN(c.Width())] = math.NaN()
			}
			if series {
				c.TestX[0][s.IntN(c.Width())] = math.NaN()
			}
		})),
	}
}

// Noise is a design of data whose labels are independent of the features. It has two classes.
type Noise struct {
	Rule     string // its name
	Features int
	Share    float64 // of the label 1
	// Two numbers of rows, or of groups, such that the usual stratified splits divide one or the other evenly.
	Units   [2]int
	Grouped bool // a group's two rows have one label, and nearly the same features
}

// Noises each reveal one kind of leak: choosing among models, choosing among features,
// copying rows of the rarer class, blending them for a near or a smooth model, and a group on both sides.
var Noises = []Noise{
	{"3 features and labels with no signal", 3, 0.5, [2]int{60, 112}, false},
	{"40 features and labels with no signal", 40, 0.5, [2]int{60, 112}, false},
	{"3 features and labels with no signal, a third of them 1", 3, 1.0 / 3, [2]int{60, 90}, false},
	{"10 features and labels with no signal, a third of them 1", 10, 1.0 / 3, [2]int{60, 90}, false},
	{"40 features and labels with no signal, a fifth of them 1", 40, 0.2, [2]int{60, 100}, false},
	{"10 features and one label with no signal for each group of two rows", 10, 0.5, [2]int{60, 112}, true},
}

// Kind draws the design's name and a seed. Rare classes are degenerate.
func (d Noise) Kind() Kind {
	draw := func(s *Source) data.Case { return data.Case{Rule: d.Rule, Seed: s.Uint64()} }
	if d.Share < 0.5 {
		return Degenerate(d.Rule, draw)
	}
	return Ordinary(d.Rule, draw)
}

// Size is the number of units nearest to the one wanted that a shape allows, and the number of rows in each.
func (d Noise) Size(units int, shape Shape) (int, int) {
	each := 1
	if d.Grouped {
		each = 2
	}
	return Range{units, units}.Within((shape.MinRows+each-1)/each, shape.MostRows()/each).Lo, each
}

// Draw returns a table of so many units, in random order. Its labels are 0 and 1, in fixed numbers or independent.
// The features are in general position, but for a last one of few levels, like a category. Two rows make a group.
func (d Noise) Draw(r *rand.Rand, shape Shape, units int, fixed bool) (c data.Case) {
	units, each := d.Size(units, shape)
	width := Range{d.Features, d.Features}.Within(shape.MinFeatures, shape.MaxFeatures).Lo
	centres := Matrix(units, width, func() float64 { return 6 * r.NormFloat64() })
	labels := make([]float64, units)
	for u := range labels {
		if fixed && u < d.Ones(units) || !fixed && r.Float64() < d.Share {
			labels[u] = 1
		}
		if width > 1 {
			centres[u][width-1] = float64(r.IntN(20))
		}
	}
	groups := r.Perm(units * each)
	for i, row := range r.Perm(units * each) {
		u := row / each
		x := data.Map(centres[u], func(v float64) float64 {
			if d.Grouped && v != math.Trunc(v) {
				v += r.NormFloat64() / 4
			}
			return math.Round(v*1000) / 1000
		})
		group := groups[i] / 2
		if d.Grouped {
			group = groups[u] // so that a group's number does not tell its label
		}
		c.X, c.Y, c.Groups = append(c.X, x), append(c.Y, labels[u]), append(c.Groups, float64(group))
	}
	return c
}

// Ones is the number of units with the label 1.
func (d Noise) Ones(units int) int { return int(math.Floor(d.Share*float64(units) + 1e-9)) }
