// Package interval has the roles that give intervals and p-values, with their laws and their right answers.
package interval

import (
	"cmp"
	"math"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact"
	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

type (
	rateFunc    = func(errors, m int, level float64) (low, high float64, err error)
	rateSubject = run.Typed[RateFormula, rateFunc]
)

// ForRate is the role of an interval for an error rate.
var ForRate = run.Role[RateFormula, rateFunc]{
	Name: "interval",
	Arguments: []call.Argument{
		{Name: "errors", Of: func(c data.Case) any { return c.Errors }},
		{Name: "m", Of: func(c data.Case) any { return c.M }},
		call.Level,
	},
	Results:   []string{"low", "high"},
	NoColumns: true,
	Claims: []run.Claim[RateFormula]{
		run.Is("wald", Wald), run.Is("wilson", Wilson), run.Is("clopper-pearson", ClopperPearson),
	},
	Laws: []run.Law[*rateSubject]{intervalFormula, intervalCoverage},
}

// endMargin is the error allowed in an end that was found by iteration.
const endMargin = 1e-6

func properCounts(s *rateSubject, c data.Case) bool {
	return c.M > 0 && s.Shape.AllowsRows(c.M) && 0 <= c.Errors && c.Errors <= c.M && c.Level > 0
}

var intervalFormula = run.Law[*rateSubject]{
	Name:      "interval-formula",
	Statement: "An interval has the ends that its formula gives, with no errors and with all errors too.",
	Assumptions: "A Wald interval may be clipped to [0, 1], a Wilson interval may take the Poisson bound at one " +
		"error, and z may be rounded to three or four decimals.",
	Kinds: func(s *rateSubject) []gen.Kind {
		if s.Claim == "clopper-pearson" { // exact tails cost m², and this is past the largest binomial in float64
			return gen.Counts(gen.Between(1030, 1300))
		}
		return gen.Counts(gen.Between(100_000, 3_000_000))
	},
	Check: func(s *rateSubject, c data.Case) error {
		if !properCounts(s, c) {
			return check.ErrSkip
		}
		low, high, err := s.On(c)(c.Errors, c.M, c.Level)
		if err != nil {
			return err
		}
		got, all := Ends{"", low, high}, s.Meaning(c.Level)
		for _, r := range all {
			if r.Has(got, c.Errors, c.M, s.Tolerance.Margin(endMargin)) {
				s.Conventions = append(s.Conventions, r.Convention)
			}
		}
		if s.Conventions != nil {
			return nil
		}
		return missed(s.Claim, got, data.Map(all, func(r Rate) Ends { return r.Ends(c.Errors, c.M) }))
	},
}

var intervalCoverage = run.Law[*rateSubject]{
	Name: "interval-coverage",
	Statement: "Over all outcomes of m test rows, " +
		"an interval holds the true error rate with exactly its formula's probability.",
	Assumptions: "Errors are independent, and the true rate is at no end of an interval.",
	Kinds: func(*rateSubject) []gen.Kind {
		return []gen.Kind{gen.Ordinary("up to 30 test rows", func(r *gen.Source) data.Case {
			return data.Case{M: r.Rows(gen.Between(1, 30)), Level: r.Level(), Rate: float64(1+r.IntN(127)) / 128}
		})}
	},
	Cases: 30,
	Check: func(s *rateSubject, c data.Case) error {
		if !properCounts(s, c) || c.Rate <= 0 || c.Rate >= 1 {
			return check.ErrSkip
		}
		covered := make([]bool, c.M+1)
		for k := range covered {
			low, high, err := s.On(c)(k, c.M, c.Level)
			if err != nil || min(math.Abs(low-c.Rate), math.Abs(high-c.Rate)) <= s.Tolerance.Margin(endMargin) {
				return cmp.Or(err, check.ErrSkip)
			}
			covered[k] = low < c.Rate && c.Rate < high
		}
		coverage := func(r Rate) *big.Rat {
			p, _ := exact.Coverage(r.Covers, c.M, frac.Of(c.Rate)) // m and the rate are proper
			return p
		}
		got := coverage(Rate{Covers: func(k, _ int, _ *big.Rat) bool { return covered[k] }})
		right := data.Map(s.Meaning(c.Level), coverage)
		if slices.ContainsFunc(right, func(want *big.Rat) bool { return got.Cmp(want) == 0 }) {
			return nil
		}
		return &check.Finding{
			Got: "coverage " + frac.String(got), Want: frac.String(right[0]),
			Miss:  check.Distance(frac.Float(got), frac.Float(right[0])),
			Cause: "the interval does not hold the true rate as often as the " + s.Claim + " interval does",
		}
	},
}
