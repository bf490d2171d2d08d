package props

import (
	"errors"
	"fmt"

	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/gen"
	"github.com/fitcheck/fitcheck/props/internal/linear"
)

const wellPosed = "Careful float64 code can solve the design: it is not close to singular after centring and scaling, unless it is exactly so."

func isLinear(l learning) bool { return l.linear != nil }

func claimedKinds(s *subject) []gen.Kind { return s.learning().kinds }

func dropTestRows(_ *gen.Source, c *data.Case) { c.TestX = nil }

func samplesOnly(s *subject) []gen.Kind { return gen.Then(claimedKinds(s), dropTestRows) }

var exactMinimum = law{
	name:        "exact-minimum",
	statement:   "A linear fit reaches the exact minimum, whatever the units, offsets and redundant columns.",
	assumptions: wellPosed,
	kinds:       when(isLinear, samplesOnly),
	cases:       360,
	anyTable:    true,
	check:       plain(fittedValues),
}

var repeatedRows = law{
	name:        "repeated-rows",
	statement:   "Repeating every row, up to hundreds of thousands in all, leaves a linear fit at the small table's exact minimum.",
	assumptions: wellPosed + " A ridge penalty is divided by the number of copies.",
	kinds: when(isLinear, func(s *subject) []gen.Kind {
		if gen.Limit(s.Shape.MaxRows) < 30 {
			return nil
		}
		return gen.Then(gen.Large(), dropTestRows)
	}),
	cases: 6,
	check: plain(fittedValues),
}

func fittedValues(s *subject, c data.Case) error {
	return eachModel(s, c, func(_ Predict, fitted []float64, want linear.Solution) (*check.Miss, error) {
		return want.Fitted(fitted), nil
	})
}

var exactPrediction = law{
	name:        "exact-prediction",
	statement:   "Where the sample determines a linear fit, its predictions at new inputs are the exact ones.",
	assumptions: wellPosed + " It has full rank, or there is a penalty.",
	kinds:       when(isLinear, wellScaled),
	cases:       30,
	anyTable:    true,
	check: plain(func(s *subject, c data.Case) error {
		return eachModel(s, c, func(model Predict, _ []float64, want linear.Solution) (*check.Miss, error) {
			if !want.Unique || len(c.TestX) == 0 {
				return nil, ErrSkip
			}
			got, err := model(c.TestX)
			if err != nil {
				return nil, err
			}
			return want.Predicted(got), nil
		})
	}),
}

// comparison holds a model, with its fitted values, to the exact solution. Its error is a refusal or a skip.
type comparison func(model Predict, fitted []float64, want linear.Solution) (*check.Miss, error)

// eachModel checks a learner's model, or each member of a family. It holds if any one
// could be checked and none failed, since a family may refuse its larger members.
func eachModel(s *subject, c data.Case, compare comparison) error {
	model, all := *s.learning().linear, c.Expanded()
	if len(c.Y) == 0 {
		return ErrSkip
	}
	if s.Role == RoleLearner {
		return checkModel(s, c, model, "", func() (Predict, error) { return s.fitOn(all, nil) }, compare)
	}
	outcome := ErrSkip
	for _, k := range members(s, c) {
		model.Columns = k
		err := checkModel(s, c, model, fmt.Sprint(" at k = ", k), func() (Predict, error) { return bind[FamilyFunc](s, all)(all.X, all.Y, k) }, compare)
		if decisive(err) {
			return err
		}
		if err == nil || errors.Is(outcome, ErrSkip) {
			outcome = err
		}
	}
	return outcome
}

func checkModel(s *subject, c data.Case, m linear.Model, member string, fit func() (Predict, error), compare comparison) error {
	want, err := m.Solve(c, s.digits)
	if err != nil {
		return err
	}
	model, err := fit()
	if err != nil {
		return err
	}
	fitted, err := model(c.Expanded().X)
	if err != nil {
		return err
	}
	miss, err := compare(model, fitted, want)
	if miss != nil {
		miss.Got += member
		return miss
	}
	return err
}
