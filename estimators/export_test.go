package estimators

import (
	"context"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// LeaveOneOutPredictions shows the tests each row's prediction, of which users see the mean loss.
func LeaveOneOutPredictions(l Learner, X [][]float64, y []float64) ([]float64, error) {
	j, s, err := l.start(context.Background(), X, y, Options{})
	if err != nil {
		return nil, err
	}
	return l.crossPredict(j, s, plan{tests: singletons(linalg.Indices(len(y)))})
}
