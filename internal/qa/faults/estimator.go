package faults

import (
	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/props"
)

// honest fits on the training rows of a split, and predicts its test rows.
func (fit learner) honest(X matrix, y vector, s split) vector {
	m := fit(take(X, s.train), take(y, s.train))
	if len(s.test) == 0 {
		return nil
	}
	return m(take(X, s.test))
}

// fitted returns the predictions for the rows that were trained on.
func (fit learner) fitted(X matrix, y vector) vector { return fit(X, y)(X) }

// An estimator scores a learner on one sample.
type estimator func(fit learner, X matrix, y vector) float64

func (estimate estimator) adapt(props.Subject) any {
	return func(fit props.Fit, X matrix, y vector) (float64, error) { return estimate.of(probe(fit)).call(X, y) }
}

// pooled is the estimator that measures the predictions for all of p's test sets together.
func (p plan) pooled(m measure) estimator { return p.pooledWith(learner.honest, m) }

func (p plan) pooledWith(predict func(learner, matrix, vector, split) vector, m measure) estimator {
	return func(fit learner, X matrix, y vector) float64 {
		var labels, predictions vector
		for _, s := range p(y) {
			labels, predictions = append(labels, take(y, s.test)...), append(predictions, predict(fit, X, y, s)...)
		}
		return m.of(labels, predictions)
	}
}

// perFold is the estimator that measures each of p's test sets, and combines the results.
func (p plan) perFold(m measure, combine statistic) estimator {
	return func(fit learner, X matrix, y vector) float64 {
		return combine(each(p(y), func(s split) float64 { return m.of(take(y, s.test), fit.honest(X, y, s)) }))
	}
}

// A study reports one number from a sample.
type study func(X matrix, y vector) float64

func (s study) call(X matrix, y vector) (float64, error) {
	return attempt(func() float64 { return s(X, y) })
}

// of is the study that scores one learner.
func (estimate estimator) of(fit learner) study {
	return func(X matrix, y vector) float64 { return estimate(fit, X, y) }
}

// scores returns the estimate for each learner.
func (estimate estimator) scores(fits []learner, X matrix, y vector) vector {
	return each(fits, func(fit learner) float64 { return estimate(fit, X, y) })
}

// tuned fits the learner with the lowest estimate on the training rows.
func (estimate estimator) tuned(fits []learner) learner {
	return func(X matrix, y vector) model { return fits[floats.MinIdx(estimate.scores(fits, X, y))](X, y) }
}
