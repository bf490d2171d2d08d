package resample

import (
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/probe"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

type (
	decompositionFunc = func(
		model call.Fit, X [][]float64, y []float64, testX [][]float64, testY []float64,
	) (probe.Terms, error)
	decomposer = run.Typed[withNoise, decompositionFunc]
)

// withNoise is the meaning of a decomposition's claim.
type withNoise = bool

// Decomposition is the role of a function that splits a learning rule's squared error into its terms.
var Decomposition = run.Role[withNoise, decompositionFunc]{
	Name: "decomposition",
	Arguments: []call.Argument{
		call.Model, call.X, call.Y,
		{Name: "test X", Of: func(c data.Case) any { return c.TestX }},
		{Name: "test y", Of: func(c data.Case) any { return c.TestY }},
	},
	Results: []string{"Total", "Bias2", "Variance"},
	Claims:  []run.Claim[withNoise]{run.Is("", false), run.Is("noise", true)},
	Laws:    []run.Law[*decomposer]{termsAddUp, termsRecomputed},
	Complete: func(s *decomposer) error {
		if s.Measure = check.Losses[check.Squared]; s.Meaning {
			s.Signature.Results = []string{"Total", "Noise", "Bias2", "Variance"}
		}
		return nil
	},
}

// decomposed have test inputs outside the sample. For a subject that
// reports noise they repeat unevenly, in any order, and may share a first feature.
func decomposed(s *decomposer) []gen.Kind {
	sample := func(least int, inputs gen.Range) gen.Draw {
		return gen.Edited(gen.Probed(metric.Numbers, gen.Between(least, least+5), ""), func(r *gen.Source, c *data.Case) {
			for i := range r.In(inputs) {
				x, times := slices.Repeat([]float64{float64(i)}, c.Width()), 1
				x[0] = float64(len(c.X) + i/c.Width())
				if s.Meaning {
					times += r.IntN(4)
				}
				for range times {
					c.TestX = append(c.TestX, slices.Clone(x))
				}
			}
			c.TestX, c.TestY = gen.Shuffle(r, c.TestX), r.Targets(len(c.TestX), false)
		})
	}
	return []gen.Kind{
		gen.Ordinary("dozens of rows", sample(probe.BeyondChance, gen.Between(2, 9))),
		gen.Degenerate("a tiny sample", sample(3, gen.Between(1, 4))),
	}
}

func decompose(s *decomposer, c data.Case) (got probe.Terms, record probe.Record, err error) {
	inputs := slices.CompactFunc(slices.SortedFunc(slices.Values(c.TestX), slices.Compare), slices.Equal)
	if len(c.TestY) == 0 || !s.Meaning && len(inputs) < len(c.TestX) {
		return got, record, check.ErrSkip
	}
	record, err = observe(s.Prepared, c, func(model call.Fit) (err error) {
		got, err = s.On(c)(model, c.X, c.Y, c.TestX, c.TestY)
		return err
	})
	return got, record, err
}

var termsAddUp = run.Law[*decomposer]{
	Name:        "terms-add-up",
	Statement:   "Noise, bias² and variance add up to the total squared error.",
	Assumptions: "All terms are means over the same fits and test rows.",
	Kinds:       decomposed,
	Cases:       20,
	Check: func(s *decomposer, c data.Case) error {
		got, _, err := decompose(s, c)
		if sum := got.Noise + got.Bias2 + got.Variance; err == nil && !s.Tolerance.Near(sum, got.Total) {
			return &check.Finding{
				Got:  fmt.Sprintf("noise %.10g + bias² %.10g + variance %.10g = %.10g", got.Noise, got.Bias2, got.Variance, sum),
				Want: "the total, " + frac.Decimal(got.Total), Miss: check.Distance(sum, got.Total),
				Cause: "the terms do not add up",
			}
		}
		return err
	},
}

var termsRecomputed = run.Law[*decomposer]{
	Name:        "terms-recomputed",
	Statement:   "Each term of a decomposition equals its own definition, computed exactly from the fits that were made.",
	Assumptions: "Rows have distinct features. Where test inputs do not repeat, the noise counts inside bias².",
	Kinds:       decomposed,
	Cases:       40,
	Check: func(s *decomposer, c data.Case) error {
		got, record, err := decompose(s, c)
		if err != nil {
			return err
		}
		return record.Decompose(got, s.Tolerance)
	},
}
