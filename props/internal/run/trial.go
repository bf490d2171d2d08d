package run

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

	"pgregory.net/rapid"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/verdict"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// Trial is one law at work on one subject.
//
// It draws from rapid's generators but does not use rapid.Check, whose seed is a
// global flag: audits could then neither take a seed nor run side by side.
type Trial struct {
	Result // so far; it starts with the law's name, statement and proof

	Context context.Context
	Subject *Prepared
	Inputs  []*rapid.Generator[data.Case]
	Check   func(data.Case) (conventions []string, err error)

	Known        []string // the kinds of input on which a finding is expected
	OrdinaryOnly bool     // set by the user, or once an input of another kind has failed

	mostRows  int        // see affordable
	matched   [][]string // the conventions of each case that had any
	ordinary  ordinaryInputs
	lastSkip  error // the latest reason why a case was skipped or refused
	undecided error // why the law can neither pass nor fail
	fatal     error // the subject's process failed, or the context ended
}

const (
	// workBudget ends a law early, once every kind of case has had two turns, if the
	// subject is expensive: one call of a bootstrap is hundreds of fits. It counts work
	// and not time, so a seed gives the same verdict on every machine.
	workBudget = 1500
	// drawsPerCase is how many cases may be drawn for each that must run, as some are outside the assumptions.
	drawsPerCase = 6
	// enoughRefusals is the number below which a law goes on, as refusals over a tenth could be chance.
	enoughRefusals = 6
)

// Run tries about cases × effort cases.
func (t *Trial) Run(seed uint64, cases int, effort float64) Result {
	if t.Subject.Every != nil {
		listed, which := t.Subject.Every(gen.Seeded(seed, t.Subject.Shape))
		for c := range listed {
			t.try(c)
		}
		if !t.OrdinaryOnly && t.Finding == nil {
			t.Exhaustive = which
		}
		t.Subject.Work = 0
	}
	name := fnv.New64a()
	name.Write([]byte(t.Law))
	random := rand.New(rand.NewPCG(seed, name.Sum64()))
	done, kinds, o := 0, len(t.Inputs), &t.ordinary
	target := max(int(math.Ceil(float64(cases)*effort)), kinds)
	for i := 0; i < drawsPerCase*target && !t.over() && (t.undecided == nil || i < kinds); i++ {
		if done >= target || done >= 2*kinds && (float64(t.Subject.Work) > workBudget*effort || t.Subject.Late()) {
			if target = done; !o.tooManyRefused() || len(o.refused) >= enoughRefusals {
				break
			}
		}
		if t.try(t.affordable(t.Inputs[i%kinds].Example(int(random.Int32())))) {
			done++
		}
	}
	if t.Finding != nil && slices.Contains(t.Known, t.Finding.On) && (t.fatal != nil || o.tooManyRefused()) {
		t.Finding, t.Other = nil, nil // a known finding must hide neither
	}
	switch t.conclude(); {
	case t.Verdict != verdict.Pass:
	case o.tooManyRefused():
		t.Verdict, t.Reason = verdict.Undecided, o.explain(t.Subject)
	case 2*done < target || t.Cases == 0 || o.drawn > 0 && o.held == nil:
		t.Verdict, t.Reason = verdict.Undecided,
			fmt.Sprintf("only %d cases ran, %d of them ordinary: %v", t.Cases, len(o.held), cmp.Or(t.lastSkip, errShape))
	}
	return t.Result
}

// One tries one case. If the subject refuses it, or the law does not cover it, the verdict is undecided.
func (t *Trial) One(c data.Case) Result {
	if t.try(c); t.Cases == 0 {
		t.undecided = cmp.Or(t.undecided, t.lastSkip, check.ErrSkip)
	}
	t.conclude()
	return t.Result
}

var errShape = errors.New("the shapes that the subject accepts leave too few inputs within the law's assumptions")

// over reports whether no further case can change the result.
func (t *Trial) over() bool { return t.fatal != nil || t.failedOn(data.Ordinary) }

func (t *Trial) failedOn(kind string) bool { return t.Finding != nil && t.Finding.On == kind }

