package estimators

import "context"

// LeaveOneOutPredictions shows the tests each row's prediction, of which users see the mean loss.
func LeaveOneOutPredictions(l Learner, X [][]float64, y []float64) ([]float64, error) {
	s, err := newSample(l, X, y, nil)
	if err != nil {
		return nil, err
	}
	return l.crossPredict(job{ctx: context.Background()}, s, plan{tests: singletons(upTo(len(y)))})
}
