package remote

import (
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props"
)

// Subjects returns the process's subjects, in the order declared.
// One with an unknown role, claim or option fails [props.Subject.Validate].
func (s *Session) Subjects() []props.Subject {
	return data.Map(s.declared, func(d declaration) props.Subject {
		c, err := newCaller(s, d)
		if err == nil && d.Role == props.RoleFunction {
			if c.subject.Func = c.function(false); d.Reference != nil {
				c.subject.Reference = c.function(true)
			}
		} else if err == nil && c.Func.Kind() == reflect.Func {
			c.subject.Func = call.Implement(c.Func, c.carry).Interface()
		}
		return c.subject
	})
}

// caller carries the calls of one subject. It goes by the signature, so it serves every role.
type caller struct {
	call.Signature
	session *Session
	subject props.Subject
}

func newCaller(s *Session, d declaration) (*caller, error) {
	c := &caller{session: s, subject: d.Subject}
	c.subject.Shape = d.Shape
	asking := c.subject
	asking.Func = &c.Signature
	return c, asking.Validate()
}

// carry makes one call, and sets its results by their types.
func (c *caller) carry(args, results []reflect.Value) (err error) {
	r := c.request(data.Map(args, reflect.Value.Interface)...)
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
		err = c.numbers(r, results)
	}
	if err == nil && r.probe != nil && r.probe.refitted {
		return &props.Finding{
			Got: "a call to fit", Want: "predictions only", Cause: "the model is fitted again, so the test rows leak into it",
		}
	}
	return err
}

// function carries the calls of a subject whose declaration gives its arguments, or those of its reference.
func (c *caller) function(reference bool) call.Function {
	return func(in call.Invocation) (call.Answer, error) {
		r := request{Op: "call", Subject: c.subject.Name, Settings: map[string]int{}, Reference: reference}
		for _, a := range in.Arrays {
			arg := vector(a.Type, a.Vector)
			if a.Matrix != nil {
				arg = matrix(a.Type, a.Matrix)
			}
			r.Args = append(r.Args, arg)
		}
		for j, setting := range in.Settings {
			r.Settings[setting.Name] = in.Choices[j]
		}
		if in.Seeded {
			c.session.Seed(1)
		}
		numbers, err := c.vector(r)
		return call.Answer{Numbers: numbers}, err
	}
}

// request makes the request for a call with the given Go arguments.
func (c *caller) request(args ...any) request {
	r := request{Op: "call", Subject: c.subject.Name, Args: slices.Clone(args)}
	for i, arg := range args {
		switch arg := arg.(type) {
		case [][]float64:
			r.Args[i] = matrix("float", arg)
		case []int:
			r.Args[i] = vector("index", data.Floats(arg))
		case []float64:
			r.Args[i] = vector(c.Type(i), arg)
		case props.Fit, props.Predict:
			r.probe = newProbe(c.Signature, arg, args)
			r.Args[i] = r.probe
		}
	}
	return r
}

// vector sends r for an answer of any length: a wrong one is for the laws to find.
func (c *caller) vector(r request) ([]float64, error) {
	values, err := c.session.do(c.subject.Name, r)
	return slices.Concat(values...), err
}

// numbers fills the results, or the fields of the one result. A field that is a pointer may be left out.
func (c *caller) numbers(r request, results []reflect.Value) error {
	values, err := c.vector(r)
	if err != nil {
		return err
	}
	if whole := results[0]; whole.Kind() == reflect.Struct {
		results = data.Map(c.Results, whole.FieldByName)
	}
	if n := len(values); n > len(results) || n < len(results) && results[n].Kind() != reflect.Pointer {
		return call.Fault(fmt.Sprintf("returned %d numbers, but should return %s", n,
			strings.ToLower(strings.Join(c.Results, ", "))))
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

func (c *caller) splits(r request) (splits []props.Split, err error) {
	r.Returns = "splits"
	values, err := c.session.do(c.subject.Name, r)
	if len(values)%2 != 0 {
		return nil, call.Fault("returned training rows without test rows")
	}
	index := func(row float64) int {
		if !whole(row) && err == nil {
			err = call.Fault(fmt.Sprintf("returned %v as the index of a row", row))
		}
		return int(row)
	}
	for pair := range slices.Chunk(values, 2) {
		splits = append(splits, props.Split{Train: data.Map(pair[0], index), Test: data.Map(pair[1], index)})
	}
	return splits, err
}

// fit leaves the model in the process, until nothing here can call it any more.
func (c *caller) fit(r request) (props.Predict, error) {
	r.Model = c.session.handles.Add(1)
	if _, err := c.vector(r); err != nil {
		return nil, err
	}
	predict := &request{Op: "predict", Model: r.Model, Probabilities: c.subject.Probabilities}
	runtime.AddCleanup(predict, c.session.enqueue, request{Op: "free", Model: r.Model})
	return func(X [][]float64) ([]float64, error) {
		defer runtime.KeepAlive(predict)
		r := *predict
		r.Args = []any{matrix("float", X)}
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
