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
func (s *Study) innerRows() (inner int) {
	k, limbs := s.Population.size(), s.weightLimbs()
	if s.Learner.Fast == nil || len(s.Estimators) > 0 || s.Joint {
		return 0
	}
	if p := s.Population; s.Learner.Loss == ZeroOne && !p.noSignal &&
		(!p.list().total.IsUint64() || len(p.Inputs())*len(p.classes) > maxBlockWords) { // see classCell
		return 0
	}
	for rows := 1; float64(rows) < k; rows++ {
		entries := multisetCount(float64(rows+1), s.N)
		if entries*(float64(rows)+limbs) > maxBlockWords || rows > 1 && entries*leastShare > multisetCount(k, s.N) {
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
	counts, weights, order := make([]int, 0, size*inner), make([]uint64, size*limbs), make([]uint64, size)
	inputs := make([]int, len(e.inputs)-e.input[first])
	for c, more := e.space.of(inner).cursor(n, 0, e.weights[first:]), true; more; more = c.next() {
		counts = append(counts, c.counts...)
		clear(inputs)
		for k, count := range c.counts {
			inputs[e.input[first+k]-e.input[first]] += count
		}
		putLimbs(weights[c.rank*limbs:][:limbs], c.weight)
		order[c.rank] = uint64(e.space.of(len(inputs)).rank(inputs, n))<<32 | uint64(c.rank)
	}
	if e.Learner.Loss == ZeroOne {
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
func (e *engine) runBlocks(ctx context.Context, inner int) (*Result, error) {
	tables := make([]func() *blockTable, e.N+1)
	for n := range tables {
		tables[n] = sync.OnceValue(func() *blockTable { return e.newBlockTable(inner, n) })
	}
	result, err := e.tallyBlocks(ctx, inner, tables, nil)
	if errors.Is(err, errManyDenominators) {
		e.progress.restart()
		return e.tallyBlocks(ctx, inner, tables, e.roundingGrid())
	}
	return result, err
}

func (e *engine) tallyBlocks(ctx context.Context, inner int, tables []func() *blockTable, grid *big.Int) (*Result, error) {
	outer := len(e.rows) - inner
	weights := append(slices.Clone(e.weights[:outer]), intOf(1)) // the last count is the block's size
	newWorker := func() blockWorker {
		b := &block{tally: newTally(e.Study), fitter: e.fitter(true), counts: make([]int, len(e.rows))}
		if b.inner = b.counts[outer:]; b.squared {
			return newValueBlocks(b, grid)
		}
		return newClassBlocks(b)
	}
	workers, err := visit(ctx, e.Study, pass{e.space.of(outer + 1), e.N, weights, e.progress}, newWorker,
		func(w blockWorker, c *cursor) (int64, error) {
			table := tables[c.counts[outer]]()
			w.start(c, table)
			return int64(len(table.counts)/inner) * e.steps.sample, w.run()
		})
	if err != nil {
		return nil, err
	}
	t := workers[0].finish()
	for _, w := range workers[1:] {
		t.merge(w.finish())
	}
	if grid != nil {
		return t.result(ratFrac(intOf(1), grid))
	}
	if t.sums.overflowed() {
		return nil, errManyDenominators
	}
	return t.result(nil)
}

// A blockWorker tallies one block after another.
type blockWorker interface {
	start(outer *cursor, table *blockTable)
	run() error
	finish() *tally
}

// A block is the part of a blockWorker that does not depend on the loss.
type block struct {
	*tally
	table         *blockTable
	fitter        *fitter
	counts, inner []int // inner is the end of counts
	outer         []uint64
	weight, spare big.Int
}

func (b *block) start(outer *cursor, table *blockTable) {
	copy(b.counts, outer.counts)
	limbs := limbsFor(outer.weight.BitLen())
	b.outer, b.table = slices.Grow(b.outer[:0], limbs)[:limbs], table
	putLimbs(b.outer, outer.weight)
}

// fitRows is for a sample that the integer form declines. It tallies a refusal, and leaves any other fit to the caller.
func (b *block) fitRows(i int) (accepted bool, err error) {
	if accepted, err = b.fitter.fitRows(b.counts, nil); !accepted && err == nil {
		b.addLong(i, nil)
	}
	return accepted, err
}

// addLong tallies sample i of the block without machine words.
func (b *block) addLong(i int, p *Predictions) {
	weight := setLimbs(&b.spare, b.table.weight(i))
	b.add(b.counts, b.weight.Mul(weight, setLimbs(&b.a, b.outer)), p)
}
