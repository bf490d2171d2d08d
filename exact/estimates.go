package exact

import (
	"context"
	"math/big"
	"slices"
)

// runEstimators fits every sample of each size that the estimators need, and then scores the estimators sample by sample.
func (e *engine) runEstimators(ctx context.Context) (_ *Result, err error) {
	e.fits = map[int]*fitTable{}
	for _, n := range e.steps.sizes {
		if e.fits[n], err = e.newFitTable(ctx, n); err != nil {
			return nil, err
		}
	}
	e.unit = e.newLossUnit()
	if err := e.runBootstraps(ctx); err != nil {
		return nil, err
	}
	splits := e.newSplits()
	newWorker := func() *estimateWorker { return e.newEstimateWorker(splits) }
	workers, err := visit(ctx, e.computing(), pass{e.space, e.N, e.weights, e.progress}, newWorker,
		func(w *estimateWorker, c *cursor) (int64, error) { return e.steps.sample, w.sample(ctx, c) })
	if err != nil {
		return nil, err
	}
	all := workers[0]
	for _, w := range workers[1:] {
		all.tally.merge(w.tally)
		addInts(all.masses, w.masses)
		for i, s := range w.sums {
			all.sums[i].merge(s)
		}
	}
	result, err := all.tally.result(nil)
	for i := 0; err == nil && i < len(e.Estimators); i++ {
		result.Estimates = append(result.Estimates, all.estimate(i))
	}
	return result, err
}

// An estimateWorker gathers one worker's share of a study with estimators.
type estimateWorker struct {
	*engine
	tally  *tally
	splits []*split // by estimator; nil for one that holds no rows out

	// By estimator: the weight of the samples on which it is defined, and the sums of T, T², T − R and (T − R)².
	masses []*big.Int
	sums   []*sums

	whole, part *Predictions
	loss, risk  big.Int // of the whole fit, in the loss unit; the risk is also times the population's total weight
	value       estimateTerms
	terms       []*big.Int
	held        heldOut
	t, u, spare big.Int
}

// estimateTerms describe an estimate on one sample. A multiset leaves an estimate open if it holds rows out by their
// place, and so do fresh rows. The sample then has several equally likely ways to turn out, and the estimate is defined
// in ways of them. Over those, first sums the estimate, and second its square, as numerators over den loss units.
type estimateTerms struct{ ways, first, second, den big.Int }

// set describes the estimate num/den, which the sample decides.
func (v *estimateTerms) set(num, den *big.Int) {
	v.ways.SetInt64(1)
	v.first.Set(num)
	v.second.Mul(num, num)
	v.den.Set(den)
}

func (e *engine) newEstimateWorker(splits []*split) *estimateWorker {
	w := &estimateWorker{
		engine: e, tally: newTally(e.Study), splits: splits, masses: newInts(len(splits)), terms: newInts(4),
		whole: newPredictions(len(e.inputs)), part: newPredictions(len(e.inputs)),
	}
	for range e.Estimators {
		w.sums = append(w.sums, newSums([]int{1, 2, 1, 2}, e.maxBits(), boundPlaces))
	}
	return w
}

func (w *estimateWorker) sample(ctx context.Context, c *cursor) error {
	whole := w.fits[w.N].get(c.rank, w.whole)
	if w.tally.add(c.counts, c.weight, whole); whole == nil {
		return nil
	}
	w.unit.convert(w.tally.sampleLoss(&w.loss, whole, c.counts), whole, &w.spare)
	w.unit.convert(w.tally.risk(&w.risk, whole), whole, &w.spare)
	for i, estimator := range w.Estimators {
		v := &w.value
		if v.ways.SetInt64(0); w.splits[i] != nil {
			w.holdOut(ctx, w.splits[i], c)
		} else {
			w.resubstitute(estimator, c.counts)
		}
		if v.ways.Sign() == 0 {
			continue
		}
		risk, terms := w.u.Mul(&w.risk, &v.den), w.terms
		terms[0].Mul(&v.first, w.total)
		terms[1].Mul(w.t.Mul(&v.second, w.total), w.total)
		terms[2].Sub(terms[0], w.t.Mul(&v.ways, risk))
		terms[3].Sub(terms[1], w.spare.Mul(risk, w.t.Add(terms[0], terms[2])))
		w.sums[i].add(&v.den, c.weight, terms)
		w.masses[i].Add(w.masses[i], w.t.Mul(&v.ways, c.weight))
	}
	return ctx.Err()
}

