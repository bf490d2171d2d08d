package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Negligible is a sum of squares that is about to lose digits to underflow.
const Negligible = 1e-290

// reflect applies to pivot and the other columns the Householder reflection that
// zeroes pivot below row k. Rows in which the pivot ends in zeros cost nothing.
func reflect(pivot []float64, k int, others Columns) {
	v := pivot[k:]
	for len(v) > 1 && v[len(v)-1] == 0 {
		v = v[:len(v)-1]
	}
	below := Dot(v[1:], v[1:])
	if below > Negligible {
		norm := math.Copysign(math.Sqrt(v[0]*v[0]+below), v[0])
		v[0] += norm
		scale := -1 / (norm * v[0])
		for _, column := range others {
			c := column[k:][:len(v)]
			floats.AddScaled(c, scale*Dot(v, c), v)
		}
		v[0] = -norm
	}
	clear(v[1:])
}

// Triangulate overwrites a with the R of its QR factorization, and returns it.
func Triangulate(a Columns) Columns {
	for k, column := range a {
		if k < len(column) {
			reflect(column, k, a[k+1:])
		}
		a[k] = column[:min(len(column), len(a))]
	}
	return a
}

// Stack returns the rows of some matrices of the same width. It takes the first row of each, then the second, and so
// on, so that the columns of stacked triangles still end in zeros.
func Stack(parts ...Columns) Columns {
	if len(parts[0]) == 0 {
		return nil
	}
	height := 0
	for _, part := range parts {
		height += len(part[0])
	}
	out := Zeros(len(parts[0]), height)
	for row, at := 0, 0; at < height; row++ {
		for _, part := range parts {
			if row < len(part[0]) {
				for c, column := range part {
					out[c][at] = column[row]
				}
				at++
			}
		}
	}
	return out
}

// Triangle is an upper triangular matrix R. Column k has at least k+1 entries.
type Triangle Columns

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
		b[k] = (b[k] - Dot(column[:k], b[:k])) / column[k]
	}
}

// SolveGram overwrites b with (RᵀR)⁻¹b.
func (r Triangle) SolveGram(b []float64) {
	r.SolveT(b)
	r.Solve(b)
}

// Inverse returns the rows of R⁻¹.
func (r Triangle) Inverse() Rows {
	rows := Zeros(len(r), len(r))
	for k, row := range rows {
		row[k] = 1 / r[k][k]
		for c := k + 1; c < len(r); c++ {
			row[c] = -Dot(r[c][k:c], row[k:c]) / r[c][c]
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
