package gen

import (
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/probe"
	"github.com/fitcheck/fitcheck/props/internal/split"
)

// Columns says which of these a subject takes as an argument.
type Columns struct{ Groups, Time bool }

// Splits vary n around the scheme's least, with rare classes, uneven groups and repeated rows.
// Column 0 tells the rows apart, or holds the groups if those are no argument.
func Splits(scheme split.Scheme, columns Columns) []Kind {
	least := scheme.Least()
	sample := func(rows Range) Draw {
		return func(s *Source) data.Case {
			n := s.Rows(rows)
			c := data.Case{X: Matrix(n, s.Features(Range{1, 2}), s.Whole(9)), Y: s.Labels(n, s.Classes(4))}
			first := s.Codes(data.UpTo(n))
			if scheme.Grouped && columns.Groups {
				c.Groups = s.Groups(n, least)
			} else if scheme.Grouped {
				first = s.Groups(n, least)
			}
			for i, x := range c.X {
				x[0] = first[i]
			}
			if columns.Time {
				c.Time = s.times(n)
			}
			return c
		}
	}
	enough := Range{3 * least, 8*least + 20}
	if scheme.Stratified {
		enough.Lo = 6 * least // so each of four classes has a row for each fold
	}
	some := Ordinary("dozens of rows", sample(enough))
	few := Degenerate("a tiny sample", sample(Range{scheme.WithoutGap().Least(), 2*least + 3}))
	kinds := []Kind{
		some, few, some, few, Degenerate("rare classes and other codings", sample(Range{2 * least, 6*least + 20})), some,
		Ordinary("hundreds of rows", sample(Range{enough.Lo + 250, enough.Lo + 300})),
		Degenerate("many copies of each row", Repeated(sample(Range{2 * least, 4 * least}), 1200)),
	}
	if columns.Time {
		kinds = append(kinds, Extreme("timestamps", sample(enough)))
	}
	return kinds
}

// times are unevenly spaced, in any order. In a degenerate case they may tie.
func (s *Source) times(n int) []float64 {
	now, steps := Pick(s, 0.0, 2020, -5), []float64{1, 1, 2, 7, Pick(s, 1, 0.5)}
	if s.On == data.Degenerate && s.IntN(2) == 0 {
		steps = append(steps, 0, 0)
	} else if s.On == data.Extreme {
		now = 1.7e9 // seconds since 1970
	}
	times := Vector(n, func() float64 {
		now += Pick(s, steps...)
		return now
	})
	if s.IntN(4) == 0 {
		return times
	}
	return Shuffle(s, times)
}

// Numbered returns n rows that column 0 counts, in two equal classes. The seed orders the labels.
func Numbered(n, features int, seed uint64) data.Case {
	s := Seeded(seed, Shape{})
	c := data.Case{
		X: Matrix(n, max(features, 1), s.Whole(99)), Y: data.Map(s.Perm(n), func(i int) float64 { return float64(i % 2) }),
	}
	for i := range c.X {
		c.X[i][0] = float64(i)
	}
	return c
}

// Scattered returns n rows in general position, in two equal classes.
func Scattered(n, features int) data.Case {
	c := Numbered(n, features, 1)
	c.X = Matrix(n, features, rand.New(rand.NewPCG(1, 1)).NormFloat64)
	return c
}

// GroupSize is the number of adjacent rows in each group of [Shuffles].
const GroupSize = 2

// Shuffles are samples to split N times. A bias in a shuffle is largest among few rows. That kind comes last, as the
// clock may cut its calls short: a case after it would then get other draws from the subject than in a replay.
func Shuffles(scheme split.Scheme, groupsColumn bool) []Kind {
	sample := func(units, classes, calls int) Draw {
		return func(s *Source) data.Case {
			size := unitSize(scheme)
			n := min(max(units, (s.MinRows+size-1)/size), s.MostRows()/size) * size
			c := shuffleSample(scheme, groupsColumn, n, s.Features(Range{1, 1}), classes)
			c.N = calls
			return c
		}
	}
	least := scheme.Least()
	return []Kind{
		Ordinary("two classes", sample(8*least, 2, 400)),
		Ordinary("hundreds of rows", sample(8*least+600, 2, 100)),
		Degenerate("few rows of one class", sample(max(2*least, 6), 1, 8000)),
	}
}

