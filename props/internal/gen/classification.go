package gen

import (
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
)

// clouds draws up to so many overlapping classes that differ in centre, spread and tilt. In an ordinary case each has
// more rows than features. Besides so many test rows, two are training rows, and one is far from them all.
func clouds(rows, features Range, classes, tests int) Draw {
	return func(s *Source) data.Case {
		d, codes, rows := s.Features(features), s.Classes(classes), rows
		if s.On == data.Ordinary {
			rows = rows.Within(len(codes)*(3*d/2+8), 0)
		}
		n := s.Rows(rows)
		centres, shapes := Matrix(len(codes), d, s.Whole(12)), Matrix(len(codes), 2, s.Whole(1))
		c := data.Case{Y: s.Labels(n, codes), X: Matrix(n, d, s.Whole(20)), TestX: Matrix(tests, d, s.Whole(30))}
		for i, x := range c.X {
			k := slices.Index(codes, c.Y[i])
			for j := d - 1; j > 0; j-- {
				x[j] += shapes[k][0] * x[0]
			}
			for j := range x {
				x[j] = centres[k][j] + math.Round(x[j]*(1+shapes[k][1]/2))
			}
		}
		c.TestX = append(c.TestX, slices.Clone(c.X[0]), slices.Clone(c.X[n-1]), Vector(d, s.Whole(2000)))
		return c
	}
}

// Kinds that serve most classifiers. The first two of each list are well scaled.
var (
	plainClouds = clouds(Range{10, 30}, Range{1, 3}, 3, 24)
	overlapping = Ordinary("overlapping classes", plainClouds)
	recoded     = Degenerate("rare classes and other codings", plainClouds)
	tinyClouds  = Degenerate("a tiny sample", clouds(Range{2, 8}, Range{1, 2}, 3, 12))
	manyClasses = Ordinary("up to six classes", clouds(Range{40, 70}, Range{2, 5}, 6, 12))
	otherUnits  = Extreme("other units", moved(plainClouds, 0, 1.0/16, 1024))
	minuteUnits = Extreme("minute units", moved(plainClouds, 0, 0x1p-17, 0x1p-24))

	Classifications = []Kind{overlapping, recoded, tinyClouds, otherUnits, manyClasses}

	Discriminants = []Kind{
		overlapping, recoded, tinyClouds, otherUnits, minuteUnits, manyClasses,
		Degenerate("few rows a class", clouds(Range{7, 12}, Range{1, 1}, 2, 24)),
		Extreme("calendar years", moved(plainClouds, 2020, 1)),
		Degenerate("a constant or copied column", Edited(clouds(Range{10, 30}, Range{2, 3}, 2, 12), pad)),
		Ordinary("hundreds of rows", Repeated(clouds(Range{8, 12}, Range{1, 2}, 2, 12), 600)),
	}

	Votes = []Kind{
		Ordinary("repeated inputs", cells(Range{20, 40})),
		Degenerate("rare classes and other codings", cells(Range{10, 30})),
		Degenerate("a tiny sample", cells(Range{3, 8})),
		Extreme("inputs that agree to eight digits", cells(Range{10, 30})),
		Ordinary("hundreds of rows", Repeated(cells(Range{12, 16}), 1500)),
	}

	Signs = []Kind{
		Ordinary("signs", signs(Range{10, 30}, Range{2, 12})),
		Degenerate("a tiny sample", signs(Range{1, 6}, Range{1, 3})),
		Ordinary("hundreds of rows", signs(Range{300, 700}, Range{2, 3})),
	}
)

// Neighbours are the kinds for a rule that looks at the k nearest rows.
func Neighbours(k int) []Kind {
	enough := clouds(Range{k + 2, k + 14}, Range{1, 3}, 3, 10)
	twice := clouds(Range{2*k + 4, 2*k + 16}, Range{1, 3}, 3, 10)
	return []Kind{
		Ordinary("overlapping classes", enough),
		Degenerate("rare classes and other codings", enough),
		tinyClouds, minuteUnits,
		Degenerate("no more rows than neighbours", clouds(Range{2, max(k, 2)}, Range{1, 2}, 2, 4)),
		Degenerate("repeated inputs", cells(Range{10, 30})),
		Extreme("other units", moved(enough, 0, 1.0/64, 1024)),
		Extreme("far offsets", moved(twice, 1e9, 1)),
		Ordinary("up to six classes", clouds(Range{k + 40, k + 70}, Range{2, 5}, 6, 12)),
		Ordinary("17 to 20 features", clouds(Range{k + 2, k + 14}, Range{17, 20}, 2, 4)),
		Ordinary("hundreds of rows", clouds(Range{k + 260, k + 330}, Range{2, 2}, 3, 2)),
	}
}

// cells draws few distinct inputs, so that each is seen many times.
func cells(rows Range) Draw {
	return func(s *Source) data.Case {
		n, d := s.Rows(rows), s.Features(Range{1, 2})
		levels := Pick(s, []float64{0, 1, 2}, []float64{0.25, 0.5, -0.25}, []float64{1, 11, 111})
		if s.On == data.Extreme {
			levels = []float64{1e8, 1e8 + 1, 1e-7, 0}
		}
		level := s.OneOf(levels...)
		return data.Case{X: Matrix(n, d, level), Y: s.Labels(n, s.Classes(4)), TestX: Matrix(8, d, level)}
	}
}

// signs draws features and labels of −1 and +1.
func signs(rows, features Range) Draw {
	return func(s *Source) data.Case {
		return filled(s.Rows(rows), s.Features(features), 6, s.OneOf(-1, 1))
	}
}

// moved changes the origin and the unit of every feature. Units are powers of two, so no tie is lost to rounding.
func moved(draw Draw, offset float64, units ...float64) Draw {
	return Edited(draw, func(s *Source, c *data.Case) {
		unit := Pick(s, units...)
		for j := range c.Width() {
			c.Move(j, unit*Pick(s, 1.0, 1, 16), offset)
		}
	})
}

// pad makes the last feature constant, or a copy of the first.
func pad(s *Source, c *data.Case) {
	if s.IntN(2) == 0 {
		c.Derive(c.Width()-1, func(x []float64) float64 { return x[0] })
	} else {
		c.Move(c.Width()-1, 0, 1)
	}
}

// Overlaps have two classes, and start with inputs that occur in both and span the space.
// No plane then separates the classes, so a logistic fit has a minimum.
var Overlaps = []Kind{
	Ordinary("overlapping classes", overlap(Range{20, 40}, Range{1, 3})),
	Degenerate("a rare class and other codings", overlap(Range{8, 20}, Range{1, 3})),
	Ordinary("4 to 8 features", overlap(Range{60, 90}, Range{4, 8})),
	Ordinary("hundreds of rows", Repeated(overlap(Range{20, 30}, Range{1, 2}), 600)),
}

func overlap(rows, features Range) Draw {
	return func(s *Source) data.Case {
		d, classes := s.Features(features), s.Classes(2)
		n := s.Rows(rows.Within(4*d+4, 0))
		c := data.Case{X: Matrix(n, d, s.Whole(8)), Y: s.Labels(n, classes), TestX: Matrix(3, d, s.Whole(8))}
		for i, x := range c.X {
			x[0] += 3 * float64(slices.Index(classes, c.Y[i]))
			if i%2 == 1 && i < 2*d+4 {
				copy(x, c.X[i-1])
				c.Y[i-1], c.Y[i] = classes[0], classes[1]
			}
		}
		for j := range d {
			c.Move(j, 0.25, 0)
		}
		return c.Take(s.Perm(n))
	}
}
