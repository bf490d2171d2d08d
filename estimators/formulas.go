package estimators

import (
	"errors"
	"fmt"
)

// Apparent is the training error: the mean loss on the rows that were fitted.
func Apparent() Estimator {
	return Estimator{name: "apparent", formula: func(st *study) (float64, error) { return st.apparent, nil }}
}

// Corrected is the apparent error plus an optimism known from elsewhere, such as
// package exact. It is right on average over samples, not for each sample.
func Corrected(optimism float64) Estimator {
	return Estimator{
		name: fmt.Sprint("corrected:", optimism), err: checkUsable("the optimism", optimism),
		caveat:  "adds an expected optimism: it is right on average over samples, not for this one.",
		formula: func(st *study) (float64, error) { return st.apparent + optimism, nil },
	}
}

// Cp is Mallows's correction for least squares and polynomials: the apparent
// error plus 2·σ̂²·rank/n, with σ̂² = RSS/(n − rank) and the intercept counted in
// the rank. It estimates the error on fresh labels at the same inputs, if the
// model's mean is right.
func Cp() Estimator {
	const caveat = "estimates the error on fresh labels at the same inputs, and assumes that the model's mean is right. " +
		"Otherwise it can be far off: for a line through y = x² at x = −2, …, 2, it gives 6.53 where the truth is 2.8."
	return Estimator{name: "cp", caveat: caveat, formula: func(st *study) (float64, error) {
		r := st.learner.linear
		if r == nil || r.Penalty > 0 || st.learner.loss != Squared {
			return 0, errors.New("the formula holds only for least squares and polynomials, with squared loss")
		}
		f, err := r.fit(st.job.Quiet(), st.sample)
		if err != nil {
			return 0, err
		}
		n, rank := len(st.y), f.Rank()
		if n <= rank {
			return 0, fmt.Errorf("a fit of rank %d to %s leaves nothing to estimate the noise from", rank, count(n, "row"))
		}
		return st.apparent * float64(n+rank) / float64(n-rank), nil
	}}
}
