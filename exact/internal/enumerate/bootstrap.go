package enumerate

import (
	"context"
	"slices"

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
// Its columns are P_k for each row k, and then, if they are needed, the like sums of a resample's loss on itself and
// of 1.
type bootstrap struct {
	space          *space.Space
	columns, limbs int
	words          []uint64
	own, ways      int              // those two columns, or 0
	all            [2]arith.Integer // the resamples of n and of n − 1 rows, as ways would hold if nothing is refused
}

func (b *bootstrap) limbsAt(entry, column int) []uint64 {
	return b.words[(entry*b.columns+column)*b.limbs:][:b.limbs]
}

func (b *bootstrap) at(entry, column int) arith.Integer {
	return arith.FromLimbs(b.limbsAt(entry, column))
}

// accepted returns the number of accepted resamples of an entry that is 0 or 1 draws short of n.
func (b *bootstrap) accepted(entry, short int) arith.Integer {
	if b.ways == 0 {
		return b.all[short]
	}
	return b.at(entry, b.ways)
}

func (f *Fits) newBootstrap(ctx context.Context) (*bootstrap, error) {
	n := arith.Int(f.N)
	b := &bootstrap{
		space: space.New(false, f.Counts()+1, f.N), columns: f.Rows(),
		all:   [2]arith.Integer{n.Pow(f.N), arith.Int(f.N - 1).Pow(f.N)},
		limbs: arith.LimbsFor(f.longestLoss(ctx) + n.Pow(f.N+1).BitLen()), // nⁿ resamples of n rows
	}
	if slices.ContainsFunc(f.Estimators, func(e study.Estimator) bool { return e.Kind == study.OptimismBootstrap }) {
		b.own = b.columns
		b.columns++
	}
	if f.refusals.Load() {
		b.ways = b.columns
		b.columns++
	}
	b.words = make([]uint64, b.space.Size(f.N)*b.columns*b.limbs)
	err := f.setCoefficients(ctx, b)
	for _, step := range []step{{2, toFallingPowers}, {1, toValues}} {
		for k := 0; err == nil && k < f.Counts() && step.degree <= f.N; k++ {
			err = b.along(ctx, f.Workers(), k, f.N, step)
		}
	}
	return b, err
}

// longestLoss returns the length in bits of the greatest loss of a fit on n rows, unless ctx ends first.
func (f *Fits) longestLoss(ctx context.Context) int {
	e, bits := f.NewEvaluator(), 1
	for rank := 0; f.Loss != study.ZeroOne && rank < f.Space.Size(f.N) && ctx.Err() == nil; rank++ {
		if fit := e.fitAt(f.N, rank); fit != nil {
			bits = max(bits, arith.Longest(e.Losses(fit)))
		}
	}
	return bits
}

func (f *Fits) setCoefficients(ctx context.Context, b *bootstrap) error {
	pool := f.Workers()
	if f.Space.Ordered {
		pool.Workers = 1 // many sequences add to one entry
	}
	_, err := space.Walk(ctx, pool, f.Space, f.N, f.NewEvaluator, func(e *Evaluator, c *space.Cursor) error {
		fit, err := e.Load(c.Counts, c.Order)
		if fit == nil {
			return err
		}
		ways, entry := c.Weight(nil), f.Space.Rank(c.Counts, f.N)
		add := func(column int, loss arith.Integer) {
			if loss != arith.Zero {
				total := b.at(entry, column)
				total.AddProduct(ways, loss)
				arith.PutLimbs(b.limbsAt(entry, column), total)
			}
		}
		for k, loss := range e.Losses(fit) {
			add(k, loss)
		}
		if b.own > 0 {
			add(b.own, f.SampleLoss(fit, c.Counts))
		}
		if b.ways > 0 {
			add(b.ways, arith.One)
		}
		return nil
	})
	return err
}

// A step changes the form of polynomials in one variable. It leaves those below some degree as they are.
type step struct {
	degree int
	change func(coefficients [][]uint64)
}

// along applies a step to every line of entries that differ only in the count of row k. Entries that also agree in the
// earlier counts, and in the sum of the later ones, are adjacent. No number outgrows its limbs, so such a run of
// entries is changed as one long number.
func (b *bootstrap) along(ctx context.Context, pool space.Pool, k, n int, step step) error {
	type worker struct {
		counts []int
		line   [][]uint64
	}
	// A line is the draws that row k may take, the earlier counts, and the sum of any later ones.
	laterRows, width := b.space.K-2-k, b.columns*b.limbs
	lines := b.space.Of(k + 1 + min(laterRows, 1))
	newWorker := func() *worker { return &worker{counts: make([]int, k+2)} }
	_, err := space.Walk(ctx, pool, lines, n-step.degree, newWorker, func(w *worker, c *space.Cursor) error {
		free, run := c.Counts[0]+step.degree, 1
		if laterRows > 0 {
			run = b.space.Ways[laterRows][c.Counts[k+1]]
		}
		copy(w.counts, c.Counts)
		w.line = w.line[:0]
		for count := range free + 1 {
			w.counts[0], w.counts[k+1] = free-count, count
			w.line = append(w.line, b.words[b.space.Rank(w.counts, n)*width:][:run*width])
		}
		step.change(w.line)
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
