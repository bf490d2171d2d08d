package props

import (
	"slices"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/props/internal/function"
)

// Function is any function, with a declaration of what kind each argument and result is:
//
//	props.Function("mean", "numbers, weights -> number^1", stat.Mean)
//
// It is held to the laws that hold whatever the formula. docs/functions.md lists the kinds and the laws.
// f takes a [][]float64 for features and a []float64 for anything else, or a []int for classes or groups.
// It returns a float64 or a []float64 for each result, two for an interval, and perhaps an error last.
func Function(name, declaration string, f any) Subject {
	return Subject{Name: name, Role: RoleFunction, Claim: declaration, Func: function.Adapt(declaration, f)}
}

// WithSetting returns a [Function] that takes one more argument, after the others, which is given each of the values.
// With one value, it is a fixed argument.
func (s Subject) WithSetting(name string, values ...any) Subject {
	s.Settings = append(slices.Clip(s.Settings), call.Setting{Name: name, Values: values})
	return s
}
