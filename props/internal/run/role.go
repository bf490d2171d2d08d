package run

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
)

// Role describes a role whose claims mean a C, and whose function is an F before any option changes it.
type Role[C, F any] struct {
	Name      RoleName
	Arguments []call.Argument
	Results   []string                // see [call.Signature]
	Features  []string                // names for the first columns of a case
	Claims    []Claim[C]              // none if the role says it all
	Parse     func(string) (C, error) // in place of Claims, where a claim has a grammar
	Options   []string                // such as "loss", "metric" and "gap"
	Varies    []string                // which of "weights", "groups" and "time" the laws vary
	NoColumns bool                    // it cannot be given weights, groups or time
	Missing   bool                    // its features may be NaN
	Laws      []Law[*Typed[C, F]]

	// Complete sets what the claim implies, and refuses options that it rules out. It may be nil.
	Complete func(*Typed[C, F]) error
}

// Typed is a subject as the laws of its role see it.
type Typed[C, F any] struct {
	*Prepared
	Meaning C // of the claim
}

// On returns the subject's guarded function. Any weights, groups and times are taken from c.
func (s *Typed[C, F]) On(c data.Case) F { return Bind[F](s.Prepared, c) }

// Bind is [Typed.On] for a function whose results an option has changed.
func Bind[F any](s *Prepared, c data.Case) F {
	if f, ok := s.Func.(F); ok {
		return f
	}
	return reflect.MakeFunc(reflect.TypeFor[F](), func(args []reflect.Value) []reflect.Value {
		return reflect.ValueOf(s.Func).Call(append(args, call.Values(s.columns, c)...))
	}).Interface().(F)
}

// Describe returns the role's name and the texts of its laws. Only a [Prepared] subject can run them.
func (r Role[C, F]) Describe() (RoleName, []Law[any]) { return r.Name, Via[any](nil, r.Laws...) }

func (r Role[C, F]) read(declared Subject) (_ *Prepared, err error) {
	s := &Typed[C, F]{Prepared: &Prepared{
		Subject: declared, Varies: r.Varies, missing: r.Missing, laws: map[string]boundLaw{},
		Signature: call.Signature{Func: reflect.TypeFor[F](), Arguments: r.Arguments, Results: r.Results},
		Show:      func(c data.Case) string { return c.Table(r.Features...) },
	}}
	s.Meaning, err = r.parse(s.Claim)
	err = cmp.Or(err, s.readOptions(r.Options))
	if err == nil && r.NoColumns && len(s.columns) > 0 {
		err = fmt.Errorf("the role %s takes no weights, groups or time", r.Name)
	}
	if err == nil && r.Complete != nil {
		err = r.Complete(s)
	}
	if err != nil {
		return nil, err
	}
	s.completeSignature()
	for _, l := range r.Laws {
		s.laws[l.Name] = l.bind(s)
	}
	for _, name := range s.Waive {
		if s.laws[name].check == nil {
			return nil, fmt.Errorf("cannot waive %q: the laws of this role are %s", name, strings.Join(s.lawNames(), ", "))
		}
	}
	return s.Prepared, nil
}

// completeSignature appends the arguments that the options ask for.
func (s *Prepared) completeSignature() {
	g := &s.Signature
	g.Arguments, g.Classes, g.Probabilities = slices.Concat(g.Arguments, s.columns), s.Classes(), s.Graded()
	if f := g.Func; len(s.columns) > 0 {
		in := append(data.Times(f.NumIn(), f.In), slices.Repeat([]reflect.Type{vectorType}, len(s.columns))...)
		g.Func = reflect.FuncOf(in, data.Times(f.NumOut(), f.Out), false)
	}
}

// Table lists roles.
type Table []interface {
	Describe() (RoleName, []Law[any])
	read(Subject) (*Prepared, error)
}

// Read checks all of s but its function. While a law runs, it returns the subject that the law is running on.
func (t Table) Read(s Subject) (*Prepared, error) {
	if s.prepared != nil {
		return s.prepared, nil
	}
	for _, r := range t {
		if name, _ := r.Describe(); name == s.Role {
			return r.read(s)
		}
	}
	return nil, fmt.Errorf("unknown role %q", s.Role)
}

// Prepare reads s, and guards its function.
func (t Table) Prepare(s Subject) (*Prepared, error) {
	p, err := t.Read(s)
	if err == nil && p.prepared == nil {
		p.prepared, err = p, p.guard()
	}
	return p, err
}
