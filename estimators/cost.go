package estimators

import (
	"cmp"
	"math"
)

// Shape is the size of a data set. Classes counts the distinct labels, and matters only to a classifier.
type Shape struct{ Rows, Features, Classes int }

// Cost is a rough forecast of what [Estimate] needs, good to a factor of ten or so.
type Cost struct {
	Work   float64 // in steps of about a nanosecond on one core
	Memory float64 // in bytes, beside the data
}

// Forecast returns the cost of [Estimate] on data of the given shape, so that a
// caller can refuse it before it starts. A learner of your own counts as one
// pass over its rows.
func Forecast(l Learner, shape Shape, opt Options, estimators ...Estimator) Cost {
	n := float64(shape.Rows)
	c := l.price(n, float64(shape.Features), float64(shape.Classes))
	_, quick := shortcut[crossPredictor](l)
	refit, predict := c.read+c.solve, n*c.row
	whole, resamples := 0.0, 0.0
	cost := Cost{Memory: c.bytes}
	for _, e := range estimators {
		splits := float64(e.Folds(shape.Rows))
		switch {
		case e.draw == nil:
			if whole = 1; e.resamples {
				resamples = float64(opt.resamples())
			}
		case !quick || e.refits || c.refits && splits < n:
			cost.Work += splits*refit + predict
		case splits == n && c.closed:
			cost.Work += 2*refit + predict
		default:
			cost.Work += 2*c.read + 2*splits*c.solve + predict
			cost.Memory = max(cost.Memory, 2*min(splits, fewFolds)*c.bytes)
		}
	}
	cost.Work += whole * (refit + predict)
	if _, quick := shortcut[reweigher](l); quick && c.recount > 0 && resamples > 0 {
		cost.Work += predict + resamples*n*c.recount
	} else {
		cost.Work += resamples * (refit + predict)
	}
	return cost
}

// price is what a learner costs on some rows, in steps.
type price struct {
	read, solve float64 // to summarize the rows, and to make a model of a summary
	row         float64 // to predict one row
	recount     float64 // to predict it again for a resample, if that is cheaper
	bytes       float64 // of a summary
	closed      bool    // leave-one-out has a closed form at this shape
	refits      bool    // other folds have no shortcut
}

// pricer is a rule that costs more than a pass over its n rows of p features.
type pricer interface {
	price(n, p, classes float64) price
}

func (l Learner) price(n, p, classes float64) price {
	if r, ok := l.rule.(pricer); ok {
		return r.price(n, p, classes)
	}
	return price{read: n * (p + 10), solve: p + classes, row: p + 5}
}

// factoring is the price of a triangular factor of n rows and p columns.
func factoring(n, p float64) price {
	rank := min(n, p)
	return price{read: n * (20 + p*(2+rank/4)), solve: 2000 + p*rank*(20+rank), row: p + 5, bytes: p * (56 + 8*rank), closed: n > p}
}

func (r regression) price(n, p, _ float64) price {
	if r.spec.features != allFeatures {
		p = min(p, float64(r.spec.features))
	}
	c := factoring(n, p+1)
	c.closed = c.closed || r.spec.penalty > 0
	return c
}

func (r polynomial) price(n, _, _ float64) price {
	c := factoring(n, float64(r.degree+1))
	c.read, c.refits = c.read+20*n*float64(r.degree), true
	return c
}

func (r analysis) price(n, p, classes float64) price {
	classes = max(1, classes)
	c := factoring(n/classes, p)
	c.read, c.bytes = classes*c.read, classes*c.bytes
	rank := min(n/classes, p)
	c.solve, c.row = classes*c.solve, classes*(10+p*(1+rank/4))
	if r.spec.pooled {
		rank = min(n-classes, p)
		c.solve, c.row, c.closed = factoring(n, p).solve+classes*p*rank, classes*(10+p), n-classes > p
	}
	if !c.closed { // a covariance is singular
		c.row = classes * p * (8 + rank)
	}
	return c
}

// price takes the features to be unrelated, which is the worst case for the tree.
func (r voting) price(n, p, _ float64) price {
	k := min(n, float64(r.k))
	c := price{read: n * (100 + 10*p), solve: n, row: 100 + 5*p, recount: 50 + 10*k, closed: true}
	if k > 0 {
		c.row += 50*k + min(n, (k+10)*math.Exp2(min(p, 64)/1.5))*(2+p/2)
	}
	return c
}

func (r stepped) price(n, p, classes float64) price {
	c := r.next.price(n, min(p, cmp.Or(float64(r.width), p)), classes)
	c.read += 20 * n * p
	return c
}
