package remote

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/props"
)

// Subjects returns the process's subjects, in the order declared.
// One with an unknown role, claim or option fails [props.Subject.Validate].
func (s *Session) Subjects() []props.Subject {
	subjects := make([]props.Subject, len(s.declared))
	for i, d := range s.declared {
		subjects[i] = d.subject()
		if c, err := newCaller(s, d); err == nil && c.Func.Kind() == reflect.Func {
			subjects[i].Func = reflect.MakeFunc(c.Func, c.carry).Interface()
		}
	}
	return subjects
}

func (d declaration) subject() props.Subject {
	return props.Subject{
		Name: d.Name, Role: d.Role, Claim: d.Claim, Loss: d.Loss, Metric: d.Metric, Shape: d.Shape,
		Weights: d.Weights, Groups: d.Groups, Time: d.Time,
		Probabilities: d.Probabilities, Shuffled: d.Shuffled, Gap: d.Gap, Digits: d.Digits,
	}
}

// caller carries the calls of one subject. It goes by the types in the signature, so it serves every role.
type caller struct {
	props.Signature
	session  *Session
	declared declaration
}

func newCaller(s *Session, d declaration) (caller, error) {
	signature, err := d.subject().Signature()
	return caller{signature, s, d}, err
}

func (c caller) carry(args []reflect.Value) []reflect.Value {
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = arg.Interface()
	}
	results := make([]reflect.Value, c.Func.NumOut())
	for i := range results {
		results[i] = reflect.New(c.Func.Out(i)).Elem()
	}
	r := c.call(values...)
	var err error
	switch answer := results[0].Addr().Interface().(type) {
	case *props.Predict:
		*answer, err = c.fit(r)
	case *props.PredictProbabilities:
		var model props.Predict
		model, err = c.fit(r)
		*answer = inRows(model)
	case *[]props.Split:
		*answer, err = c.splits(r)
	case *[]float64:
		*answer, err = c.vector(r)
	default:
		err = c.numbers(r, results[:len(results)-1])
	}
	if err == nil && r.probe != nil && r.probe.refitted {
		err = &props.Finding{Got: "a call to fit", Want: "predictions only", Cause: "the model is fitted again, so the test rows leak into it"}
	}
	results[len(results)-1] = reflect.ValueOf(&err).Elem()
	return results
}

// call makes the request for a call with the given Go arguments.
func (c caller) call(args ...any) request {
	r := request{Op: "call", Subject: c.declared.Name, Args: slices.Clone(args)}
	for i, arg := range args {
		switch arg := arg.(type) {
		case [][]float64:
			r.Args[i] = matrix(arg)
		case []int:
			r.Args[i] = vector(kindIndex, arg)
		case []float64:
			if r.Args[i] = vector(kindFloat, arg); c.Whole[i] {
				r.Args[i] = vector(kindLabel, arg)
			}
		case props.Fit:
			r.probe = newProbe(c.Signature, arg, args[i+2].([]float64))
			r.Args[i] = r.probe
		case props.Predict:
			r.probe = fittedProbe(c.Signature, arg, args[i+1].([][]float64), args[i+2].([]float64))
			r.Args[i] = r.probe
		}
	}
	return r
}

func (c caller) send(r request) ([][]float64, error) {
	answers, err := c.session.do(c.declared.Name, r)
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

// numbers fills the results, or the fields of the one result. A field that is a pointer may be left out.
func (c caller) numbers(r request, results []reflect.Value) error {
	values, err := c.vector(r)
	if err != nil {
		return err
	}
	if whole := results[0]; whole.Kind() == reflect.Struct {
		results = nil
		for _, name := range c.Returns {
			results = append(results, whole.FieldByName(name))
		}
	}
	if n := len(values); n > len(results) || n < len(results) && results[n].Kind() != reflect.Pointer {
		return fault(fmt.Sprintf("returned %d numbers, but should return %s", n, strings.ToLower(strings.Join(c.Returns, ", "))))
	}
	for i, v := range values {
		if results[i].Kind() == reflect.Pointer {
			results[i].Set(reflect.ValueOf(&v))
		} else {
			results[i].SetFloat(v)
		}
	}
	return nil
}

func (c caller) splits(r request) ([]props.Split, error) {
	r.Returns = "splits"
	values, err := c.send(r)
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

// fit leaves the model in the process, until nothing here can call it any more.
func (c caller) fit(r request) (props.Predict, error) {
	r.Model = c.session.newHandle()
	if _, err := c.send(r); err != nil {
		return nil, err
	}
	predict := &request{Op: "predict", Model: r.Model, Probabilities: c.declared.Probabilities}
	runtime.AddCleanup(predict, c.session.enqueue, request{Op: "free", Model: r.Model})
	return func(X [][]float64) ([]float64, error) {
		defer runtime.KeepAlive(predict)
		r := *predict
		r.Args = []any{matrix(X)}
		return c.vector(r)
	}, nil
}

// inRows cuts a model's numbers into a row for each input.
func inRows(model props.Predict) props.PredictProbabilities {
	return func(X [][]float64) ([][]float64, error) {
		values, err := model(X)
		return slices.Collect(slices.Chunk(values, max(len(values)/max(len(X), 1), 1))), err
	}
}

// whole reports whether v is an integer in every adapter's language.
func whole(v float64) bool {
	return v == math.Trunc(v) && math.Abs(v) <= math.MaxInt32
}
