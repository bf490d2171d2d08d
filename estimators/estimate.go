package estimators

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/metric"
	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// Estimate returns each estimator's estimate of l's mean loss, in the order
// asked. Estimators asked together share their fits, and each gives the answer
// that it would give alone.
func Estimate(
	ctx context.Context, l Learner, X [][]float64, y []float64, opt Options, estimators ...Estimator,
) ([]float64, error) {
	j, s, err := l.start(ctx, X, y, opt)
	if err != nil {
		return nil, err
	}
	results, err := estimate(j, l, s, opt, 0, estimators...)
	var values []float64
	for _, r := range results {
		values = append(values, r.Value)
	}
	return values, err
}

// estimate applies some estimators. It gives intervals unless the level is 0.
func estimate(j parallel.Job, l Learner, s sample, opt Options, level float64, asked ...Estimator) ([]Result, error) {
	st, err := newStudy(j, l, s, opt, asked)
	if err := cmp.Or(err, atLeast(1, len(asked), "the number of estimators")); err != nil {
		return nil, err
	}
	results := make([]Result, len(asked))
	for k := range asked {
		if results[k], err = st.result(k, level); err != nil {
			return nil, err
		}
	}
	j.Finish()
	return results, nil
}

// study is some estimators for a learner on a sample, with the fits that they share.
type study struct {
	sample
	job     parallel.Job
	learner Learner
	opt     Options
	asked   []Estimator
	plans   []plan // of those that hold rows out

	fitted    []float64 // the whole sample's predictions of itself; nil until they are needed
	apparent  float64
	bootstrap *bootstrap // likewise
}

// newStudy draws every plan, so that a refusal comes before the work.
func newStudy(j parallel.Job, l Learner, s sample, opt Options, asked []Estimator) (*study, error) {
	st := &study{job: j, opt: opt, asked: asked, plans: make([]plan, len(asked))}
	for k, e := range asked {
		err := e.check()
		switch {
		case err != nil:
			return nil, err
		case e.keeps == classShares && !l.loss.HasClasses():
			err = fmt.Errorf("%s is a regressor, so there are no classes to stratify by", l.name)
		case e.HoldsOut():
			st.plans[k], err = e.plan(s, opt)
		}
		if err != nil {
			return nil, prefix(e.name, err)
		}
	}
	st.learner, st.sample = l.narrowed(j, s)
	return st, nil
}

// part returns the share of the study's job that e takes.
func (st *study) part(e Estimator) parallel.Job {
	l, shape := st.learner, Shape{len(st.y), st.features(), len(st.classes)}
	return st.job.Part(l.fits(shape, st.opt, e) / l.fits(shape, st.opt, st.asked...))
}

// result applies the k-th estimator. If that holds rows out and the level is not 0, it gives an interval.
func (st *study) result(k int, level float64) (r Result, err error) {
	e := st.asked[k]
	if e.HoldsOut() {
		r, err = st.holdOut(st.part(e), st.plans[k], level)
	} else {
		r, err = st.apply(e)
	}
	return r, prefix(st.learner.name, prefix(e.name, err))
}

// fitAll fits all the rows, unless that has been done.
func (st *study) fitAll() error {
	if l := st.learner; st.fitted == nil {
		j := st.part(Apparent())
		fitted, err := l.trainer(j, st.sample)(j, nil, nil, st.X)
		if err != nil {
			return err
		}
		st.fitted, st.apparent = fitted, l.loss.metric().Of(st.y, fitted, nil).Mean
	}
	return st.learner.loss.defined(st.apparent)
}

// apply makes the fits that e's formula needs and no earlier one did.
func (st *study) apply(e Estimator) (Result, error) {
	r, err := Result{Low: math.NaN(), High: math.NaN()}, st.fitAll()
	if err == nil && e.resamples {
		r.Skipped, err = st.resample(st.part(e))
	}
	if err == nil {
		r.Value, err = e.formula(st)
	}
	return r, err
}

// holdOut pools the losses of all the test rows of p. A metric that is no mean over rows is taken on each test set,
// since pooling would compare the predictions of different fits. Test sets on which it is undefined are skipped.
func (st *study) holdOut(j parallel.Job, p plan, level float64) (r Result, _ error) {
	predicted, err := checked(st.learner.crossPredict(j, st.sample, p))
	if err != nil {
		return r, err
	}
	loss, tests := st.learner.loss, p.tests
	if loss.metric().Loss != nil {
		tests = [][]int{slices.Concat(tests...)}
	}
	var values []float64
	rest := predicted
	for _, test := range tests {
		if v := loss.metric().Of(linalg.Pick(st.y, test), rest[:len(test)], nil).Mean; !math.IsNaN(v) {
			values = append(values, v)
		}
		rest = rest[len(test):]
	}
	r.Value, r.Skipped = metric.Mean(values), len(tests)-len(values)
	if err := loss.defined(r.Value); err != nil || level == 0 {
		return r, prefix("every test set is too small or too uniform", err)
	}
	r.Low, r.High, err = st.interval(p, predicted, r.Value, level)
	return r, err
}
