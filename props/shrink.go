package props

import (
	"cmp"
	"errors"

	"github.com/fitcheck/fitcheck/props/internal/data"
)

// explain shrinks a finding, and completes it for a report.
func (t *trial) explain(first *Finding) *Finding {
	single := t.s.single >= 5 && t.s.double == 0 || t.holdsToSixDigits(first.Case)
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

func (t *trial) holdsToSixDigits(c Case) bool {
	if t.s.Digits != 0 || !t.law.builtIn || t.result.Finding.Miss == "" || t.result.Finding.sign != "" {
		return false
	}
	t.s.digits = 6
	defer func() { t.s.digits = 0 }()
	_, err := t.check(c)
	return err == nil
}

// shrinkBudget is the work that shrinking may take. Editing a case as a table
// needs hundreds of calls where editing the random bits behind it needs thousands.
const shrinkBudget = 2000

// shrink returns the simplest case that it finds to fail for the same cause.
// An ordinary case may become small, but gains no constant or copied column.
func (t *trial) shrink(f *Finding) *Finding {
	c := data.Case(f.Case)
	keepVaried := f.On == Ordinary && c.Varied()
	best, tried, stop := c.Key(), map[string]bool{}, t.s.work+shrinkBudget
	for improved := true; improved; {
		improved = false
		edits := c.Simplifications()
		for i := 0; i < len(edits) && t.s.work < stop && t.ctx.Err() == nil; i++ {
			next := c.Clone()
			edits[i](&next)
			key := next.Key()
			t.s.work += len(key) / rowsPerCall
			if tried[key] || len(key) > len(best) || len(key) == len(best) && key >= best || keepVaried && !next.Varied() {
				continue
			}
			tried[key] = true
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
