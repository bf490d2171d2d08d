package estimators

import (
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
)

const (
	blockRows = 128  // rows worked on at once, to stay in the first-level cache
	chunkRows = 8192 // rows that are worth a task of their own
)

// padded is the distance between a block's columns. A power of two would put them
// all in the same few sets of the cache.
func padded(rows int) int { return min(rows, blockRows) + 8 }

// affine sets dst[i] to level + slopes·(X[i] − shift).
// It takes four rows at once, whose sums the processor can overlap.
func affine(dst []float64, X [][]float64, shift, slopes []float64, level float64) {
	p, last := len(slopes), len(X)-1
	shift = shift[:p]
	for i := 0; i <= last; i += 4 {
		i1, i2, i3 := min(i+1, last), min(i+2, last), min(i+3, last)
		x0, x1, x2, x3 := X[i][:p], X[i1][:p], X[i2][:p], X[i3][:p]
		s0, s1, s2, s3 := level, level, level, level
		for c, slope := range slopes {
			v := shift[c]
			s0 += slope * (x0[c] - v)
			s1 += slope * (x1[c] - v)
			s2 += slope * (x2[c] - v)
			s3 += slope * (x3[c] - v)
		}
		dst[i], dst[i1], dst[i2], dst[i3] = s0, s1, s2, s3
	}
}

// ruler measures squared distances ‖R⁻ᵀ(x − mean)‖² over some columns.
type ruler struct {
	moments
	columns []int
	steps   [][]float64 // −R, with each row divided by its diagonal entry
	inverse []float64   // of the diagonal
}

func newRuler(r triangle, m moments, columns []int) ruler {
	u := ruler{m, columns, grid(len(r), len(r)), make([]float64, len(r))}
	for k, column := range r {
		u.inverse[k] = 1 / column[k]
		for l, v := range column[:k] {
			u.steps[k][l] = -v * u.inverse[l]
		}
	}
	return u
}

// block holds a few rows column by column, with room to measure them.
type block struct {
	rows          [][]float64
	stride        int
	columns, work []float64 // made on first use
}

// inBlocks covers X with blocks, which share their memory. The task gets each one's first row.
func inBlocks(X [][]float64, task func(lo int, b *block)) {
	b := &block{stride: padded(len(X))}
	for lo := 0; lo < len(X); lo += blockRows {
		b.rows, b.columns = X[lo:min(len(X), lo+blockRows)], b.columns[:0]
		task(lo, b)
	}
}

func (b *block) column(c int) []float64 {
	if len(b.columns) == 0 {
		size := len(b.rows[0]) * b.stride
		b.columns, b.work = slices.Grow(b.columns, size)[:size], slices.Grow(b.work[:0], size)[:size]
		columns, stride := b.columns, b.stride
		for at, x := range b.rows {
			for _, v := range x {
				columns[at] = v
				at += stride
			}
		}
	}
	return b.columns[c*b.stride:][:len(b.rows)]
}

// measure sets dst[i] to the squared distance of b's row i. It solves for one
// column of all the rows at a time.
func (u ruler) measure(dst []float64, b *block) {
	dst = dst[:len(b.rows)]
	clear(dst)
	for k, c := range u.columns {
		x := b.column(c)
		z, shift, mean := b.work[k*b.stride:][:len(x)], u.shift[c], u.mean[c]
		for i, v := range x {
			z[i] = v - shift - mean
		}
		blas64.Implementation().Dgemv(blas.Trans, k, len(z), 1, b.work, b.stride, u.steps[k], 1, 1, z, 1)
		inverse := u.inverse[k]
		for i, v := range z[:len(dst)] {
			v *= inverse
			dst[i] += v * v
		}
	}
}
