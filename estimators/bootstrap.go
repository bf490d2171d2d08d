package estimators

import (
	"errors"
	"fmt"
)

// OptimismBootstrap is Efron's correction: the apparent error, plus the mean over
// resamples of a refit's error on the sample less its error on the resample.
func OptimismBootstrap() Estimator {
	return Estimator{name: "optimism-bootstrap", resamples: true, value: func(st *study) (float64, error) {
		apparent, err := st.apparent()
		if err != nil {
			return 0, err
		}
		b, err := st.bootstrap()
		return apparent + b.optimism, err
	}}
}

// LeaveOneOutBootstrap is Err1: each row's mean loss over the resamples that lack
// it, averaged over the rows. A row that every resample holds is left out.
func LeaveOneOutBootstrap() Estimator {
	return Estimator{name: "loo-bootstrap", resamples: true, value: (*study).err1}
}

// Point632 is 0.368·err + 0.632·Err1, where err is the apparent error and Err1
// is [LeaveOneOutBootstrap].
func Point632() Estimator {
	return blend("632", func(_ *study, _, _ float64) float64 { return 0 })
}

// Point632Plus is Efron and Tibshirani's .632+, which moves [Point632] towards
// Err1 as a learner overfits. It adds (E − err)·0.368·0.632·R/(1 − 0.368·R),
// where γ is the mean loss over all pairs of a label and a prediction,
// E = min(Err1, γ), and R = (E − err)/(γ − err) if E > err, else 0.
func Point632Plus() Estimator {
	return blend("632plus", func(st *study, apparent, err1 float64) float64 {
		fitted, _ := st.fitted() // the apparent error came from it
		gamma := noInformation(st.learner.loss, st.y, fitted)
		excess := min(err1, gamma) - apparent
		if excess <= 0 {
			return 0
		}
		r := excess / (gamma - apparent)
		return excess * 0.368 * 0.632 * r / (1 - 0.368*r)
	})
}

// blend is the .632 estimator plus a further term.
func blend(name string, plus func(st *study, apparent, err1 float64) float64) Estimator {
	return Estimator{name: name, resamples: true, value: func(st *study) (float64, error) {
		apparent, err := st.apparent()
		if err != nil {
			return 0, err
		}
		err1, err := st.err1()
		if err != nil {
			return 0, err
		}
		return 0.368*apparent + 0.632*err1 + plus(st, apparent, err1), nil
	}}
}

// noInformation is the mean loss over all n² pairs of a label and a prediction, in O(n).
func noInformation(loss Loss, y, predicted []float64) float64 {
	n := float64(len(y))
	if loss == Squared {
		centre, sum := mean(y), 0.0
		for i, p := range predicted {
			sum += (y[i]-centre)*(y[i]-centre) + (p-centre)*(p-centre)
		}
		return sum / n
	}
	seen := map[float64]float64{}
	for _, label := range y {
		seen[label]++
	}
	misses := 0.0
	for _, p := range predicted {
		misses += n - seen[p]
	}
	return misses / (n * n)
}

// bootstrap is all that the estimators need of the resamples, in O(n) memory.
type bootstrap struct {
	optimism float64
	lossOut  []float64 // each row's total loss over the resamples that lack it
	timesOut []int
}

func runBootstrap(j job, l Learner, s sample, opt Options) (bootstrap, error) {
	n := len(s.y)
	b := bootstrap{lossOut: make([]float64, n), timesOut: make([]int, n)}
	err := eachResample(j, l, s, s.X, opt, func(counts []int, predicted []float64) {
		gap := 0.0
		for i, loss := range l.loss.charge(s.y, predicted) {
			gap += float64(1-counts[i]) * loss
			out := 1 - min(counts[i], 1) // a branch here would be mispredicted every third row
			b.lossOut[i] += float64(out) * loss
			b.timesOut[i] += out
		}
		b.optimism += gap / float64(n) / float64(opt.resamples())
	})
	return b, err
}

// eachResample refits l on each resample of s and predicts X. It calls add for
// one resample at a time, in order.
func eachResample(j job, l Learner, s sample, X [][]float64, opt Options, add func(counts []int, predicted []float64)) error {
	refit, j, err := l.reweigh(j, s, X)
	if err != nil {
		return err
	}
	type outcome struct {
		counts    []int
		predicted []float64
	}
	return inOrder(j, opt.resamples(), l.serial, func(j job, b int) (outcome, error) {
		counts := resample(len(s.y), opt.Seed, b)
		predicted, err := refit(j, counts)
		if err == nil {
			err = checkPredictions(predicted)
		}
		if err != nil {
			return outcome{}, fmt.Errorf("resample %d: %w", b, err)
		}
		return outcome{counts, predicted}, nil
	}, func(o outcome) { add(o.counts, o.predicted) })
}

func (st *study) err1() (float64, error) {
	b, err := st.bootstrap()
	if err != nil {
		return 0, err
	}
	var perRow []float64
	for i, times := range b.timesOut {
		if times > 0 {
			perRow = append(perRow, b.lossOut[i]/float64(times))
		}
	}
	if perRow == nil {
		return 0, errors.New("no resample left a row out")
	}
	return mean(perRow), nil
}
