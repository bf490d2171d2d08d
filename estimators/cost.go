package estimators

import "math"

// Shape is the size of a data set. Classes counts the distinct labels, and matters only to a classifier.
type Shape struct{ Rows, Features, Classes int }

// Cost is the order of magnitude of what [Estimate] needs.
type Cost struct {
	Work   float64 // in steps of about a nanosecond on one core
	Memory float64 // in bytes, beside the data
}

// Forecast counts the fits that [Estimate] makes on data of the given shape, so that a caller
// can refuse it before it starts. A learner of your own counts as one pass over its rows.
func Forecast(l Learner, shape Shape, opt Options, estimators ...Estimator) Cost {
	n, once := float64(shape.Rows), 0.0
	if l.narrows(shape.Rows, shape.Features) {
		once, shape.Features = n*n*float64(shape.Features)/4, shape.Rows
	}
	c, quick := l.priceOf(shape), l.quick()
	fit, predict := n*c.read+c.solve, n*c.predict
	cost, resamples := Cost{Work: once + fit + predict, Memory: c.bytes}, 0.0
	for _, e := range estimators {
		switch folds := float64(e.Folds(shape.Rows)); {
		case e.resamples && quick.resampled != nil:
			resamples = float64(opt.resamples()) * fit
		case e.resamples:
			resamples = float64(opt.resamples()) * (fit + predict)
		case folds == n && quick.leaveOneOut != nil && (n > c.rows || c.penalized):
			cost.Work += fit + predict
		case quick.folds != nil && !e.refits:
			cost.Work += fit + predict + 2*folds*c.solve
			cost.Memory = max(cost.Memory, 2*min(folds, fewFolds)*c.bytes)
		default:
			cost.Work += folds*fit + predict
		}
	}
	cost.Work += resamples
	return cost
}

// price is what a learner costs on n rows of p features.
type price struct {
	read, predict float64 // steps for each row
	solve, bytes  float64 // for each model
	rows          float64 // the fewest that determine the fit without a penalty; 0 if any do
	penalized     bool
}

func (l Learner) priceOf(shape Shape) price {
	return l.priceAt(float64(shape.Rows), float64(shape.Features), float64(max(1, shape.Classes)))
}

func (l Learner) priceAt(n, p, classes float64) price {
	if l.price == nil {
		return price{read: p + 10, predict: p + 5}
	}
	return l.price(n, p, classes)
}

// factoringPrice is that of a triangular factor for each class.
func factoringPrice(n, p, classes float64) price {
	rank := min(n, p)
	row := 20 + p*(2+rank/4)
	return price{read: row, predict: classes * row, solve: classes * (2000 + p*rank*(20+rank)), bytes: 8 * p * min(n, classes*p)}
}

func (r linear) price(n, p, _ float64) price {
	if r.terms != allFeatures {
		p = float64(r.terms)
	}
	c := factoringPrice(n, p+1, 1)
	c.rows, c.penalized = p+1, r.Penalty > 0
	return c
}

func discriminantPrice(pooled bool) func(n, p, classes float64) price {
	return func(n, p, classes float64) price {
		c := factoringPrice(n, p, classes)
		c.rows = classes * (p + 1)
		if pooled {
			c.rows = classes + p
		}
		return c
	}
}

// searchPrice takes the features to be unrelated, which is the worst case for the tree.
func searchPrice(k int) func(n, p, classes float64) price {
	return func(n, p, _ float64) price {
		k := min(n, float64(k))
		visited := min(n, 3*k*math.Exp2(min(p, 64)/1.5))
		return price{read: 100 + 10*(p+k), predict: 100 + 50*k + visited*(2+p/2), solve: n}
	}
}
