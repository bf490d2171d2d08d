package estimators

// running is Welford's weighted mean and sum of squared deviations. It takes the values less the first, so that an
// offset costs no digits and a constant stays exact.
type running struct{ n, first, mean, squares float64 }

func (r *running) add(v, weight float64) {
	if r.n == 0 {
		r.first = v
	}
	r.n += weight
	if weight > 0 {
		gap, share := v-r.first-r.mean, weight/r.n
		r.mean += share * gap
		r.squares += weight * (1 - share) * gap * gap
	}
}

// average is 0 if there are no values.
func (r running) average() float64 { return r.first + r.mean }

// variance has the divisor n.
func (r running) variance() float64 { return r.squares / r.n }
