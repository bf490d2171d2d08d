// Package theorem tests package exact, the oracle, against theorems of statistics. It never calls a user's code.
package theorem

import (
	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// Theorem is a statement about statistics.
type Theorem struct {
	Name, Statement, Assumptions string

	Kinds   []gen.Kind
	Assumes func(setting) bool // nil if every setting will do
	Holds   func(setting)      // stops at the first equation that is false
	Cases   int
}

// Check tests the theorem on one case. The oracle may not refuse one that meets the assumptions.
func (t Theorem) Check(o Oracle, c data.Case) (err error) {
	defer func() {
		p := recover()
		if stopped, ok := p.(stop); ok {
			err = stopped.error
		} else if p != nil {
			panic(p)
		}
	}()
	s := o.setting(c)
	assume(t.Assumes == nil || t.Assumes(s))
	t.Holds(s)
	return nil
}

// A stop is a panic that ends a check with its error, so that a theorem can read as its formulas do.
type stop struct{ error }

// assume skips a case that is outside the theorem's assumptions.
func assume(met bool) {
	if !met {
		panic(stop{check.ErrSkip})
	}
}

// fail stops with a finding.
func fail(got, want, cause string) { panic(stop{check.Broken(got, want, cause)}) }

// must returns the oracle's answer, and fails if it has refused.
func must[T any](answer T, err error) T {
	if err != nil {
		fail(err.Error(), "an answer", "the oracle refused a valid input")
	}
	return answer
}

// equal fails with the given cause unless got = want.
func equal(got, want fraction, cause string) {
	if got.Cmp(want) != 0 {
		fail(frac.String(got), frac.String(want), cause)
	}
}

// reports is equal for a figure of the oracle's.
func reports(got exact.Figure, want fraction, cause string) { equal(got.Rat(), want, cause) }

// atMost fails with the given cause unless got ≤ bound.
func atMost(got, bound fraction, cause string) {
	if got.Cmp(bound) > 0 {
		fail(frac.String(got), "at most "+frac.String(bound), cause)
	}
}
