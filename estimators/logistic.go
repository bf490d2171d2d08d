package estimators

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
	"github.com/fitcheck/fitcheck/estimators/internal/regression"
)

// Logistic is logistic regression for two classes. It minimises Σ log loss + penalty·‖slopes‖², so the penalty is
// 1/(2C) in scikit-learn's terms. The intercept is free, and the features are not rescaled. Where several slopes
// give the minimum, it takes the shortest.
//
// Without a penalty there is no minimum if a plane separates the classes. The fit then fails with [ErrUndefined].
func Logistic(penalty float64) Learner {
	l := Learner{name: "logistic", loss: ZeroOne, scores: true, err: within(penalty, maxValue, "the penalty")}
	if l.needs = (linear{terms: allFeatures}).coefficients; penalty > 0 {
		l.name = fmt.Sprint("logistic:", penalty)
	}
	l.isometric = true
	l.fit = func(j parallel.Job, s sample) (model, error) {
		fit, err := fitLogistic(j, s, penalty, regression.Final)
		if err != nil {
			return nil, err
		}
		return s.classifier(fit.LogOdds()), nil
	}
	// The fit to all the rows is only where the steps start, so the rows that a refit lacks leave no trace in it.
	l.reweighted = func(j parallel.Job, s sample) refitter {
		fit, err := fitLogistic(j, s, penalty, regression.Rough)
		if err != nil {
			return nil
		}
		refit := fit.Refitter()
		return func(counts []int) model { return s.classifier(refit(counts)) }
	}
	return l
}

func fitLogistic(j parallel.Job, s sample, penalty, accuracy float64) (*regression.Logistic, error) {
	switch {
	case len(s.classes) > 2:
		return nil, fmt.Errorf("logistic regression is for two classes, and there are %d; use lda", len(s.classes))
	case slices.Min(s.class) == slices.Max(s.class):
		return nil, fmt.Errorf("the fit is %w on rows of one class", ErrUndefined)
	}
	fit, err := regression.FitLogistic(j.Quiet(), s.table(), s.class, penalty, accuracy)
	if err != nil {
		err = fmt.Errorf("the fit is %w: %w; give it a penalty, as in logistic:%v", ErrUndefined, err, max(1, 10*penalty))
	}
	return fit, cmp.Or(j.Err(), err)
}

// classifier turns log odds into the probability of the larger class or, if s asks for none, into the likelier class.
// Of nil it makes nil.
func (s sample) classifier(logOdds regression.Predictor) model {
	if logOdds == nil {
		return nil
	}
	scores, classes := s.scores, s.classes
	return inChunks(func(dst []float64, X [][]float64) {
		logOdds(dst, X)
		for i, odds := range dst {
			switch {
			case scores:
				dst[i] = 1 / (1 + math.Exp(-odds))
			case odds > 1e-7: // less is a tie, to the accuracy of the fit
				dst[i] = classes[1]
			default:
				dst[i] = classes[0]
			}
		}
	})
}
