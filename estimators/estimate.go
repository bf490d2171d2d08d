package estimators

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// DefaultResamples is the number of bootstrap resamples unless [Options] says otherwise.
const DefaultResamples = 200

// Options are the settings of a run. The zero value is ready to use.
type Options struct {
	Seed      uint64    // fixes every shuffle and resample; 0 is a seed like any other
	Resamples int       // for the bootstraps and [Decompose]; 0 means [DefaultResamples]
	Groups    []float64 // each row's group, for [GroupKFold]

	// Progress, if not nil, is told the fraction of the work that is done, from
	// one goroutine at a time. The fraction never falls, and ends at 1.
	Progress func(done float64)
}

func (opt Options) resamples() int { return cmp.Or(opt.Resamples, DefaultResamples) }

func (opt Options) check() error { return atLeast(1, opt.resamples(), "the number of resamples") }

// Estimator is a way to estimate a learner's mean loss from one sample.
// A constructor given a bad parameter returns an Estimator whose every use fails
// with the reason.
type Estimator struct {
	name         string
	err          error
	value        func(st *study) (float64, error) // nil if draw is set
	draw         planner                          // for estimators that hold rows out
	splits       int                              // how many draw makes, or more if that is one a row
	refits       bool                             // draw gives its own training sets, so no shortcut applies
	resamples    bool
	needsClasses bool
}

// Name returns the estimator's name, which [ParseEstimator] reads.
func (e Estimator) Name() string { return e.name }

func (e Estimator) check() error {
	if e.name == "" {
		return errors.New("the estimator is empty: make one with ParseEstimator or a constructor")
	}
	return blame(e.name, e.err)
}

// Folds returns how many test sets e holds out of so many rows: 0 for the bootstraps and the corrections.
func (e Estimator) Folds(rows int) int { return min(rows, e.splits) }

func heldOut(name string, splits int, err error, draw planner) Estimator {
	return Estimator{name: name, err: err, draw: draw, splits: splits}
}

// refitting marks an estimator whose plan lists its training sets.
func refitting(e Estimator) Estimator {
	e.refits = true
	return e
}

// Apparent is the training error: the mean loss on the rows that were fitted.
func Apparent() Estimator {
	return Estimator{name: "apparent", value: (*study).apparent}
}

// Corrected is the apparent error plus an optimism known from elsewhere, such as
// package exact. It is right on average over samples, not for each sample.
func Corrected(optimism float64) Estimator {
	e := Estimator{name: fmt.Sprintf("corrected:%v", optimism), value: func(st *study) (float64, error) {
		apparent, err := st.apparent()
		return apparent + optimism, err
	}}
	if firstUnusable([]float64{optimism}) == 0 {
		e.err = fmt.Errorf("the optimism is %s", unusable(optimism))
	}
	return e
}

// Cp is Mallows's correction for least squares and polynomials: the apparent
// error plus 2·σ̂²·rank/n, with σ̂² = RSS/(n − rank) and the intercept counted in
// the rank. It estimates the error on fresh labels at the same inputs.
func Cp() Estimator {
	return Estimator{name: "cp", value: func(st *study) (float64, error) {
		r, ok := st.learner.rule.(linearRule)
		if !ok {
			return 0, errNoCp
		}
		f, err := r.plane(st.job.part(0), st.sample)
		n, rank := len(st.y), f.rank()
		switch {
		case err != nil:
			return 0, err
		case f.penalty > 0:
			return 0, errNoCp
		case n <= rank:
			return 0, fmt.Errorf("a fit of rank %d to %s leaves nothing to estimate the noise from", rank, count(n, "row"))
		}
		apparent, err := st.apparent()
		return apparent * float64(n+rank) / float64(n-rank), err
	}}
}

var errNoCp = errors.New("the formula holds only for least squares and polynomials")

// Estimate returns each estimator's estimate of l's mean loss, in the order
// asked. Estimators asked together share their fits, and each gives the answer
// that it would give alone.
func Estimate(ctx context.Context, l Learner, X [][]float64, y []float64, opt Options, estimators ...Estimator) ([]float64, error) {
	s, err := newSample(l, X, y, opt.Groups)
	if err != nil {
		return nil, err
	}
	return estimate(newJob(ctx, opt.Progress), l, s, opt, estimators...)
}

// study is a learner on a sample, with the fits that its estimators share.
type study struct {
	sample
	job       job
	learner   Learner
	fitted    func() ([]float64, error) // the whole sample's predictions of itself
	bootstrap func() (bootstrap, error)
}

func estimate(j job, l Learner, s sample, opt Options, estimators ...Estimator) ([]float64, error) {
	if err := cmp.Or(opt.check(), atLeast(1, len(estimators), "the number of estimators")); err != nil {
		return nil, err
	}
	// Draw every plan first, so that a refusal comes before the work.
	plans := make([]plan, len(estimators))
	var whole, resamples, splits int // fits to make
	for k, e := range estimators {
		err := e.check()
		switch {
		case err != nil:
			return nil, err
		case e.needsClasses && l.loss != ZeroOne:
			err = fmt.Errorf("%s is a regressor, so there are no classes to stratify by", l.name)
		case e.draw != nil:
			plans[k], err = e.draw(s, opt.Seed)
			splits += l.effort(plans[k])
		case e.resamples:
			whole, resamples = 1, opt.resamples()
		default:
			whole = 1
		}
		if err != nil {
			return nil, blame(e.name, err)
		}
	}
	part := func(fits int) job { return j.part(float64(fits) / float64(whole+resamples+splits)) }

	st := &study{sample: s, job: j, learner: l}
	st.fitted = sync.OnceValues(func() ([]float64, error) { return l.fitPredict(part(whole), s, s.X) })
	st.bootstrap = sync.OnceValues(func() (bootstrap, error) { return runBootstrap(part(resamples), l, s, opt) })
	values := make([]float64, len(estimators))
	for k, e := range estimators {
		var err error
		if e.draw != nil {
			values[k], err = heldOutError(part(l.effort(plans[k])), l, s, plans[k])
		} else {
			values[k], err = e.value(st)
		}
		if err != nil {
			return nil, blame(l.name, blame(e.name, err))
		}
	}
	j.finish()
	return values, nil
}

func (st *study) apparent() (float64, error) {
	fitted, err := st.fitted()
	if err != nil {
		return 0, err
	}
	return mean(st.learner.loss.charge(st.y, slices.Clone(fitted))), nil
}

// heldOutError is the mean loss over all the test rows of p.
func heldOutError(j job, l Learner, s sample, p plan) (float64, error) {
	predicted, err := l.crossPredict(j, s, p)
	if err != nil {
		return 0, err
	}
	if err := checkPredictions(predicted); err != nil {
		return 0, err
	}
	return mean(l.loss.charge(pick(s.y, p.tests...), predicted)), nil
}

func mean(values []float64) float64 {
	return floats.SumCompensated(values) / float64(len(values))
}
