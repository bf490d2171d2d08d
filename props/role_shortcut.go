package props

import (
	"math"
	"reflect"
	"slices"

	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
)

// RoleShortcut is the role of a [Shortcut].
const RoleShortcut Role = "shortcut"

// Shortcut is a fast way to an error estimate, such as a closed form for
// leave-one-out, beside the plain refit that it must equal.
func Shortcut(name string, loss Loss, fast, refit WorkflowFunc) Subject {
	return Subject{Name: name, Role: RoleShortcut, Loss: loss, Func: [2]WorkflowFunc{fast, refit}}
}

var shortcutRole = role{
	name:      RoleShortcut,
	signature: reflect.TypeFor[[2]WorkflowFunc](),
	arguments: []string{"X", "y"},
	rowless:   true,
	options:   []string{"loss"},
	laws: []law{{
		name:        "shortcut-equals-refit",
		statement:   "A shortcut gives the plain refit's estimate, also with rows of leverage one and folds that lose a class or a rank.",
		assumptions: "Both use the same splits.",
		kinds:       shortcutSamples,
		cases:       48,
		check:       plain(shortcutEqualsRefit),
	}},
}

// shortcutSamples are in general position, so that no tie is left to rounding, but for
// the one feature that breaks a closed form: a row of leverage one, or a class or a rank that a fold can lose.
func shortcutSamples(s *subject) []gen.Kind {
	sample := func(rows gen.Range, twist func(c *data.Case, row int)) gen.Draw {
		return func(r *gen.Source) data.Case {
			n := r.Rows(rows)
			c := data.Case{X: gen.Matrix(n, r.Features(gen.Range{Lo: 2, Hi: 4}), r.Whole(999)), Y: r.Targets(n, s.classes())}
			twist(&c, r.IntN(n))
			return c
		}
	}
	none := func(*data.Case, int) {}
	// Only so many rows have the last feature, so a training set without them loses a rank.
	dummy := func(rows int) func(*data.Case, int) {
		return func(c *data.Case, row int) {
			c.Rewrite(c.Width()-1, func(float64) float64 { return 0 })
			for i := range rows {
				c.X[(row+i)%len(c.X)][c.Width()-1] = 1
			}
		}
	}
	some := gen.Range{Lo: 12, Hi: 30}
	return []gen.Kind{
		gen.Ordinary("dozens of rows", sample(gen.Range{Lo: 24, Hi: 36}, none)),
		gen.Degenerate("a row of leverage one", sample(some, dummy(1))),
		gen.Degenerate("a rank that a fold can lose", sample(some, dummy(2))),
		gen.Degenerate("a class of one row", sample(some, func(c *data.Case, row int) { c.Y[row] = slices.Max(c.Y) + 1 })),
		gen.Degenerate("a copied column", sample(some, func(c *data.Case, _ int) { c.Derive(c.Width()-1, func(x []float64) float64 { return x[0] }) })),
		gen.Degenerate("a tiny sample", sample(gen.Range{Lo: 4, Hi: 11}, none)),
		gen.Extreme("an outlier", sample(some, func(c *data.Case, row int) { c.X[row][0] = 1e7 })),
		gen.Extreme("far offsets", sample(some, func(c *data.Case, _ int) { c.Rewrite(0, func(v float64) float64 { return v + 1e6 }) })),
	}
}

func shortcutEqualsRefit(s *subject, c data.Case) error {
	if len(c.Y) == 0 {
		return ErrSkip
	}
	ways := s.Func.([2]WorkflowFunc)
	want, err := ways[1](c.X, c.Y)
	if err != nil {
		return err
	}
	got, err := ways[0](c.X, c.Y)
	miss := &check.Miss{Got: frac.Decimal(got), Want: frac.Decimal(want) + ", by refitting"}
	switch {
	case decisive(err):
		return err
	case err != nil:
		miss.Got, miss.Cause = err.Error(), "the shortcut refuses a sample that the plain refit takes"
	case math.Abs(got-want) > s.digits.Margin(1e-6)*math.Abs(want)+1e-9:
		miss.Size, miss.Cause = check.Distance(got, want), "the shortcut does not give what the plain refit gives"
	default:
		return nil
	}
	return miss
}
