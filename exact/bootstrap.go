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
	multisets := e.space.multisets()
	if slices.ContainsFunc(e.Estimators, Estimator.needsGap) {
		e.gap = make([]quotient, multisets.size(e.N))
		err := e.evaluate(ctx, e.N, func(counts, rows []int, values []*big.Int) {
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
	err := e.evaluate(ctx, e.N-1, func(counts, _ []int, values []*big.Int) {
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

// A horner evaluates the polynomials at the multisets that hold exactly the rows of its support.
type horner struct {
	*engine
	scorer *scorer
	fit    *Predictions
	store  func(counts, rows []int, values []*big.Int)

	counts  []int // the point
	support []int
	rows    []int // whose P_k is wanted
	limbs   int   // in each value

	// levels[j] holds the coefficients that are left once j variables have their values. It is indexed by the rank of
	// (the sum of the exponents of those variables, the other exponents), and levels[0] is indexed as levels[1].
	levels [][]uint64
	zeros  []uint64
}

// evaluate calls store for each multiset of the given size. The values are P_k for each of rows, the like sum of the
// resample's total loss on itself, and the number of resamples accepted. The rows are those that the multiset holds if
// its size is n, and otherwise all. Calls are concurrent.
func (e *engine) evaluate(ctx context.Context, size int, store func(counts, rows []int, values []*big.Int)) error {
	newWorker := func() *horner {
		return &horner{
			engine: e, scorer: newScorer(e.Study), fit: newPredictions(len(e.inputs)), store: store,
			counts: make([]int, len(e.rows)), levels: make([][]uint64, len(e.rows)+1),
		}
	}
	study := e.computing()
	study.Workers = min(study.Workers, e.steps.hornersThatFit(e.unit.den.BitLen()))
	_, err := visit(ctx, study, pass{e.space.multisets(), size, nil, e.progress}, newWorker, func(h *horner, c *cursor) (int64, error) {
		h.support, h.rows = h.support[:0], h.rows[:0]
		for k, count := range c.counts {
			if count > 1 && len(h.support) > 0 {
				return 0, nil // each support is taken once, at the multiset that repeats only its first row
			}
			if count > 0 {
				h.support = append(h.support, k)
			}
			if count > 0 || size < e.N {
				h.rows = append(h.rows, k)
			}
		}
		if err := h.gather(ctx); err != nil {
			return 0, err
		}
		return 0, h.substitute(ctx, 1, size)
	})
	return err
}

// gather sets levels[0] from the fits on the samples within the support.
func (h *horner) gather(ctx context.Context) error {
	local, columns := h.space.of(len(h.support)), len(h.rows)+2
	coefficients, order := newMatrix(local.multisets().size(h.N), columns), make([]int, h.N)
	var loss, spare big.Int
	for c, more := local.cursor(h.N, 0, nil), true; more; more = c.next() {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i, k := range h.support {
			h.counts[k] = c.counts[i]
		}
		rank := h.space.rank(h.counts, h.N)
		if c.order != nil {
			for i, draw := range c.order {
				order[i] = h.support[draw]
			}
			rank = h.space.extend(0, order)
		}
		fit, row := h.fits[h.N].get(rank, h.fit), coefficients[local.rank(c.counts, h.N)]
		if fit == nil {
			continue
		}
		for i, k := range h.rows {
			h.scorer.addLoss(loss.SetInt64(0), c.weight, fit, k, k)
			row[i].Add(row[i], h.unit.convert(&loss, fit, &spare))
		}
		loss.Mul(h.scorer.sampleLoss(&spare, fit, h.counts), c.weight)
		row[columns-2].Add(row[columns-2], h.unit.convert(&loss, fit, &spare))
		row[columns-1].Add(row[columns-1], c.weight)
	}
	clear(h.counts)
	cells, longest := slices.Concat(coefficients...), 0
	for _, cell := range cells {
		longest = max(longest, cell.BitLen())
	}
	h.limbs = limbsFor(longest + intPower(intOf(h.N), h.N).BitLen()) // Σ_b Π c^b ≤ nⁿ
	for j := range len(h.support) + 1 {
		length := h.length(len(h.support)+1-max(j, 1), h.N)
		h.levels[j] = slices.Grow(h.levels[j][:0], length)[:length]
	}
	h.zeros = slices.Grow(h.zeros[:0], len(h.levels[0]))[:len(h.levels[0])]
	for i, cell := range cells {
		putLimbs(h.levels[0][i*h.limbs:][:h.limbs], cell)
	}
	return nil
}

// length returns the limbs in the coefficients of the monomials of one degree.
func (h *horner) length(variables, degree int) int {
	return h.space.ways[variables][degree] * (len(h.rows) + 2) * h.limbs
}

// substitute gives variable j, and the later ones, all positive values with the given sum.
// No value outgrows its limbs, so a run of coefficients is multiplied as one long number.
func (h *horner) substitute(ctx context.Context, j, sum int) error {
	later, k, least := len(h.support)-j, h.support[j-1], 1
	if later == 0 {
		least = sum
	}
	for h.counts[k] = least; h.counts[k] <= sum-later; h.counts[k]++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		in, out, c := h.levels[j-1], h.levels[j], uint64(h.counts[k])
		copy(out, in)
		for in, degree := in[len(out):], h.N-1; degree >= 0; degree-- {
			tail := out[len(out)-h.length(later+1, degree):]
			if j == 1 {
				mulAddLimbs(tail, tail, c, h.zeros)
			} else {
				mulAddLimbs(tail, tail, c, in)
				in = in[len(tail):]
			}
		}
		if later > 0 {
			if err := h.substitute(ctx, j+1, sum-h.counts[k]); err != nil {
				return err
			}
			continue
		}
		values := newInts(len(h.rows) + 2)
		for i, value := range values {
			setLimbs(value, out[i*h.limbs:][:h.limbs])
		}
		h.store(h.counts, h.rows, values)
		h.progress.add(h.steps.point)
	}
	h.counts[k] = 0
	return nil
}
