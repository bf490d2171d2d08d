package enumerate

import (
	"cmp"
	"context"
	"errors"
	"math/big"
	"math/bits"
	"slices"
	"sync"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/space"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// This file is the method "multisets" at its quickest, for squared or zero-one loss and no estimators. It is 8 to 9
// times as fast as the general loop, measured on 8 rows at n = 24.
//
// The rows are split into outer and inner rows. A cursor steps through the counts of the outer rows. For each step
// there is a block of samples: every way to share the remaining draws among the inner rows, read from a table. Within
// a block all arithmetic is on machine words. A sample that does not fit them is added as in any other study.

// A blockTable lists the multisets of one size from the inner rows.
type blockTable struct {
	size, limbs int
	counts      []int    // a count for each inner row, one multiset after another
	weights     []uint64 // likewise, the limbs of each weight
}

func (t *blockTable) weight(i int) []uint64 { return t.weights[i*t.limbs:][:t.limbs] }

const (
	maxBlockWords = 1 << 22 // in all the tables
	leastShare    = 32      // the study has at least so many samples for each entry of the tables
)

// innerRows returns how many rows to tabulate, or 0 if tables would not pay.
func innerRows(s *study.Study) (inner int) {
	classifier := s.Loss == study.ZeroOne && s.Total.BitLen()+bits.Len(uint(s.N)) < 64 &&
		len(s.Inputs)*len(s.Classes) <= maxBlockWords
	regressor := s.Loss == study.Squared && s.Learner.Fast != nil
	if len(s.Estimators) > 0 || s.Joint || s.Unseen != nil || !classifier && !regressor {
		return 0
	}
	for rows := 1; rows < s.Rows(); rows++ {
		entries := space.Multisets(rows+1, s.N)
		words := entries * (float64(rows) + s.WeightLimbs())
		if words > maxBlockWords || rows > 1 && entries*leastShare > space.Multisets(s.Rows(), s.N) {
			break
		}
		inner = rows
	}
	return inner
}

// newBlockTable lists the multisets of n draws from the last rows. For a regressor it puts those with the same inputs
// together, so that a linear fit keeps its denominator for longer. That saves a fifth of the time on a line.
func newBlockTable(s *study.Study, samples *space.Space, n int) *blockTable {
	first := s.Rows() - samples.K
	t := &blockTable{size: samples.Size(n), limbs: arith.LimbsFor(arith.Sum(s.Weights[first:]).Pow(n).BitLen())}
	groups, weight := make([]blockTable, t.size), make([]uint64, t.limbs)
	for c := range samples.All(n) {
		group := &groups[0]
		if s.Loss == study.Squared {
			design := s.Design(c.Counts)[s.Input[first]:]
			group = &groups[samples.Of(len(design)).Rank(design, n)]
		}
		arith.PutLimbs(weight, c.Weight(s.Weights[first:]))
		group.counts, group.weights = append(group.counts, c.Counts...), append(group.weights, weight...)
	}
	for _, group := range groups {
		t.counts, t.weights = append(t.counts, group.counts...), append(t.weights, group.weights...)
	}
	return t
}

// errManyDenominators stops a run whose exact figures would be too long.
var errManyDenominators = errors.New("too many denominators")

// runBlocks gives exact figures, unless a regressor's fits have too many denominators. It then starts again, rounding
// the predictions to a grid, and gives bounds. For a quadratic on 8 inputs, that is 6 times as fast as leaving the
// rounding to [arith.Sums].
func runBlocks(ctx context.Context, s *study.Study, inner int, rounding bool) (*study.Moments, error) {
	samples, outer := space.New(false, s.Rows(), s.N), s.Rows()-inner
	tables := make([]func() *blockTable, s.N+1)
	for n := range tables {
		tables[n] = sync.OnceValue(func() *blockTable { return newBlockTable(s, samples.Of(inner), n) })
	}
	newBlock := func() *block {
		b := &block{Totals: NewTotals(s), stop: ctx.Done(), fitter: s.NewFitter(true), counts: make([]int, s.Rows())}
		b.inner, b.grid, b.rounding = b.counts[outer:], roundingGrid(b.Scorer), rounding
		if s.Loss == study.ZeroOne {
			b.add = newClassBlock(b).add
		} else {
			b.add = newValueBlock(b).add
		}
		return b
	}
	headWeights := append(slices.Clone(s.Weights[:outer]), arith.One)
	visit := func(b *block, head *space.Cursor) error { // its last count is the draws left for the inner rows
		copy(b.counts, head.Counts)
		b.table, b.outer = tables[head.Counts[outer]](), head.Weight(headWeights)
		s.Pool.Meter.Add(b.table.size - 1) // the walk counts the head
		return b.add()
	}
	switch all, err := space.Gather(ctx, s.Pool, samples.Of(outer+1), s.N, newBlock, visit); {
	case errors.Is(err, errManyDenominators) || err == nil && all.tooLong():
		s.Pool.Meter.Restart()
		return runBlocks(ctx, s, inner, true)
	case err != nil:
		return nil, cmp.Or(ctx.Err(), err)
	case rounding:
		return all.Moments(big.NewRat(1, all.grid))
	default:
		return all.Moments(nil)
	}
}

// A block is one worker's state. Its function add sums the samples of its present table.
type block struct {
	*Totals
	add    func() error
	stop   <-chan struct{}
	fitter *study.Fitter

	table         *blockTable
	outer         arith.Integer // the weight of the outer rows
	counts, inner []int         // inner is the end of counts

	grid     int64 // if rounding, predictions are multiples of 1/grid; 0 if no grid fits
	rounding bool
}

// tooLong reports whether the run should start again on the grid.
func (b *block) tooLong() bool { return b.grid != 0 && !b.rounding && b.sums.Overflowed() }

// Merge adds another worker's share.
func (b *block) Merge(other *block) { b.Totals.Merge(other.Totals, arith.One) }

// fitRows fits the present sample without the integer form.
func (b *block) fitRows() (study.Fit, error) {
	select {
	case <-b.stop:
		return nil, context.Canceled
	default:
		return b.fitter.FitRows(b.counts, nil)
	}
}

// addLong adds sample i without machine words.
func (b *block) addLong(i int, fit study.Fit) {
	b.Add(b.counts, arith.FromLimbs(b.table.weight(i)).Times(b.outer), fit)
}
