package interval

import (
	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

type (
	sampleFunc    = func(values []float64, level float64) (low, high float64, err error)
	sampleSubject = run.Typed[SampleFormula, sampleFunc]
)

// FromValues is the role of an interval from values, such as fold scores or bootstrap replicates.
var FromValues = run.Role[SampleFormula, sampleFunc]{
	Name:      "sample_interval",
	Arguments: []call.Argument{call.Column("values", call.Other, 0), call.Level},
	Results:   []string{"low", "high"},
	Features:  []string{"values"},
	Claims: []run.Claim[SampleFormula]{
		run.Is("t", T),
		run.Is("normal", Normal),
		run.Is("percentile", Percentile),
	},
	Laws: []run.Law[*sampleSubject]{{
		Name:      "sample-interval-formula",
		Statement: "An interval from values has the ends that its formula gives.",
		Assumptions: "There are two values or more. The variance has the divisor n − 1. " +
			"Any standard quantile rule is accepted, and t or z from a table.",
		Kinds: func(*sampleSubject) []gen.Kind { return gen.Values },
		Check: sampleIntervalFormula,
	}},
}

func sampleIntervalFormula(s *sampleSubject, c data.Case) error {
	if len(c.X) < 2 || c.Repeat > 1 || c.Level == 0 {
		return check.ErrSkip
	}
	values := data.Column(c.X, 0)
	low, high, err := s.On(c)(values, c.Level)
	if err != nil {
		return err
	}
	right, slips := s.Meaning(values, c.Level)
	got := Ends{"", low, high}
	matching := func(candidates []Ends) (names []string) {
		for _, want := range candidates {
			if got.Distance(want) <= s.Tolerance.Margin(endMargin)*(want.High-want.Low)+
				s.Tolerance.Margin(1e-12)*data.Largest(values) {
				names = append(names, want.Name)
			}
		}
		return names
	}
	if s.Conventions = matching(right); s.Conventions != nil {
		return nil
	}
	return missed(s.Claim, got, right, matching(slips)...)
}
