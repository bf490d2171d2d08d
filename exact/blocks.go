package exact

import (
	"context"
	"errors"
	"math/big"
	"slices"
	"sync"
)

// This file is the method "multisets" at its quickest, for a learner with an integer form and no estimators. The rows
// are split in two. A cursor steps through the counts of the outer rows, and each step heads a block: every way to
// share the remaining draws among the inner rows, read from a table. Within a block all arithmetic is on machine words.
// A sample that does not fit them goes to the tally as in any other study.

// A blockTable lists the multisets of one size from the inner rows.
type blockTable struct {
	counts  []int32  // a count for each inner row, one multiset after another
	weights []uint64 // limbs for each multiset
	limbs   int
}

const (
	maxBlockWords = 1 << 21 // in all the tables
	leastShare    = 32      // the tables hold at most one multiset in so many
)

// innerRows returns how many rows to tabulate, or 0 if tables would not pay.
func (s *Study) innerRows() (inner int) {
	k, limbs := s.Population.size(), s.weightLimbs()
	if s.Learner.Fast == nil || len(s.Estimators) > 0 || s.Joint || !s.Population.list().total.IsUint64() {
		return 0
	}
	for rows := 1; float64(rows) < k; rows++ {
		entries := multisetCount(float64(rows+1), s.N)
		if entries*(float64(rows)/2+limbs) > maxBlockWords || rows > 1 && entries*leastShare > multisetCount(k, s.N) {
			break
		}
		inner = rows
	}
	return inner
}

// newBlockTable lists multisets with the same inputs together, as a linear fit then keeps its denominator for longer.
func (e *engine) newBlockTable(inner, n int) *blockTable {
	first, total := len(e.rows)-inner, new(big.Int)
	for _, w := range e.weights[first:] {
		total.Add(total, w)
	}
	size, limbs := e.space.of(inner).size(n), limbsFor(intPower(total, n).BitLen())
	counts, weights, order := make([]int32, 0, size*inner), make([]uint64, size*limbs), make([]uint64, size)
	inputs := make([]int, len(e.inputs)-e.input[first])
	for c, more := e.space.of(inner).cursor(n, 0, e.weights[first:]), true; more; more = c.next() {
		clear(inputs)
		for k, count := range c.counts {
			counts = append(counts, int32(count))
			inputs[e.input[first+k]-e.input[first]] += count
		}
		putLimbs(weights[c.rank*limbs:][:limbs], c.weight)
		order[c.rank] = uint64(e.space.of(len(inputs)).rank(inputs, n))<<32 | uint64(c.rank)
	}
	if e.Learner.Loss == ZeroOne {
		return &blockTable{counts, weights, limbs}
	}
	slices.Sort(order)
	t := &blockTable{make([]int32, 0, len(counts)), make([]uint64, 0, len(weights)), limbs}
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
func (e *engine) runBlocks(ctx context.Context, inner int) (*Result, error) {
	tables := make([]func() *blockTable, e.N+1)
	for n := range tables {
		tables[n] = sync.OnceValue(func() *blockTable { return e.newBlockTable(inner, n) })
	}
	result, err := e.tallyBlocks(ctx, inner, tables, false)
	if errors.Is(err, errManyDenominators) {
		e.progress.restart()
		return e.tallyBlocks(ctx, inner, tables, true)
	}
	return result, err
}

func (e *engine) tallyBlocks(ctx context.Context, inner int, tables []func() *blockTable, rounding bool) (*Result, error) {
	outer := len(e.rows) - inner
	weights := append(slices.Clone(e.weights[:outer]), intOf(1)) // the last count is the block's size
	newWorker := func() *blockWorker { return e.newBlockWorker(rounding) }
	workers, err := visit(ctx, e.Study, pass{e.space.of(outer + 1), e.N, weights, e.progress}, newWorker,
		func(w *blockWorker, c *cursor) (int64, error) {
			table := tables[c.counts[outer]]()
			copy(w.counts, c.counts[:outer])
			return int64(len(table.counts)/inner) * e.steps.sample, w.block(c.weight, w.counts[outer:], table)
		})
	if err != nil {
		return nil, err
	}
	t := workers[0].tally
	for _, w := range workers {
		if w.finish(); w.tally != t {
			t.merge(w.tally)
		}
	}
	if t.sums.overflowed() && !rounding && t.squared {
		return nil, errManyDenominators
	}
	if rounding {
		return t.result(ratFrac(intOf(1), workers[0].grid))
	}
	return t.result(nil)
}
