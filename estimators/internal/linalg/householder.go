package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Negligible is a sum of squares that is about to lose digits to underflow.
const Negligible = 1e-290

// reflect applies to pivot and the other columns the Householder reflection that
// zeroes pivot below row k. Rows in which the pivot ends in zeros cost nothing.
func reflect(pivot []float64, k int, others [][]float64) {
	v := pivot[k:]
	for len(v) > 1 && v[len(v)-1] == 0 {
		v = v[:len(v)-1]
	}
	below := floats.Dot(v[1:], v[1:])
	if below > Negligible {
		norm := math.Copysign(math.Sqrt(v[0]*v[0]+below), v[0])
		v[0] += norm
		scale := -1 / (norm * v[0])
		for _, column := range others {
			c := column[k:][:len(v)]
			floats.AddScaled(c, scale*floats.Dot(v, c), v)
		}
		v[0] = -norm
	}
	clear(v[1:])
}

// Triangulate overwrites the first m rows of a with the R of their QR
// factorization, and returns how many rows R has.
func Triangulate(a [][]float64, m int) int {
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

// Stack returns the rows of some matrices of the given width, and how many there are. It takes the first
// row of each, then the second, and so on, so that the columns of stacked triangles still end in zeros.
func Stack(width int, parts ...[][]float64) ([][]float64, int) {
	parts = slices.DeleteFunc(slices.Clone(parts), func(part [][]float64) bool { return len(part) == 0 })
	places, height := make([][]int, len(parts)), 0
	for row, more := 0, true; more; row++ {
		more = false
		for k, part := range parts {
			if row < len(part[0]) {
				places[k], height, more = append(slices.Grow(places[k], len(part[0])-row), height), height+1, true
			}
		}
	}
	out := Zeros(width, height)
	for k, part := range parts {
		for c, column := range out {
			for row, place := range places[k] {
				column[place] = part[c][row]
			}
		}
	}
	return out, height
}

// Triangle is an upper triangular matrix R. Column k has at least k+1 entries.
type Triangle [][]float64

// Solve overwrites b with R⁻¹b.
func (r Triangle) Solve(b []float64) {
	for k := len(r) - 1; k >= 0; k-- {
		b[k] /= r[k][k]
		floats.AddScaled(b[:k], -b[k], r[k][:k])
	}
}

// SolveT overwrites b with R⁻ᵀb.
func (r Triangle) SolveT(b []float64) {
	for k, column := range r {
		b[k] = (b[k] - floats.Dot(column[:k], b[:k])) / column[k]
	}
}

// SolveGram overwrites b with (RᵀR)⁻¹b.
func (r Triangle) SolveGram(b []float64) {
	r.SolveT(b)
	r.Solve(b)
}

// Inverse returns the rows of R⁻¹.
func (r Triangle) Inverse() [][]float64 {
	rows := Zeros(len(r), len(r))
	for k, row := range rows {
		row[k] = 1 / r[k][k]
		for c := k + 1; c < len(r); c++ {
			row[c] = -floats.Dot(r[c][k:c], row[k:c]) / r[c][c]
		}
	}
	return rows
}

// Condition estimates how much solving with R magnifies a relative error in its columns.
func (r Triangle) Condition() float64 {
	sum := 0.0
	for k, row := range r.Inverse() {
		sum = math.Hypot(sum, Norm(r[k][:k+1])*Norm(row))
	}
	return sum
}

// LogDet returns log det RᵀR.
func (r Triangle) LogDet() float64 {
	sum := 0.0
	for k, column := range r {
		sum += 2 * math.Log(math.Abs(column[k]))
	}
	return sum
}
