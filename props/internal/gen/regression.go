package gen

import (
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
)

// The kinds of regression sample. Each has three unlabelled test rows.
var (
	Fractions = Ordinary("fractions", fractions)
	Several   = Ordinary("4 to 12 features", table(Range{24, 44}, Range{4, 12}))
	Tiny      = Degenerate("a tiny sample", smallTable(Range{2, 7}, Range{1, 2}))
	Wide      = Degenerate("more features than rows", smallTable(Range{2, 4}, Range{3, 6}))
	Spanned   = Degenerate("a column that others span", redundant(2, -3, 32))
	Offsets   = Extreme("far offsets", offsets)

	// Penalised are the kinds that ridge regression must solve.
	Penalised = []Kind{
		Fractions, Tiny, Several, Spanned, Offsets, Wide,
		Ordinary("correlated features", collinear(1, 2, 3)),
		Extreme("columns equal to two digits", collinear(100, 300)),
		Ordinary("17 to 65 features", manyFeatures),
		Degenerate("the dummy trap", dummies),
		Degenerate("a copied column", redundant(1, 0, 0)),
		Degenerate("a multiple of a column", redundant(3, 0, 0)),
		Degenerate("a sum of columns", redundant(1, 1, 0)),
		Degenerate("a constant column", constantColumn),
		Extreme("unequal units", units),
		Extreme("one column in millions", millions),
		Extreme("labels far from zero", shiftedLabels),
	}

	// Regressions add the kinds that defeat the normal equations. Ridge is spared those, since it may use them.
	Regressions = append(slices.Clip(Penalised),
		Extreme("columns equal to seven digits", collinear(1e7, 5e6)),
		Extreme("columns equal to five digits", collinear(1e5, 1e6)))
)

// fewRows draws hardly more rows than features, since that shows a numerical fault best.
func fewRows(s *Source, features Range) data.Case {
	return table(Range{features.Hi + 2, features.Hi + 9}, features)(s)
}

// table has twice as many rows as features in an ordinary case, whatever the subject's bounds on features.
func table(rows, features Range) Draw {
	return func(s *Source) data.Case {
		d, rows := s.Features(features), rows
		if s.On == data.Ordinary {
			rows = rows.Within(2*d+6, 0)
		}
		return filled(s.Rows(rows), d, 3, s.Whole(9))
	}
}

func smallTable(rows, features Range) Draw {
	return func(s *Source) data.Case { return filled(s.Rows(rows), s.Features(features), 3, s.Small(9)) }
}

// manyFeatures has more features than fit in a typical block or bit mask.
func manyFeatures(s *Source) data.Case {
	features := Pick(s, Range{17, 20}, Range{17, 20}, Range{21, 24}, Range{33, 34})
	if s.IntN(12) == 0 {
		features = Range{65, 65}
	}
	return table(Range{20, 30}, features)(s)
}

// fractions also has an outlying label at times, and a test row beyond the sample's range.
func fractions(s *Source) data.Case {
	c := table(Range{12, 24}, Range{1, 3})(s)
	c.Y[0] *= Pick(s, 1.0, 1, 100)
	c.TestX[0][0] *= 10
	for j := range c.Width() + 1 {
		parts := Pick(s, 4.0, 10, 1, 64)
		c.Rewrite(j, func(v float64) float64 { return v / parts })
	}
	return c
}

// dummies has a column for every level of a category, so that they add up to the intercept.
func dummies(s *Source) data.Case {
	c := table(Range{6, 20}, Range{2, 4})(s)
	levels := max(c.Width()-s.IntN(2), min(c.Width(), 2))
	for i, x := range slices.Concat(c.X, c.TestX) {
		clear(x[:levels])
		x[max(i, s.IntN(2*levels))%levels] = 1
	}
	return c
}

