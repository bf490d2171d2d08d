package props

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

// ErrSkip is what a check returns for a case outside its law's assumptions.
// Shrinking and fuzzing make such cases, so a check must test all that it assumes.
var ErrSkip = check.ErrSkip

// CannotTell is the reason, as an error, why a check can neither pass nor fail its case.
// The law is then [Undecided], unless another case breaks it.
type CannotTell = check.CannotTell

// Inputs is a list of generators, one for each kind of case.
// An audit draws from them in turn, so no kind is left to chance.
type Inputs = []*rapid.Generator[Case]

// Law is a statement that must hold for a subject.
type Law struct {
	Name        string `json:"name"`
	Statement   string `json:"statement"`
	Assumptions string `json:"assumptions"`
	Roles       []Role `json:"roles"`

	// Inputs returns the generators of cases for s, or none if the law does not apply to it.
	Inputs func(s Subject) Inputs `json:"-"`

	// Check calls the subject on one case. It returns the accepted conventions
	// that the answer matched, if there are several to choose from, and one of:
	// nil, a *Finding, ErrSkip, a CannotTell, or the error with which the subject refused.
	//
	// In an audit s.Func is guarded: it works on copies of its arguments, and returns a
	// *Finding if it panics, changes them, or gives NaN or too few or many predictions.
	Check func(s Subject, c Case) (conventions []string, err error) `json:"-"`

	// Cases is the number of cases to try at default settings. Zero means 100.
	Cases int `json:"-"`

	// AnyTable lets the fuzzer write samples of any small shape, with any moderate numbers.
	// Otherwise it rearranges the cells of the cases that Inputs draws.
	AnyTable bool `json:"-"`

	builtIn bool
}

// Laws returns the table of all laws: the checks, then the theorems about package exact.
func Laws() []Law {
	var all []Law
	for _, role := range roles {
		name, texts := role.Describe()
		for _, text := range texts {
			l, err := find(all, text.Name)
			if err != nil {
				all = append(all, builtIn(text))
				l = &all[len(all)-1]
			}
			l.Roles = append(l.Roles, name)
		}
	}
	return all
}

func builtIn(text run.Law[any]) Law {
	return Law{
		Name: text.Name, Statement: text.Statement, Assumptions: text.Assumptions,
		Cases: text.Cases, AnyTable: text.AnyTable, builtIn: true,
		Inputs: func(s Subject) Inputs {
			p, err := roles.Read(run.Subject(s))
			if err != nil {
				return nil
			}
			return gen.Generators(p.Kinds(text.Name), p.Shape)
		},
		Check: func(s Subject, c Case) ([]string, error) {
			p, err := s.prepare()
			if err != nil {
				return nil, err
			}
			return p.Check(text.Name, c)
		},
	}
}

func find(laws []Law, name string) (*Law, error) {
	for i := range laws {
		if laws[i].Name == name {
			return &laws[i], nil
		}
	}
	return nil, fmt.Errorf("unknown law %q", name)
}

// Pick returns the laws with the given names.
func Pick(names ...string) (picked []Law, _ error) {
	all := Laws()
	for _, name := range names {
		l, err := find(all, name)
		if err != nil {
			return nil, err
		}
		picked = append(picked, *l)
	}
	return picked, nil
}

// AppliesTo reports whether the law can be checked on s.
func (l Law) AppliesTo(s Subject) bool {
	return slices.Contains(l.Roles, s.Role) && s.Validate() == nil && len(l.Inputs(s)) > 0
}

// Run checks the law on one case, and shrinks the case if it fails.
// If the subject refuses it, or the law does not cover it, the verdict is [Undecided].
func (l Law) Run(ctx context.Context, s Subject, c Case) Result {
	return l.try(ctx, s, func(t *run.Trial) Result { return t.One(c) })
}

// try prepares a trial of the law on s.
func (l Law) try(ctx context.Context, s Subject, work func(*run.Trial) Result) Result {
	r := Result{Law: l.Name, Statement: l.Statement}
	p, err := s.prepare()
	if err != nil {
		r.Verdict, r.Reason = Error, err.Error()
		return r
	}
	if l.builtIn {
		r.Proof = "fitcheck laws " + l.Name
	} else {
		p.Every = nil
	}
	guarded := Subject(p.Subject)
	return work(&run.Trial{
		Result: r, Context: ctx, Subject: p, Inputs: l.Inputs(guarded),
		Check: func(c Case) ([]string, error) { return l.Check(guarded, c) },
	})
}

// Property returns the law on s as a property for [rapid.Check]. The law must apply to s.
func (l Law) Property(s Subject) func(*rapid.T) {
	return func(t *rapid.T) {
		if !l.AppliesTo(s) {
			t.Fatal(cmp.Or(s.Validate(), fmt.Errorf("%s does not apply to %s", l.Name, s.Name)))
		}
		switch r := l.Run(t.Context(), s, rapid.OneOf(l.Inputs(s)...).Draw(t, "case")); r.Verdict {
		case Undecided:
			t.Skip(r.Reason)
		case Fail, Error:
			t.Log(r.Explain(s.Name)) // rapid prints a failure's message twice, and its log once
			t.Fatalf("%s breaks %s", s.Name, l.Name)
		}
	}
}
