package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// ChunkRows is how many rows to predict at once: few enough to stay in the cache, and enough to be worth a task.
const ChunkRows = 1000

// Table is the first P columns of X, and then Y unless it is nil.
type Table struct {
	X        Rows
	P        int
	Y        []float64
	Rounding []float64 // if not nil, an error in each column of X that its values do not show
}

func (t Table) at(row, column int) float64 {
	if column < t.P {
		return t.X[row][column]
	}
	return t.Y[row]
}

// typical returns each column's median over a few evenly spaced rows.
func (t Table) typical(rows []int) []float64 {
	medians := make([]float64, t.P+min(1, len(t.Y)))
	for c := range medians {
		var few [7]float64
		for k := range few {
			few[k] = t.at(rows[k*len(rows)/len(few)], c)
		}
		slices.Sort(few[:])
		medians[c] = few[len(few)/2]
	}
	return medians
}

// fill returns the columns of the matrix with the row √count·[1, x − shift] for each of the given rows. It uses the
// buffer's spare room.
func (t Table) fill(buffer, shift []float64, rows, counts []int) Columns {
	n := len(rows)
	buffer = slices.Grow(buffer, n*(len(shift)+1))[:n*(len(shift)+1)]
	for at, i := range rows {
		w := math.Sqrt(float64(Count(counts, i)))
		buffer[at] = w
		for c, v := range t.X[i][:t.P] {
			at += n
			buffer[at] = w * (v - shift[c])
		}
		if t.Y != nil {
			buffer[at+n] = w * (t.Y[i] - shift[t.P])
		}
	}
	return slices.AppendSeq(make(Columns, 0, len(shift)+1), slices.Chunk(buffer, n))
}

// Design returns the columns of the matrix that has the row [1, x − shift] for each row of t.
func (t Table) Design() (columns Columns, shift []float64) {
	rows := Indices(len(t.X))
	shift = t.typical(rows)
	return t.fill(nil, shift, rows, nil), shift
}

// Moments takes the given rows, each counts[row] times, or once if counts is nil.
func (t Table) Moments(j parallel.Job, rows, counts []int) (all Moments, _ error) {
	chunks := slices.Collect(slices.Chunk(rows, max(8000, 8*t.P)))
	err := j.InOrder(len(chunks), func(j parallel.Job, i int) (func(), error) {
		m := t.chunk(j.Serial(), chunks[i], counts)
		return func() { all = all.Merge(m) }, nil
	})
	return all, err
}

// blockRows is how many rows of a design stay in the first-level cache.
const blockRows = 208

// chunk factors the design of some rows. The first row of R then holds their mean, and the others their scatter
// about it. It tries the normal equations first, which save a fifth of the time on
// 20 features and a third on 200.
func (t Table) chunk(j parallel.Job, rows, counts []int) Moments {
	shift := t.typical(rows)
	width := len(shift) + 1
	var r Columns
	if len(rows) >= max(32, 2*width) {
		gram, buffer := Zeros(width, width), make([]float64, 0, width*min(len(rows), blockRows))
		for some := range slices.Chunk(rows, blockRows) {
			block := t.fill(buffer, shift, some, counts)
			addProducts(j, gram, block, block)
		}
		r = safeCholesky(gram)
	}
	if r == nil {
		r = Clone(Triangulate(t.fill(nil, shift, rows, counts)))
	}
	m := Moments{math.Round(r[0][0] * r[0][0]), shift, make([]float64, width-1), r[1:], make([]float64, width-1)}
	for c, column := range m.Root {
		m.Mean[c], m.Root[c] = column[0]/r[0][0], column[1:]
		// Without an offset, the data's rounding is less than the factorization's own.
		offset := math.Sqrt(m.N) * math.Abs(shift[c]+m.Mean[c])
		if offset > 4*Norm(m.Root[c]) && slices.ContainsFunc(rows, func(i int) bool { return !Exact(t.at(i, c)) }) {
			m.rounding[c] = 4 * Epsilon * Epsilon * offset * offset
		}
		if c < len(t.Rounding) && c < t.P {
			m.rounding[c] += m.N * t.Rounding[c] * t.Rounding[c]
		}
	}
	return m
}

// Offsets returns the later rows of X less the first.
func Offsets(X Rows) Rows {
	return MapRows(X[1:], len(X[0]), func(dst, x []float64) { floats.SubTo(dst, x, X[0]) })
}

// Hull returns the coordinates of X's rows in an orthonormal basis of their affine hull: n − 1 for each, however
// wide X is, with the same distances between rows. It returns nil unless the rows are clearly independent.
func Hull(j parallel.Job, X Rows) Rows {
	if r := safeCholesky(Gram(j, Offsets(X))); r != nil {
		return append(Zeros(1, len(r)), r...)
	}
	return nil
}
