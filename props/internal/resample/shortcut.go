package resample

import (
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/run"
)

type (
	// shortcutFunc gives an estimate the fast way, or by refitting.
	shortcutFunc = func(X [][]float64, y []float64, refit bool) (float64, error)
	shortcut     = run.Typed[run.NoClaim, shortcutFunc]
)

// Shortcut is the role of a fast way to an estimate, beside the plain refit that it must equal.
var Shortcut = run.Role[run.NoClaim, shortcutFunc]{
	Name:      "shortcut",
	Arguments: []call.Argument{call.X, call.Y, call.Fixed("refit", false)},
	NoColumns: true,
	Options:   []string{"loss"},
	Laws: []run.Law[*shortcut]{{
		Name: "shortcut-equals-refit",
		Statement: "A shortcut gives the plain refit's estimate, " +
			"also with rows of leverage one and folds that lose a class or a rank.",
		Assumptions: "Both use the same splits.",
		Kinds:       shortcutSamples,
		Cases:       48,
		Check:       shortcutEqualsRefit,
	}},
}

// shortcutSamples are in general position, so that no tie is left to rounding, but for
// the one feature that breaks a closed form: a row of leverage one, or a class or a rank that a fold can lose.
func shortcutSamples(s *shortcut) []gen.Kind {
	sample := func(least, most int) gen.Draw {
		return func(r *gen.Source) data.Case {
			n := r.Rows(gen.Between(least, most))
			return data.Case{X: gen.Matrix(n, r.Features(gen.Between(2, 4)), r.Whole(999)), Y: r.Targets(n, s.Classes())}
		}
	}
	// twisted edits a sample, about a row drawn at random.
	twisted := func(twist func(c *data.Case, row int)) gen.Draw {
		return gen.Edited(sample(12, 30), func(r *gen.Source, c *data.Case) { twist(c, r.IntN(len(c.X))) })
	}
	// Only so many rows have the last feature, so a training set without them loses a rank.
	dummy := func(rows int) gen.Draw {
		return twisted(func(c *data.Case, row int) {
			c.Rewrite(c.Width()-1, func(float64) float64 { return 0 })
			for i := range rows {
				c.X[(row+i)%len(c.X)][c.Width()-1] = 1
			}
		})
	}
	return []gen.Kind{
		gen.Ordinary("dozens of rows", sample(24, 36)),
		gen.Degenerate("a row of leverage one", dummy(1)),
		gen.Degenerate("a rank that a fold can lose", dummy(2)),
		gen.Degenerate("a class of one row", twisted(func(c *data.Case, row int) { c.Y[row] = slices.Max(c.Y) + 1 })),
		gen.Degenerate("a copied column", twisted(func(c *data.Case, _ int) {
			c.Derive(c.Width()-1, func(x []float64) float64 { return x[0] })
		})),
		gen.Degenerate("a tiny sample", sample(4, 11)),
		gen.Extreme("an outlier", twisted(func(c *data.Case, row int) { c.X[row][0] = 1e7 })),
		gen.Extreme("far offsets", twisted(func(c *data.Case, _ int) { c.Move(0, 1, 1e6) })),
	}
}

func shortcutEqualsRefit(s *shortcut, c data.Case) error {
	if len(c.Y) == 0 {
		return check.ErrSkip
	}
	want, err := s.On(c)(c.X, c.Y, true)
	if err != nil {
		return err
	}
	got, err := s.On(c)(c.X, c.Y, false)
	miss := check.Broken(frac.Decimal(got), frac.Decimal(want)+", by refitting",
		"the shortcut does not give what the plain refit gives")
	switch {
	case check.Decisive(err):
		return err
	case err != nil:
		miss.Got, miss.Cause = err.Error(), "the shortcut refuses a sample that the plain refit takes"
	case math.Abs(got-want) > s.Tolerance.Margin(1e-6)*math.Abs(want)+1e-9:
		miss.Miss = check.Distance(got, want)
	default:
		return nil
	}
	return miss
}
