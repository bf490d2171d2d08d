package exact

import (
	"context"
	"math/big"
	"slices"
)

// The ideal bootstraps are polynomials in the sample's counts c. A resample of n draws with counts b comes about in
// multinomial(b)·Π c^b ways, so the loss of its fit on row k, summed over all resamples, is
//
//	P_k(c) = Σ_b multinomial(b)·loss_k(b)·Π c^b.
//
// The resamples that lack one copy of row k are those of the sample without it, so Err1 needs the same polynomials at
// the multisets of n − 1. Both are evaluated by Horner's rule, one variable at a time, for all the samples that hold the
// same rows. Samples that agree in their first counts then share work, and resamples are never listed per sample.
//
// A resample that the learner refuses is left out, and the others share its probability.

// A quotient is a number of loss units. Its den is nil if refusals leave it undefined.
type quotient struct{ num, den *big.Int }

// runBootstraps sets gap, which is n times the mean of (error on the sample − error on the resample), and err1.
func (e *engine) runBootstraps(ctx context.Context) error {
	if e.steps.pointSizes() == nil {
		return nil
	}
	multisets := e.space.multisets()
	coefficients, err := e.coefficients(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(e.Estimators, Estimator.needsGap) {
		e.gap = make([]quotient, multisets.size(e.N))
		err := e.evaluate(ctx, coefficients, e.N, func(counts, rows []int, values []*big.Int) {
			own, ways := values[len(rows)], values[len(rows)+1]
			gap := new(big.Int).Neg(own)
			for i, k := range rows {
				gap.Add(gap, own.Mul(values[i], intOf(counts[k])))
			}
			if ways.Sign() > 0 {
				e.gap[multisets.rank(counts, e.N)] = quotient{gap, ways}
			}
		})
		if err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(e.Estimators, Estimator.needsErr1) {
		return nil
	}
	lacking := make([][]*big.Int, multisets.size(e.N-1))
	err = e.evaluate(ctx, coefficients, e.N-1, func(counts, _ []int, values []*big.Int) {
		lacking[multisets.rank(counts, e.N-1)] = values
	})
	if err != nil {
		return err
	}
	e.err1 = make([]quotient, multisets.size(e.N))
	_, err = visit(ctx, e.computing(), pass{multisets, e.N, nil, e.progress}, func() *big.Int { return new(big.Int) },
		func(t *big.Int, c *cursor) (int64, error) {
			e.err1[c.rank] = e.meanLeftOut(lacking, c.counts, t)
			return 0, nil
		})
	return err
}

// coefficients returns, by the rank of a resample's counts b, its coefficient in P_k for every row k, in the like sum of
// the resample's total loss on itself, and in the number of resamples accepted.
func (e *engine) coefficients(ctx context.Context) ([][]*big.Int, error) {
	type worker struct {
		*scorer
		fit         *Predictions
		loss, spare big.Int
	}
	table, study := newMatrix(e.space.multisets().size(e.N), len(e.rows)+2), e.computing()
	if e.space.ordered {
		study.Workers = 1 // many sequences add to one row of the table
	}
	newWorker := func() *worker { return &worker{scorer: newScorer(e.Study), fit: newPredictions(len(e.inputs))} }
	_, err := visit(ctx, study, pass{e.space, e.N, nil, e.progress}, newWorker, func(w *worker, c *cursor) (int64, error) {
		fit, row := e.fits[e.N].get(c.rank, w.fit), table[e.space.rank(c.counts, e.N)]
		if fit == nil {
			return 0, nil
		}
		own, ways := row[len(e.rows)], row[len(e.rows)+1]
		for k, count := range c.counts {
			w.addLoss(w.loss.SetInt64(0), c.weight, fit, k, k)
			row[k].Add(row[k], e.unit.convert(&w.loss, fit, &w.spare))
			own.Add(own, w.spare.Mul(&w.loss, intOf(count)))
		}
		ways.Add(ways, c.weight)
		return 0, nil
	})
	return table, err
}

// meanLeftOut returns Err1 for one sample. It overwrites t.
func (e *engine) meanLeftOut(lacking [][]*big.Int, counts []int, t *big.Int) quotient {
	total, rows := quotient{new(big.Int), nil}, 0
	for k, count := range counts {
		if count == 0 {
			continue
		}
		counts[k]--
		values := lacking[e.space.rank(counts, e.N-1)]
		counts[k]++
		ways := values[len(values)-1]
		if ways.Sign() == 0 {
			continue
		}
		t.Mul(values[k], intOf(count))
		if rows += count; total.den == nil {
			total.den = ways
		} else if total.den.Cmp(ways) != 0 {
			t.Mul(t, total.den)
			total = quotient{intProduct(total.num, ways), intProduct(total.den, ways)}
		}
		total.num.Add(total.num, t)
	}
	if rows > 0 {
		total.den = intProduct(total.den, intOf(rows))
	}
	return total
}
