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
)

// trial is one law at work on one subject.
//
// It draws from rapid's generators but does not use rapid.Check, whose seed is a
// global flag: audits could then neither take a seed nor run side by side.
type trial struct {
	ctx     context.Context
	law     Law
	subject Subject
	work    int // calls to the subject, and fits that it asked of a probe
}

const (
	// workBudget ends a law early, once every kind of case has had two turns, if the
	// subject is dear: one call of a bootstrap is hundreds of fits. It counts work
	// and not time, so a seed gives the same verdict on every machine.
	workBudget = 1500
	// drawsPerCase is how many cases may be drawn for each that must hold, as sound code refuses many.
	drawsPerCase = 6
)

func (t *trial) run(seed uint64, effort float64) Result {
	inputs := t.law.Inputs(t.subject)
	target := max(int(math.Ceil(float64(cmp.Or(t.law.Cases, defaultCases))*effort)), len(inputs))
	name := fnv.New64a()
	name.Write([]byte(t.law.Name))
	seeds := rand.New(rand.NewPCG(seed, name.Sum64()))

	r := t.law.result(Pass, nil)
	var matched agreement
	var refusal error
	for i := 0; r.Cases < target && i < drawsPerCase*target; i++ {
		if float64(t.work) > workBudget*effort && r.Cases >= 2*len(inputs) {
			target = r.Cases
			break
		}
		conventions, err := t.judge(inputs[i%len(inputs)].Example(seeds.Int()))
		switch {
		case t.ctx.Err() != nil:
			r.Verdict, r.Reason = Error, t.ctx.Err().Error()
			return r
		case errors.Is(err, ErrProcess):
			r.Verdict, r.Reason = Error, err.Error()
			return r
		case errors.As(err, &r.Finding):
			r.Verdict = Fail
			return r
		case errors.Is(err, errCannotTell):
			r.Verdict, r.Reason = Undecided, err.Error()
			return r
		case errors.Is(err, errNoProbe):
			refusal = err
		case errors.Is(err, ErrSkip):
		case err != nil:
			r.Refusals++
			refusal = err
		default:
			r.Cases++
			matched.add(conventions)
		}
	}
	if 2*r.Cases < target {
		r.Verdict, r.Reason = Undecided, fmt.Sprintf("only %d of %d cases ran: %v", r.Cases, target, cmp.Or(refusal, errShape))
		return r
	}
	r.Convention = matched.String()
	return r
}

// errCannotTell leaves a law undecided at once, whatever the other cases gave.
var errCannotTell = errors.New("cannot tell")

var errShape = errors.New("the shapes that the subject accepts leave too few inputs within the law's assumptions")

// judge checks one case, and returns a finding shrunk and confirmed.
func (t *trial) judge(c Case) ([]string, error) {
	conventions, err := t.check(c)
	var first *Finding
	if !errors.As(err, &first) {
		return conventions, err
	}
	if err := t.confirm(c, first, fullConfirmation); errors.Is(err, errChance) {
		return []string{"answers are random, so only a difference that repeats counts"}, nil
	} else if err != nil {
		return nil, err
	}
	small, finding := t.shrink(c, first)
	if t.confirm(small, finding, fullConfirmation) != nil {
		small, finding = c, first
	}
	finding.Input = cmp.Or(finding.Input, small.String())
	return nil, finding
}

func (t *trial) check(c Case) ([]string, error) {
	if !t.subject.accepts(c) {
		return nil, ErrSkip
	}
	s := t.subject
	s.work = &t.work
	return t.law.Check(s.guarded(), c)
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
	seen   bool
	common []string
}

func (a *agreement) add(conventions []string) {
	switch {
	case len(conventions) == 0:
	case !a.seen:
		a.seen, a.common = true, slices.Clone(conventions)
	default:
		a.common = slices.DeleteFunc(a.common, func(c string) bool { return !slices.Contains(conventions, c) })
	}
}

func (a *agreement) String() string {
	switch {
	case !a.seen:
		return ""
	case len(a.common) == 0:
		return "the convention varies from case to case"
	}
	return a.common[0]
}
