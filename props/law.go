package props

import (
	"errors"
	"fmt"
	"slices"

	"pgregory.net/rapid"
)

// ErrSkip is what a check returns for a case outside its law's assumptions.
// Shrinking makes such cases, so a check must test all that it assumes.
var ErrSkip = errors.New("the case is outside the law's assumptions")

// Inputs is a list of generators, one for each kind of case.
// An audit draws from them in turn, so no kind is left to chance.
type Inputs = []*rapid.Generator[Case]

// Law is a statement that must hold for a subject.
type Law struct {
	Name        string `json:"name"`
	Statement   string `json:"statement"`
	Assumptions string `json:"assumptions"`
	Roles       []Role `json:"roles"`

	// Inputs returns the generators of cases for s, or none if the law says nothing about its claim.
	Inputs func(s Subject) Inputs `json:"-"`

	// Check calls the subject on one case. It returns the accepted conventions
	// that the answer matched, if there are several to choose from, and one of:
	// nil, a *Finding, ErrSkip, or the error with which the subject refused.
	//
	// s.Func is guarded: it works on copies of its arguments, and returns a
	// *Finding if it panics, changes them, or gives NaN or too few or many predictions.
	Check func(s Subject, c Case) (conventions []string, err error) `json:"-"`

	// Cases is the number of cases on which the law must hold at default settings. Zero means 100.
	Cases int `json:"-"`

	proved bool // docs/proofs.md has a section for it
}

// Laws returns the table of all laws: the checks, then the theorems about package exact.
func Laws() []Law {
	laws := slices.Concat(checks, theorems)
	for i := range laws {
		laws[i].proved = true
	}
	return laws
}

// Pick returns the laws with the given names.
func Pick(names ...string) ([]Law, error) {
	all := Laws()
	var picked []Law
	for _, name := range names {
		i := slices.IndexFunc(all, func(l Law) bool { return l.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("unknown law %q", name)
		}
		picked = append(picked, all[i])
	}
	return picked, nil
}

// AppliesTo reports whether the law says anything about s.
func (l Law) AppliesTo(s Subject) bool {
	return slices.Contains(l.Roles, s.Role) && s.Validate() == nil && len(l.Inputs(s)) > 0
}

// Property returns the law on s as a property for [rapid.Check] or [rapid.MakeFuzz].
// The law must apply to s.
func (l Law) Property(s Subject) func(*rapid.T) {
	cases := rapid.OneOf(l.Inputs(s)...)
	return func(t *rapid.T) {
		run := trial{ctx: t.Context(), law: l, subject: s}
		_, err := run.judge(cases.Draw(t, "case"))
		var finding *Finding
		switch {
		case errors.As(err, &finding):
			t.Fatalf("FAIL %s: %s", s.Name, l.result(Fail, finding))
		case errors.Is(err, ErrProcess):
			t.Fatal(err)
		case err != nil:
			t.Skip(err)
		}
	}
}

func (l Law) result(v Verdict, f *Finding) Result {
	r := Result{Law: l.Name, Statement: l.Statement, Verdict: v, Finding: f}
	if l.proved {
		r.Proof = "docs/proofs.md#" + l.Name
	}
	return r
}

// decisive reports whether err settles a case: it is a finding, or the subject's process failed.
func decisive(err error) bool {
	var finding *Finding
	return errors.As(err, &finding) || errors.Is(err, ErrProcess)
}

// plain adapts a check that has no conventions to name.
func plain(check func(Subject, Case) error) func(Subject, Case) ([]string, error) {
	return func(s Subject, c Case) ([]string, error) { return nil, check(s, c) }
}

// claiming limits generators to subjects with one of the given kinds of claim.
func claiming(inputs func(Subject) Inputs, kinds ...string) func(Subject) Inputs {
	return func(s Subject) Inputs {
		if !slices.Contains(kinds, s.kind()) {
			return nil
		}
		return inputs(s)
	}
}
