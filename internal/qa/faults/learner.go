package faults

import (
	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/props"
)

// A model predicts a batch of rows.
type model func(X matrix) vector

// A learner fits a model.
type learner func(X matrix, y vector) model

// eachRow is the model that predicts each row by itself.
func eachRow(predict statistic) model {
	return func(X matrix) vector { return each(X, predict) }
}

// exported and imported carry a model across the boundary with package props.
func (m model) exported() props.Predict {
	return func(X matrix) (vector, error) { return attempt(func() vector { return m(X) }) }
}

func imported(predict props.Predict) model { return func(X matrix) vector { return must(predict(X)) } }

// probe is the learner that a law hands to a subject, to see how the subject uses it.
func probe(fit props.Fit) learner {
	return func(X matrix, y vector) model { return imported(must(fit(X, y))) }
}

func (fit learner) call(X matrix, y vector) (props.Predict, error) {
	return attempt(func() props.Predict { return fit(X, y).exported() })
}

func (fit learner) adapt(props.Subject) any { return fit.call }

// constant predicts one summary of the labels everywhere.
func constant(summary statistic) learner {
	return func(_ matrix, y vector) model {
		value := summary(y)
		return func(X matrix) vector { return filled(len(X), value) }
	}
}

// onRows gives a learner, a step or a study only the chosen rows.
func onRows[F ~func(matrix, vector) T, T any](pick picker, f F) F {
	return func(X matrix, y vector) T {
		rows := pick(X, y)
		return f(take(X, rows), take(y, rows))
	}
}

// these chooses the given rows of any sample.
func these(rows rowList) picker { return func(matrix, vector) rowList { return rows } }

// serving puts serve between a model and its callers.
func (fit learner) serving(serve func(m model, X matrix) vector) learner {
	return func(X matrix, y vector) model {
		m := fit(X, y)
		return func(X matrix) vector { return serve(m, X) }
	}
}

// oneByOne asks a model about each row alone.
func (m model) oneByOne(X matrix) vector {
	return each(X, func(x vector) float64 { return m(matrix{x})[0] })
}

// then passes every prediction through f.
func (fit learner) then(f unary) learner {
	return fit.serving(func(m model, X matrix) vector { return each(m(X), f) })
}

// atLeast refuses fewer than n rows.
func (fit learner) atLeast(n int) learner {
	return func(X matrix, y vector) model {
		require(len(y) >= n, errTooFew)
		return fit(X, y)
	}
}

// A step learns from data how to turn a row into a new one: into features, or into a score for each class.
type step func(X matrix, y vector) transform

// after fits s on the training rows, and then fit on what s makes of them.
func after(s step, fit learner) learner {
	return func(X matrix, y vector) model {
		apply := s(X, y)
		m := fit(each(X, apply), y)
		return func(X matrix) vector { return m(each(X, apply)) }
	}
}

// apply fits s on all of X and transforms it.
func (s step) apply(X matrix, y vector) matrix { return each(X, s(X, y)) }

// then passes each new row through f.
func (s step) then(f transform) step {
	return func(X matrix, y vector) transform {
		apply := s(X, y)
		return func(x vector) vector { return f(apply(x)) }
	}
}

// thenEach passes each number of a new row through f.
func (s step) thenEach(f unary) step {
	return s.then(func(x vector) vector { return each(x, f) })
}

// highest predicts the class with the highest score. The scores are in rising order of the classes.
func (s step) highest(X matrix, y vector) model {
	classes, scores := distinct(y), s(X, y)
	return eachRow(func(x vector) float64 { return classes[floats.MaxIdx(scores(x))] })
}

// prepared gives a learner or a study the features that a step made from all of its rows.
func prepared[F ~func(matrix, vector) T, T any](first step, f F) F {
	return func(X matrix, y vector) T { return f(first.apply(X, y), y) }
}

// perBatch fits s anew on each batch that is to be predicted.
func perBatch(s step, fit learner) learner {
	return prepared(s, fit.serving(func(m model, X matrix) vector { return m(s.apply(X, nil)) }))
}
