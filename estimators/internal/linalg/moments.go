package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Moments holds the mean and the scatter of some rows, with no digit lost to an
// offset or to squaring. The zero value stands for no rows.
type Moments struct {
	N     float64
	Shift []float64 // values from the data, so that a constant column gives exact zeros
	Mean  []float64 // of x − shift
	Root  Columns   // the columns of an R, no taller than wide, with RᵀR = Σ (x − x̄)(x − x̄)ᵀ

	// rounding bounds the squared error that each column came with. A multiple of
	// a column by 0.1 is that column in another unit, although it was rounded.
	rounding []float64
}

// Merge returns the moments of both sets of rows. Their scatter is the two
// scatters plus that between the two means.
func (m Moments) Merge(o Moments) Moments {
	if m.N < o.N {
		m, o = o, m
	}
	if o.N == 0 {
		return m
	}
	both := Moments{N: m.N + o.N, Shift: m.Shift, Mean: slices.Clone(m.Mean), rounding: slices.Clone(m.rounding)}
	between := Zeros(len(m.Mean), 1)
	for c := range between {
		gap := m.Gap(o, c)
		both.rounding[c] += o.rounding[c]
		both.Mean[c] += gap * o.N / both.N
		between[c][0] = gap * math.Sqrt(m.N*o.N/both.N)
	}
	both.Root = Clone(Triangulate(Stack(m.Root, o.Root, between)))
	return both
}

// Gap returns o's mean of a column less m's.
func (m Moments) Gap(o Moments, c int) float64 {
	return (o.Shift[c] - m.Shift[c]) + (o.Mean[c] - m.Mean[c])
}

// AboutOrigin returns m with its scatter taken about 0 in place of the mean.
func (m Moments) AboutOrigin() Moments {
	width := len(m.Mean)
	centre := Zeros(width, 1)
	for c := range centre {
		centre[c][0] = math.Sqrt(m.N) * (m.Shift[c] + m.Mean[c])
	}
	zeros := make([]float64, width)
	return Moments{m.N, zeros, zeros, Stack(centre, m.Root), m.rounding}
}

// Noise bounds the length of the error in each column of the Root: the
// factorization's, and the data's own. The latter is capped, so that no offset
// makes a column that varies pass for a constant.
func (m Moments) Noise() []float64 {
	out := make([]float64, len(m.Root))
	relative := 8 * Epsilon * (math.Sqrt(m.N) + math.Sqrt(float64(len(out))))
	for c, column := range m.Root {
		spread := Norm(column)
		out[c] = relative*spread + min(math.Sqrt(m.rounding[c]), MaxNoise*spread)
	}
	return out
}

// Factor finds the rank of m's columns.
func (m Moments) Factor() PivotedQR { return NewPivotedQR(Clone(m.Root), m.Noise()) }

// Pool returns the moments of all the rows of some sets.
func Pool(sets []Moments) (all Moments) {
	for _, m := range sets {
		all = all.Merge(m)
	}
	return all
}

// Rescaled returns the moments of (x − shift)/scale, on as many columns as there are scales.
func (m Moments) Rescaled(shift, scale []float64) Moments {
	m = Moments{m.N, slices.Clone(m.Shift), slices.Clone(m.Mean), Clone(m.Root), slices.Clone(m.rounding)}
	for c, s := range scale[:min(len(scale), len(m.Root))] { // the zero value has no columns
		floats.Scale(1/s, m.Root[c])
		m.Shift[c], m.Mean[c], m.rounding[c] = (m.Shift[c]-shift[c])/s, m.Mean[c]/s, m.rounding[c]/s/s
	}
	return m
}
