package estimators

// The loops in this file take most of the time. Each works on four rows or columns
// at once, whose independent sums the processor can overlap.

// affine sets dst[i] to level + slopes·(X[i] − shift).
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

// distances sets dst[i] to ‖R⁻ᵀd‖², where d is the given columns of X[i] less m's mean.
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