var weight632 = big.NewRat(632, 1000)

// resubstitute sets value for an estimator that holds no rows out of the sample by their place.
func (w *estimateWorker) resubstitute(estimator Estimator, counts []int) {
	n, rank := intOf(w.N), w.space.rank(counts, w.N)
	switch estimator.kind {
	case kindApparent:
		w.value.set(&w.loss, n)
	case kindTest:
		w.test(intOf(estimator.size))
	case kindOptimismBootstrap:
		if gap := w.gap[rank]; gap.den != nil {
			w.value.set(w.t.Add(w.t.Mul(&w.loss, gap.den), gap.num), w.u.Mul(gap.den, n))
		}
	default:
		err1 := w.err1[rank]
		if err1.den == nil {
			return
		}
		if estimator.kind == kindLOOBootstrap {
			w.value.set(err1.num, err1.den)
			return
		}
		err := intProduct(&w.loss, n, err1.den) // the three rates are over n²·err1.den
		gamma := err
		if estimator.kind == kind632Plus {
			gamma = intProduct(w.noInformation(counts), err1.den)
		}
		num, den := point632(weight632, err, intProduct(err1.num, n, n), gamma)
		if den = intProduct(den, n, n, err1.den); estimator.kind == kind632Plus {
			num, den, _ = cancel(num, den)
		}
		w.value.set(num, den)
	}
}

// test sets value for the mean loss on m fresh rows, whose moments are those of m ways:
// E[T] = R, and m·E[T²] = (m − 1)·R² + E[loss²].
func (w *estimateWorker) test(m *big.Int) {
	v, one := &w.value, intOf(1)
	var risk, squares big.Int
	for k, weight := range w.weights {
		w.tally.addLoss(w.t.SetInt64(0), one, w.whole, k, k)
		w.u.Mul(w.unit.convert(&w.t, w.whole, &w.spare), weight)
		risk.Add(&risk, &w.u)
		squares.Add(&squares, w.spare.Mul(&w.u, &w.t))
	}
	v.ways.Set(m)
	v.first.Mul(&risk, m)
	v.second.Add(w.u.Mul(w.t.Sub(&v.first, &risk), &risk), w.spare.Mul(&squares, w.total))
	v.den.Set(w.total)
}

// noInformation returns the total loss over all pairs of a label and a prediction in the sample.
func (w *estimateWorker) noInformation(counts []int) *big.Int {
	total := new(big.Int)
	for row, labels := range counts {
		for at := 0; labels > 0 && at < len(counts); at++ {
			if counts[at] > 0 {
				w.tally.addLoss(total, w.t.SetInt64(int64(labels)*int64(counts[at])), w.whole, row, at)
			}
		}
	}
	return w.unit.convert(total, w.whole, &w.spare)
}

// estimate returns the figures of an estimator, once every sample is in.
func (w *estimateWorker) estimate(i int) Estimate {
	estimator, ways := w.Estimators[i], intOf(1)
	if w.splits[i] != nil {
		ways = w.splits[i].ways
	} else if estimator.kind == kindTest {
		ways = intOf(estimator.size)
	}
	mass, all := w.masses[i], intProduct(intPower(w.total, w.N), ways)
	estimate := Estimate{Estimator: estimator.name, Refused: ratFrac(new(big.Int).Sub(all, mass), all)}
	if mass.Sign() > 0 {
		unit, slack := intProduct(w.unit.den, w.total), w.unit.slack()
		f := w.sums[i].figures(slices.Repeat([]*big.Int{intProduct(mass, unit), intProduct(mass, unit, unit)}, 2))
		estimate.Mean, estimate.Variance = f[0].widened(slack), varianceOf(f[0], f[1]).widenedSquare(slack)
		estimate.Bias, estimate.MSE = f[2].widened(slack), f[3].widenedSquare(slack)
	}
	return estimate
}
