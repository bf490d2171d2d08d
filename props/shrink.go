package props

import (
	"cmp"
	"errors"

	"github.com/fitcheck/fitcheck/props/internal/data"
)

// explain shrinks a finding, and completes it for a report.
func (t *trial) explain(first *Finding) *Finding {
	single := t.s.single >= 5 && t.s.double == 0 || t.holdsToSixDigits(first)
	f := t.shrink(first)
	if t.confirm(f.Case, f, fullConfirmation) != nil {
		f = first
	}
	f.On, f.Input = first.On, cmp.Or(f.Input, data.Case(f.Case).Table(t.s.role.features...))+f.detail
	if single && t.s.Digits == 0 && f.Miss != "" {
		f.Cause = "the answers have about six digits, as in float32; if that is meant, declare digits=6. Otherwise " + f.Cause
	}
	return f
}

func (t *trial) holdsToSixDigits(f *Finding) bool {
	if t.s.Digits != 0 || !t.law.builtIn || f.Miss == "" || f.sign != "" {
		return false
	}
	t.s.digits = 6
	defer func() { t.s.digits = 0 }()
	_, err := t.check(f.Case)
	return err == nil
}

// shrinkBudget is the work that shrinking may take. Editing a case as a table
// needs hundreds of calls where editing the random bits behind it needs thousands.
const shrinkBudget = 2000

// shrink returns the simplest case that it finds to fail for the same cause.
// A learner's case may become small, but not degenerate in a way that it was not: it might then fail for another reason.
func (t *trial) shrink(f *Finding) *Finding {
	c := data.Case(f.Case)
	var virtues []func(data.Case) bool
	if _, learns := t.s.meaning.(learning); learns {
		virtues = append(virtues, data.Case.Varied, t.s.determined)
	}
	virtues = data.Filter(virtues, func(has func(data.Case) bool) bool { return has(c) })
	tries := 1
	if t.refail(f.Case, f.Cause, 1) == nil { // the subject draws at random
		tries = 8
	}
	best, tried, stop := c.Key(), map[string]bool{}, t.s.work+shrinkBudget
	for improved := true; improved; {
		improved = false
		edits := c.Simplifications()
		for i := 0; i < len(edits) && t.s.work < stop && t.ctx.Err() == nil && t.fatal == nil; i++ {
			next := c.Clone()
			edits[i](&next)
			key := next.Key()
			t.s.work += len(key) / 400 // a large table is slow to solve exactly
			if tried[key] || len(key) > len(best) || len(key) == len(best) && key >= best {
				continue
			}
			tried[key] = true
			if !data.All(virtues, func(has func(data.Case) bool) bool { return has(next) }) {
				continue
			}
			if again := t.refail(Case(next), f.Cause, tries); again != nil {
				c, f, best, improved = next, again, key, true
				edits = c.Simplifications()
				i--
			}
		}
	}
	return f
}

// refail returns a finding on c with the given cause, if one of so many tries gives it.
func (t *trial) refail(c Case, cause string, tries int) *Finding {
	for range tries {
		var f *Finding
		switch _, err := t.check(c); {
		case errors.As(err, &f) && f.Cause == cause && t.confirm(c, f, 2) == nil:
			f.Case = c
			return f
		case errors.Is(err, ErrProcess):
			t.fatal = err
			return nil
		}
	}
	return nil
}
