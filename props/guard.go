package props

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// guarded returns s with its function wrapped as Law.Check describes.
func (s Subject) guarded() Subject {
	switch f := s.Func.(type) {
	case Fit:
		s.Func = func(X [][]float64, y []float64) (Predict, error) { return s.guardFit(f, X, y) }
	case FamilyFunc:
		s.Func = func(X [][]float64, y []float64, k int) (Predict, error) {
			return s.guardFit(func(X [][]float64, y []float64) (Predict, error) { return f(X, y, k) }, X, y)
		}
	case ScorerFunc:
		s.Func = func(model Predict, X [][]float64, y []float64) (Score, error) {
			d := lend(X, y)
			score, err := call(s, func() (Score, error) { return f(model, d.X, d.y) }, d)
			return score, orNotFinite(err, score.Mean)
		}
	case EstimatorFunc:
		s.Func = func(model Fit, X [][]float64, y []float64) (float64, error) {
			d := lend(X, y)
			v, err := call(s, func() (float64, error) { return f(model, d.X, d.y) }, d)
			return v, orNotFinite(err, v)
		}
	case SplitterFunc:
		s.Func = func(X [][]float64, y []float64) ([]Split, error) {
			d := lend(X, y)
			return call(s, func() ([]Split, error) { return f(d.X, d.y) }, d)
		}
	case PipelineFunc:
		s.Func = func(X [][]float64, y []float64, train, test []int) ([]float64, error) {
			d := lend(X, y)
			got, err := call(s, func() ([]float64, error) { return f(d.X, d.y, slices.Clone(train), slices.Clone(test)) }, d)
			return slices.Clone(got), orMalformed(err, got, len(test))
		}
	case WorkflowFunc:
		s.Func = s.guardStudy(f)
	case [2]WorkflowFunc:
		s.Func = [2]WorkflowFunc{s.guardStudy(f[0]), s.guardStudy(f[1])}
	case IntervalFunc:
		s.Func = func(k, m int, level float64) (float64, float64, error) {
			ends, err := call(s, func() (ends [2]float64, err error) {
				ends[0], ends[1], err = f(k, m, level)
				return ends, err
			})
			return ends[0], ends[1], orNotFinite(err, ends[:]...)
		}
	case DecompositionFunc:
		s.Func = func(model Fit, X [][]float64, y []float64, testX [][]float64, testY []float64) (Terms, error) {
			d, test := lend(X, y), lend(testX, testY)
			t, err := call(s, func() (Terms, error) { return f(model, d.X, d.y, test.X, test.y) }, d, test)
			return t, orNotFinite(err, t.Total, t.Noise, t.Bias2, t.Variance)
		}
	}
	return s
}

// guardFit also guards the model, which may have kept the training rows or its last answer.
func (s Subject) guardFit(fit Fit, X [][]float64, y []float64) (Predict, error) {
	train := lend(X, y)
	model, err := call(s, func() (Predict, error) { return fit(train.X, train.y) }, train)
	if err != nil {
		return nil, err
	}
	var last loan
	return func(X [][]float64) ([]float64, error) {
		d := lend(X, nil)
		got, err := call(s, func() ([]float64, error) { return model(d.X) }, d, train)
		if err == nil && !sameBits(last.y, last.wasY) {
			err = &Finding{Got: showAll(last.y), Want: showAll(last.wasY), Cause: "a later call overwrote predictions that the model had returned"}
		}
		last = loan{y: got, wasY: slices.Clone(got)}
		return slices.Clone(got), orMalformed(err, got, len(X))
	}, nil
}

// guardStudy takes a workflow's NaN for a refusal, since libraries return it when a training fold lacks a class.
func (s Subject) guardStudy(study WorkflowFunc) WorkflowFunc {
	return func(X [][]float64, y []float64) (float64, error) {
		d := lend(X, y)
		v, err := call(s, func() (float64, error) { return study(d.X, d.y) }, d)
		if err == nil && math.IsNaN(v) && s.Role == RoleWorkflow {
			return 0, errors.New("the workflow returned NaN")
		}
		return v, orNotFinite(err, v)
	}
}

// loan is a copy of some data, handed to a subject, beside the original.
type loan struct {
	X, wasX [][]float64
	y, wasY []float64
}

func lend(X [][]float64, y []float64) loan { return loan{cloneRows(X), X, slices.Clone(y), y} }

func sameBits(a, b []float64) bool {
	return slices.EqualFunc(a, b, func(u, v float64) bool { return u == v || math.IsNaN(u) && math.IsNaN(v) })
}

func (l loan) intact() error {
	changed := func(name, got, want string) error {
		return &Finding{Got: name + " = " + got + " after the call", Want: name + " = " + want, Cause: "the subject changed its input"}
	}
	for i := range l.X {
		if !sameBits(l.X[i], l.wasX[i]) {
			return changed(fmt.Sprintf("x[%d]", i), showAll(l.X[i]), showAll(l.wasX[i]))
		}
	}
	if !sameBits(l.y, l.wasY) {
		return changed("y", showAll(l.y), showAll(l.wasY))
	}
	return nil
}

// call runs the subject's code, and turns a panic or a changed input into a finding.
func call[T any](s Subject, f func() (T, error), loans ...loan) (answer T, err error) {
	defer func() {
		if p := recover(); p != nil {
			err = &Finding{Got: fmt.Sprint("panic: ", p), Want: "an answer or an error", Cause: "the subject panicked"}
		}
	}()
	*s.work++
	answer, err = f()
	for _, l := range loans {
		*s.work += len(l.X) / rowsPerCall
		if err == nil {
			err = l.intact()
		}
	}
	return answer, err
}

// rowsPerCall is the number of rows that count as much work as one call.
const rowsPerCall = 2000

const notFinite = "the answer is not a finite number"

func orNotFinite(err error, values ...float64) error {
	if i := slices.IndexFunc(values, func(v float64) bool { return !finite(v) }); err == nil && i >= 0 {
		return &Finding{Got: fmt.Sprint(values[i]), Want: "a finite number, or an error", Cause: notFinite}
	}
	return err
}

func orMalformed(err error, predictions []float64, rows int) error {
	if err == nil && len(predictions) != rows {
		return &Finding{Got: fmt.Sprint(len(predictions), " predictions"), Want: fmt.Sprint(rows), Cause: "there is not one prediction for each row"}
	}
	return orNotFinite(err, predictions...)
}
