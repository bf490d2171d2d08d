package props

import (
	"reflect"
	"slices"

	"github.com/fitcheck/fitcheck/props/internal/data"
)

// Caller returns a function that calls s once on a case, and any model that s fits, and ignores the answers.
// With it a fuzzer sees what code a case reaches in the subject, without that of a law. s must be valid,
// and is given the slices of the case unguarded.
func (s Subject) Caller() func(Case) {
	r, _ := s.read()
	f := reflect.ValueOf(s.Func)
	return func(given Case) {
		c := data.Case(given).Expanded()
		if f.Kind() != reflect.Func {
			return
		}
		defer func() { _ = recover() }() // a panic is for a law to report
		var args []reflect.Value
		for i, name := range r.role.arguments {
			args = append(args, reflect.ValueOf(argument(name, f.Type().In(i), c, slices.Index(r.role.features, name))))
		}
		for _, column := range r.columns(c, len(c.X)) {
			args = append(args, reflect.ValueOf(column.values))
		}
		if model := f.Call(args)[0]; model.Kind() == reflect.Func {
			model.Call([]reflect.Value{reflect.ValueOf(slices.Concat(c.X, c.TestX))})
		}
	}
}

// argument is the part of a case that goes by a name. A model predicts the first feature, and every other row is a test row.
func argument(name string, t reflect.Type, c data.Case, feature int) any {
	model := func(X [][]float64) ([]float64, error) { return data.Column(X, 0), nil }
	switch {
	case feature >= 0:
		return data.Column(c.X, feature)
	case t == reflect.TypeFor[Predict]():
		return model
	case t == reflect.TypeFor[Fit]():
		return func([][]float64, []float64) (Predict, error) { return model, nil }
	case name == "train" || name == "test":
		return data.Filter(data.UpTo(len(c.X)), func(row int) bool { return (row%2 == 0) == (name == "train") })
	}
	switch name {
	case "X":
		return c.X
	case "y":
		return c.Y
	case "test X":
		return c.TestX
	case "test y":
		return c.TestY
	case "k":
		return c.Width()
	case "errors":
		return c.Errors
	case "m":
		return c.M
	}
	return c.Level
}