func unitSize(scheme split.Scheme) int {
	if scheme.Grouped {
		return GroupSize
	}
	return 1
}

// Shuffled reports whether c is a sample of [Shuffles], perhaps with fewer rows and calls.
func Shuffled(c data.Case, scheme split.Scheme, groupsColumn bool) bool {
	want := shuffleSample(scheme, groupsColumn, len(c.X), max(c.Width(), 1), max(data.Levels(c.Y), 1))
	return c.N >= 100 && len(c.X) >= 2*scheme.Least()*unitSize(scheme) && len(c.X)%unitSize(scheme) == 0 &&
		slices.EqualFunc(c.X, want.X, slices.Equal) && slices.Equal(c.Y, want.Y) && slices.Equal(c.Groups, want.Groups)
}

func shuffleSample(scheme split.Scheme, groupsColumn bool, n, features, classes int) data.Case {
	units := data.Times(n, func(row int) int { return row / unitSize(scheme) })
	c := data.Case{
		X: data.Map(units, func(unit int) []float64 { return slices.Repeat([]float64{float64(unit)}, features) }),
		Y: data.Map(units, func(unit int) float64 { return float64(unit % classes) }),
	}
	if groupsColumn {
		c.Groups = data.Floats(units)
	}
	return c
}

// Probed draws rows that column 0 tells apart, for the probe of the given name.
func Probed(takes metric.Kind, rows Range, name string) Draw {
	return func(s *Source) data.Case {
		n := s.Rows(rows)
		c := data.Case{X: Matrix(n, s.Features(Range{1, 2}), s.Whole(4)), Y: s.LabelsFor(n, takes), Rule: name}
		for i, id := range s.Perm(n) {
			c.X[i][0] = float64(id)
		}
		return c
	}
}

// Estimates pair every probe with an ordinary and a small sample. Groups that are no argument stand in the first
// column, and the second then tells the rows apart.
func Estimates(scheme split.Scheme, columns Columns, takes metric.Kind, perFold int) []Kind {
	least := max(scheme.Least(), 3)
	enough := max(least+9, perFold*scheme.K, perFold*min(least, 4))
	var kinds []Kind
	for _, name := range probe.Names {
		kinds = append(kinds,
			Ordinary("dozens of rows", Probed(takes, Range{enough, enough + least + 4}, name)),
			Degenerate("a small sample", Probed(takes, Range{least, 3*least + 2}, name)))
	}
	guesser, many := probe.Names[3], enough+probe.BeyondChance
	kinds = append(kinds, Ordinary("dozens of rows", Probed(takes, Range{many, many + 9}, guesser)))
	if k := scheme.K; k > 0 {
		// One row over a multiple of K is where sizes that are rounded up can leave a fold empty.
		for i, n := range []int{k + 1, 2*k + 1, 2*k + 1, 2*k + 1, 3*k + 1} {
			kinds = append(kinds, Degenerate("one row over a multiple of K", Probed(takes, Range{n, n}, probe.Names[i%4])))
		}
	}
	if n := enough + 258; n <= scheme.MostRows() {
		kinds = append(kinds, Ordinary("hundreds of rows", Probed(takes, Range{n, n + 12}, guesser)))
	}
	return Then(kinds, func(s *Source, c *data.Case) {
		if columns.Time {
			c.Time = s.times(len(c.X))
		}
		if scheme.Grouped && columns.Groups {
			c.Groups = s.Groups(len(c.X), least)
		} else if scheme.Grouped {
			for i, group := range s.Groups(len(c.X), least) {
				c.X[i] = slices.Insert(c.X[i], 0, group)[:max(len(c.X[i]), 2)]
			}
		}
	})
}