// try checks one case, and reports whether it counts towards the number to run.
func (t *Trial) try(c data.Case) bool {
	c.On = cmp.Or(c.On, data.Ordinary)
	ordinary := c.On == data.Ordinary
	if t.over() || t.OrdinaryOnly && !ordinary || t.failedOn(c.On) {
		return true
	}
	conventions, err := t.check(c)
	finding := check.Found(err)
	if finding != nil {
		err = t.confirm(c, finding, fullConfirmation)
	}
	if errors.Is(err, errChance) {
		finding, err, conventions = nil, nil, []string{"answers are random, so only a difference that repeats counts"}
	}
	if ordinary {
		t.ordinary.drawn++
	}
	switch {
	case t.Context.Err() != nil || check.Crashed(err):
		t.fatal = cmp.Or(t.Context.Err(), err)
	case errors.As(err, new(check.CannotTell)):
		t.undecided = err
	case errors.Is(err, check.ErrSkip):
		if err.Error() != check.ErrSkip.Error() {
			t.lastSkip = err
		}
		return false
	case err != nil:
		t.Refusals++
		t.lastSkip, t.Refused = err, Merge(t.Refused, Refusal{err.Error(), 1})
		if ordinary {
			t.ordinary.refuse(c, err)
		}
	case finding != nil:
		t.Cases++
		finding.Case, finding.On = c, c.On
		t.Finding, t.Other = finding, t.Finding
		t.OrdinaryOnly = t.OrdinaryOnly || !slices.Contains(t.Known, c.On) // a known finding must hide no other
	default:
		t.Cases++
		if named := data.Filter(conventions, func(name string) bool { return name != "" }); len(named) > 0 {
			t.matched = append(t.matched, named)
		}
		if ordinary {
			t.ordinary.held = append(t.ordinary.held, sizeOf(c))
		}
	}
	return true
}

// conclude gives the verdict of the cases tried, whatever their number.
func (t *Trial) conclude() {
	switch {
	case t.Finding != nil:
		t.Verdict, t.Finding = verdict.Fail, t.explain(t.Finding)
		if t.Other != nil {
			t.Other = t.explain(t.Other)
		}
	case t.fatal != nil:
		t.Verdict, t.Reason = verdict.Error, t.fatal.Error()
	case t.undecided != nil:
		t.Verdict, t.Reason = verdict.Undecided, t.undecided.Error()
	default:
		t.Verdict, t.Convention, t.Bound, t.Note = verdict.Pass, agreed(t.matched), t.Subject.Bound, t.Subject.Note
	}
}

func (t *Trial) check(c data.Case) ([]string, error) {
	if !t.Subject.Accepts(c) {
		return nil, check.ErrSkip
	}
	return t.Check(c)
}

// fullConfirmation keeps the chance of a false alarm below 2⁻⁴⁴ a case.
const fullConfirmation = 44

var errChance = errors.New("the difference did not repeat")

// confirm tells a real difference between two answers from a random subject's luck, errChance.
// If the two have one distribution, a difference has the same place and sign in a
// rerun with probability at most 1/2. A few reruns may be refused.
func (t *Trial) confirm(c data.Case, f *check.Finding, reruns int) error {
	for spare := reruns; reruns > 0 && f.Sign != ""; {
		_, err := t.check(c)
		switch again := check.Found(err); {
		case again != nil && again.Sign == f.Sign:
			reruns--
		case err == nil || again != nil:
			return errChance
		case check.Crashed(err) || spare == 0:
			return err
		default:
			spare--
		}
	}
	return nil
}

// agreed names a convention that every case has matched, or else a few that cover the cases between them.
func agreed(matched [][]string) string {
	var cover []string
	for _, names := range matched {
		if !slices.ContainsFunc(names, func(name string) bool { return slices.Contains(cover, name) }) {
			for _, name := range names {
				if data.All(matched, func(other []string) bool { return slices.Contains(other, name) }) {
					return name
				}
			}
			cover = append(cover, names[0])
		}
	}
	return strings.Join(cover, ", or ")
}
