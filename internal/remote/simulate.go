package remote

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/internal/data"
)

// refusal is a subject's reason for declining its input. To a simulation, the fit is then undefined.
type refusal string

func (r refusal) Error() string        { return string(r) }
func (r refusal) Is(target error) bool { return target == estimators.ErrUndefined }

var ofProbabilities = []estimators.Loss{estimators.AUC, estimators.Brier, estimators.LogLoss}

// Estimated returns the named learner as package estimators takes it, scored by a metric unless that is empty.
// A learner that gives probabilities needs a metric of probabilities, and two classes.
func (s *Session) Estimated(name string, metric estimators.Loss) (l estimators.Learner, _ error) {
	c, err := s.learner(name)
	if err != nil {
		return l, err
	}
	loss, probabilities := estimators.Squared, c.subject.Probabilities
	if c.Classes {
		loss = estimators.ZeroOne
	}
	switch metric = cmp.Or(metric, loss); {
	case c.Func.NumIn() != 2:
		return l, fmt.Errorf("%s must take X and y alone", name)
	case metric.HasClasses() != c.Classes || slices.Contains(ofProbabilities, metric) != probabilities:
		return l, fmt.Errorf("%s cannot be scored by %s, which needs another kind of prediction; "+
			"a classifier gives probabilities if it is declared with them, and otherwise classes", name, metric)
	}
	return estimators.NewLearner(name, metric, func(X [][]float64, y []float64) (estimators.Predict, error) {
		if probabilities && data.Levels(y) != 2 {
			return nil, refusal("the sample does not have two classes")
		}
		model, err := c.fitSample(X, y)
		if !probabilities {
			return model, err
		}
		return func(X [][]float64) ([]float64, error) {
			rows, err := inRows(model)(X)
			return data.Map(rows, func(p []float64) float64 { return p[len(p)-1] }), err
		}, err
	}), nil
}
