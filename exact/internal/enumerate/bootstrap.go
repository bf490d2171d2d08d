package enumerate

import (
	"context"
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// The ideal bootstraps are polynomials in the sample's counts c. A resample of n draws with counts b comes about in
// multinomial(b)·Π c^b ways, so the loss of its fit on row k, summed over all resamples, is
//
//	P_k(c) = Σ_b multinomial(b)·loss_k(b)·Π c^b.
//
// The resamples that lack one copy of row k are those of the sample without it, so Err1 needs the same polynomials at
// the multisets of n − 1. They are evaluated at every multiset of up to n at once, in place and one variable at a time:
// first from powers to falling powers, and then from falling powers to values. Neither step looks past n draws.
//
// A resample that the learner refuses is left out, and the others share its probability.

// A bootstrap holds an entry for each multiset of up to n draws, by the rank of (the draws short of n, the counts).
// Its columns are P_k for each row k, and the like sums of a resample's loss on itself and of 1.
type bootstrap struct {
	space          *space.Space
	columns, limbs int
	words          []uint64
}

func (b *bootstrap) at(entry, column int) []uint64 {
	return b.words[(entry*b.columns+column)*b.limbs:][:b.limbs]
}

func (f *Fits) newBootstrap(ctx context.Context) (*bootstrap, error) {
	s, pool := f.study, f.Pool()
	lossBits, err := f.longestLoss(ctx)
	if err != nil {
		return nil, err
	}
	b := &bootstrap{
		space: space.New(false, s.Counts()+1, s.N), columns: s.Rows() + 2,
		limbs: arith.LimbsFor(lossBits + arith.Pow(arith.Int(s.N), s.N+1).BitLen()), // nⁿ resamples of n rows
	}
	b.words = make([]uint64, b.space.Size(s.N)*b.columns*b.limbs)
	if err := f.setCoefficients(ctx, b); err != nil {
		return nil, err
	}
	for _, change := range []func([][]uint64){toFallingPowers, toValues} {
		for k := range s.Counts() {
			if err := b.along(ctx, pool, k, s.N, change); err != nil {
				return nil, err
			}
		}
	}
	return b, nil
}

// longestLoss returns the length in bits of the greatest loss of a fit on n rows.
func (f *Fits) longestLoss(ctx context.Context) (int, error) {
	if f.study.Loss.Tuning == study.ZeroOne {
		return 1, nil
	}
	var greatest big.Int
	e := f.NewEvaluator()
	for rank := 0; rank < f.Space.Size(f.study.N) && ctx.Err() == nil; rank++ {
		for _, loss := range e.LossesAt(f.study.N, rank) {
			greatest.Or(&greatest, loss)
		}
	}
	return greatest.BitLen(), ctx.Err()
}

func (f *Fits) setCoefficients(ctx context.Context, b *bootstrap) error {
	type worker struct {
		*Evaluator
		coefficient space.Weigher
	}
	pool := f.Pool()
	if f.Space.Ordered {
		pool.Workers = 1 // many sequences add to one entry
	}
	newWorker := func() *worker { return &worker{Evaluator: f.NewEvaluator()} }
	_, err := space.Walk(ctx, pool, f.Space, f.study.N, newWorker, func(w *worker, c *space.Cursor) error {
		ways, entry := w.coefficient.Weight(c), f.Space.Rank(c.Counts, f.study.N)
		add := func(column int, loss *big.Int) {
			if limbs := b.at(entry, column); loss.Sign() > 0 {
				arith.PutLimbs(limbs, w.t.Add(w.t.Mul(ways, loss), arith.SetLimbs(&w.u, limbs)))
			}
		}
		whole, err := w.Load(c.Counts, c.Order)
		if whole != nil {
			for k, loss := range w.Losses() {
				add(k, loss)
			}
			add(b.columns-2, &w.SampleLoss)
			add(b.columns-1, one)
		}
		return err
	})
	return err
}

// along applies a change to every line of entries that differ only in the count of row k. Entries that also agree in the
// earlier counts, and in the sum of the later ones, are adjacent. No number outgrows its limbs, so such a run of entries
// is changed as one long number.
func (b *bootstrap) along(ctx context.Context, pool space.Pool, k, n int, change func(line [][]uint64)) error {
	type worker struct {
		counts []int
		line   [][]uint64
	}
	// A line is the draws that row k may take, the earlier counts, and the sum of any later ones.
	laterRows, width := b.space.K-2-k, b.columns*b.limbs
	lines := b.space.Of(k + 1 + min(laterRows, 1))
	newWorker := func() *worker { return &worker{counts: make([]int, k+2)} }
	_, err := space.Walk(ctx, pool, lines, n, newWorker, func(w *worker, c *space.Cursor) error {
		free, run := c.Counts[0], 1
		if free == 0 {
			return nil
		}
		if laterRows > 0 {
			run = b.space.Ways[laterRows][c.Counts[k+1]]
		}
		copy(w.counts, c.Counts)
		w.line = w.line[:0]
		for count := range free + 1 {
			w.counts[0], w.counts[k+1] = free-count, count
			w.line = append(w.line, b.words[b.space.Rank(w.counts, n)*width:][:run*width])
		}
		change(w.line)
		return nil
	})
	return err
}

// toFallingPowers takes a polynomial's coefficients of xⁱ to those of x·(x − 1)⋯(x − i + 1), by synthetic division.
func toFallingPowers(a [][]uint64) {
	for root := 1; root < len(a)-1; root++ {
		for i := len(a) - 2; i >= root; i-- {
			arith.MulAddLimbs(a[i], a[i+1], uint64(root), a[i])
		}
	}
}

// toValues takes those coefficients, which are divided differences, back to the values at 0, 1, 2 and so on.
func toValues(a [][]uint64) {
	for order := len(a) - 1; order > 0; order-- {
		for i := order; i < len(a); i++ {
			arith.MulAddLimbs(a[i], a[i], uint64(order), a[i-1])
		}
	}
}

// Weight632 is the weight of Err1 in the .632 estimators.
var Weight632 = big.NewRat(632, 1000)

// resample sets value for a bootstrap, unless refusals leave it undefined.
func (e *Evaluator) resample(kind study.Kind) {
	n, v := arith.Int(e.study.N), &e.value
	if kind == study.OptimismBootstrap {
		b, entry := e.bootstrap, e.Space.Rank(e.counts, e.study.N)
		ways := arith.SetLimbs(&v.Den, b.at(entry, b.columns-1)) // the sample itself is one
		total := v.First.Sub(e.t.Mul(&e.SampleLoss, ways), arith.SetLimbs(&e.u, b.at(entry, b.columns-2)))
		for k := range e.study.Rows() {
			total.Add(total, e.t.Mul(arith.SetLimbs(&e.u, b.at(entry, k)), e.spare.SetInt64(int64(e.counts[k]))))
		}
		v.set(total, e.t.Mul(ways, n))
		return
	}
	if !e.err1() || kind == study.LOOBootstrap {
		return
	}
	err := arith.Product(&e.SampleLoss, n, &v.Den) // the three rates are over n²·v.Den
	gamma := err
	if kind == study.Point632Plus {
		gamma = arith.Product(e.noInformation(), &v.Den)
	}
	num, den := study.Blend(Weight632, err, arith.Product(&v.First, n, n), gamma)
	den = arith.Product(den, n, n, &v.Den)
	if kind == study.Point632Plus {
		num, den, _ = arith.Cancel(num, den)
	}
	v.set(num, den)
}

// err1 sets value to the mean, over the rows that some accepted resample lacks, of their mean loss on those resamples.
// It reports whether there is such a row.
func (e *Evaluator) err1() bool {
	b, n, rows := e.bootstrap, e.study.N, 0
	num, den := e.value.First.SetInt64(0), &e.value.Den
	for k, count := range e.counts {
		if count == 0 {
			continue
		}
		e.counts[k]--
		entry := b.space.Ways[e.Space.K][n] + e.Space.Rank(e.counts, n-1)
		e.counts[k]++
		ways, loss := arith.SetLimbs(&e.u, b.at(entry, b.columns-1)), e.t.SetInt64(0)
		if ways.Sign() == 0 {
			continue
		}
		if k < e.study.Rows() {
			loss.Mul(arith.SetLimbs(&e.spare, b.at(entry, k)), arith.Int(count))
		}
		if rows == 0 {
			den.Set(ways)
		} else if den.Cmp(ways) != 0 {
			loss.Mul(loss, den)
			num.Mul(num, ways)
			den.Mul(den, ways)
		}
		num.Add(num, loss)
		rows += count
	}
	if rows > 0 {
		e.value.set(num, e.t.Mul(den, arith.Int(rows)))
	}
	return rows > 0
}

// noInformation returns the total loss over all pairs of a label and a prediction in the sample.
func (e *Evaluator) noInformation() *big.Int {
	total := new(big.Int)
	for row, labels := range e.counts {
		for at, predictions := range e.counts {
			if pairs := int64(labels) * int64(predictions); pairs > 0 {
				e.scorer.Score(&e.u, e.Whole, row, e.study.Input[at])
				total.Add(total, e.t.Mul(&e.u, e.spare.SetInt64(pairs)))
			}
		}
	}
	return e.toUnit(total, e.Whole)
}
