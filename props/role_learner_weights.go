package props

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/linear"
)

var weightsRepeatRows = law{
	name:        "weights-repeat-rows",
	statement:   "A whole weight equals that many copies of a row, and a weight of zero an absent row.",
	assumptions: "The rows with weight determine the fit. A difference counts only away from ties, and if it shows for 22 orders of the rows.",
	kinds:       weighted,
	cases:       60,
	check: plain(func(s *subject, c data.Case) error {
		copies := repeatRows(c)
		if !s.accepts(copies) || len(copies.X) == 0 || !s.determined(copies) {
			return ErrSkip
		}
		row, sign, sides := 0, 0.0, [2][]float64{}
		for order := range weightOrders {
			weighted, repeated, err := bothFits(s, c, copies, order)
			if err != nil {
				return err
			}
			if order == 0 {
				if row, sign = s.largestGap(copies, repeated, weighted); sign == 0 || nearBoundary(s, c, copies, row) {
					return nil
				}
			}
			sides[0], sides[1] = append(sides[0], sign*weighted[row]), append(sides[1], sign*repeated[row])
			if slices.Min(sides[0]) <= slices.Max(sides[1]) {
				return nil
			}
		}
		got, want := sides[0][0]/sign, sides[1][0]/sign
		miss := &check.Miss{
			Got: fmt.Sprintf("the prediction %s for new row %d", frac.Decimal(got), row), Want: frac.Decimal(want) + ", as with each row repeated by its weight",
			Cause: "the weights do not count as copies of their rows",
		}
		if s.Probabilities {
			miss.Got = fmt.Sprintf("probabilities with the mean class %s for new row %d", frac.Decimal(got), row)
		}
		if !s.classes() || s.Probabilities {
			miss.Size = check.Distance(got, want)
		}
		return miss
	}),
}

// weightOrders fits of each kind must lie apart. If all have one distribution, that has probability 2/C(44, 22) < 1e-12.
const weightOrders = 22

func weighted(s *subject) []gen.Kind {
	if !s.Weights {
		return nil
	}
	draw := gen.Edited(wellScaled(s)[0].Draw, func(r *gen.Source, c *data.Case) { c.Weights = r.Weights(len(c.X)) })
	kinds := []gen.Kind{gen.Ordinary("whole weights", draw), gen.Degenerate("zero weights", func(r *gen.Source) data.Case {
		r.On = Ordinary
		c := draw(r)
		for range 1 + len(c.X)/5 {
			c.Weights[r.IntN(len(c.X))] = 0
		}
		return c
	})}
	if !s.classes() || gen.Limit(s.Shape.MaxClasses) < 3 {
		return kinds
	}
	return append(kinds, gen.Degenerate("a class with no weight", func(r *gen.Source) data.Case {
		r.On = Ordinary
		c := draw(r)
		for len(data.Distinct(c.Y)) < 3 && r.IntN(10) > 0 {
			c = draw(r)
		}
		absent := gen.Pick(r, c.Y...)
		for i := range c.Y {
			if c.Y[i] == absent {
				c.Weights[i] = 0
			}
		}
		return c
	}))
}

// repeatRows writes out each row as often as its weight says.
func repeatRows(c data.Case) data.Case {
	var rows []int
	for row, weight := range c.Weights {
		rows = append(rows, slices.Repeat([]int{row}, int(min(max(weight, 0), maxClaimed)))...)
	}
	c.Weights = nil
	return c.Take(rows)
}

// determined reports whether a sample fixes a model's predictions at new inputs, as far as that can be known.
func (s *subject) determined(c data.Case) bool {
	l, model := s.learning(), linear.Model{Columns: linear.All}
	switch {
	case l.logistic != nil:
		return l.logistic.Sign() > 0 || linear.Inseparable(c)
	case s.classes():
		return true
	case l.linear != nil:
		model = *l.linear
	}
	if s.Role == RoleFamily {
		model.Columns = min(2, c.Width())
	}
	fit, err := model.Solve(c, s.digits)
	return err == nil && fit.Unique
}

// bothFits predicts the test rows after each fit, with the rows in an order of the given number.
func bothFits(s *subject, c, copies data.Case, order int) (weighted, repeated []float64, err error) {
	r := rand.New(rand.NewPCG(uint64(order), 0))
	if _, repeated, err = s.predictOn(copies.Take(r.Perm(len(copies.X))), meanClass); err == nil {
		_, weighted, err = s.predictOn(c.Take(r.Perm(len(c.X))), meanClass)
	}
	return weighted, repeated, err
}

// nearBoundary reports whether a classifier's two fits agree a step away from a test row, so that a tie may be the cause.
func nearBoundary(s *subject, c, copies data.Case, row int) bool {
	if !s.classes() || s.Probabilities || s.learning().rule != nil {
		return false
	}
	c.TestX = nil
	for j := range c.Width() {
		for _, step := range []float64{-0.26, 0.26} {
			x := slices.Clone(copies.TestX[row])
			x[j] += step
			c.TestX = append(c.TestX, x)
		}
	}
	copies.TestX = c.TestX
	weighted, repeated, err := bothFits(s, c, copies, 0)
	return err != nil || slices.ContainsFunc(data.UpTo(len(weighted)), func(i int) bool { return weighted[i] == repeated[i] })
}
