// Package gen draws cases, in named kinds.
package gen

import (
	"cmp"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/internal/data"
)

// Draw makes one case.
type Draw = func(*Source) data.Case

// Kind is a way to draw cases.
type Kind struct {
	Name, On string
	Draw     Draw
}

// Ordinary cases are what a user brings: rows enough, frequent classes coded 0, 1, …, moderate values.
func Ordinary(name string, draw Draw) Kind { return Kind{name, data.Ordinary, draw} }

// Degenerate cases are tiny, or have redundant columns, zero weights, rare classes or other codings.
func Degenerate(name string, draw Draw) Kind { return Kind{name, data.Degenerate, draw} }

// Extreme cases have far offsets, very unequal units or huge row counts.
func Extreme(name string, draw Draw) Kind { return Kind{name, data.Extreme, draw} }

// Then returns the kinds, each with its cases edited.
func Then(kinds []Kind, edit func(*Source, *data.Case)) []Kind {
	return data.Map(kinds, func(k Kind) Kind { return Kind{k.Name, k.On, Edited(k.Draw, edit)} })
}

// Edited draws a case and edits it.
func Edited(draw Draw, edit func(*Source, *data.Case)) Draw {
	return func(s *Source) data.Case {
		c := draw(s)
		edit(s, &c)
		return c
	}
}

// Repeated draws a small table, and repeats its rows up to about n.
func Repeated(draw Draw, n int) Draw {
	return Edited(draw, func(s *Source, c *data.Case) { c.Repeat = min(n, s.MostRows()) / len(c.X) })
}

// Generators returns a generator for each kind, within the shape.
func Generators(kinds []Kind, shape Shape) []*rapid.Generator[data.Case] {
	return data.Map(kinds, func(k Kind) *rapid.Generator[data.Case] {
		return rapid.Custom(func(t *rapid.T) data.Case { return k.Case(t, shape) })
	})
}

// Case draws a case of this kind within the shape.
func (k Kind) Case(t *rapid.T, shape Shape) data.Case {
	bits := &rapidBits{t: t}
	for range 3 {
		bits.Uint64() // one draw is 0 or 1 a tenth of the time, so two seeds would share their first choices
	}
	c := k.Draw(&Source{rand.New(bits), shape, k.On})
	c.Kind, c.On = k.Name, k.On
	return c
}

// rapidBits takes the numbers of a small case from rapid one by one, so that changing one draw changes one
// cell. rapid favours small values, so each is hashed with its place. A large case goes on from a seed.
type rapidBits struct {
	t     *rapid.T
	place uint64
	key   uint64 // of the first draws
	rest  *rand.PCG
}

const keyDraws, smallDraws = 3, 200

var anyBits = rapid.Uint64()

func (b *rapidBits) Uint64() uint64 {
	if b.rest != nil {
		return b.rest.Uint64()
	}
	b.place++
	v := rand.NewPCG(anyBits.Draw(b.t, "bits"), b.key+b.place*0x9e3779b97f4a7c15).Uint64()
	if b.place <= keyDraws {
		b.key = v
	} else if b.place == smallDraws {
		b.rest = rand.NewPCG(v, b.key)
	}
	return v
}

// Shape bounds the data that a subject is given. Zero means no bound.
type Shape struct {
	MinRows     int `json:"min_rows,omitempty"`
	MaxRows     int `json:"max_rows,omitempty"`
	MinFeatures int `json:"min_features,omitempty"`
	MaxFeatures int `json:"max_features,omitempty"`
	MaxClasses  int `json:"max_classes,omitempty"`
}

// String lists the bounds that are set, as in "min_rows=5, max_classes=2".
func (s Shape) String() string {
	text, _ := json.Marshal(s) // whole numbers never fail
	return strings.NewReplacer("{", "", "}", "", `"`, "", ":", "=", ",", ", ").Replace(string(text))
}

// MostRows is MaxRows, or a large number if there is no bound.
func (s Shape) MostRows() int { return Limit(s.MaxRows) }

// AllowsRows reports whether n rows are within the bounds.
func (s Shape) AllowsRows(n int) bool { return n >= s.MinRows && n <= s.MostRows() }

// AllowsFeatures reports whether d features are within the bounds.
func (s Shape) AllowsFeatures(d int) bool { return d >= s.MinFeatures && d <= Limit(s.MaxFeatures) }

// AllowsClasses reports whether labels are whole numbers, of no more classes than the bound.
func (s Shape) AllowsClasses(labels []float64) bool {
	return data.Multiples(labels, 1) && data.Levels(labels) <= Limit(s.MaxClasses)
}

// Limit turns an absent upper bound into a large one.
func Limit(most int) int { return cmp.Or(most, math.MaxInt32) }

// Range is a range of sizes, ends included.
type Range struct{ Lo, Hi int }

// Between is the range from lo to hi.
func Between(lo, hi int) Range { return Range{lo, hi} }

// Within shifts r up so that it starts no lower than least. It then cuts r off at most, unless that is 0.
func (r Range) Within(least, most int) Range {
	shift := max(least-r.Lo, 0)
	return Range{min(r.Lo+shift, Limit(most)), min(r.Hi+shift, Limit(most))}
}

// Source draws the parts of a case uniformly at random.
type Source struct {
	*rand.Rand
	Shape
	On string // the kind of input being drawn
}

