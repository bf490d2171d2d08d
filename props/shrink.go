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
// The case may become small, but not degenerate in a way that it was not: it might then fail for another reason.
func (t *trial) shrink(f *Finding) *Finding {
	c := data.Case(f.Case)
	virtues := []func(data.Case) bool{data.Case.Varied}
	if _, learns := t.s.meaning.(learning); learns && f.On == Ordinary {
		virtues = append(virtues, t.s.determined)
	}
	virtues = data.Filter(virtues, func(has func(data.Case) bool) bool { return has(c) })
	best, tried, stop := c.Key(), map[string]bool{}, t.s.work+shrinkBudget
	for improved := true; improved; {
		improved = false
		edits := c.Simplifications()
		for i := 0; i < len(edits) && t.s.work < stop && t.ctx.Err() == nil; i++ {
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
			var again *Finding
			_, err := t.check(Case(next))
			if errors.Is(err, ErrProcess) {
				return f
			}
			if errors.As(err, &again) && again.Cause == f.Cause && t.confirm(Case(next), again, 2) == nil {
				again.Case = Case(next)
				c, f, best, improved = next, again, key, true
				edits = c.Simplifications()
				i--
			}
		}
	}
	return f
}
