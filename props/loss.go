package props

import (
	"fmt"
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/exact/metric"
)

// Loss is what a prediction costs.
type Loss string

// The losses.
const (
	Squared  Loss = "squared"  // (y − ŷ)², for regressors
	Absolute Loss = "absolute" // |y − ŷ|, for regressors
	ZeroOne  Loss = "zero-one" // 1 if ŷ ≠ y, for classifiers
)

// measure is how a subject's predictions are scored: by a loss or by a metric.
type measure struct {
	says   metric.Kind // the kind of prediction, which fixes the kind of label
	loss   func(label, prediction float64) float64
	metric *metric.Metric
}

// losses are exact for the short binary fractions that probes predict.
var losses = map[Loss]measure{
	Squared:  {says: metric.Numbers, loss: func(y, said float64) float64 { return (y - said) * (y - said) }},
	Absolute: {says: metric.Numbers, loss: func(y, said float64) float64 { return math.Abs(y - said) }},
	ZeroOne:  {says: metric.Classes, loss: func(y, said float64) float64 { return min(math.Abs(y-said), 1) }},
}

func (m measure) classes() bool { return m.says != metric.Numbers }

// readMeasure looks up the loss or the metric, in a role that takes one.
func (s *subject) readMeasure() error {
	s.measure = losses[s.Loss]
	switch {
	case s.Metric != "" && s.Loss != "":
		return fmt.Errorf("%s has both a loss and a metric; give one", s.Name)
	case s.Metric != "":
		return s.readMetric(s.Metric)
	case s.loss == nil && slices.Contains(s.role.options, "loss"):
		return fmt.Errorf("unknown loss %q: want %s, %s or %s", s.Loss, Squared, ZeroOne, Absolute)
	}
	return nil
}

func (m *measure) readMetric(name string) error {
	parsed, err := metric.Parse(name)
	*m = measure{says: parsed.Takes, metric: &parsed}
	return err
}
