package run

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
)

var vectorType, matrixType = reflect.TypeFor[[]float64](), reflect.TypeFor[[][]float64]()

// guard checks the type of s.Func, and wraps it. The wrapper works on copies of its arguments, and returns a finding if
// the function panics, changes them, or gives NaN or a wrong number of predictions. It goes by types, for every role.
func (s *Prepared) guard() error {
	f, want := reflect.ValueOf(s.Func), s.Signature.Func
	switch asked, asks := s.Func.(*call.Signature); {
	case asks:
		*asked = s.Signature
	case !f.IsValid() || f.IsZero():
		return fmt.Errorf("%s has no function", s.Name)
	case f.Kind() != want.Kind() || !f.CanConvert(want):
		return fmt.Errorf("%s has a function of the type %s, but its role and options need %s", s.Name, f.Type(), want)
	case f.Kind() == reflect.Func:
		s.Func = s.guarded(f.Convert(want), s.Signature.Arguments, nil).Interface()
	}
	return nil
}

// RowsPerCall is the number of rows that count as much work as one call.
const RowsPerCall = 2000

// guarded wraps a function of the subject, or a model that it fitted on the copies in training.
func (s *Prepared) guarded(f reflect.Value, arguments []call.Argument, training []copied) reflect.Value {
	var answered []copied // a model may have kept its last answer
	return call.Implement(f.Type(), func(args, results []reflect.Value) error {
		inputs, rows := slices.Clip(training), 0
		for i, arg := range args {
			if indices, ok := arg.Interface().([]int); ok {
				args[i], rows = reflect.ValueOf(slices.Clone(indices)), len(indices)
			} else if arg.Kind() == reflect.Slice {
				args[i], rows = clone(arg), cmp.Or(rows, arg.Len())
				inputs = append(inputs, copied{arguments[i].Name, args[i], arg})
			}
		}
		s.Work += 1 + rows/RowsPerCall
		refusal := Recovering(func() error {
			returned := f.Call(args)
			copy(results, returned)
			err, _ := returned[len(results)].Interface().(error)
			return err
		})
		if err := cmp.Or(refusal, unchanged(inputs, "the subject changed its input"),
			unchanged(answered, "a later call overwrote predictions that the model had returned")); err != nil {
			return err
		}
		switch answer := results[0]; {
		case answer.Kind() == reflect.Func:
			results[0] = s.guarded(answer, []call.Argument{call.X}, inputs)
		case answer.Type() == vectorType || answer.Type() == matrixType:
			if results[0] = clone(answer); training != nil {
				answered = []copied{{"the predictions", answer, clone(answer)}}
			}
			if answer.Len() != rows {
				return check.Broken(fmt.Sprint(answer.Len(), " predictions"), fmt.Sprint(rows),
					"there is not one prediction for each row")
			}
		}
		return cmp.Or(data.Map(results, finite)...)
	})
}

// Recovering calls f, and turns a panic into a finding that names the innermost places outside Go's own packages.
func Recovering(f func() error) (err error) {
	defer func() {
		p := recover()
		if p == nil {
			return
		}
		callers, got := make([]uintptr, 64), []string{fmt.Sprint("panic: ", p)}
		frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
		for at, more := frames.Next(); more && len(got) <= 3; at, more = frames.Next() {
			if strings.HasPrefix(at.Function, "reflect.") {
				break
			} else if !strings.HasPrefix(at.Function, "runtime.") {
				got = append(got, fmt.Sprint(filepath.Base(at.File), ":", at.Line))
			}
		}
		err = check.Broken(strings.Join(got, ", at "), "an answer or an error", "the subject panicked")
	}()
	return f()
}

// copied is a vector or a matrix that a subject holds, beside what it should still be.
type copied struct {
	name           string
	held, original reflect.Value
}

func clone(v reflect.Value) reflect.Value {
	if X, ok := v.Interface().([][]float64); ok {
		return reflect.ValueOf(data.CloneRows(X))
	}
	return reflect.ValueOf(slices.Clone(v.Interface().([]float64)))
}

// numbers returns the floats in a value as rows: those of a matrix, or one row for each vector or number.
func numbers(v reflect.Value) (rows [][]float64) {
	switch value := v.Interface().(type) {
	case [][]float64:
		return value
	case []float64:
		return [][]float64{value}
	case float64:
		return [][]float64{{value}}
	}
	for i := 0; v.Kind() == reflect.Struct && i < v.NumField(); i++ {
		rows = append(rows, numbers(v.Field(i))...)
	}
	return rows
}

func unchanged(copies []copied, cause string) error {
	for _, c := range copies {
		held := numbers(c.held)
		for i, original := range numbers(c.original) {
			if slices.Compare(held[i], original) == 0 { // to Compare, NaN equals NaN
				continue
			}
			if c.original.Type() == matrixType {
				c.name = fmt.Sprintf("row %d of %s", i, c.name)
			}
			return check.Broken(c.name+" = "+data.ShowAll(held[i])+" after the call", data.ShowAll(original), cause)
		}
	}
	return nil
}

// finite finds any number in a result that is not finite.
func finite(result reflect.Value) error {
	values := slices.Concat(numbers(result)...)
	for i, v := range values {
		if data.Finite(v) {
			continue
		}
		got := fmt.Sprint(v)
		if result.Type() == vectorType {
			got += fmt.Sprintf(" for row %d of the %d asked about", i, len(values))
		}
		return check.Broken(got, "a finite number, or an error", check.NotFinite)
	}
	return nil
}
