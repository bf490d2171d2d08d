package enumerate

import (
	"cmp"
	"context"
	"errors"
	"math/big"
	"slices"
	"sync"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// This file is the method "multisets" at its quickest, for a tuned loss and no estimators. The rows
// are split in two. A cursor steps through the counts of the outer rows, and each step heads a block: every way to
// share the remaining draws among the inner rows, read from a table. Within a block all arithmetic is on machine words.
// A sample that does not fit them goes to the totals as in any other study.

// A blockTable lists the multisets of one size from the inner rows.
type blockTable struct {
	counts  []int    // a count for each inner row, one multiset after another
	weights []uint64 // limbs for each multiset
	limbs   int
}

func (t *blockTable) weight(i int) []uint64 { return t.weights[i*t.limbs:][:t.limbs] }

const (
	maxBlockWords = 1 << 22 // in all the tables
	leastShare    = 32      // the tables hold at most one multiset in so many
)

// innerRows returns how many rows to tabulate, or 0 if tables would not pay.
func innerRows(s *study.Study) (inner int) {
	if len(s.Estimators) > 0 || s.Joint || s.Loss.Tuning == study.Plain || s.Unseen != nil {
		return 0
	}
	if s.Loss.Tuning == study.Squared && s.Learner.Fast == nil { // slow fits must not be done twice; see runBlocks
		return 0
	}
	if s.Loss.Tuning == study.ZeroOne && !scoresFit(s) {
		return 0
	}
	for rows := 1; rows < s.Rows(); rows++ {
		entries := space.Multisets(rows+1, s.N)
		if entries*(float64(rows)+s.WeightLimbs()) > maxBlockWords || rows > 1 && entries*leastShare > space.Multisets(s.Rows(), s.N) {
			break
		}
		inner = rows
	}
	return inner
}

// newBlockTable lists multisets with the same inputs together, as a linear fit then keeps its denominator for longer.
func newBlockTable(s *study.Study, samples *space.Space, n int) *blockTable {
	inner, first := samples.K, s.Rows()-samples.K
	size, limbs := samples.Size(n), arith.LimbsFor(arith.Pow(arith.Sum(s.Weights[first:]), n).BitLen())
	counts, weights, order := make([]int, 0, size*inner), make([]uint64, size*limbs), make([]uint64, size)
	inputs, weigher := make([]int, len(s.Inputs)-s.Input[first]), space.Weigher{Weights: s.Weights[first:]}
	for c := range samples.All(n) {
		counts = append(counts, c.Counts...)
		clear(inputs)
		for k, count := range c.Counts {
			inputs[s.Input[first+k]-s.Input[first]] += count
		}
		arith.PutLimbs(weights[c.Rank*limbs:][:limbs], weigher.Weight(c))
		order[c.Rank] = uint64(samples.Of(len(inputs)).Rank(inputs, n))<<32 | uint64(c.Rank)
	}
	if s.Loss.Tuning == study.ZeroOne {
		return &blockTable{counts, weights, limbs}
	}
	slices.Sort(order)
	t := &blockTable{make([]int, 0, len(counts)), make([]uint64, 0, len(weights)), limbs}
	for _, key := range order {
		rank := int(uint32(key))
		t.counts = append(t.counts, counts[rank*inner:][:inner]...)
		t.weights = append(t.weights, weights[rank*limbs:][:limbs]...)
	}
	return t
}

// errManyDenominators stops a run whose exact figures would be too long.
var errManyDenominators = errors.New("too many denominators")

// runBlocks tries for exact figures. If the fits have too many denominators, it starts again with their predictions
// rounded to a single one, and gives bounds.
func runBlocks(ctx context.Context, s *study.Study, inner int) (*study.Moments, error) {
	samples := space.New(false, s.Rows(), s.N)
	tables := make([]func() *blockTable, s.N+1)
	for n := range tables {
		tables[n] = sync.OnceValue(func() *blockTable { return newBlockTable(s, samples.Of(inner), n) })
	}
	heads := samples.Of(s.Rows() - inner + 1) // the last count is the block's size
	m, err := sumBlocks(ctx, s, heads, tables, nil)
	if errors.Is(err, errManyDenominators) {
		s.Pool.Meter.Restart()
		return sumBlocks(ctx, s, heads, tables, roundingGrid(s))
	}
	return m, err
}

func sumBlocks(ctx context.Context, s *study.Study, heads *space.Space, tables []func() *blockTable, grid *big.Int) (*study.Moments, error) {
	outer := heads.K - 1
	newWorker := func() blockWorker {
		b := &block{Totals: NewTotals(s), stop: ctx.Done(), fitter: s.NewFitter(true), counts: make([]int, s.Rows())}
		b.inner, b.weigher.Weights = b.counts[outer:], append(slices.Clone(s.Weights[:outer]), one)
		if s.Loss.Tuning == study.Squared {
			return newValueBlocks(b, grid)
		}
		return newClassBlocks(b)
	}
	workers, err := space.Walk(ctx, s.Pool, heads, s.N, newWorker, func(w blockWorker, c *space.Cursor) error {
		w.start(c, tables[c.Counts[outer]]())
		return w.run()
	})
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	t := workers[0].finish()
	for _, w := range workers[1:] {
		t.Merge(w.finish(), one)
	}
	if grid != nil {
		return t.Moments(arith.Frac(one, grid))
	}
	if t.sums.Overflowed() {
		return nil, errManyDenominators
	}
	return t.Moments(nil)
}

// A blockWorker sums one block after another.
type blockWorker interface {
	start(head *space.Cursor, table *blockTable)
	run() error
	finish() *Totals
}

// A block is the part of a blockWorker that does not depend on the loss.
type block struct {
	*Totals
	table         *blockTable
	size          int
	stop          <-chan struct{}
	fitter        *study.Fitter
	weigher       space.Weigher
	counts, inner []int    // inner is the end of counts
	outer         []uint64 // the weight of the head
	t, u          big.Int
}

func (b *block) start(head *space.Cursor, table *blockTable) {
	copy(b.counts, head.Counts)
	weight := b.weigher.Weight(head)
	limbs := arith.LimbsFor(weight.BitLen())
	b.outer, b.table, b.size = slices.Grow(b.outer[:0], limbs)[:limbs], table, len(table.counts)/len(b.inner)
	arith.PutLimbs(b.outer, weight)
	b.Pool.Meter.Add(b.size - 1) // the walk counts the head
}

// fitRows is for a sample that the integer form declines. It adds a refusal, and leaves any other fit to the caller.
func (b *block) fitRows(i int) (accepted bool, err error) {
	select {
	case <-b.stop:
		return false, context.Canceled
	default:
	}
	accepted, err = b.fitter.FitRows(b.counts, nil)
	if !accepted && err == nil {
		b.addLong(i, nil)
	}
	return accepted, err
}

// addLong adds sample i of the block without machine words.
func (b *block) addLong(i int, p *study.Predictions) {
	b.Add(b.counts, b.t.Mul(arith.SetLimbs(&b.t, b.table.weight(i)), arith.SetLimbs(&b.u, b.outer)), p)
}
