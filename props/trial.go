package props

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// trial is one law at work on one subject.
//
// It draws from rapid's generators but does not use rapid.Check, whose seed is a
// global flag: audits could then neither take a seed nor run side by side.
type trial struct {
	ctx context.Context
	law Law
	s   *subject

	result       Result
	conventions  agreement
	ordinary     ordinaryInputs
	expected     func(on string) bool // whether a finding on that kind of input is known
	ordinaryOnly bool                 // asked for, or another kind has failed and the search goes on
	excuse       error                // why the last case that did not count did not
	doubt        error                // the law cannot tell
	fatal        error                // the subject's process failed, or the context ended
}

func newTrial(ctx context.Context, law Law, s Subject) (*trial, error) {
	r, err := s.prepare()
	return &trial{ctx: ctx, law: law, s: r, result: law.result(Pass, ""), expected: func(string) bool { return false }}, err
}

const (
	// workBudget ends a law early, once every kind of case has had two turns, if the
	// subject is expensive: one call of a bootstrap is hundreds of fits. It counts work
	// and not time, so a seed gives the same verdict on every machine.
	workBudget = 1500
	// drawsPerCase is how many cases may be drawn for each that must run, as some are outside the assumptions.
	drawsPerCase = 6
)

func (t *trial) run(seed uint64, effort float64) Result {
	name := fnv.New64a()
	name.Write([]byte(t.law.Name))
	random := rand.New(rand.NewPCG(seed, name.Sum64()))
	if every := t.s.law(t.law.Name).every; every != nil && t.law.builtIn {
		cases, which := every(t.s, &gen.Source{Rand: rand.New(rand.NewPCG(seed, 0)), Shape: gen.Shape(t.s.Shape)})
		for c := range cases {
			t.try(Case(c))
		}
		if !t.ordinaryOnly && t.result.Finding == nil {
			t.result.Exhaustive = which
		}
		t.s.work = 0
	}
	inputs := t.law.Inputs(t.s.Subject)
	target := max(int(math.Ceil(float64(cmp.Or(t.law.Cases, defaultCases))*effort)), len(inputs))
	done := 0
	for i := 0; i < drawsPerCase*target && !t.over(); i++ {
		if t.doubt != nil && i >= len(inputs) {
			break
		}
		if done >= target || float64(t.s.work) > workBudget*effort && done >= 2*len(inputs) {
			target = done
			if !t.ordinary.unsettled() {
				break
			}
		}
		if t.try(inputs[i%len(inputs)].Example(int(random.Int32()))) {
			done++
		}
	}
	if f := t.result.Finding; f != nil && t.expected(f.On) && (t.fatal != nil || t.ordinary.tooManyRefused()) {
		t.result.Finding, t.result.Other = nil, nil // a known finding must hide neither
	}
	r := t.conclude()
	switch {
	case r.Verdict != Pass:
	case t.ordinary.tooManyRefused():
		r.Verdict, r.Reason = Undecided, t.ordinary.explain(t.s)
	case 2*done < target || r.Cases == 0 || t.ordinary.drawn > 0 && len(t.ordinary.held) == 0:
		r.Verdict, r.Reason = Undecided, fmt.Sprintf("only %d cases ran, %d of them ordinary: %v", r.Cases, len(t.ordinary.held), cmp.Or(t.excuse, errShape))
	}
	return r
}

var errShape = errors.New("the shapes that the subject accepts leave too few inputs within the law's assumptions")

// over reports whether no further case can change the result.
func (t *trial) over() bool {
	return t.fatal != nil || t.result.Finding != nil && t.result.Finding.On == Ordinary
}

// try checks one case, and reports whether it counts towards the number to run.
func (t *trial) try(c Case) bool {
	c.On = cmp.Or(c.On, Ordinary)
	if found := t.result.Finding; t.over() || t.ordinaryOnly && c.On != Ordinary || found != nil && found.On == c.On {
		return true
	}
	conventions, err := t.check(c)
	var finding *Finding
	if errors.As(err, &finding) {
		err = t.confirm(c, finding, fullConfirmation)
	}
	t.ordinary.draw(c)
	var doubt check.CannotTell
	switch {
	case t.ctx.Err() != nil || errors.Is(err, ErrProcess):
		t.fatal = cmp.Or(t.ctx.Err(), err)
	case err == nil && finding != nil:
		finding.Case, finding.On = c, c.On
		t.result.Finding, t.result.Other = finding, t.result.Finding
		t.ordinaryOnly = t.ordinaryOnly || !t.expected(c.On) // a known finding must hide no other
		t.result.Cases++
	case errors.As(err, &doubt):
		t.doubt = err
	case errors.Is(err, ErrSkip):
		if err.Error() != ErrSkip.Error() {
			t.excuse = err
		}
		return false
	case err != nil && !errors.Is(err, errChance):
		t.excuse = err
		t.result.refuse(err)
		t.ordinary.refuse(c, err)
	default:
		if err != nil {
			conventions = []string{"answers are random, so only a difference that repeats counts"}
		}
		t.result.Cases++
		t.conventions.add(conventions)
		t.ordinary.hold(c)
	}
	return true
}

// conclude gives the verdict of the cases tried, whatever their number.
func (t *trial) conclude() Result {
	r := t.result
	switch {
	case r.Finding != nil:
		r.Verdict, r.Finding = Fail, t.explain(r.Finding)
		if r.Other != nil {
			r.Other = t.explain(r.Other)
		}
	case t.fatal != nil:
		r.Verdict, r.Reason = Error, t.fatal.Error()
	case t.doubt != nil:
		r.Verdict, r.Reason = Undecided, t.doubt.Error()
	default:
		r.Convention, r.Bound = t.conventions.String(), t.s.bound
	}
	return r
}

func (t *trial) check(c Case) ([]string, error) {
	if !t.s.accepts(data.Case(c)) {
		return nil, ErrSkip
	}
	return t.law.Check(t.s.Subject, c)
}

// fullConfirmation keeps the chance of a false alarm below 2⁻⁴⁴ a case.
const fullConfirmation = 44

var errChance = errors.New("the difference did not repeat")

// confirm tells a real difference between two answers from a random subject's luck, errChance.
// If the two have one distribution, a difference has the same place and sign in a
// rerun with probability at most 1/2. A few reruns may be refused.
func (t *trial) confirm(c Case, f *Finding, reruns int) error {
	for spare := reruns; reruns > 0 && f.sign != ""; {
		var again *Finding
		switch _, err := t.check(c); {
		case errors.As(err, &again) && again.sign == f.sign:
			reruns--
		case err == nil || again != nil:
			return errChance
		case errors.Is(err, ErrProcess) || spare == 0:
			return err
		default:
			spare--
		}
	}
	return nil
}

// agreement holds the conventions that every case so far has matched.
type agreement struct {
	common []string
	firsts []string // the first of each case
}

func (a *agreement) add(conventions []string) {
	conventions = data.Filter(conventions, func(c string) bool { return c != "" })
	if len(conventions) == 0 {
		return
	}
	if a.firsts == nil {
		a.common = conventions
	}
	a.common = data.Filter(a.common, func(c string) bool { return slices.Contains(conventions, c) })
	if !slices.ContainsFunc(conventions, func(c string) bool { return slices.Contains(a.firsts, c) }) {
		a.firsts = append(a.firsts, conventions[0])
	}
}

func (a *agreement) String() string {
	if len(a.common) == 0 {
		return strings.Join(a.firsts, ", or ")
	}
	return a.common[0]
}
