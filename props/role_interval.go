package props

import (
	"cmp"
	"math"
	"math/big"
	"reflect"
	"slices"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/interval"
)

// RoleInterval is the role of an [Interval].
const RoleInterval Role = "interval"

// IntervalFunc bounds an error rate, given the errors among m test rows and a level such as 0.95.
type IntervalFunc = func(errors, m int, level float64) (low, high float64, err error)

// Interval is an interval for an error rate. The claim is "wald", "wilson" or "clopper-pearson".
func Interval(name, claim string, interval IntervalFunc) Subject {
	return Subject{Name: name, Role: RoleInterval, Claim: claim, Func: interval}
}

// rateInterval is the meaning of an interval's claim.
type rateInterval struct {
	formula interval.RateFormula
	large   gen.Range // numbers of test rows
}

var intervalRole = role{
	name:      RoleInterval,
	signature: reflect.TypeFor[IntervalFunc](),
	arguments: []string{"errors", "m", "level"},
	returns:   []string{"low", "high"},
	rowless:   true,
	claims: []claim{
		is("wald", rateInterval{interval.Wald, gen.Range{Lo: 100_000, Hi: 3_000_000}}),
		is("wilson", rateInterval{interval.Wilson, gen.Range{Lo: 100_000, Hi: 3_000_000}}),
		// This is past the largest binomial coefficient in float64. Exact tails cost m².
		is("clopper-pearson", rateInterval{interval.ClopperPearson, gen.Range{Lo: 1030, Hi: 1300}}),
	},
	laws: []law{intervalFormula, intervalCoverage},
}

// endMargin leaves room for an end that was found by iteration.
func (s *subject) endMargin() float64 { return s.digits.Margin(1e-6) }

func properCounts(s *subject, c data.Case) bool {
	return max(s.Shape.MinRows, 1) <= c.M && c.M <= gen.Limit(s.Shape.MaxRows) && 0 <= c.Errors && c.Errors <= c.M && c.Level > 0
}

var intervalFormula = law{
	name:        "interval-formula",
	statement:   "An interval has the ends that its formula gives, with no errors and with all errors too.",
	assumptions: "A Wald interval may be clipped to [0, 1], a Wilson interval may take the Poisson bound at one error, and z may be rounded to three or four decimals.",
	kinds:       func(s *subject) []gen.Kind { return gen.Counts(s.meaning.(rateInterval).large) },
	check: func(s *subject, c data.Case) ([]string, error) {
		if !properCounts(s, c) {
			return nil, ErrSkip
		}
		low, high, err := s.Func.(IntervalFunc)(c.Errors, c.M, c.Level)
		if err != nil {
			return nil, err
		}
		all := s.meaning.(rateInterval).formula(c.Level)
		matched := data.Filter(all, func(r interval.Rate) bool {
			return r.EndsAt(c.Errors, c.M, -1, low, s.endMargin()) && r.EndsAt(c.Errors, c.M, +1, high, s.endMargin())
		})
		if len(matched) == 0 {
			right := data.Map(all, func(r interval.Rate) interval.Ends { return r.Ends(c.Errors, c.M) })
			return nil, interval.Missed(interval.Ends{Low: low, High: high}, right, "the ends are not those of the "+s.Claim+" interval")
		}
		return data.Map(matched, func(r interval.Rate) string { return r.Convention }), nil
	},
}

var intervalCoverage = law{
	name:        "interval-coverage",
	statement:   "Over all outcomes of m test rows, an interval holds the true error rate with exactly its formula's probability.",
	assumptions: "Errors are independent, and the true rate is at no end of an interval.",
	kinds: func(*subject) []gen.Kind {
		return []gen.Kind{gen.Ordinary("up to 30 test rows", func(r *gen.Source) data.Case {
			return data.Case{M: r.Rows(gen.Range{Lo: 1, Hi: 30}), Level: r.Level(), Rate: float64(1+r.IntN(127)) / 128}
		})}
	},
	cases: 30,
	check: plain(func(s *subject, c data.Case) error {
		if !properCounts(s, c) || c.Rate <= 0 || c.Rate >= 1 {
			return ErrSkip
		}
		covered := make([]bool, c.M+1)
		for k := range covered {
			low, high, err := s.Func.(IntervalFunc)(k, c.M, c.Level)
			if err != nil || min(math.Abs(low-c.Rate), math.Abs(high-c.Rate)) <= s.endMargin() {
				return cmp.Or(err, ErrSkip)
			}
			covered[k] = low < c.Rate && c.Rate < high
		}
		coverage := func(covers exact.Interval) *big.Rat {
			p, _ := exact.Coverage(covers, c.M, frac.Of(c.Rate)) // m and the rate are proper
			return p
		}
		got := coverage(func(k, _ int, _ *big.Rat) bool { return covered[k] })
		right := data.Map(s.meaning.(rateInterval).formula(c.Level), func(r interval.Rate) *big.Rat { return coverage(r.Covers) })
		if slices.ContainsFunc(right, func(want *big.Rat) bool { return got.Cmp(want) == 0 }) {
			return nil
		}
		return &check.Miss{
			Got: "coverage " + frac.String(got), Want: frac.String(right[0]), Size: check.Distance(frac.Float(got), frac.Float(right[0])),
			Cause: "the interval does not hold the true rate as often as the " + s.Claim + " interval does",
		}
	}),
}
