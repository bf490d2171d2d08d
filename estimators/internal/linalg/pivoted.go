package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// PivotedQR is a rank-revealing factorization. It divides a matrix's columns into a
// basis B = QR and the rest, each of which is B·t for some t.
//
// LAPACK's Geqp3 has one threshold for all columns. Here rank is judged column by column,
// against each one's own rounding error, so it does not depend on units.
// Pivots are chosen in the original units, and a column
// is set aside as soon as the basis spans it. Together these keep every t small
// and give it exact zeros on the smaller columns, which is what makes least norm
// in the original basis accurate when units differ by many orders.
type PivotedQR struct {
	Basis []int
	R     Triangle
	Rest  []Dependent
	U     Triangle // UᵀU = I + Σ t·tᵀ; nil if there is no rest
}

// Dependent is a column that the basis spans.
type Dependent struct {
	Column int
	T      []float64 // on as many of the basis as had been chosen when it was set aside
	Noise  float64   // bounds the length of column − B·t
}

// NewPivotedQR factors the first len(noise) columns of a, and overwrites any others with Qᵀ times themselves.
func NewPivotedQR(a Columns, noise []float64) PivotedQR {
	if p := len(noise); p > 0 && len(a[0]) >= p {
		if r := Triangle(Triangulate(a)[:p]); r.clearlyFullRank(noise) {
			return PivotedQR{Basis: Indices(p), R: r}
		}
	}
	var s PivotedQR
	open := make([]Dependent, len(noise))
	for c := range open {
		open[c].Column = c
	}
	var others Columns
	for k := 0; ; k++ {
		kept, best, longest := open[:0], 0, 0.0
		for _, d := range open {
			d.Noise = noise[d.Column]
			for i, t := range d.T {
				d.Noise += math.Abs(t) * noise[s.Basis[i]]
			}
			left := Norm(a[d.Column][k:])
			if left <= d.Noise || left*left <= Negligible {
				s.Rest = append(s.Rest, d)
				continue
			}
			if left > longest {
				best, longest = len(kept), left
			}
			kept = append(kept, d)
		}
		if len(kept) == 0 {
			break
		}
		pivot := kept[best]
		open = slices.Delete(kept, best, best+1)
		others = append(others[:0], a[len(noise):]...)
		for _, d := range open {
			others = append(others, a[d.Column])
		}
		reflect(a[pivot.Column], k, others)
		s.Basis, s.R = append(s.Basis, pivot.Column), append(s.R, a[pivot.Column][:k+1])
		for i := range open {
			d := &open[i]
			along := a[d.Column][k] / s.R[k][k]
			floats.AddScaled(d.T, -along, pivot.T)
			d.T = append(d.T, along)
		}
	}
	if s.Rest != nil {
		s.factorRest()
	}
	return s
}

// clearlyFullRank saves the pivoting, and half the time on 200 features, where no order of the columns could set one
// aside. The test for that compares 1 with the noise times a column of R⁻¹, whose entries are at most the lengths of
// R⁻¹'s rows in any order.
func (r Triangle) clearlyFullRank(noise []float64) bool {
	sum := 0.0
	for k, row := range r.Inverse() {
		sum += max(noise[k], math.Sqrt(Negligible)) * Norm(row[k:])
	}
	return sum < 1e-3
}

// factorRest finds U.
func (s *PivotedQR) factorRest() {
	rank := len(s.Basis)
	s.U = Zeros(rank, rank+len(s.Rest))
	for k := range s.U {
		s.U[k][k] = 1
	}
	for i, d := range s.Rest {
		for k, t := range d.T {
			s.U[k][rank+i] = t
		}
	}
	Triangulate(s.U)
}

// LeastNorm returns the shortest β with Aβ = B·b.
func (s PivotedQR) LeastNorm(b []float64) []float64 {
	b = slices.Clone(b)
	s.U.SolveGram(b)
	beta := make([]float64, len(s.Basis)+len(s.Rest))
	for k, c := range s.Basis {
		beta[c] = b[k]
	}
	for _, d := range s.Rest {
		beta[d.Column] = Dot(d.T, b[:len(d.T)])
	}
	return beta
}
