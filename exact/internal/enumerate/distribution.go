package enumerate

import (
	"cmp"
	"context"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// Distribution returns the joint distribution of estimator i and the risk, given that both are defined. The losses
// must not be rounded.
func (f *Fits) Distribution(ctx context.Context, i int) ([]study.Point, error) {
	all, err := space.Gather(ctx, f.Workers(), f.Space, f.N, f.newWorker, func(w *worker, c *space.Cursor) error {
		fit, err := w.Load(c.Counts, c.Order)
		if fit == nil {
			return err
		}
		weight, risk := c.Weight(f.Weights), f.Risk(fit)
		values, den, err := w.values(ctx, i)
		for _, v := range values {
			w.totals.joint.add(weight.Times(v.ways), v.total, den, risk, f.Total, f.Unit)
		}
		return cmp.Or(err, w.totals.joint.checkSize(f.Study), ctx.Err())
	})
	return all.totals.joint.points(), err
}

// A histogram lists the values of a total loss in increasing order, each with the ways in which it comes about.
type histogram []bar

type bar struct{ total, ways arith.Integer }

// add counts more ways for a total.
func (h *histogram) add(total, ways arith.Integer) {
	i, found := slices.BinarySearchFunc(*h, bar{total: total}, func(a, b bar) int { return a.total.Cmp(b.total) })
	if !found {
		*h = slices.Insert(*h, i, bar{total: total})
	}
	(*h)[i].ways.AddProduct(ways, arith.One)
}

// values returns every value that estimator i can take on the loaded sample, as numerators over den·Unit. The ways add
// up to the same number on every sample, unless a refusal leaves some of them undefined.
func (e *Evaluator) values(ctx context.Context, i int) (_ histogram, den arith.Integer, err error) {
	switch estimator, s := e.Estimators[i], e.splits[i]; {
	case estimator.Kind == study.Test:
		return e.testTotals(estimator.Size), arith.Int(s.held), nil
	case s.varies:
		none := histogram{{arith.Zero, arith.One}}
		return overSplits(ctx, e, s, none, func(sum *histogram, later histogram, loss, ways arith.Integer) {
			for _, bar := range later {
				sum.add(bar.total.Plus(loss), bar.ways.Times(ways))
			}
		}), arith.Int(s.held), nil
	}
	v, err := e.Estimate(ctx, i)
	if v.Ways == arith.Zero {
		return nil, den, err
	}
	return histogram{{v.First, v.Ways}}, v.Den, nil
}

// testTotals returns the total loss on m fresh rows.
func (e *Evaluator) testTotals(m int) (totals histogram) {
	var losses histogram
	for k, loss := range e.Losses(e.whole) {
		losses.add(loss, e.Weights[k])
	}
	weights := arith.Map(losses, func(b bar) arith.Integer { return b.ways })
	for c := range space.New(false, len(losses), m).All(m) {
		var total arith.Integer
		for j, count := range c.Counts {
			total.AddProduct(losses[j].total, arith.Int(count))
		}
		totals.add(total, c.Weight(weights))
	}
	return totals
}
