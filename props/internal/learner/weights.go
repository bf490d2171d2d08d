package learner

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/invariant"
	"github.com/fitcheck/fitcheck/props/internal/learner/linear"
)

var weightsRepeatRows = law{
	Name:      "weights-repeat-rows",
	Statement: "A whole weight equals that many copies of a row, and a weight of zero an absent row.",
	Assumptions: "The rows with weight determine the fit. With no named rule, a difference counts only if it " +
		"survives 64 small disturbances of the sample, and a seeded learner's draws must not hang on the number of rows.",
	Applies: func(s *subject) bool { return s.Weights },
	Kinds:   weighted,
	Cases:   60,
	Check: func(s *subject, c data.Case) error {
		if !s.named() && !slices.Contains(c.Weights, 0) {
			c.TestX = c.X // rounding may choose among splits that part these rows alike
		}
		copies := c.Unweighted() // it has no rows if c has no weights
		if !s.Accepts(copies) || !s.determined(copies) {
			return check.ErrSkip
		}
		weighted, repeated, err := bothFits(s, c)
		if err != nil {
			return err
		}
		row, gap := s.largestGap(copies, repeated, weighted)
		if gap == 0 || nearBoundary(s, c, row) {
			return nil
		}
		for round := 0; !s.named() && round < disturbances; round++ {
			if again, err := recurs(s, disturbed(s, c, row, uint64(round)), gap); !again {
				return err
			}
		}
		return weightsMissed(s, c, c.TestX[row], weighted[row], repeated[row])
	},
}

// Each disturbance repeats a sound learner's difference with probability at most 2/3. So all of them do with
// probability below 1e-11.
const disturbances = 64

// recurs reports whether the two fits differ in the same direction again, or differ where the order of the
// copies does not matter.
func recurs(s *subject, c data.Case, before float64) (bool, error) {
	weighted, repeated, err := bothFits(s, c)
	if err != nil {
		return false, err
	}
	if _, gap := s.largestGap(c, repeated, weighted); gap*before >= 0 {
		return gap != 0, nil
	}
	c.Seed++
	_, reordered, err := bothFits(s, c)
	if err != nil {
		return false, err
	}
	_, gap := s.largestGap(c, repeated, reordered)
	return gap == 0, nil
}

func weightsMissed(s *subject, c data.Case, x []float64, got, want float64) error {
	miss := check.Broken(
		fmt.Sprintf("the prediction %s at x = %s", frac.Decimal(got), data.ShowAll(x)),
		frac.Decimal(want)+", as with each row repeated by its weight",
		"the weights do not count as copies of their rows")

	if slices.Contains(c.Weights, 0) {
		miss.Want += ", and none of weight 0"
		miss.Slips = []string{"rows of weight 0 change the fit"}
	}
	switch {
	case s.Probabilities:
		miss.Got = fmt.Sprintf("probabilities with the mean class %s at x = %s", frac.Decimal(got), data.ShowAll(x))
	case s.Classes() && !slices.Contains(c.Unweighted().Y, got):
		miss.Cause = "the model predicts a class that has no weight"
	}
	if !s.Classes() || s.Probabilities {
		miss.Miss = check.Distance(got, want)
	}
	return miss
}

// disturbed keeps one test row, and changes what could decide a tie or a seeded draw: the order
// of the rows, that of the features, and the last digits of a regressor's labels.
func disturbed(s *subject, c data.Case, row int, seed uint64) data.Case {
	r := rand.New(rand.NewPCG(seed, 0))
	c = c.Take(r.Perm(len(c.X)))
	c.TestX, c.Seed = c.TestX[row:row+1], r.Uint64()
	c.KeepFeatures(r.Perm(c.Width()))
	if spread := slices.Max(c.Y) - slices.Min(c.Y); !s.Classes() {
		c.Rewrite(c.Width(), func(y float64) float64 { return y + spread*r.Float64()/1000 })
	}
	return c
}

// weighted are ordinary samples with weights: all above zero, zero in some rows, or zero in a whole class.
func weighted(s *subject) []gen.Kind {
	whole := func(r *gen.Source) data.Case {
		r.On = data.Ordinary
		c := wellScaled(s)[0].Draw(r)
		c.Weights = r.Weights(len(c.X))
		return c
	}
	kinds := []gen.Kind{
		gen.Ordinary("whole weights", whole),
		gen.Degenerate("zero weights", gen.Edited(whole, func(r *gen.Source, c *data.Case) {
			for range 1 + len(c.X)/5 {
				c.Weights[r.IntN(len(c.X))] = 0
			}
		})),
	}
	if !s.Classes() || s.Shape.MaxClasses == 2 {
		return kinds
	}
	return append(kinds, gen.Degenerate("a class with no weight", gen.Edited(whole, func(r *gen.Source, c *data.Case) {
		for data.Levels(c.Y) < 3 && r.IntN(10) > 0 {
			*c = whole(r)
		}
		absent := gen.Pick(r, c.Y...)
		for i, y := range c.Y {
			if y == absent {
				c.Weights[i] = 0
			}
		}
	})))
}

// determined reports whether a sample fixes a model's predictions at new inputs, as far as that can be known.
func (s *subject) determined(c data.Case) bool {
	model := linear.Model{Columns: linear.All}
	switch {
	case len(c.Y) == 0:
		return false
	case s.logistic != nil:
		return s.logistic.Sign() > 0 || linear.Inseparable(c)
	case s.Classes():
		return true
	case s.linear != nil:
		model = *s.linear
	}
	if s.isFamily() {
		model.Columns = min(2, c.Width())
	}
	fit, err := model.Solve(c, s.Tolerance)
	return err == nil && fit.Unique
}

// bothFits predicts the test rows after a weighted fit, and after one that must equal it: without the rows
// of weight 0 if there are any, and otherwise on copies. Its rows come in the order that the seed gives.
func bothFits(s *subject, c data.Case) (weighted, repeated []float64, err error) {
	equal := invariant.Reordered(c.Take(invariant.WithoutWeights(c.Weights)), c.Seed)
	if !slices.Contains(c.Weights, 0) {
		equal.Weights = nil
	}
	if !s.Accepts(equal) {
		return nil, nil, check.ErrSkip
	}
	if repeated, err = s.predict(equal, meanClass); err == nil {
		weighted, err = s.predict(c, meanClass)
	}
	return weighted, repeated, err
}

// nearBoundary reports whether a classifier's two fits agree a step away from a test row, so that a
// tie may be the cause.
func nearBoundary(s *subject, c data.Case, row int) bool {
	if !s.Classes() || s.Probabilities || s.rule != nil {
		return false
	}
	at := c.TestX[row]
	c.TestX = nil
	for j := range at {
		for _, step := range []float64{-0.26, 0.26} {
			x := slices.Clone(at)
			x[j] += step
			c.TestX = append(c.TestX, x)
		}
	}
	weighted, repeated, err := bothFits(s, c)
	return err != nil || data.Any(len(weighted), func(i int) bool { return weighted[i] == repeated[i] })
}
