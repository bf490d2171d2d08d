package estimators

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// The range of a feature or a label, within which squares and their sums neither overflow nor vanish.
const minValue, maxValue = 1e-100, 1e100

func checkData(X [][]float64, y []float64, missing bool) error {
	if len(X) != len(y) {
		return fmt.Errorf("the lengths of X and y differ: %d and %d", len(X), len(y))
	}
	if err := checkLabels(y); err != nil {
		return err
	}
	return checkRows(X, len(X[0]), missing)
}

func checkLabels(y []float64) error {
	if len(y) == 0 {
		return errors.New("there are no rows")
	}
	if i := firstUnusable(y); i >= 0 {
		return fmt.Errorf("label y[%d] is %s", i, unusable(y[i]))
	}
	return nil
}

func checkRows(X [][]float64, features int, missing bool) error {
	for i, x := range X {
		if len(x) != features {
			return fmt.Errorf("ragged rows: X[%d] has length %d, not %d", i, len(x), features)
		}
		if usable(linalg.Norm(x)) {
			continue
		}
		for j, v := range x {
			if !usable(v) && !(missing && math.IsNaN(v)) {
				return fmt.Errorf("feature X[%d][%d] is %s", i, j, unusable(v))
			}
		}
	}
	return nil
}

// checkUnits refuses a column so small that a fit would take it for zero.
func checkUnits(X [][]float64, y []float64) error {
	for j := range X[0] {
		top := 0.0
		for i := 0; i < len(X) && top < minValue; i++ {
			if size := math.Abs(X[i][j]); size > top {
				top = size
			}
		}
		if 0 < top && top < minValue {
			return fmt.Errorf("column %d of X lies within ±%g: change its unit", j, minValue)
		}
	}
	if top := floats.Norm(y, math.Inf(1)); 0 < top && top < minValue {
		return fmt.Errorf("y lies within ±%g: change its unit", minValue)
	}
	return nil
}

func usable(v float64) bool { return v*v <= maxValue*maxValue }

func firstUnusable(values []float64) int {
	return slices.IndexFunc(values, func(v float64) bool { return !usable(v) })
}

func unusable(v float64) string {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return fmt.Sprint(v)
	}
	return fmt.Sprintf("%g, beyond the limit of ±%g", v, maxValue)
}

// count returns "1 row" or "2 rows".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// checked passes on a model's answer, unless a prediction is not a usable number.
func checked(predicted []float64, err error) ([]float64, error) {
	return predicted, cmp.Or(err, checkUsable("a prediction", predicted...))
}

func checkUsable(what string, values ...float64) error {
	if i := firstUnusable(values); i >= 0 {
		return fmt.Errorf("%s is %s", what, unusable(values[i]))
	}
	return nil
}

// prefix puts the name of a learner or an estimator before err.
func prefix(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

// atLeast checks a whole-number parameter.
func atLeast(least, value int, what string) error {
	if value < least {
		return fmt.Errorf("%s must be at least %d, not %d", what, least, value)
	}
	return nil
}

// within checks a parameter that runs from 0.
func within(value, most float64, what string) error {
	if !(0 <= value && value <= most) {
		return fmt.Errorf("%s must be from 0 to %g", what, most)
	}
	return nil
}
