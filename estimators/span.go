package estimators

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// span is a rank-revealing factorization. It divides a matrix's columns into a
// basis B = QR and the rest, each of which is B·t for some t.
//
// Rank is judged column by column, against each one's own rounding error, so it
// does not depend on units. Pivots are chosen in the original units, and a column
// is set aside as soon as the basis spans it. Together these keep every t small
// and give it exact zeros on the smaller columns, which is what makes least norm
// in the original basis accurate when units differ by many orders.
type span struct {
	basis []int
	r     triangle
	rest  []dependent
	u     triangle // UᵀU = I + Σ t·tᵀ; nil if there is no rest
}

// dependent is a column that the basis spans.
type dependent struct {
	column int
	t      []float64 // on as many of the basis as had been chosen when it was set aside
	noise  float64   // bounds the length of column − B·t
}

// newSpan factors the first len(noise) columns of a, and overwrites any others with Qᵀ times themselves.
func newSpan(a [][]float64, noise []float64) span {
	var s span
	open := make([]dependent, len(noise))
	if len(a) > 0 {
		for c, t := range grid(len(open), min(len(open), len(a[0]))) {
			open[c] = dependent{column: c, t: t[:0]}
		}
	}
	others := make([][]float64, 0, len(a))
	for k := 0; ; k++ {
		kept, best, longest := open[:0], 0, 0.0
		for _, d := range open {
			d.noise = noise[d.column]
			for i, t := range d.t {
				d.noise += math.Abs(t) * noise[s.basis[i]]
			}
			left := length(a[d.column][k:])
			if left <= d.noise || left*left <= negligible {
				s.rest = append(s.rest, d)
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
			others = append(others, a[d.column])
		}
		reflect(a[pivot.column], k, others)
		s.basis, s.r = append(s.basis, pivot.column), append(s.r, a[pivot.column][:k+1])
		for i := range open {
			d := &open[i]
			along := a[d.column][k] / s.r[k][k]
			floats.AddScaled(d.t, -along, pivot.t)
			d.t = append(d.t, along)
		}
	}
	if s.rest != nil {
		s.factorRest()
	}
	return s
}

// factorRest finds U.
func (s *span) factorRest() {
	rank := len(s.basis)
	s.u = grid(rank, rank+len(s.rest))
	for k := range s.u {
		s.u[k][k] = 1
	}
	for i, d := range s.rest {
		for k, t := range d.t {
			s.u[k][rank+i] = t
		}
	}
	triangulate(s.u, rank+len(s.rest))
}

// leastNorm returns the shortest β with Aβ = B·b.
func (s span) leastNorm(b []float64) []float64 {
	b = slices.Clone(b)
	s.u.solveGram(b)
	beta := make([]float64, len(s.basis)+len(s.rest))
	for k, c := range s.basis {
		beta[c] = b[k]
	}
	for _, d := range s.rest {
		beta[d.column] = floats.Dot(d.t, b[:len(d.t)])
	}
	return beta
}
