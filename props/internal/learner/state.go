package learner

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/invariant"
	"github.com/fitcheck/fitcheck/props/internal/learner/classify"
)

// wellScaled are samples on which rounding cannot explain a changed prediction.
func wellScaled(s *subject) []gen.Kind {
	switch {
	case s.Classes():
		return s.kinds[:2]
	case s.isPolynomial():
		return []gen.Kind{gen.Ordinary("quarters", gen.Curve(max(s.linear.Columns, 2), 0.25, 0))}
	}
	return []gen.Kind{gen.Fractions, gen.Several}
}

var independentModels = unchanged(law{
	Name:      "independent-models",
	Statement: "A later fit never changes what an earlier model predicts.",
	Cases:     24,
}, "the model changed when another was fitted", func(s *subject, c data.Case, model call.Predict) ([]float64, error) {
	if err := s.fitOther(c); err != nil {
		return nil, err
	}
	return model(c.TestX)
})

var independentFits = unchanged(law{
	Name:      "independent-fits",
	Statement: "An earlier fit never changes what a later one gives.",
	Cases:     12,
}, "the same sample gave another model after a fit on other data",
	func(s *subject, c data.Case, _ call.Predict) ([]float64, error) {
		if err := s.fitOther(c); err != nil {
			return nil, err
		}
		return s.predict(c, meanClass)
	})

// fitOther fits on a sample that calls for another model than c does.
func (s *subject) fitOther(c data.Case) error {
	_, err := s.predict(invariant.Other(c, data.UpTo(c.Width())), meanClass)
	return err
}

var independentRows = unchanged(law{
	Name:      "independent-rows",
	Statement: "A row's prediction is the same alone as among other rows.",
	Cases:     24,
	AnyTable:  true,
}, "the prediction changed when the row was asked about alone",
	func(_ *subject, c data.Case, model call.Predict) ([]float64, error) {
		return invariant.EachAlone(len(c.TestX), func(row int) ([]float64, error) { return model(c.TestX[row : row+1]) })
	})

var largeBatches = unchanged(law{
	Name:      "large-batches",
	Statement: "A row's prediction is the same at the end of a batch of thousands.",
	Cases:     4,
}, "the prediction changed when the row came after 4099 others",
	func(_ *subject, c data.Case, model call.Predict) ([]float64, error) {
		all, err := model(slices.Concat(slices.Repeat(c.X[:1], 4099), c.TestX))
		return all[min(4099, len(all)):], err
	})

// unchanged completes a law which says that again, a second way to predict, repeats the model's predictions, for all
// test rows or the first few.
func unchanged(l law, cause string, again func(*subject, data.Case, call.Predict) ([]float64, error)) law {
	l.Assumptions = "A prediction that is drawn at random, or that the claim leaves to a tie, may differ."
	l.Kinds = wellScaled
	l.Check = func(s *subject, c data.Case) error {
		if s.isPolynomial() && data.Largest(slices.Concat(c.X...)) > 10+float64(s.linear.Columns) {
			return check.ErrSkip // high powers of large numbers cancel
		}
		model := s.model(c, meanClass)
		first, err := model(c.TestX)
		if err != nil {
			return err
		}
		second, err := again(s, c, model)
		if err != nil {
			return err
		}
		row, gap := s.largestGap(c, first, second)
		if gap == 0 {
			return nil
		}
		if random, err := drawsAtRandom(model, c.TestX, row); err != nil || random {
			s.Conventions = []string{"predictions are drawn at random, and are then not compared"}
			return err
		}
		return &check.Finding{
			Got:   fmt.Sprintf("the prediction %s for new row %d", frac.Decimal(second[row]), row),
			Want:  frac.Decimal(first[row]) + ", as before",
			Cause: cause, Sign: fmt.Sprint(row, gap > 0),
		}
	}
	return l
}

// largestGap finds the test row whose predictions differ most, beyond rounding and ties. The gap is 0 if there is none.
// The margin is above rounding in float32, in which many a model computes.
func (s *subject) largestGap(c data.Case, first, second []float64) (row int, gap float64) {
	return invariant.LargestGap(first, second, func(i int) float64 {
		if s.tied(c, c.TestX[i]) {
			return math.Inf(1)
		} else if s.Classes() && !s.Probabilities {
			return 0
		}
		return s.Tolerance.Margin(1e-5)*(data.Largest(c.Y)+math.Abs(first[i])) + 1e-12
	})
}

// tied reports whether the claim's rule allows several classes at x.
func (s *subject) tied(c data.Case, x []float64) bool {
	if s.rule == nil {
		return false
	}
	readings, err := s.readings(c)
	return err != nil || slices.ContainsFunc(readings, func(r classify.Reading) bool { return len(r.Allowed(x)) > 1 })
}

// drawsAtRandom asks about copies of one row in one call. If a few calls disagree, it also asks in many.
func drawsAtRandom(model call.Predict, X [][]float64, row int) (bool, error) {
	copies, err := model(slices.Repeat(X[row:row+1], 4096))
	if err != nil || irregular(copies) {
		return true, err
	}
	var answers [][]float64
	likeFirst := func(a []float64) bool { return slices.Equal(a, answers[0]) }
	for len(answers) < 4 || len(answers) < 300 && !data.All(answers[:4], likeFirst) {
		answer, err := model(X)
		if err != nil {
			return false, err
		}
		answers = append(answers, answer)
	}
	return irregular(data.Column(answers, row)), nil
}

// irregular tells random predictions from a drift, or a fault at fixed places in a batch: they rise and fall
// often, and with no period.
func irregular(predictions []float64) bool {
	var moves []int
	count := map[int]int{}
	for i, next := range predictions[1:] {
		move := cmp.Compare(next, predictions[i])
		moves = append(moves, move)
		count[move]++
	}
	for period := 1; period <= len(moves)/2; period++ {
		if slices.Equal(moves[period:], moves[:len(moves)-period]) {
			return false
		}
	}
	return min(count[-1], count[+1]) >= 4
}
