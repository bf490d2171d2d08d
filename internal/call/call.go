// Package call describes how a subject's function is called. Each role gives the description once, and the guard,
// the fuzzer and the bridge to other languages all go by it.
package call

import (
	"errors"
	"reflect"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
)

// ErrProcess marks an error that is no refusal: the subject's process died, hung or broke the protocol.
var ErrProcess = errors.New("the subject's process failed")

// Fault is [ErrProcess] with its reason.
type Fault string

func (f Fault) Error() string        { return string(f) }
func (f Fault) Is(target error) bool { return target == ErrProcess }

// The types of props.Predict and props.Fit.
type (
	Predict = func(X [][]float64) ([]float64, error)
	Fit     = func(X [][]float64, y []float64) (Predict, error)
)

// Signature is what a subject's function must look like, given its role, claim and options.
// To learn it, put a *Signature in the subject's Func: Validate then fills it in.
type Signature struct {
	Func      reflect.Type
	Arguments []Argument

	// Results names the numbers returned, or the fields of the struct that holds them.
	// It is empty if the answer is a model, splits or predictions.
	Results []string

	Classes       bool // the labels are classes
	Probabilities bool // predictions are scores or probabilities of class 1
}

// Argument is one argument of a subject's function.
type Argument struct {
	Name string // for messages
	Kind Kind
	Of   func(data.Case) any // a value for it, from a case
}

// Kind says what an argument holds, where its type does not.
type Kind int

// The kinds of argument.
const (
	Other       Kind = iota
	Features         // the rows of the sample
	Labels           // numbers or classes
	Predictions      // numbers, classes, scores or probabilities
	Codes            // whole numbers that name things, such as groups
)

// The arguments that several roles take. For a case that lacks them, weights are 1 and groups and times count the rows.
var (
	X     = Argument{"X", Features, func(c data.Case) any { return c.X }}
	Y     = Argument{"y", Labels, func(c data.Case) any { return c.Y }}
	Level = Argument{"level", Other, func(c data.Case) any { return c.Level }}

	// A Model is a learning rule that the law supplies.
	Model = Fixed("model", func([][]float64, []float64) (Predict, error) { return FirstFeature, nil })

	Weights = Argument{"weights", Other, func(c data.Case) any { return orElse(c.Weights, len(c.X), 1, 0) }}
	Groups  = Argument{"groups", Codes, func(c data.Case) any { return orElse(c.Groups, len(c.X), 0, 1) }}
	Time    = Argument{"time", Other, func(c data.Case) any { return orElse(c.Time, len(c.X), 0, 1) }}
)

// FirstFeature is a model that predicts the first feature.
func FirstFeature(X [][]float64) ([]float64, error) { return data.Column(X, 0), nil }

func orElse(column []float64, n, first, step int) []float64 {
	if len(column) == n {
		return column
	}
	return data.Times(n, func(row int) float64 { return float64(first + step*row) })
}

// Column is an argument that a case keeps as its feature j.
func Column(name string, kind Kind, j int) Argument {
	return Argument{name, kind, func(c data.Case) any { return data.Column(c.X, j) }}
}

// Fixed is an argument that no case holds. The value stands in for those that a law would give.
func Fixed(name string, value any) Argument {
	return Argument{name, Other, func(data.Case) any { return value }}
}

// Type returns "label" if argument i holds classes or other codes, for which a language may have its own type.
// Otherwise it returns "float".
func (s Signature) Type(i int) string {
	kind := s.Arguments[i].Kind
	if kind == Codes || s.Classes && (kind == Labels || kind == Predictions && !s.Probabilities) {
		return "label"
	}
	return "float"
}

// Index returns the position of the first argument of a kind.
func (s Signature) Index(kind Kind) int {
	return slices.IndexFunc(s.Arguments, func(a Argument) bool { return a.Kind == kind })
}

// Values returns the arguments for a case.
func Values(arguments []Argument, c data.Case) []reflect.Value {
	return data.Map(arguments, func(a Argument) reflect.Value { return reflect.ValueOf(a.Of(c)) })
}

// Implement returns a function of the type t, whose last result is the error of body.
// The other results start at zero, for body to set.
func Implement(t reflect.Type, body func(args, results []reflect.Value) error) reflect.Value {
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		results := data.Times(t.NumOut()-1, func(i int) reflect.Value { return reflect.New(t.Out(i)).Elem() })
		err := body(args, results)
		return append(results, reflect.ValueOf(&err).Elem())
	})
}
