package props

import (
	"math/rand/v2"
	"slices"

	"pgregory.net/rapid"
)

// kinds makes one generator of each drawing function.
func kinds(draws ...func(*rapid.T) Case) Inputs {
	inputs := make(Inputs, len(draws))
	for i, draw := range draws {
		inputs[i] = rapid.Custom(draw)
	}
	return inputs
}

// pick draws one of the values. rapid favours the first few.
func pick[T any](t *rapid.T, values ...T) T { return rapid.SampledFrom(values).Draw(t, "choice") }

func (r span) draw(t *rapid.T) int { return rapid.IntRange(r.lo, r.hi).Draw(t, "size") }

// small draws whole numbers up to a bound, mostly near zero, so that ties and zeros abound.
func small(t *rapid.T, bound int) func() float64 {
	g := rapid.IntRange(-bound, bound)
	return func() float64 { return float64(g.Draw(t, "value")) }
}

// even draws a source of uniform numbers, for data in general position.
func even(t *rapid.T) *rand.Rand {
	g := rapid.Uint64()
	return rand.New(rand.NewPCG(g.Draw(t, "seed"), g.Draw(t, "seed")))
}

// spread draws whole numbers evenly from −bound to bound.
func spread(r *rand.Rand, bound int) func() float64 {
	return func() float64 { return float64(r.IntN(2*bound+1) - bound) }
}

func vector(n int, value func() float64) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = value()
	}
	return v
}

func matrix(n, d int, value func() float64) [][]float64 {
	X := make([][]float64, n)
	for i := range X {
		X[i] = vector(d, value)
	}
	return X
}

// codings are the ways in which people number classes.
var codings = [][]float64{
	{0, 1, 2, 3, 4, 5},
	{-1, 1, 0, 2, -2, 3},
	{1, 2, 3, 4, 5, 6},
	{2, 10, 5, 33, 4, 100},
	{300, 1000, 70000, 44, -7, 256},
}

// classes draws the labels of two or more classes, at most as many as the shape allows.
func (s Shape) classes(t *rapid.T, most int) []float64 {
	return pick(t, codings...)[:span{2, min(most, limit(s.MaxClasses))}.draw(t)]
}

// labels draws n labels. Each class occurs as long as there are rows enough,
// and the classes' shares are equal, unequal, or far apart.
func labels(t *rapid.T, r *rand.Rand, n int, classes []float64) []float64 {
	classes = slices.Clone(classes)
	r.Shuffle(len(classes), func(i, j int) { classes[i], classes[j] = classes[j], classes[i] })
	stay := pick(t, 0.3, 0, 0.7)
	y := vector(n, func() float64 {
		if r.Float64() < stay {
			return classes[0]
		}
		return classes[r.IntN(len(classes))]
	})
	copy(y, classes)
	if pick(t, false, false, true) {
		slices.Sort(y) // real files arrive sorted
	} else {
		r.Shuffle(n, func(i, j int) { y[i], y[j] = y[j], y[i] })
	}
	return y
}

// targets draws n labels that suit the subject's loss: classes, or whole numbers and quarters.
func (s Subject) targets(t *rapid.T, r *rand.Rand, n int) []float64 {
	if s.Loss != Squared {
		return labels(t, r, n, s.Shape.classes(t, 3))
	}
	step, value := pick(t, 1, 0.25), spread(r, 9)
	return vector(n, func() float64 { return step * value() })
}
