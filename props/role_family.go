package props

import (
	"math"
	"reflect"
	"slices"

	"github.com/fitcheck/fitcheck/props/internal/check"
	"github.com/fitcheck/fitcheck/props/internal/data"
	"github.com/fitcheck/fitcheck/props/internal/frac"
	"github.com/fitcheck/fitcheck/props/internal/linear"
)

// RoleFamily is the role of a [Family].
const RoleFamily Role = "family"

// FamilyFunc fits member k of a family.
type FamilyFunc = func(X [][]float64, y []float64, k int) (Predict, error)

// Family is a sequence of least-squares models with an intercept, each holding the one before.
// With the claim "polynomial", model k ≥ 1 uses x, …, x^k of the first feature;
// with "nested", it uses the first k ≥ 1 features.
func Family(name, claim string, fit FamilyFunc) Subject {
	return Subject{Name: name, Role: RoleFamily, Claim: claim, Loss: Squared, Func: fit}
}

// maxDegree is the last member of a polynomial family that is tried.
const maxDegree = 7

var familyRole = role{
	name:      RoleFamily,
	signature: reflect.TypeFor[FamilyFunc](),
	arguments: []string{"X", "y", "k"},
	claims:    []claim{is("polynomial", polynomial(maxDegree)), is("nested", leastSquares(linear.All))},
	laws:      slices.Concat([]law{exactMinimum, exactPrediction, nestedTrainingError}, stateLaws, []law{weightsRepeatRows}),
	complete:  completeLearner,
	judges:    learnerRole.judges,
}

var nestedTrainingError = law{
	name:        "nested-training-error",
	statement:   "Adding a feature never raises the least training error.",
	assumptions: wellPosed,
	kinds:       samplesOnly,
	cases:       60,
	anyTable:    true,
	check: plain(func(s *subject, c data.Case) error {
		before, members := math.Inf(1), 0
		err := eachModel(s, c, func(_ Predict, fitted []float64, want linear.Solution) (*check.Miss, error) {
			after := linear.MeanSquare(fitted, c.Expanded().Y)
			if after > before+want.Slack {
				return &check.Miss{
					Got: "training error " + frac.Decimal(after), Want: "at most " + frac.Decimal(before) + ", that of the model before",
					Size: check.Distance(after, before), Cause: "the larger model holds the smaller, so its fit missed the minimum",
				}, nil
			}
			before, members = after, members+1
			return nil, nil
		})
		if err == nil && members < 2 {
			return ErrSkip
		}
		return err
	}),
}

// members lists the values of k to try on a case: all, or the last two of many.
func members(s *subject, c data.Case) []int {
	last := c.Width()
	if s.learning().linear.Powers {
		last = min(maxDegree, len(data.Distinct(data.Column(c.X, 0))))
	}
	if last > 12 {
		return []int{last - 1, last}
	}
	return data.UpTo(last + 1)[1:]
}
