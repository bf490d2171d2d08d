package estimators

import (
	"math"
	"slices"
)

const (
	epsilon  = 0x1p-52 // the gap between 1 and the next float64
	maxNoise = 1e-5    // the most of a difference between values that is ever put down to their rounding
)

// moments holds the mean and the scatter of some rows, with no digit lost to an
// offset or to squaring. The zero value stands for no rows.
type moments struct {
	n     float64
	shift []float64   // values from the data, so that a constant column gives exact zeros
	mean  []float64   // of x − shift
	root  [][]float64 // the columns of an R, no taller than wide, with RᵀR = Σ (x − x̄)(x − x̄)ᵀ

	// rounding bounds the squared error that each column came with. A multiple of
	// a column by 0.1 is that column in another unit, although it was rounded.
	rounding []float64
}

// merge returns the moments of both sets of rows. Their scatter is the two
// scatters plus that between the two means.
func (m moments) merge(o moments) moments {
	if m.n < o.n {
		m, o = o, m
	}
	if o.n == 0 {
		return m
	}
	both := moments{n: m.n + o.n, shift: m.shift, mean: slices.Clone(m.mean), rounding: slices.Clone(m.rounding)}
	between := grid(len(m.mean), 1)
	for c := range between {
		gap := m.gap(o, c)
		both.rounding[c] += o.rounding[c]
		both.mean[c] += gap * o.n / both.n
		between[c][0] = gap * math.Sqrt(m.n*o.n/both.n)
	}
	root, height := stack(len(m.mean), m.root, o.root, between)
	if both.root = root; height > len(root) {
		triangulate(root, height)
		both.root = cloneRows(root)
	}
	return both
}

// gap returns o's mean of a column less m's.
func (m moments) gap(o moments, c int) float64 {
	return (o.shift[c] - m.shift[c]) + (o.mean[c] - m.mean[c])
}

// aboutOrigin returns m with its scatter taken about 0 in place of the mean.
func (m moments) aboutOrigin() moments {
	width := len(m.mean)
	centre := grid(width, 1)
	for c := range centre {
		centre[c][0] = math.Sqrt(m.n) * (m.shift[c] + m.mean[c])
	}
	root, _ := stack(width, centre, m.root)
	return moments{n: m.n, shift: make([]float64, width), mean: make([]float64, width), root: root, rounding: m.rounding}
}

// centre sets dst to x less the mean.
func (m moments) centre(dst, x []float64) {
	for c := range dst {
		dst[c] = (x[c] - m.shift[c]) - m.mean[c]
	}
}

// noise bounds the length of the error in each column of the root: the
// factorization's, and the data's own. The latter is capped, so that no offset
// makes a column that varies pass for a constant.
func (m moments) noise() []float64 {
	out := make([]float64, len(m.root))
	relative := 8 * epsilon * (math.Sqrt(m.n) + math.Sqrt(float64(len(out))))
	for c, column := range m.root {
		spread := length(column)
		out[c] = relative*spread + min(math.Sqrt(m.rounding[c]), maxNoise*spread)
	}
	return out
}
