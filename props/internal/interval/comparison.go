package interval

import (
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

type (
	comparisonFunc    = func(a, b []float64) (p float64, err error)
	comparisonSubject = run.Typed[pairedTest, comparisonFunc]
)

// pairedTest is the meaning of a comparison's claim.
type pairedTest struct {
	test       func(differences []float64) (right, slips check.Candidates)
	step, most float64 // the losses are multiples of step, from 0 to most
}

func (t pairedTest) rows(lo, hi int) gen.Draw { return gen.Paired(gen.Between(lo, hi), t.step, t.most) }

// Comparison is the role of a test of two models' losses on the same rows.
var Comparison = run.Role[pairedTest, comparisonFunc]{
	Name:      "comparison",
	Arguments: []call.Argument{call.Column("losses a", call.Other, 0), call.Column("losses b", call.Other, 1)},
	Results:   []string{"the p-value"},
	Features:  []string{"losses a", "losses b"},
	Claims: []run.Claim[pairedTest]{
		run.Is("mcnemar", pairedTest{McNemar, 1, 1}),
		run.Is("permutation", pairedTest{Permutation, 0.25, 4}),
	},
	Laws: []run.Law[*comparisonSubject]{pValue, testSize},
	Complete: func(s *comparisonSubject) error {
		s.Shape.MinFeatures, s.Shape.MaxFeatures = 2, 2
		return nil
	},
}

// compare returns the subject's p-value, with the right ones and those of known slips.
// It skips losses that never differ.
func compare(s *comparisonSubject, c data.Case) (got float64, right, slips check.Candidates, err error) {
	losses, step := slices.Concat(c.X...), s.Meaning.step
	if step < 1 && data.Largest(losses) <= 0.2 {
		step = 0.1 // each difference is then an exact multiple of the float 0.1, so ties are exact, but sums are rounded
	}
	a, b := data.Column(c.X, 0), data.Column(c.X, 1)
	if c.Repeat > 1 || slices.Equal(a, b) || !data.Multiples(losses, step) ||
		slices.Min(losses) < 0 || slices.Max(losses) > s.Meaning.most {
		return 0, nil, nil, check.ErrSkip
	}
	got, err = s.On(c)(a, b)
	right, slips = s.Meaning.test(data.Map(c.X, func(x []float64) float64 { return (x[0] - x[1]) / step }))
	return got, right, slips, err
}

var pValue = run.Law[*comparisonSubject]{
	Name:      "p-value",
	Statement: "A comparison's p-value is the share of sign flips at least as extreme as the one seen.",
	Assumptions: "The losses differ on some row. For McNemar's test, chi-squared is accepted too, " +
		"with or without the correction.",
	Kinds: func(s *comparisonSubject) []gen.Kind {
		t := s.Meaning
		kinds := []gen.Kind{gen.Ordinary("a dozen rows", t.rows(8, 12)), gen.Degenerate("a tiny sample", t.rows(1, 7))}
		if s.Claim == "mcnemar" { // it need not list every flip
			return append(kinds, gen.Ordinary("many rows", t.rows(30, 400)), gen.Ordinary("many rows", t.rows(2400, 3000)))
		}
		return append(kinds, gen.Ordinary("losses in tenths", gen.Paired(gen.Between(6, 12), 0.1, 0.2)))
	},
	Check: func(s *comparisonSubject, c data.Case) error {
		got, right, slips, err := compare(s, c)
		if err != nil {
			return err
		}
		return s.Match("p-value", got, right, slips...)
	},
}

var testSize = run.Law[*comparisonSubject]{
	Name: "test-size",
	Statement: "Over all sign flips, a comparison rejects exactly as often as its formula does, " +
		"which for an exact test is at most α.",
	Assumptions: "The two models are exchangeable on each row, so all flips are equally likely. α is 0.05, 0.1 or 0.3.",
	Applies:     func(s *comparisonSubject) bool { return s.Shape.MinRows <= 8 },
	Kinds: func(s *comparisonSubject) []gen.Kind {
		return []gen.Kind{gen.Ordinary("eight rows", s.Meaning.rows(8, 8))}
	},
	Cases: 4,
	Check: sizeOverFlips,
}

// sizeOverFlips checks, at each α, that a test rejects on as many sign flips as some convention does. No share of 256
// flips or fewer equals one of these α, so rounding decides nothing.
func sizeOverFlips(s *comparisonSubject, c data.Case) error {
	rows := data.Where(len(c.X), func(i int) bool { return c.X[i][0] != c.X[i][1] })
	if len(rows) > 8 {
		return check.ErrSkip
	}
	var table [][]float64 // for each flip, the subject's p-value and then that of each convention
	for flip := range 1 << len(rows) {
		flipped := c.Clone()
		for i, row := range rows {
			if flip>>i&1 == 1 {
				slices.Reverse(flipped.X[row])
			}
		}
		got, right, _, err := compare(s, flipped)
		if err != nil {
			return err
		}
		table = append(table, []float64{got})
		for _, want := range right {
			table[flip] = append(table[flip], frac.Float(want.Value))
		}
	}
	for _, alpha := range []float64{0.05, 0.1, 0.3} {
		rejections := data.Times(len(table[0]), func(j int) int {
			return data.Count(table, func(p []float64) bool { return p[j] <= alpha })
		})
		if got, right := rejections[0], rejections[1:]; !slices.Contains(right, got) {
			return check.Broken(fmt.Sprintf("the size %d/%d at α = %v", got, len(table), alpha),
				fmt.Sprintf("%d/%d", right[0], len(table)),
				"where the models do not differ, the test does not reject as often as its formula does")
		}
	}
	return nil
}
