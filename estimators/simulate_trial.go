package estimators

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// A trial is a learner that has been fitted on one sample.
type trial struct {
	*population
	job            parallel.Job
	learner        Learner
	model          model
	predicted      []float64 // for each row of the population; kept only under squared loss
	risk, apparent float64
}

// train fits l on one sample, and takes its apparent figure on another, which may be the same.
func (p *population) train(j parallel.Job, l Learner, s, scored sample) (_ *trial, err error) {
	t := &trial{population: p, job: j, learner: l}
	if t.model, err = l.fit(j, s); err != nil {
		return nil, err
	}
	if t.predicted, err = checked(t.model(j, p.X)); err != nil {
		return nil, err
	}
	if m := l.loss.metric(); m.Loss != nil && l.loss != Squared { // the predictions are not needed again
		t.risk = stat.Mean(m.Losses(p.rows.y, t.predicted), p.Weights)
	} else {
		t.risk = m.Of(p.rows.y, t.predicted, p.Weights).Mean
	}
	score, err := t.score(scored)
	t.apparent = score.Mean
	return t, cmp.Or(l.loss.defined(t.risk), err)
}

// observe returns the learner's observations.
func (t *trial) observe() []float64 {
	return []float64{t.apparent, t.risk, t.learner.loss.worseBy(t.risk, t.apparent)}
}

// score returns the model's metric on some rows.
func (t *trial) score(s sample) (Score, error) {
	predicted, err := checked(t.model(t.job, s.X))
	if err != nil {
		return Score{}, err
	}
	loss := t.learner.loss
	v := loss.metric().Of(s.y, predicted, nil)
	return newScore(loss, v), loss.defined(v.Mean)
}

// estimates returns the observations of all the estimators on the sample, and an error if any is undefined.
func (t *trial) estimates(r *rand.Rand, s sample, estimators []Estimator) (observed []float64, undefined error) {
	opt := t.Options
	opt.Seed = r.Uint64()
	st, err := newStudy(t.job, t.learner, s, opt, estimators)
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(estimators))
	for k := range results {
		if results[k], err = t.estimate(r, st, k); errors.Is(err, ErrUndefined) {
			results[k], undefined = Result{Value: math.NaN(), Low: math.NaN()}, cmp.Or(undefined, err)
		} else if err != nil {
			return nil, err
		}
	}
	for _, a := range results {
		miss, covered := a.Value-t.risk, 0.0
		if slack := 1e-12 * math.Abs(t.risk); a.Low <= t.risk+slack && t.risk-slack <= a.High {
			covered = 1
		} else if math.IsNaN(a.Low) {
			covered = a.Low
		}
		observed = append(observed, a.Value, miss, covered)
		for _, b := range results {
			observed = append(observed, (a.Value-b.Value)*(miss+b.Value-t.risk))
		}
	}
	return observed, undefined
}

// estimate applies a study's k-th estimator, with the simulation's interval. Further test rows are drawn from r.
func (t *trial) estimate(r *rand.Rand, st *study, k int) (result Result, err error) {
	var score Score
	if e, p := st.asked[k], st.plans[k]; e.fresh > 0 {
		score, err = t.score(t.draw(r, e.fresh))
		result.Value = score.Mean
	} else if result, err = st.result(k, t.Level); t.Interval != nil && e.HoldsOut() {
		score = Score{Loss: ZeroOne, Rows: len(slices.Concat(p.tests...)) / p.repeats, Mean: result.Value}
	}
	if err == nil && score.Rows > 0 {
		result.Low, result.High, err = score.Interval(*cmp.Or(t.Interval, new(IntervalMethod)), t.Level)
	}
	return result, err
}
