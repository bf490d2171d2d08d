package run

import (
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// Law is a built-in law on subjects of the type S. docs/proofs.md has a section for each name.
type Law[S any] struct {
	Name, Statement, Assumptions string

	Applies  func(S) bool // nil if it applies to every subject of the role
	Kinds    func(S) []gen.Kind
	Cases    int  // at default settings; zero means 100
	AnyTable bool // the fuzzer may write tables of its own

	// Check tries one case. It returns nil, a *check.Finding, check.ErrSkip, a check.CannotTell, or the error with
	// which the subject refused. Where several answers are right, it sets [Prepared.Conventions].
	Check func(S, data.Case) error

	shared func(S) boundLaw // set by Via, in place of Applies, Kinds and Check
}

// boundLaw is a law on one subject.
type boundLaw struct {
	kinds func() []gen.Kind
	check func(data.Case) error
}

func (l Law[S]) bind(s S) boundLaw {
	if l.shared != nil {
		return l.shared(s)
	}
	kinds := func() []gen.Kind {
		if l.Applies != nil && !l.Applies(s) {
			return nil
		}
		return l.Kinds(s)
	}
	return boundLaw{kinds, func(c data.Case) error { return l.Check(s, c) }}
}

// Via gives a role laws that are written on a type T, which view makes from its subject. Each law gets a view of its
// own, which may keep state from case to case.
func Via[S, T any](view func(S) T, laws ...Law[T]) []Law[S] {
	return data.Map(laws, func(l Law[T]) Law[S] {
		return Law[S]{
			Name: l.Name, Statement: l.Statement, Assumptions: l.Assumptions, Cases: l.Cases, AnyTable: l.AnyTable,
			shared: func(s S) boundLaw { return l.bind(view(s)) },
		}
	})
}
