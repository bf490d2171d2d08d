package remote

import (
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/fitcheck/fitcheck/props"
)

// Subjects returns the process's subjects, in the order declared.
// One with an unknown role, claim or loss fails [props.Subject.Validate].
func (s *Session) Subjects() []props.Subject {
	subjects := make([]props.Subject, len(s.declared))
	for i, d := range s.declared {
		subjects[i] = newCaller(s, d).subject().Accepting(props.Shape{
			MinRows: d.MinRows, MaxRows: d.MaxRows,
			MinFeatures: d.MinFeatures, MaxFeatures: d.MaxFeatures,
			MaxClasses: d.MaxClasses,
		})
	}
	return subjects
}

// caller has one method for each role, which carries the call.
type caller struct {
	session *Session
	declaration
	loss props.Loss // as declared, or as the claim implies
}

func newCaller(s *Session, d declaration) caller {
	c := caller{session: s, declaration: d}
	c.loss = c.subject().Loss
	return c
}

func (c caller) subject() props.Subject {
	loss := props.Loss(c.Loss)
	switch props.Role(c.Role) {
	case props.RoleLearner:
		return props.Learner(c.Name, c.Claim, c.learner)
	case props.RoleFamily:
		return props.Family(c.Name, c.Claim, c.family)
	case props.RoleScorer:
		return props.Scorer(c.Name, loss, c.scorer)
	case props.RoleEstimator:
		return props.Estimator(c.Name, c.Claim, loss, c.estimator)
	case props.RoleSplitter:
		return props.Splitter(c.Name, c.Claim, c.splitter)
	case props.RolePipeline:
		return props.Pipeline(c.Name, loss, c.pipeline)
	case props.RoleWorkflow:
		return props.Workflow(c.Name, loss, c.workflow)
	case props.RoleInterval:
		return props.Interval(c.Name, c.Claim, c.interval)
	case props.RoleDecomposition:
		if c.Claim == "noise" {
			return props.NoiseDecomposition(c.Name, c.decomposition)
		}
		return props.Decomposition(c.Name, c.decomposition)
	}
	return props.Subject{Name: c.Name, Role: props.Role(c.Role)}
}

func (c caller) learner(X [][]float64, y []float64) (props.Predict, error) {
	return c.fit(matrix(X), c.labels(y))
}

func (c caller) family(X [][]float64, y []float64, k int) (props.Predict, error) {
	return c.fit(matrix(X), c.labels(y), k)
}

func (c caller) scorer(model props.Predict, X [][]float64, y []float64) (props.Score, error) {
	refitted := false
	p := newProbe(c.loss, func([][]float64, []float64) (props.Predict, error) {
		refitted = true
		return model, nil
	})
	p.Fitted, p.models[0] = true, model
	v, err := c.numbers("the mean loss, or that and its standard error", 1, 2, p, matrix(X), c.labels(y))
	if refitted && err == nil {
		err = &props.Finding{Got: "a call to fit", Want: "predictions only", Cause: "the model is fitted again, so the test rows leak into it"}
	}
	if len(v) == 2 {
		return props.Score{Mean: v[0], StdErr: &v[1]}, err
	}
	return props.Score{Mean: v[0]}, err
}

func (c caller) estimator(model props.Fit, X [][]float64, y []float64) (float64, error) {
	v, err := c.numbers("one, the mean loss", 1, 1, newProbe(c.loss, model), matrix(X), c.labels(y))
	return v[0], err
}

func (c caller) splitter(X [][]float64, y []float64) ([]props.Split, error) {
	values, err := c.send(c.call(matrix(X), c.labels(y)))
	if err != nil {
		return nil, err
	}
	if len(values)%2 != 0 {
		return nil, fault("returned training rows without test rows")
	}
	sets := make([][]int, len(values))
	for i, rows := range values {
		for _, row := range rows {
			if !whole(row) {
				return nil, fault(fmt.Sprintf("returned %v as the index of a row", row))
			}
			sets[i] = append(sets[i], int(row))
		}
	}
	var splits []props.Split
	for pair := range slices.Chunk(sets, 2) {
		splits = append(splits, props.Split{Train: pair[0], Test: pair[1]})
	}
	return splits, nil
}

func (c caller) pipeline(X [][]float64, y []float64, train, test []int) ([]float64, error) {
	return c.vector(c.call(matrix(X), c.labels(y), vector(kindIndex, train), vector(kindIndex, test)))
}

func (c caller) workflow(X [][]float64, y []float64) (float64, error) {
	v, err := c.numbers("one, the error", 1, 1, matrix(X), c.labels(y))
	return v[0], err
}

func (c caller) interval(errors, m int, level float64) (low, high float64, err error) {
	v, err := c.numbers("low and high", 2, 2, errors, m, level)
	return v[0], v[1], err
}

func (c caller) decomposition(model props.Fit, X [][]float64, y []float64, testX [][]float64, testY []float64) (props.Terms, error) {
	args := []any{newProbe(c.loss, model), matrix(X), c.labels(y), matrix(testX), c.labels(testY)}
	if c.Claim == "noise" {
		v, err := c.numbers("total, noise, bias2 and variance", 4, 4, args...)
		return props.Terms{Total: v[0], Noise: v[1], Bias2: v[2], Variance: v[3]}, err
	}
	v, err := c.numbers("total, bias2 and variance", 3, 3, args...)
	return props.Terms{Total: v[0], Bias2: v[1], Variance: v[2]}, err
}

// fit leaves the model in the process, until nothing here can call it any more.
func (c caller) fit(args ...any) (props.Predict, error) {
	r := c.call(args...)
	r.Model = c.session.newHandle()
	if _, err := c.send(r); err != nil {
		return nil, err
	}
	predict := &request{Op: "predict", Model: r.Model}
	runtime.AddCleanup(predict, c.session.enqueue, request{Op: "free", Model: r.Model})
	return func(X [][]float64) ([]float64, error) {
		defer runtime.KeepAlive(predict)
		r := *predict
		r.Args = []any{matrix(X)}
		return c.vector(r)
	}, nil
}

func (c caller) call(args ...any) request {
	r := request{Op: "call", Subject: c.Name, Args: args}
	r.probe, _ = args[0].(*probe)
	return r
}

func (c caller) send(r request) ([][]float64, error) {
	answers, err := c.session.do(c.Name, r)
	if err != nil {
		return nil, err
	}
	return answers[0].values, answers[0].refusal
}

// vector sends r for an answer of any length: a wrong one is for the laws to find.
func (c caller) vector(r request) ([]float64, error) {
	values, err := c.send(r)
	return slices.Concat(values...), err
}

// numbers calls the subject for between least and most numbers. It returns that many even with an error.
func (c caller) numbers(want string, least, most int, args ...any) ([]float64, error) {
	v, err := c.vector(c.call(args...))
	if err == nil && (len(v) < least || len(v) > most) {
		err = fault(fmt.Sprintf("returned %d numbers, but should return %s", len(v), want))
	}
	if err != nil {
		return make([]float64, least), err
	}
	return v, nil
}

// labels marks y as classes where the subject takes classes. A splitter takes either kind.
func (c caller) labels(y []float64) *array {
	classes := c.loss == props.ZeroOne
	if props.Role(c.Role) == props.RoleSplitter {
		classes = !slices.ContainsFunc(y, func(v float64) bool { return !whole(v) })
	}
	if classes {
		return vector(kindLabel, y)
	}
	return vector(kindFloat, y)
}

// whole reports whether v is an integer in every adapter's language.
func whole(v float64) bool {
	return v == math.Trunc(v) && math.Abs(v) <= math.MaxInt32
}
