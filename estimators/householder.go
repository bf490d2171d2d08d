package estimators

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Matrices in this file are slices of columns.

// negligible is a sum of squares that is about to lose digits to underflow.
const negligible = 1e-290

// reflect applies to pivot and the other columns the Householder reflection that
// zeroes pivot below row k.
func reflect(pivot []float64, k int, others [][]float64) {
	v := pivot[k:]
	below := floats.Dot(v[1:], v[1:])
	if below > negligible {
		norm := math.Copysign(math.Sqrt(v[0]*v[0]+below), v[0])
		v[0] += norm
		scale := -1 / (norm * v[0])
		for _, column := range others {
			c := column[k:]
			floats.AddScaled(c, scale*floats.Dot(v, c), v)
		}
		v[0] = -norm
	}
	clear(v[1:])
}

// triangulate overwrites the first m rows of a with the R of their QR
// factorization, and returns how many rows R has.
func triangulate(a [][]float64, m int) int {
	for c := range a {
		a[c] = a[c][:m]
	}
	rows := min(m, len(a))
	for k := range rows {
		reflect(a[k], k, a[k+1:])
	}
	for c := range a {
		a[c] = a[c][:rows]
	}
	return rows
}

// stack returns matrices of the given width, one above the other, and their total height.
func stack(width int, parts ...[][]float64) ([][]float64, int) {
	height := 0
	for _, part := range parts {
		if len(part) > 0 {
			height += len(part[0])
		}
	}
	out := grid(width, height)
	for c := range out {
		at := 0
		for _, part := range parts {
			if len(part) > 0 {
				at += copy(out[c][at:], part[c])
			}
		}
	}
	return out, height
}

// triangle is an upper triangular matrix R. Column k has at least k+1 entries.
type triangle [][]float64

// solve overwrites b with R⁻¹b.
func (r triangle) solve(b []float64) {
	for k := len(r) - 1; k >= 0; k-- {
		b[k] /= r[k][k]
		floats.AddScaled(b[:k], -b[k], r[k][:k])
	}
}

// solveT overwrites b with R⁻ᵀb.
func (r triangle) solveT(b []float64) {
	for k, column := range r {
		b[k] = (b[k] - floats.Dot(column[:k], b[:k])) / column[k]
	}
}

// solveGram overwrites b with (RᵀR)⁻¹b.
func (r triangle) solveGram(b []float64) {
	r.solveT(b)
	r.solve(b)
}

// logDet returns log det RᵀR.
func (r triangle) logDet() float64 {
	sum := 0.0
	for k, column := range r {
		sum += 2 * math.Log(math.Abs(column[k]))
	}
	return sum
}

// distances sets dst[i] to ‖R⁻ᵀd‖², where d is the given columns of X[i] less m's mean.
// It solves four rows at once, whose sums the processor can overlap.
func (r triangle) distances(dst []float64, X [][]float64, m moments, columns []int) {
	z := make([][4]float64, len(r))
	inverse := make([]float64, len(r))
	for k, column := range r {
		inverse[k] = 1 / column[k]
	}
	last := len(X) - 1
	for i := 0; i <= last; i += 4 {
		x0, x1, x2, x3 := X[i], X[min(i+1, last)], X[min(i+2, last)], X[min(i+3, last)]
		var sums [4]float64
		for k, c := range columns {
			shift, mean := m.shift[c], m.mean[c]
			a0, a1, a2, a3 := x0[c]-shift-mean, x1[c]-shift-mean, x2[c]-shift-mean, x3[c]-shift-mean
			solved := z[:k]
			for l, v := range r[k][:k] {
				w := &solved[l]
				a0 -= v * w[0]
				a1 -= v * w[1]
				a2 -= v * w[2]
				a3 -= v * w[3]
			}
			w, v := &z[k], inverse[k]
			w[0], w[1], w[2], w[3] = a0*v, a1*v, a2*v, a3*v
			sums[0] += w[0] * w[0]
			sums[1] += w[1] * w[1]
			sums[2] += w[2] * w[2]
			sums[3] += w[3] * w[3]
		}
		copy(dst[i:], sums[:])
	}
}
