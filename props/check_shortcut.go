package props

import (
	"math"
	"slices"

	"pgregory.net/rapid"
)

// shortcutSamples are in general position, so that no tie is left to rounding, but for
// the one feature that breaks a closed form: a row of leverage one, or a class or a rank that a fold can lose.
func shortcutSamples(s Subject) Inputs {
	sample := func(rows span, twist func(c *Case, row int)) func(*rapid.T) Case {
		return func(t *rapid.T) Case {
			n, r := s.Shape.rows(rows).draw(t), even(t)
			c := Case{X: matrix(n, s.Shape.features(span{2, 4}).draw(t), spread(r, 999)), Y: s.targets(t, r, n)}
			twist(&c, r.IntN(n))
			return c
		}
	}
	none := func(*Case, int) {}
	// Only so many rows have the last feature, so a training set without them loses a rank.
	dummy := func(rows int) func(*Case, int) {
		return func(c *Case, row int) {
			c.rewrite(c.features()-1, func(float64) float64 { return 0 })
			for i := range rows {
				c.X[(row+i)%len(c.X)][c.features()-1] = 1
			}
		}
	}
	rare := func(c *Case, row int) { c.Y[row] = slices.Max(c.Y) + 1 }
	copied := func(c *Case, _ int) { c.derive(c.features()-1, func(x []float64) float64 { return x[0] }) }
	outlier := func(c *Case, row int) { c.X[row][0] = 1e7 }
	years := func(c *Case, _ int) { c.rewrite(0, func(v float64) float64 { return v + 1e6 }) }
	some := span{12, 30}
	return kinds(sample(some, none), sample(some, dummy(1)), sample(some, rare), sample(some, dummy(2)),
		sample(some, copied), sample(span{4, 11}, none), sample(some, outlier), sample(some, years))
}

func shortcutEqualsRefit(s Subject, c Case) error {
	if s.Loss == ZeroOne && !multiples(c.Y, 1) {
		return ErrSkip
	}
	ways := s.Func.([2]WorkflowFunc)
	want, err := ways[1](c.X, c.Y)
	if err != nil {
		return err
	}
	got, err := ways[0](c.X, c.Y)
	if decisive(err) {
		return err
	} else if err != nil {
		return &Finding{Got: err.Error(), Want: decimal(want) + ", by refitting", Cause: "the shortcut refuses a sample that the plain refit takes"}
	}
	if math.Abs(got-want) > 1e-6*math.Abs(want)+1e-9 {
		return &Finding{Got: decimal(got), Want: decimal(want) + ", by refitting", Cause: "the shortcut does not give what the plain refit gives"}
	}
	return nil
}
