package estimators

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Majority predicts the commonest class.
func Majority() Learner {
	return Learner{name: "majority", loss: ZeroOne, rule: merging[[]float64]{majority{}}}
}

// BestPredictor is for features and labels that are all −1 or +1. With
// S_j = Σ y·x_j, it takes the first feature of largest |S_j| and predicts
// sign(S_j)·x_j, where sign(0) = +1.
func BestPredictor() Learner {
	return Learner{name: "best-predictor", loss: ZeroOne, rule: merging[[]float64]{bestPredictor{}}}
}

// sums merges summaries that are vectors of totals.
type sums struct{}

func (sums) merge(a, b []float64) []float64 { return floats.AddTo(make([]float64, len(a)), a, b) }

type majority struct{ sums }

func (majority) summarize(_ job, s sample, rows, counts []int) ([]float64, error) {
	votes := make([]float64, len(s.classes))
	for _, i := range rows {
		votes[s.class[i]] += float64(weight(counts, i))
	}
	return votes, nil
}

func (majority) solve(s sample, votes []float64) model {
	label := s.classes[floats.MaxIdx(votes)]
	return eachRow(func([]float64) float64 { return label })
}

type bestPredictor struct{ sums }

func (bestPredictor) summarize(_ job, s sample, rows, counts []int) ([]float64, error) {
	scores := make([]float64, len(s.X[0]))
	if err := atLeast(1, len(scores), "the number of features"); err != nil {
		return nil, err
	}
	for _, i := range rows {
		if err := checkSigns(s.X[i], s.y[i:i+1]); err != nil {
			return nil, err
		}
		floats.AddScaled(scores, s.y[i]*float64(weight(counts, i)), s.X[i])
	}
	return scores, nil
}

func (bestPredictor) solve(_ sample, scores []float64) model {
	top := floats.Norm(scores, math.Inf(1))
	best := slices.IndexFunc(scores, func(score float64) bool { return math.Abs(score) == top })
	direction := 1.0
	if scores[best] < 0 {
		direction = -1
	}
	predict := eachRow(func(x []float64) float64 { return direction * x[best] })
	return func(j job, X [][]float64) ([]float64, error) {
		if err := checkSigns(X...); err != nil {
			return nil, err
		}
		return predict(j, X)
	}
}

func checkSigns(rows ...[]float64) error {
	for _, row := range rows {
		for _, v := range row {
			if math.Abs(v) != 1 {
				return fmt.Errorf("features and labels must be -1 or +1, not %v", v)
			}
		}
	}
	return nil
}
