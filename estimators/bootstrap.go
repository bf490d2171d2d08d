package estimators

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/metric"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// OptimismBootstrap is Efron's correction: the apparent error, plus the mean over
// resamples of a refit's error on the sample less its error on the resample.
//
// Every bootstrap skips the resamples on which the fit or the metric is undefined, and fails if over a tenth are.
func OptimismBootstrap() Estimator {
	return Estimator{name: "optimism-bootstrap", resamples: true, formula: func(st *study) (float64, error) {
		return st.apparent + st.bootstrap.optimism.mean(), nil
	}}
}

// LeaveOneOutBootstrap is Err1: each row's mean loss over the resamples that lack it, averaged over the rows. A row
// that every resample holds is left out. A metric that is no mean over rows is taken on the rows that each resample
// lacks, and averaged over the resamples.
func LeaveOneOutBootstrap() Estimator {
	return Estimator{name: "loo-bootstrap", resamples: true, formula: (*study).err1}
}

// Point632 is 0.368·err + 0.632·Err1, where err is the apparent error and Err1
// is [LeaveOneOutBootstrap].
func Point632() Estimator {
	return Estimator{name: "632", resamples: true, formula: func(st *study) (float64, error) {
		err1, err := st.err1()
		return 0.368*st.apparent + 0.632*err1, err
	}}
}

// Point632Plus is Efron and Tibshirani's .632+, which moves [Point632] towards
// Err1 as a learner overfits. It adds (E − err)·0.368·0.632·R/(1 − 0.368·R),
// where γ is the metric over all pairs of a label and a prediction, E is the better
// of Err1 and γ, and R = (E − err)/(γ − err) if E is worse than err, else 0.
func Point632Plus() Estimator {
	return Estimator{name: "632plus", resamples: true, formula: func(st *study) (float64, error) {
		err1, err := st.err1()
		m := st.learner.loss.metric()
		value, gamma := 0.368*st.apparent+0.632*err1, m.NoInformation(st.y, st.fitted)
		if excess := min(m.Regret(err1), m.Regret(gamma)) - m.Regret(st.apparent); excess > 0 {
			r := excess / math.Abs(gamma-st.apparent)
			value += r * (gamma - st.apparent) * 0.368 * 0.632 * r / (1 - 0.368*r)
		}
		return value, err
	}}
}

// bootstrap is all that the estimators need of the resamples, in O(n) memory.
type bootstrap struct {
	optimism average
	left     []average // of each row's loss when left out; or, first, of a metric that is no mean over rows
	skipped  int
}

type average struct{ sum, n float64 }

func (a *average) add(v, weight float64) { a.sum, a.n = a.sum+weight*v, a.n+weight }
func (a *average) mean() float64         { return a.sum / a.n }

// resample runs the bootstrap, unless that has been done. It returns how many resamples were skipped.
func (st *study) resample(j parallel.Job) (skipped int, err error) {
	if st.bootstrap != nil {
		return st.bootstrap.skipped, nil
	}
	l, s := st.learner, st.sample
	m, n := l.loss.metric(), len(s.y)
	b := &bootstrap{left: make([]average, n)}
	b.skipped, err = eachResample(j, l, s, s.X, st.opt, func(counts []int, predicted []float64) (func(), error) {
		if m.Loss != nil {
			losses := m.Losses(s.y, predicted)
			return func() {
				var onResample average
				for i, loss := range losses {
					onResample.add(loss, float64(counts[i]))
					b.left[i].add(loss, float64(1-min(counts[i], 1)))
				}
				b.optimism.add(floats.Sum(losses)/float64(n)-onResample.mean(), 1)
			}, nil
		}
		in, out := make([]float64, n), make([]float64, n)
		for i, count := range counts {
			in[i], out[i] = float64(count), float64(1-min(count, 1))
		}
		optimism, left := m.Of(s.y, predicted, nil).Mean-m.Of(s.y, predicted, in).Mean, m.Of(s.y, predicted, out).Mean
		return func() {
			if b.optimism.add(optimism, 1); !math.IsNaN(left) {
				b.left[0].add(left, 1)
			}
		}, l.loss.defined(optimism)
	})
	if err == nil {
		st.bootstrap = b
	}
	return b.skipped, err
}

// eachResample refits l on each resample of s, predicts X, and calls measure on all cores. It calls the functions that
// measure returns one at a time, in order. It returns how many resamples it skipped, for an [ErrUndefined].
func eachResample(
	j parallel.Job, l Learner, s sample, X [][]float64, opt Options,
	measure func(counts []int, predicted []float64) (add func(), err error),
) (skipped int, err error) {
	var refit resampled
	if l.resampled == nil {
		train := l.trainer(j, s)
		refit = func(j parallel.Job, counts []int) ([]float64, error) { return train(j, nil, counts, X) }
	} else { // only classifiers have this shortcut, and they are asked about s itself
		refit = l.resampled(j.Quiet(), s)
	}
	var undefined error
	resample := s.resampler(opt.Seed)
	err = j.InOrder(opt.resamples(), func(j parallel.Job, b int) (add func(), _ error) {
		counts := resample(b)
		predicted, err := checked(refit(j.Quiet(), counts))
		if err == nil {
			add, err = measure(counts, predicted)
		}
		if errors.Is(err, ErrUndefined) {
			return func() { skipped, undefined = skipped+1, err }, nil
		}
		return add, prefix(fmt.Sprint("resample ", b), err)
	})
	if err == nil && 10*skipped > opt.resamples() {
		err = fmt.Errorf("in %d of %d resamples, %w", skipped, opt.resamples(), undefined)
	}
	return skipped, err
}

func (st *study) err1() (float64, error) {
	var means []float64
	for _, a := range st.bootstrap.left {
		if a.n > 0 {
			means = append(means, a.mean())
		}
	}
	if means == nil {
		return 0, errors.New("no resample left out enough rows")
	}
	return metric.Mean(means), nil
}
