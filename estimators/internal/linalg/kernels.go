package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
)

const (
	BlockRows = 128  // rows worked on at once, to stay in the first-level cache
	ChunkRows = 8192 // rows that are worth a task of their own
)

// padded is the distance between a block's columns. A power of two would put them
// all in the same few sets of the cache.
func padded(rows int) int { return min(rows, BlockRows) + 8 }

// Affine sets dst[i] to level + slopes·(X[i] − shift). It takes four rows at once, whose
// sums the processor can overlap: on 20 features, 2.7 times as fast as floats.SubTo and floats.Dot.
func Affine(dst []float64, X [][]float64, shift, slopes []float64, level float64) {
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

// Mahalanobis sets dst[i] to ‖R⁻ᵀ(X[i] − m's mean)‖², on the columns that R belongs to.
func (r Triangle) Mahalanobis(dst []float64, X [][]float64, m Moments, columns []int) {
	stride := padded(len(X))
	z := make([]float64, len(r)*stride) // a block of rows, column by column
	clear(dst[:len(X)])
	for lo := 0; lo < len(X); lo += BlockRows {
		rows := X[lo:min(len(X), lo+BlockRows)]
		for k, c := range columns {
			column, shift, mean := z[k*stride:][:len(rows)], m.Shift[c], m.Mean[c]
			for i, x := range rows {
				column[i] = x[c] - shift - mean
			}
			inverse, sums := 1/r[k][k], dst[lo:][:len(column)]
			blas64.Implementation().Dgemv(blas.Trans, k, len(rows), -1, z, stride, r[k], 1, 1, column, 1)
			for i, v := range column {
				v *= inverse
				column[i], sums[i] = v, sums[i]+v*v
			}
		}
	}
}
