package estimators

import (
	"math"
	"slices"
)

const (
	epsilon  = 0x1p-52 // the gap between 1 and the next float64
	maxNoise = 1e-5    // the most of a difference between values that is ever put down to their rounding

	blockRows = 192  // rows factored at once, to stay in the first-level cache
	chunkRows = 8192 // rows that are worth a task of their own
)

// moments holds the mean and the scatter of some rows, with no digit lost to an
// offset or to squaring. The zero value stands for no rows.
type moments struct {
	n     float64
	shift []float64   // values from the data, so that a constant column gives exact zeros
	mean  []float64   // of x − shift
	root  [][]float64 // the columns of R, where RᵀR = Σ (x − x̄)(x − x̄)ᵀ

	// rounding bounds the squared error that each column came with. A multiple of
	// a column by 0.1 is that column in another unit, although it was rounded.
	rounding []float64
}

// table is the first p columns of X, and then y unless it is nil.
type table struct {
	X [][]float64
	p int
	y []float64
}

func (t table) width() int { return t.p + min(1, len(t.y)) }

func (t table) at(row, column int) float64 {
	if column < t.p {
		return t.X[row][column]
	}
	return t.y[row]
}

// moments takes the given rows, each counts[row] times, or once if counts is nil.
func (t table) moments(j job, rows, counts []int) (moments, error) {
	size := max(chunkRows, 8*t.p)
	var all moments
	err := inOrder(j, (len(rows)+size-1)/size, false, func(_ job, i int) (moments, error) {
		return t.factor(rows[i*size:min(len(rows), (i+1)*size)], counts), nil
	}, func(m moments) { all = all.merge(m) })
	return all, err
}

// factor finds the R of [1, x − shift] block by block. R's first row then holds
// the mean, and the others the scatter about it.
func (t table) factor(rows, counts []int) moments {
	width := t.width()
	m := moments{shift: t.typical(rows), mean: make([]float64, width), rounding: make([]float64, width)}
	block := max(blockRows, 2*width)
	height := min(len(rows), block+width+1)
	a, top := grid(width+1, height), 0
	for some := range slices.Chunk(rows, block) {
		for c := range a {
			a[c] = a[c][:height]
		}
		for _, i := range some {
			w := float64(weight(counts, i))
			m.n += w
			w = math.Sqrt(w)
			a[0][top] = w
			for c, v := range t.X[i][:t.p] {
				a[c+1][top] = w * (v - m.shift[c])
			}
			if t.y != nil {
				a[width][top] = w * (t.y[i] - m.shift[t.p])
			}
			top++
		}
		top = triangulate(a, top)
	}
	m.root = grid(width, top-1)
	for c, column := range a[1:] {
		m.mean[c] = column[0] / a[0][0]
		copy(m.root[c], column[1:])
		// Without an offset, the data's rounding is less than the factorization's own.
		offset := math.Sqrt(m.n) * math.Abs(m.shift[c]+m.mean[c])
		if offset > 4*length(m.root[c]) && slices.ContainsFunc(rows, func(i int) bool { return !short(t.at(i, c)) }) {
			m.rounding[c] = 4 * epsilon * epsilon * offset * offset
		}
	}
	return m
}

// typical returns each column's median over a few evenly spaced rows.
func (t table) typical(rows []int) []float64 {
	out := make([]float64, t.width())
	var buffer [7]float64
	few := buffer[:min(len(buffer), len(rows))]
	for c := range out {
		for k := range few {
			few[k] = t.at(rows[k*len(rows)/len(few)], c)
		}
		slices.Sort(few)
		out[c] = few[len(few)/2]
	}
	return out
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
	triangulate(root, height)
	both.root = cloneRows(root)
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
