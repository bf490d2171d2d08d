package function

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/invariant"
)

// A change is an input on which the answer must be what it is on another.
type change struct {
	from, to data.Case
	once     string // what has changed
	cause    string

	// The rest are optional.
	ask      func() (answer, error)                // in place of one call on to
	only     string                                // the one kind of result that must stay
	restore  func(got value, want float64) float64 // undoes the change in a number; it returns want to excuse one
	noExcuse bool                                  // a difference counts even if rounding could have made it
	digits   check.Digits                          // in place of the subject's
}

// holds checks a change. The results for groups may come in either order.
func (s *subject) holds(ch change) error {
	_, _, err := s.compare(ch)
	if s.gives("per-group") && check.Found(err) != nil {
		s.byAppearance = !s.byAppearance
		if _, _, err := s.compare(ch); err == nil {
			return nil
		}
		s.byAppearance = !s.byAppearance
	}
	return err
}

// compare asks for the answers before and after a change. A difference counts only if it is far above what rounding
// does to that result: its largest change when each measured value moves in its eleventh digit, in any of three ways.
func (s *subject) compare(ch change) (want, got answer, err error) {
	if want, err = s.ask(ch.from); err != nil {
		return nil, nil, err
	}
	if ch.ask != nil {
		got, err = ch.ask()
	} else {
		got, err = s.ask(ch.to)
	}
	if err != nil && !errors.Is(err, errUndefined) {
		return nil, nil, err
	}
	rounding := map[int]float64{}
	for _, factor := range []float64{1 - 1.1e-11, 1 - 2.3e-11, 1 - 3.7e-11} {
		if ch.noExcuse || s.differ(ch, want, got, rounding) == nil {
			break
		}
		nudged, err := s.ask(s.rewritten(ch.from, scaling(factor), append(measured, "probabilities")...))
		if err != nil {
			return nil, nil, err
		}
		for i, v := range nudged {
			if cmp.Compare(v.number, want[i].number) != 0 { // if only one is finite, nothing will exceed this
				rounding[v.result] = max(rounding[v.result], math.Abs(v.number-want[i].number))
			}
		}
	}
	return want, got, s.differ(ch, want, got, rounding)
}

// scaling multiplies by a factor. It divides, so that 3 in tenths is the nearest to 0.3.
func scaling(factor float64) func(float64) float64 {
	return func(v float64) float64 { return v / (1 / factor) }
}

// differ returns a finding for the largest difference at a place that both answers have. It must be beyond a
// hundred-thousandth of that result's largest value, and beyond ten times its rounding.
func (s *subject) differ(ch change, want, got answer, rounding map[int]float64) error {
	largest, digits := map[int]float64{}, cmp.Or(ch.digits, s.Tolerance)
	for _, v := range want {
		if data.Finite(v.number) {
			largest[v.result] = max(largest[v.result], math.Abs(v.number))
		}
	}
	before, after := make([]float64, len(got)), make([]float64, len(got))
	for i, v := range got {
		if w, ok := want.at(v.place); ok && (ch.only == "" || ch.only == s.results[v.result].word) {
			if before[i], after[i] = w, v.number; ch.restore != nil {
				after[i] = ch.restore(v, w)
			}
		}
	}
	i, gap := invariant.LargestGap(before, after, func(i int) float64 {
		return 10*(digits.Margin(1e-6)*largest[got[i].result]+rounding[got[i].result]) + digits.Margin(1e-9)
	})
	if gap == 0 {
		return nil
	}
	f := &check.Finding{
		Input: s.show(ch.from), Got: fmt.Sprintf("%s as %s, %s", frac.Decimal(after[i]), s.name(got[i].place), ch.once),
		Want: frac.Decimal(before[i]), Cause: ch.cause, Sign: fmt.Sprint(got[i].result, got[i].end, gap > 0),
	}
	if ch.to.X != nil {
		f.Input += "\nand then\n" + s.show(ch.to)
	}
	if data.Finite(gap) {
		f.Miss = check.Distance(after[i], before[i])
	}
	return f
}

// name describes a place in words.
func (s *subject) name(p place) string {
	r := s.results[p.result]
	name := fmt.Sprintf("result %d (%s)", p.result+1, r.word)
	if r.word == "interval" {
		name = []string{"the low", "the high"}[p.end] + " end of " + name
	}
	if owner, several := strings.CutPrefix(r.shape, "per-"); several {
		name += fmt.Sprintf(" for %s %v", owner, p.of)
	}
	return name
}
