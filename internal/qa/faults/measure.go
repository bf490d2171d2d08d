package faults

import (
	"math"

	"github.com/fitcheck/fitcheck/props"
)

// A cost is the loss of a prediction when the label is y.
type cost func(y, prediction float64) float64

var (
	squared   cost = func(y, prediction float64) float64 { return square(y - prediction) }
	absolute  cost = func(y, prediction float64) float64 { return math.Abs(y - prediction) }
	zeroOne   cost = func(y, prediction float64) float64 { return indicator(y != prediction) }
	truncated cost = func(y, prediction float64) float64 { return squared(y, math.Trunc(prediction)) }
)

func (c cost) losses(y, predictions vector) vector {
	return tabulate(len(y), func(i int) float64 { return c(y[i], predictions[i]) })
}

// A measure compares labels y with predictions p, on rows with the weights w.
type measure func(y, p, w vector) float64

// summarised is the measure that summarises the losses, given their weights.
func (c cost) summarised(summary func(losses, w vector) float64) measure {
	return func(y, p, w vector) float64 { return summary(c.losses(y, p), w) }
}

// unweighted is the measure that summarises the losses alone.
func (c cost) unweighted(summary statistic) measure {
	return func(y, p, _ vector) float64 { return summary(c.losses(y, p)) }
}

var (
	mse       = squared.summarised(average)
	mae       = absolute.summarised(average)
	errorRate = zeroOne.summarised(average)
	rmse      = mse.then(math.Sqrt)
	accuracy  = errorRate.then(complement)
)

func complement(share float64) float64 { return 1 - share }

// of gives every row the weight 1.
func (m measure) of(y, p vector) float64 { return m(y, p, filled(len(y), 1)) }

func (m measure) adapt(s props.Subject) any {
	if s.Weights {
		return func(y, p, w vector) (float64, error) { return m(y, p, w), nil }
	}
	return func(y, p vector) (float64, error) { return m.of(y, p), nil }
}

// then passes the result through f.
func (m measure) then(f unary) measure {
	return func(y, p, w vector) float64 { return f(m(y, p, w)) }
}

// predicting passes the predictions through f.
func (m measure) predicting(f unary) measure {
	return func(y, p, w vector) float64 { return m(y, each(p, f), w) }
}

// weighing passes the weights through f.
func (m measure) weighing(f unary) measure {
	return func(y, p, w vector) float64 { return m(y, p, each(w, f)) }
}

// swapped gives m the predictions for the labels, and the labels for the predictions.
func (m measure) swapped(y, p, w vector) float64 { return m(p, y, w) }
