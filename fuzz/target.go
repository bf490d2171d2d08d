package fuzz

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/props"
)

// target is a subject, with the laws that apply to it. The zero target stands for a subject that is gone.
type target struct {
	props.Subject
	signature call.Signature
	laws      []props.Law
}

// check runs the named law on a case, unless the configuration leaves the case out.
func (t target) check(ctx context.Context, config props.Config, law string, c props.Case) props.Result {
	i := slices.IndexFunc(t.laws, func(l props.Law) bool { return l.Name == law })
	switch {
	case i < 0:
		return props.Result{
			Law: law, Verdict: props.Error,
			Reason: "the target no longer has this entry's subject and law; rename them in the entry, or delete it",
		}
	case config.Expects(t.Name, law, c.On) || config.OrdinaryOnly && cmp.Or(c.On, props.Ordinary) != props.Ordinary:
		return props.Result{Verdict: props.Undecided, Reason: "the configuration leaves this input out"}
	}
	return t.laws[i].Run(ctx, t.Subject, c)
}

// callOnce calls the subject's function on a case, and any model that it fits, and ignores the answers.
// So the fuzzer sees what code the case reaches in the subject, without that of a law.
func (t target) callOnce(c props.Case) {
	defer func() { _ = recover() }() // a panic, or a subject that is gone, is for check to report
	if model := reflect.ValueOf(t.Func).Call(call.Values(t.signature.Arguments, c))[0]; model.Kind() == reflect.Func {
		model.Call([]reflect.Value{reflect.ValueOf(slices.Concat(c.X, c.TestX))})
	}
}
