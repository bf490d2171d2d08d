package faults

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/fitcheck/fitcheck/props"
)

// resampled holds all that the bootstrap estimates are made of.
type resampled struct {
	cost   cost
	y      vector
	fitted func() vector // the predictions of the fit on all rows
	splits splitList
	losses matrix // of each resample's fit, on every row
}

// A formula makes a bootstrap estimate.
type formula func(r resampled) float64

// bootstrap refuses a sample of which no resample leaves a row out.
func (p plan) bootstrap(c cost, f formula) estimator {
	return func(fit learner, X matrix, y vector) float64 {
		splits := p(y)
		r := resampled{c, y, sync.OnceValue(func() vector { return fit.fitted(X, y) }), splits,
			each(splits, func(s split) vector { return c.losses(y, fit.honest(X, y, testOnAll(s, len(y)))) })}
		require(len(nonEmpty(r.byResample())) > 0, errTooFew)
		return f(r)
	}
}

func nonEmpty(lists matrix) matrix {
	return slices.DeleteFunc(lists, func(v vector) bool { return len(v) == 0 })
}

// byResample lists each resample's losses on the rows that it left out.
func (r resampled) byResample() matrix {
	return tabulate(len(r.splits), func(b int) vector { return take(r.losses[b], r.splits[b].test) })
}

// byRow lists each row's losses under the resamples that left it out.
func (r resampled) byRow() matrix {
	lists := make(matrix, len(r.y))
	for b, s := range r.splits {
		for _, i := range s.test {
			lists[i] = append(lists[i], r.losses[b][i])
		}
	}
	return lists
}

func (r resampled) apparent() float64 { return mean(r.cost.losses(r.y, r.fitted())) }

// noInformation is γ, the mean loss over all pairs of a label and a prediction.
func (r resampled) noInformation(predictions vector) float64 {
	return meanOfMeans(each(r.y, func(y float64) vector { return r.cost.losses(filled(len(r.y), y), predictions) }))
}

// onAllRows scores each resample's fit on its own rows too.
func (r resampled) onAllRows() float64 { return meanOfMeans(r.losses) }

// The four accepted forms of Err1.

func (r resampled) perRow() float64      { return meanOfMeans(nonEmpty(r.byRow())) }
func (r resampled) perResample() float64 { return meanOfMeans(nonEmpty(r.byResample())) }
func (r resampled) perLoss() float64     { return mean(slices.Concat(r.byResample()...)) }

// weighted has each row share one unit of weight among the resamples that left it out.
func (r resampled) weighted() float64 {
	shares := each(r.byRow(), func(losses vector) float64 { return 1 / size(losses) })
	return average(each(r.byResample(), mean), each(r.splits, func(s split) float64 { return sum(take(shares, s.test)) }))
}

// optimism adds sign times the mean over resamples of the error on all rows less the error on the resample.
func optimism(sign float64) formula {
	return func(r resampled) float64 {
		own := tabulate(len(r.splits), func(b int) vector { return take(r.losses[b], r.splits[b].train) })
		return r.apparent() + sign*(r.onAllRows()-meanOfMeans(own))
	}
}

// blend gives err1 the weight w, and the apparent error the rest.
func blend(w float64, err1 formula) formula {
	return func(r resampled) float64 { return (1-w)*r.apparent() + w*err1(r) }
}

// plus is the .632+ rule, with w for 0.632.
func plus(w, err, err1, gamma float64) float64 {
	estimate := (1-w)*err + w*err1
	if e := min(err1, gamma); e > err {
		overfit := (e - err) / (gamma - err)
		estimate += (e - err) * (1 - w) * w * overfit / (1 - (1-w)*overfit)
	}
	return estimate
}

func bootstraps(c *catalogue) {
	sound, fault := entries(c, props.RoleEstimator, estimator.adapt)
	drawing := func(b int, c cost, f formula) estimator { return ordinaryBootstrap(b).bootstrap(c, f) }
	point632 := blend(0.632, resampled.perRow)

	sound("optimism-bootstrap", "optimism-bootstrap by squared", drawing(10, squared, optimism(1)))
	sound("err1-per-row", "loo-bootstrap by squared", drawing(4, squared, resampled.perRow))
	sound("err1-per-resample-unseeded", "loo-bootstrap by zero-one",
		resamples(10, unseeded, uniform).bootstrap(zeroOne, resampled.perResample))
	sound("err1-seeded-within-classes", "loo-bootstrap by zero-one",
		withinClasses(3, fixed).bootstrap(zeroOne, resampled.perRow))
	sound("632-weighted", "632 by squared", drawing(20, squared, blend(0.632, resampled.weighted)))
	sound("632-pooled-one-minus-1/e", "632 by zero-one",
		resamples(10, fixed, uniform).bootstrap(zeroOne, blend(1-1/math.E, resampled.perLoss)))
	sound("632-absolute", "632 by absolute", drawing(10, absolute, point632))
	sound("632plus", "632plus by zero-one", drawing(10, zeroOne, func(r resampled) float64 {
		return plus(0.632, r.apparent(), r.perRow(), r.noInformation(r.fitted()))
	}))
	sound("632plus-capped", "632plus by squared", drawing(10, squared, func(r resampled) float64 {
		gamma := r.noInformation(r.fitted())
		return plus(1-1/math.E, r.apparent(), min(r.perResample(), gamma), gamma)
	}))

	fault("632-apparent-from-resamples", "632 by squared", bootstrap, "the apparent error is that of the resamples' fits",
		drawing(10, squared, func(r resampled) float64 {
			r.fitted() // the fit on all rows is made, and then not used
			return 0.368*r.onAllRows() + 0.632*r.perResample()
		}))
	fault("632-swapped", "632 by zero-one", bootstrap, "the two weights are swapped",
		drawing(10, zeroOne, blend(0.368, resampled.perRow)))
	fault("632plus-gamma-from-labels", "632plus by zero-one", bootstrap, "γ is computed from the labels alone",
		drawing(10, zeroOne, func(r resampled) float64 {
			return plus(0.632, r.apparent(), r.perRow(), r.noInformation(r.y))
		}))
	fault("632plus-unclamped", "632plus by squared", bootstrap, "the ratio R is not held to [0, 1]",
		drawing(10, squared, func(r resampled) float64 {
			overfit := (r.perRow() - r.apparent()) / (r.noInformation(r.fitted()) - r.apparent())
			return blend(0.632/(1-0.368*overfit), resampled.perRow)(r)
		}), says("clamp"))
	fault("err1-scores-all", "loo-bootstrap by squared", bootstrap, "rows in the resample are scored too",
		drawing(10, squared, resampled.onAllRows))
	fault("err1-zero-for-unseen", "loo-bootstrap by squared", bootstrap, "a row that is never left out counts as 0",
		drawing(5, squared, func(r resampled) float64 { return mean(each(each(r.byRow(), mean), zeroIfMissing)) }))
	fault("err1-nan-for-full-resample", "loo-bootstrap by zero-one", bootstrap, "a resample of every row gives NaN",
		drawing(20, zeroOne, func(r resampled) float64 { return meanOfMeans(r.byResample()) }))
	fault("optimism-subtracted", "optimism-bootstrap by squared", bootstrap, "the optimism is subtracted",
		drawing(10, squared, optimism(-1)))
	fault("632-subsamples", "632 by squared", badSplit, "a resample is 63.2% of the rows, drawn without replacement",
		resamples(10, counted(), func(r *rand.Rand, n int) rowList {
			return r.Perm(n)[:int(math.Round(0.632*float64(n)))]
		}).bootstrap(squared, point632))
}