// Seeded returns a source that the seed decides.
func Seeded(seed uint64, shape Shape) *Source {
	return &Source{Rand: rand.New(rand.NewPCG(seed, 0)), Shape: shape}
}

// In draws a size.
func (s *Source) In(r Range) int { return r.Lo + s.IntN(r.Hi-r.Lo+1) }

// Rows draws a number of rows, as near to r as the shape allows.
func (s *Source) Rows(r Range) int { return s.In(r.Within(s.MinRows, s.MaxRows)) }

// Features draws a number of features, as near to r as the shape allows.
func (s *Source) Features(r Range) int { return s.In(r.Within(s.MinFeatures, s.MaxFeatures)) }

// Pick draws one of the values.
func Pick[T any](s *Source, values ...T) T { return values[s.IntN(len(values))] }

// Shuffle puts values in random order, and returns them.
func Shuffle[T any](s *Source, values []T) []T {
	s.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
	return values
}

// Whole draws whole numbers from −bound to bound.
func (s *Source) Whole(bound int) func() float64 {
	return func() float64 { return float64(s.IntN(2*bound+1) - bound) }
}

// Small draws whole numbers up to a bound, mostly near zero, so that ties and zeros abound.
func (s *Source) Small(bound int) func() float64 {
	return func() float64 { return s.Whole(Pick(s, 1, 2, bound))() }
}

// OneOf draws among the values.
func (s *Source) OneOf(values ...float64) func() float64 {
	return func() float64 { return Pick(s, values...) }
}

// Vector draws n values.
func Vector(n int, value func() float64) []float64 {
	return data.Times(n, func(int) float64 { return value() })
}

// Matrix draws n rows of d values.
func Matrix(n, d int, value func() float64) [][]float64 {
	return data.Times(n, func(int) []float64 { return Vector(d, value) })
}

// filled draws every cell alike, in n labelled rows of d features and so many test rows.
func filled(n, d, tests int, value func() float64) data.Case {
	return data.Case{X: Matrix(n, d, value), Y: Vector(n, value), TestX: Matrix(tests, d, value)}
}

// codings are common ways to number classes.
var codings = [][]float64{
	{0, 1, 2, 3, 4, 5},
	{-1, 1, 0, 2, -2, 3},
	{1, 2, 3, 4, 5, 6},
	{2, 10, 5, 33, 4, 100},
	{300, 1000, 70000, 44, -7, 256},
}

// Classes draws the labels of 2 to most classes. Only degenerate cases code them otherwise than 0, 1, ….
func (s *Source) Classes(most int) []float64 {
	coding := codings[0]
	if s.On == data.Degenerate {
		coding = Pick(s, codings...)
	}
	return coding[:s.In(Range{2, min(most, Limit(s.MaxClasses))})]
}

// Labels draws n labels, with every class if there are rows enough. The classes' shares are equal or
// unequal. Each has two thirds of an equal share, except in a degenerate case, where it may have one row.
func (s *Source) Labels(n int, classes []float64) []float64 {
	classes = Shuffle(s, slices.Clone(classes))
	dealt, skew := max(2*n/3, len(classes)), Pick(s, 0.3, 0, 0.7)
	if s.On == data.Degenerate {
		dealt = len(classes)
	}
	y := data.Times(n, func(i int) float64 {
		if i < dealt {
			return classes[i%len(classes)]
		} else if s.Float64() < skew {
			return classes[0]
		}
		return Pick(s, classes...)
	})
	if s.IntN(3) == 0 {
		slices.Sort(y) // real files arrive sorted
		return y
	}
	return Shuffle(s, y)
}

// Targets draws n labels: of up to three classes, or whole numbers and quarters.
func (s *Source) Targets(n int, classes bool) []float64 {
	if classes {
		return s.Labels(n, s.Classes(3))
	}
	step, value := Pick(s, 1, 0.25), s.Whole(9)
	return Vector(n, func() float64 { return step * value() })
}

// Weights draws n whole weights. In a degenerate case some are zero.
func (s *Source) Weights(n int) []float64 {
	weights := []float64{1, 2, 1, 3, Pick(s, 2.0, 7)}
	if s.On == data.Degenerate {
		weights = append(weights, 0, 0)
	}
	return Vector(n, s.OneOf(weights...))
}

// Groups puts n rows in at least so many groups, of unequal sizes, adjacent or scattered.
func (s *Source) Groups(n, least int) []float64 {
	ids, groups := data.UpTo(n), s.In(Range{min(least, n), min(n, 3*least)})
	for i := groups; i < n; i++ {
		ids[i] = min(s.IntN(groups), s.IntN(groups))
	}
	if Shuffle(s, ids); s.IntN(4) == 0 {
		slices.Sort(ids)
	}
	return s.Codes(ids)
}

// Codes renumbers ids in one of the common ways, keeping their order.
func (s *Source) Codes(ids []int) []float64 {
	step, first := Pick(s, 1, 3, 10), Pick(s, 0, 1, 2020)
	return data.Map(ids, func(id int) float64 { return float64(first + step*id) })
}

// Level draws a confidence level.
func (s *Source) Level() float64 { return Pick(s, 0.95, 0.95, 0.9, 0.99, 0.8, 0.5, 0.999) }
