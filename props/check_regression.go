package props

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// fitted returns the subject's model on a case, and its predictions for the sample.
func (m linearModel) fitted(c Case) (Predict, []float64, error) {
	X, y := c.Sample()
	model, err := m.fit(X, y)
	if err != nil {
		return nil, nil, err
	}
	predictions, err := model(X)
	return model, predictions, err
}

func meanSquare(a, b []float64) float64 {
	return math.Pow(floats.Distance(a, b, 2), 2) / float64(len(a))
}

// eachModel checks a learner's model, or each member of a family. It holds if any one
// could be checked and none failed, since a family may refuse its larger members.
func eachModel(s Subject, c Case, check func(linearModel, solution) error) error {
	outcome := ErrSkip
	for _, m := range linearModels(s, c) {
		want, err := m.solve(c)
		if err == nil {
			err = check(m, want)
		}
		if decisive(err) {
			return err
		}
		if outcome != nil {
			outcome = err
		}
	}
	return outcome
}

// exactMinimum compares fitted values. For least squares their mean squared
// distance from the exact ones is the excess of the training error over its minimum.
func exactMinimum(s Subject, c Case) error {
	return eachModel(s, c, func(m linearModel, want solution) error {
		_, got, err := m.fitted(c)
		if err != nil {
			return err
		}
		best := Case{X: c.X, Repeat: c.Repeat}
		for _, x := range c.X {
			best.Y = append(best.Y, float(want.predict(x)))
		}
		if _, values := best.Sample(); meanSquare(got, values) <= want.slack {
			return nil
		}
		_, y := c.Sample()
		return &Finding{
			Got:   "training error " + decimal(meanSquare(got, y)) + m.name,
			Want:  fraction(want.trainingError),
			Cause: "the fitted values are not those of the exact minimum" + whyMissed(m, got, c),
		}
	})
}

// whyMissed names the commonest causes by their marks.
func whyMissed(m linearModel, got []float64, c Case) string {
	switch {
	case c.Repeat > 1:
		return ", on a large sample; are rows lost?"
	case multiples(got, 1) && len(distinct(got)) > 1 && m.penalty == nil:
		return "; they are whole numbers: are they stored as integers?"
	}
	return "; look for a cut-off that drops a column, lost precision, a penalty or lost rows"
}

// exactPrediction compares predictions at new inputs, where the sample determines them.
func exactPrediction(s Subject, c Case) error {
	return eachModel(s, c, func(m linearModel, want solution) error {
		if !want.unique {
			return ErrSkip
		}
		model, _, err := m.fitted(c)
		if err != nil {
			return err
		}
		got, err := model(c.TestX)
		if err != nil {
			return err
		}
		for i, x := range c.TestX {
			v := want.predict(x)
			// Extrapolation magnifies the error of the coefficients, as it does the prediction.
			reach := float(v) - stat.Mean(c.Y, nil)
			if Squared.of(got[i], float(v)) > 100*(want.slack+fitTolerance*reach*reach) {
				return &Finding{
					Got:   fmt.Sprintf("%s at x = %s%s", decimal(got[i]), showAll(x), m.name),
					Want:  fraction(v),
					Cause: "the prediction at a new input is not that of the exact fit",
				}
			}
		}
		return nil
	})
}

func nestedTrainingError(s Subject, c Case) error {
	before, members := math.Inf(1), 0
	err := eachModel(s, c, func(m linearModel, want solution) error {
		_, got, err := m.fitted(c)
		if err != nil {
			return err
		}
		after := meanSquare(got, c.Y)
		if after > before+want.slack {
			return &Finding{
				Got:   "training error " + decimal(after) + m.name,
				Want:  "at most " + decimal(before) + ", that of the model before",
				Cause: "the larger model holds the smaller, so its fit missed the minimum",
			}
		}
		before, members = after, members+1
		return nil
	})
	if err == nil && members < 2 {
		return ErrSkip
	}
	return err
}
