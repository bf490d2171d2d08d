package function

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// A case keeps a function's arguments as the columns of X, with any features last. Y tells the samples apart,
// and the test rows are the queries.

// fineLevels is the number of values that a column can take if it is to have few ties.
const fineLevels = 1 << 14

// A table is a way to draw cases.
type table struct {
	name, on    string
	least, most int  // rows
	levels      int  // of each vector
	sorted      bool // by the first column, as real files are
}

var (
	dozens = table{"dozens of rows", data.Ordinary, 20, 40, fineLevels, false}
	ties   = table{"many ties", data.Ordinary, 24, 60, 4, false}
	sorted = table{"sorted rows", data.Ordinary, 20, 30, 16, true}
	small  = table{"a small sample", data.Degenerate, 6, 11, 16, false}
	large  = table{"hundreds of rows", data.Ordinary, 130, 300, fineLevels, false}
	tiny   = table{"a few rows with ties", data.Degenerate, 4, 8, 3, false}
	usual  = []table{dozens, ties, sorted, small, large}
)

func usualKinds(s *subject) []gen.Kind { return s.kindsOf(usual...) }

func (s *subject) kindsOf(tables ...table) []gen.Kind {
	return data.Map(tables, func(t table) gen.Kind { return gen.Kind{Name: t.name, On: t.on, Draw: s.drawing(t)} })
}

func (s *subject) drawing(t table) gen.Draw {
	return func(r *gen.Source) data.Case { return s.draw(r, t) }
}

func (s *subject) example(t table, seed uint64) data.Case {
	return s.draw(gen.Seeded(seed, s.Shape), t)
}

// draw makes columns that are correlated, as labels and predictions are. Each class and each group has some rows.
// Features have few ties, since a tie among neighbours leaves a sound model's answer open.
func (s *subject) draw(r *gen.Source, t table) data.Case {
	width, classes, groups := len(s.kinds), r.In(gen.Between(2, 4).Within(3, r.MaxClasses)), r.In(gen.Between(2, 5))
	if s.takes("features") {
		width += r.Features(gen.Between(2, 3))
	}
	counts := map[string]int{"binary": 2, "classes": min(classes, 4), "groups": min(groups, max(2, t.least/3))}
	row := func(i int) []float64 {
		shared := r.NormFloat64()
		return data.Times(width, func(j int) float64 {
			kind, levels := s.kind(j), float64(t.levels)
			u := distuv.UnitNormal.CDF(0.6*shared + 0.8*r.NormFloat64())
			switch k := counts[kind]; {
			case k > 0 && i < 2*k:
				return float64((i + j*(i/k)) % k)
			case k > 0:
				return math.Floor(u * float64(k))
			case kind == "weights":
				return gen.Pick(r, 1.0, 1, 2, 3, 5)
			case kind == "features":
				levels = fineLevels
			}
			switch u = math.Floor(u*levels) / levels; kind {
			case "probabilities":
				return u + 0.5/levels
			case "positive":
				return 1 + 16*u
			}
			return 16*u - 5
		})
	}
	c := data.Case{Seed: r.Uint64()}
	for part := range 1 + s.samples {
		X := gen.Shuffle(r, data.Times(r.Rows(gen.Between(t.least, t.most).Within(2*width+2, 0)), row))
		if t.sorted {
			slices.SortFunc(X, slices.Compare)
		}
		c.X, c.Y = append(c.X, X...), append(c.Y, slices.Repeat([]float64{float64(part)}, len(X))...)
	}
	if s.takes("queries") {
		c.TestX = data.Times(7, row)
	}
	return c
}

// fits reports whether a case gives each argument values of its kind, within the subject's bounds. Only the weights
// may be constant, since many a statistic is then a ratio of rounding errors.
func (s *subject) fits(c data.Case) bool {
	if c.X == nil {
		return c.Rule == ownSamples
	}
	features := c.Width() - len(s.kinds)
	if len(c.Y) != len(c.X) || c.Repeat > 1 || s.takes("queries") != (len(c.TestX) > 0) || features < 0 ||
		s.takes("features") && (features == 0 || !s.Shape.AllowsFeatures(features)) {
		return false
	}
	for part := range 1 + s.samples {
		X := rows(c, part).X
		if len(X) < features+2 || !s.Shape.AllowsRows(len(X)) || data.Any(c.Width(), func(j int) bool {
			return s.kind(j) != "weights" && data.Levels(data.Column(X, j)) < 2
		}) {
			return false
		}
	}
	return !data.Any(len(s.kinds), func(j int) bool {
		return !ofKind(s.kinds[j], data.Column(slices.Concat(c.X, c.TestX), j), c.Rule == zero)
	})
}

// ofKind reports whether a column can hold the values.
func ofKind(kind string, values []float64, zeroWeights bool) bool {
	least, most := slices.Min(values), slices.Max(values)
	counts := data.Multiples(values, 1) && least >= 0 && most <= 250
	switch kind {
	case "positive":
		return least > 0
	case "probabilities":
		return least > 0 && most < 1
	case "weights":
		return counts && most > 0 && (least > 0 || zeroWeights)
	case "binary":
		return counts && most <= 1
	}
	return counts || !discrete(kind)
}

// The Rule of a case says if it may have weights of zero, or has no table because its law draws its own.
const zero, ownSamples = "zero weights", "many samples"
