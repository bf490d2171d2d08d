package learner

import (
	"errors"
	"fmt"
	"math"

	"github.com/fitcheck/fitcheck/internal/call"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/learner/linear"
)

const wellPosed = "Careful float64 code can solve the design: " +
	"it is not close to singular after centring and scaling, unless it is exactly so."

func isLinear(s *subject) bool { return s.linear != nil }

func dropTestRows(_ *gen.Source, c *data.Case) { c.TestX = nil }

func samplesOnly(s *subject) []gen.Kind { return gen.Then(s.kinds, dropTestRows) }

var exactMinimum = law{
	Name:        "exact-minimum",
	Statement:   "A linear fit reaches the exact minimum, whatever the units, offsets and redundant columns.",
	Assumptions: wellPosed,
	Applies:     isLinear,
	Kinds:       samplesOnly,
	Cases:       360,
	AnyTable:    true,
	Check:       fittedValues,
}

var repeatedRows = law{
	Name: "repeated-rows",
	Statement: "Repeating every row, up to hundreds of thousands in all, " +
		"leaves a linear fit at the small table's exact minimum.",
	Assumptions: wellPosed + " A ridge penalty is divided by the number of copies.",
	Applies:     func(s *subject) bool { return isLinear(s) && s.Shape.MostRows() >= 30 },
	Kinds:       func(*subject) []gen.Kind { return gen.Then(gen.Large, dropTestRows) },
	Cases:       6,
	Check:       fittedValues,
}

func fittedValues(s *subject, c data.Case) error {
	return eachModel(s, c, func(_ call.Predict, fitted []float64, want linear.Solution) error {
		return want.Fitted(fitted)
	})
}

var exactPrediction = law{
	Name:        "exact-prediction",
	Statement:   "Where the sample determines a linear fit, its predictions at new inputs are the exact ones.",
	Assumptions: wellPosed + " It has full rank, or there is a penalty.",
	Applies:     isLinear,
	Kinds:       wellScaled,
	Cases:       30,
	AnyTable:    true,
	Check: func(s *subject, c data.Case) error {
		return eachModel(s, c, func(model call.Predict, _ []float64, want linear.Solution) error {
			if !want.Unique {
				return check.ErrSkip
			}
			got, err := model(c.TestX)
			if err != nil {
				return err
			}
			return want.Predicted(got)
		})
	},
}

var nestedTrainingError = law{
	Name:        "nested-training-error",
	Statement:   "Adding a feature never raises the least training error.",
	Assumptions: wellPosed,
	Kinds:       samplesOnly,
	Cases:       60,
	AnyTable:    true,
	Check: func(s *subject, c data.Case) error {
		before, members := math.Inf(1), 0
		err := eachModel(s, c, func(_ call.Predict, fitted []float64, want linear.Solution) error {
			after := linear.MeanSquare(fitted, c.Expanded().Y)
			if after > before+want.Slack {
				return &check.Finding{
					Got:   "training error " + frac.Decimal(after),
					Want:  "at most " + frac.Decimal(before) + ", that of the model before",
					Miss:  check.Distance(after, before),
					Cause: "the larger model holds the smaller, so its fit missed the minimum",
				}
			}
			before, members = after, members+1
			return nil
		})
		if err == nil && members < 2 {
			return check.ErrSkip
		}
		return err
	},
}

// A comparison checks a model and its fitted values against the exact solution.
type comparison func(model call.Predict, fitted []float64, want linear.Solution) error

// eachModel checks a learner's model, or each member of a family. It holds if any one
// could be checked and none failed, since a family may refuse its larger members.
func eachModel(s *subject, c data.Case, compare comparison) error {
	outcome, claimed, all := check.ErrSkip, *s.linear, c.Expanded()
	checkModel := func() error {
		want, err := claimed.Solve(c, s.Tolerance)
		if err != nil {
			return err
		}
		model := s.fit(all, claimed.Columns)
		fitted, err := model(all.X)
		if err != nil {
			return err
		}
		err = compare(model, fitted, want)
		if f := check.Found(err); f != nil && s.isFamily() {
			f.Got += fmt.Sprint(" at k = ", claimed.Columns)
		}
		return err
	}
	if !s.isFamily() {
		return checkModel()
	}
	for _, claimed.Columns = range members(s, c) {
		if err := checkModel(); check.Decisive(err) {
			return err
		} else if err == nil || errors.Is(outcome, check.ErrSkip) {
			outcome = err
		}
	}
	return outcome
}

// members lists the values of k to try on a case: all, or the last two of many.
func members(s *subject, c data.Case) []int {
	last := c.Width()
	if s.linear.Powers {
		last = min(maxDegree, data.Levels(data.Column(c.X, 0)))
	}
	if last > 12 {
		return []int{last - 1, last}
	}
	return data.UpTo(last + 1)[1:]
}
