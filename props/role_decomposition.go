package props

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/probe"
)

// RoleDecomposition is the role of a [Decomposition].
const RoleDecomposition Role = "decomposition"

// Terms is a decomposition's answer.
type Terms struct{ Total, Noise, Bias2, Variance float64 }

// DecompositionFunc splits the squared error of a learning rule on the test rows.
type DecompositionFunc = func(model Fit, X [][]float64, y []float64, testX [][]float64, testY []float64) (Terms, error)

// Decomposition refits a model on samples from (X, y) and splits its squared
// error on the test rows into Bias2 and Variance. Noise is left at zero.
func Decomposition(name string, decompose DecompositionFunc) Subject {
	return Subject{Name: name, Role: RoleDecomposition, Loss: Squared, Func: decompose}
}

// NoiseDecomposition is a [Decomposition] that also reports Noise.
// Its test inputs repeat, with their labels in proportion.
func NoiseDecomposition(name string, decompose DecompositionFunc) Subject {
	s := Decomposition(name, decompose)
	s.Claim = "noise"
	return s
}

// withNoise is the meaning of a decomposition's claim.
type withNoise bool

var decompositionRole = role{
	name:      RoleDecomposition,
	signature: reflect.TypeFor[DecompositionFunc](),
	arguments: []string{"model", "X", "y", "test X", "test y"},
	returns:   []string{"Total", "Bias2", "Variance"},
	claims:    []claim{is("", withNoise(false)), is("noise", withNoise(true))},
	laws:      []law{termsAddUp, termsRecomputed},
	complete: func(s *subject) error {
		if s.measure = losses[Squared]; s.meaning.(withNoise) {
			s.returns = []string{"Total", "Noise", "Bias2", "Variance"}
		}
		return nil
	},
}

// decomposed have test inputs outside the sample. For a subject that
// reports noise they repeat unevenly, in any order, and may share a first feature.
func decomposed(s *subject) []gen.Kind {
	sample := func(rows, inputs gen.Range) gen.Draw {
		return gen.Edited(gen.Probed(metric.Numbers, rows, ""), func(r *gen.Source, c *data.Case) {
			for i := range r.In(inputs) {
				x, times := slices.Repeat([]float64{float64(i)}, c.Width()), 1
				x[0] = float64(len(c.X) + i/c.Width())
				if s.meaning.(withNoise) {
					times += r.IntN(4)
				}
				c.TestX = append(c.TestX, data.CloneRows(slices.Repeat([][]float64{x}, times))...)
			}
			c.TestX, c.TestY = gen.Shuffle(r, c.TestX), r.Targets(len(c.TestX), false)
		})
	}
	return []gen.Kind{
		gen.Ordinary("dozens of rows", sample(gen.Range{Lo: probe.BeyondChance, Hi: probe.BeyondChance + 5}, gen.Range{Lo: 2, Hi: 9})),
		gen.Degenerate("a tiny sample", sample(gen.Range{Lo: 3, Hi: 8}, gen.Range{Lo: 1, Hi: 4})),
	}
}

func decompose(s *subject, c data.Case) (got Terms, record probe.Record, err error) {
	inputs := slices.CompactFunc(slices.SortedFunc(slices.Values(c.TestX), slices.Compare), slices.Equal)
	if len(c.TestY) == 0 || !bool(s.meaning.(withNoise)) && len(inputs) < len(c.TestX) {
		return got, record, ErrSkip
	}
	record, err = observe(s, c, func(model probe.Learner, c data.Case) (err error) {
		got, err = bind[DecompositionFunc](s, c)(model, c.X, c.Y, c.TestX, c.TestY)
		return err
	})
	return got, record, err
}

var termsAddUp = law{
	name:        "terms-add-up",
	statement:   "Noise, bias² and variance add up to the total squared error.",
	assumptions: "All terms are means over the same fits and test rows.",
	kinds:       decomposed,
	cases:       20,
	check: plain(func(s *subject, c data.Case) error {
		got, _, err := decompose(s, c)
		if sum := got.Noise + got.Bias2 + got.Variance; err == nil && !s.digits.Near(sum, got.Total) {
			return &check.Miss{
				Got:  fmt.Sprintf("noise %s + bias² %s + variance %s = %s", frac.Decimal(got.Noise), frac.Decimal(got.Bias2), frac.Decimal(got.Variance), frac.Decimal(sum)),
				Want: "the total, " + frac.Decimal(got.Total), Size: check.Distance(sum, got.Total), Cause: "the terms do not add up",
			}
		}
		return err
	}),
}

var termsRecomputed = law{
	name:        "terms-recomputed",
	statement:   "Each term of a decomposition equals its own definition, computed exactly from the fits that were made.",
	assumptions: "Rows have distinct features. Where test inputs do not repeat, the noise counts inside bias².",
	kinds:       decomposed,
	cases:       40,
	check: plain(func(s *subject, c data.Case) error {
		got, record, err := decompose(s, c)
		if err != nil {
			return err
		}
		return record.Decompose(probe.Terms{got.Total, got.Noise, got.Bias2, got.Variance}, s.digits)
	}),
}
