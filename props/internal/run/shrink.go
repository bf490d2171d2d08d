package run

import (
	"cmp"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
)

// explain shrinks a finding, and completes it for a report.
func (t *Trial) explain(first *check.Finding) *check.Finding {
	slip := t.confirmedSlip(first)
	f := t.shrink(first, slip)
	if t.confirm(f.Case, f, fullConfirmation) != nil {
		f = first
	}
	if f.Input == "" {
		f.Input = t.Subject.Show(f.Case)
	}
	f.On, f.Input = first.On, f.Input+f.Detail
	f.Cause = cmp.Or(slip, f.Cause)
	return f
}

// A slip is tested on further failing cases, until it has explained enoughFailures or the draws run out.
const enoughFailures, leastFailures, drawsForSlips = 12, 2, 100

// confirmedSlip returns the first slip of f that also explains every further failure of the law, or "".
func (t *Trial) confirmedSlip(f *check.Finding) string {
	slips, failures := t.slips(f), 0
	for i := 0; i < drawsForSlips && failures < enoughFailures && len(slips) > 0 && t.running(); i++ {
		if c := t.Inputs[i%len(t.Inputs)].Example(i); c.Repeat <= 1 {
			if other := t.failsAgain(c, f.Cause, "", 1); other != nil {
				fitting := t.slips(other)
				slips = data.Filter(slips, func(slip string) bool { return slices.Contains(fitting, slip) })
				failures++
			}
		}
	}
	if len(slips) == 0 || failures < leastFailures {
		return ""
	}
	return slips[0]
}

// slips returns a finding's slips. It adds rounding as one more if the answer is right to six digits.
func (t *Trial) slips(f *check.Finding) []string {
	if t.Subject.Digits != 0 || f.Miss == "" || f.Sign != "" {
		return f.Slips
	}
	t.Subject.Tolerance = 6
	defer func() { t.Subject.Tolerance = 0 }()
	if _, err := t.check(f.Case); err != nil {
		return f.Slips
	}
	const rounded = "the answer is right to about six digits only; if that is meant, as in float32, declare digits=6"
	return append(slices.Clip(f.Slips), rounded)
}

// shrinkBudget is the work that shrinking may take. Editing a case as a table
// needs hundreds of calls where editing the random bits behind it needs thousands.
const shrinkBudget = 2000

// shrink returns the simplest case that it finds to fail for the same cause and slip.
// It keeps the properties that the role asks it to preserve, without which the case might fail for another reason.
func (t *Trial) shrink(f *check.Finding, slip string) *check.Finding {
	c := f.Case
	if c.X == nil && c.N+c.M == 0 {
		return f // it is only a seed, and another try may take thousands of calls
	}
	preserved := data.Filter(t.Subject.Preserve, func(has func(data.Case) bool) bool { return has(c) })
	tries := 1
	if t.failsAgain(f.Case, f.Cause, slip, 1) == nil { // the subject draws at random
		tries = 8
	}
	best, tried, stop := c.Key(), map[string]bool{}, t.Subject.Work+shrinkBudget
	for improved := true; improved; {
		improved = false
		edits := c.Simplifications()
		for i := 0; i < len(edits) && t.Subject.Work < stop && t.running(); i++ {
			next := c.Clone()
			edits[i](&next)
			key := next.Key()
			t.Subject.Work += len(key) / 400 // a large table is slow to solve exactly
			if tried[key] || cmp.Or(len(key)-len(best), cmp.Compare(key, best)) >= 0 {
				continue
			}
			tried[key] = true
			if !data.All(preserved, func(has func(data.Case) bool) bool { return has(next) }) {
				continue
			}
			if again := t.failsAgain(next, f.Cause, slip, tries); again != nil {
				c, f, best, improved = next, again, key, true
				edits = c.Simplifications()
				i--
			}
		}
	}
	return f
}

func (t *Trial) running() bool { return cmp.Or(t.Context.Err(), t.fatal) == nil }

// failsAgain returns a finding on c with the given cause and any given slip, if one of so many tries gives it.
func (t *Trial) failsAgain(c data.Case, cause, slip string, tries int) *check.Finding {
	for range tries {
		_, err := t.check(c)
		switch f := check.Found(err); {
		case f != nil && f.Cause == cause && t.confirm(c, f, 2) == nil:
			if f.Case = c; slip == "" || slices.Contains(t.slips(f), slip) {
				return f
			}
		case check.Crashed(err):
			t.fatal = err
			return nil
		}
	}
	return nil
}
