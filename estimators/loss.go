package estimators

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
	"github.com/fitcheck/fitcheck/estimators/internal/metric"
)

// Loss is the metric that predictions are judged by. [Learner.ScoredBy] changes a learner's.
type Loss string

// The metrics. The last three are for two classes, and take the probability p of the larger one.
const (
	Squared          Loss = "squared"           // (y − ŷ)², the default for regressors
	Absolute         Loss = "mae"               // |y − ŷ|
	R2               Loss = "r2"                // 1 − Σ (y − ŷ)²/Σ (y − ȳ)², with the ȳ of the rows scored
	ZeroOne          Loss = "zero-one"          // 1 if ŷ ≠ y, the default for classifiers
	BalancedAccuracy Loss = "balanced-accuracy" // the mean of the classes' recalls
	AUC              Loss = "roc-auc"           // the area under the ROC curve
	Brier            Loss = "brier"             // (y − p)², where y is 0 or 1
	LogLoss          Loss = "log-loss"          // −log of the true class's probability, taken as at least 2⁻⁵²
)

// ErrUndefined is wrapped by the error for rows on which a fit or a metric has no value: a [Logistic] fit to
// separated classes, the [AUC] of one class, or the [R2] of one label.
var ErrUndefined = errors.New("undefined")

func (loss Loss) metric() *metric.Metric {
	return cmp.Or(metric.ByName[string(loss)], new(metric.Metric))
}

// HasClasses reports whether the loss takes labels for classes, and not for quantities.
func (loss Loss) HasClasses() bool { return loss.metric().Classes }

// HigherIsBetter reports whether the metric is a score, such as [AUC], and no loss.
func (loss Loss) HigherIsBetter() bool { return loss.metric().Best > 0 }

// Clip returns the value nearest to v that the metric can have.
func (loss Loss) Clip(v float64) float64 {
	m := loss.metric()
	return max(min(m.Best, m.Worst), min(v, max(m.Best, m.Worst)))
}

// Mean returns the metric of predictions for the labels y. The weights must not be negative, and nil means all 1.
func (loss Loss) Mean(y, predicted, weights []float64) (float64, error) {
	if len(predicted) != len(y) || weights != nil && len(weights) != len(y) {
		return 0, errors.New("the labels, predictions and weights differ in length")
	}
	v, err := loss.measure(y, predicted, weights)
	return v.Mean, err
}

// measure takes labels in any coding.
func (loss Loss) measure(y, predicted, weights []float64) (v metric.Value, err error) {
	err = cmp.Or(loss.check(), checkLabels(y), checkUsable("a prediction", predicted...))
	if err == nil && loss.metric().Scores {
		y, err = loss.binary(linalg.Ranks(y))
	}
	if err != nil {
		return v, err
	}
	v = loss.metric().Of(y, predicted, weights)
	return v, loss.defined(v.Mean)
}

// binary returns the labels as 0 and 1, given their places among the classes.
func (loss Loss) binary(class []int, classes []float64) ([]float64, error) {
	switch {
	case len(classes) > 2:
		return nil, fmt.Errorf("%s is for two classes, and there are %d", loss, len(classes))
	case len(classes) < 2:
		return nil, loss.defined(math.NaN())
	}
	return linalg.Pick([]float64{0, 1}, class), nil
}

func (loss Loss) defined(v float64) error {
	if math.IsNaN(v) {
		return fmt.Errorf("%s is %w on rows that all have the same label", loss, ErrUndefined)
	}
	return nil
}

func (loss Loss) check() error {
	if metric.ByName[string(loss)] == nil {
		return fmt.Errorf("unknown loss %q: use one of %q", loss, slices.Sorted(maps.Keys(metric.ByName)))
	}
	return nil
}