// redundant sets a column to a·(the next column) + b·(the one before) + constant.
func redundant(a, b, constant float64) Draw {
	return func(s *Source) data.Case {
		c := fewRows(s, Range{2, 4})
		d := c.Width()
		j := s.IntN(d)
		c.Derive(j, func(x []float64) float64 { return a*x[(j+1)%d] + b*x[(j+d-1)%d] + constant })
		return c
	}
}

func constantColumn(s *Source) data.Case { return redundant(0, 0, Pick(s, 0.0, 1, 3))(s) }

// units measures the columns and the label in units up to 1e11 apart.
func units(s *Source) data.Case {
	c := fewRows(s, Range{1, 3})
	low, gap := Pick(s, 0, -6, -9, -3), Pick(s, 6, 11, 9)
	for j := range c.Width() + 1 {
		power := low + gap*s.IntN(2)
		c.Rewrite(j, func(v float64) float64 { return data.Round(v*math.Pow10(power), 3) })
	}
	return c
}

// millions has one column like a price or a population, beside others that matter as much.
func millions(s *Source) data.Case {
	c, unit := fewRows(s, Range{2, 3}), Pick(s, 1e6, 1e7, 1e8)
	c.Move(s.IntN(c.Width()), unit, 0)
	return c
}

// offsets has columns like calendar years, identifiers and timestamps.
func offsets(s *Source) data.Case {
	c := fewRows(s, Range{1, 2})
	for j := range c.Width() {
		c.Move(j, 1, Pick(s, 2020, 1e9, 1e6, 1e8))
	}
	return c
}

func shiftedLabels(s *Source) data.Case {
	c := fewRows(s, Range{1, 2})
	c.Move(c.Width(), 1, Pick(s, 1e8, 1e6, 1000))
	return c
}

// collinear has two columns that differ by one part in so many.
func collinear(parts ...float64) Draw {
	return func(s *Source) data.Case {
		c := fewRows(s, Range{2, 3})
		c.Move(0, Pick(s, parts...), 0)
		c.Derive(c.Width()-1, func(x []float64) float64 { return x[0] + x[len(x)-1] })
		return c
	}
}

// Curve draws one feature in the given unit and offset, with rows enough for the degree.
func Curve(degree int, unit, offset float64) Draw {
	return func(s *Source) data.Case {
		rows := Range{degree + 2, degree + 9}
		if s.On == data.Ordinary {
			rows = Range{2*degree + 10, 2*degree + 16}
		}
		n, d, value := s.Rows(rows), s.Features(Range{1, 1}), s.Whole(max(6, degree))
		c := data.Case{X: Matrix(n, d, value), Y: s.Targets(n, false), TestX: Matrix(3, d, value)}
		c.Rewrite(0, func(v float64) float64 { return data.Round(v*unit, 3) + offset })
		return c
	}
}

// Curves have the units and offsets that make powers hard.
func Curves(degree int) []Kind {
	return []Kind{
		Ordinary("quarters", Curve(degree, 0.25, 0)),
		Ordinary("whole numbers", Curve(degree, 1, 0)),
		Degenerate("a tiny sample", table(Range{2, 6}, Range{1, 1})),
		Degenerate("barely enough rows", Curve(degree, 1, 0)),
		Extreme("calendar years", Curve(degree, 1, 2020)),
		Extreme("thousands", Curve(degree, 1000, 0)),
		Extreme("thousandths", Curve(degree, 0.001, 0)),
	}
}

// Large cases exceed the sizes at which code starts to sample, chunk or overflow.
var Large = []Kind{
	Ordinary("hundreds of rows", copies(300)),
	Ordinary("thousands of rows", copies(2500)),
	Extreme("very many rows", copies(12_000)),
	Extreme("very many rows", copies(40_000)),
	Extreme("very many rows", copies(110_000)),
	Extreme("very many rows", copies(270_000)),
}

// copies repeats a small table up to n rows. The subject's least number of rows does not bind the small one.
func copies(n int) Draw {
	return Repeated(func(s *Source) data.Case {
		s.MinRows = 0
		return fewRows(s, Range{1, 2})
	}, n)
}
