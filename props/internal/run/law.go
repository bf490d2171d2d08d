package run

import (
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// Check tries one case. It returns the accepted conventions that the answer matched, and one of: nil,
// a *check.Finding, check.ErrSkip, a check.CannotTell, or the error with which the subject refused.
type Check = func(data.Case) (conventions []string, err error)

// Law is a built-in law on subjects of the type S. docs/proofs.md has a section for each name.
type Law[S any] struct {
	Name, Statement, Assumptions string

	Applies  func(S) bool // nil if it applies to every subject of the role
	Kinds    func(S) []gen.Kind
	Cases    int  // at default settings; zero means 100
	AnyTable bool // the fuzzer may write tables of its own

	// A law has one of these three.
	Check func(S, data.Case) error
	Match func(S, data.Case) (conventions []string, err error) // where several answers are right
	Start func(S) Check                                        // where the law keeps state from case to case
}

func (l Law[S]) kinds(s S) []gen.Kind {
	if l.Applies != nil && !l.Applies(s) {
		return nil
	}
	return l.Kinds(s)
}

func (l Law[S]) start(s S) Check {
	switch {
	case l.Start != nil:
		return l.Start(s)
	case l.Match != nil:
		return func(c data.Case) ([]string, error) { return l.Match(s, c) }
	}
	return func(c data.Case) ([]string, error) { return nil, l.Check(s, c) }
}

// Via gives a role laws that it shares with another. They are written on a type T, which view makes from its subject.
func Via[S, T any](view func(S) T, laws ...Law[T]) []Law[S] {
	return data.Map(laws, func(l Law[T]) Law[S] {
		return Law[S]{
			Name: l.Name, Statement: l.Statement, Assumptions: l.Assumptions, Cases: l.Cases, AnyTable: l.AnyTable,
			Kinds: func(s S) []gen.Kind { return l.kinds(view(s)) },
			Start: func(s S) Check { return l.start(view(s)) },
		}
	})
}

// boundLaw is a law on one subject.
type boundLaw struct {
	kinds func() []gen.Kind
	check Check
}
