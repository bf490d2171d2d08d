package enumerate

import (
	"math/big"
	"math/bits"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// valueBlocks sums a regressor. Its sums have the columns of the totals and one more, which counts the weight, so that
// predictions can be stored plus 2⁶³.
type valueBlocks struct {
	*block
	entries []valueRow

	buckets map[int64]*arith.WordSums // by denominator
	den     int64                     // of the latest fit
	bucket  *arith.WordSums           // buckets[den]

	// While the denominator seldom changes, samples add up in streak without the outer weight, which multiplies the total.
	streak         arith.WordSums
	fits, switches int

	// A fit is summed in words if its numbers are within these.
	mostDen, mostValue uint64
	wordScale          int64
	grid               *big.Int // if set, predictions are rounded to multiples of 1/grid

	low, high    []uint64 // the limbs of a sample's terms
	product, row []uint64
	rounded      []int64
}

type valueRow struct {
	input int
	label int64 // times the scale
}

// residualBits returns how long the two terms of a residual may be, if n times their difference must fit a word.
func residualBits(n int) int { return 62 - bits.Len(uint(n)) }

func labelBits(s *study.Scorer) (longest int) {
	for _, label := range s.Labels {
		longest = max(longest, label.BitLen())
	}
	return longest
}

// roundingGrid returns the finest grid on which predictions well outside the labels' range still fit words, but one that
// keeps at least 40 bits of the largest label.
func roundingGrid(s *study.Study) *big.Int {
	scorer := s.NewScorer()
	places := max(residualBits(s.N)-5, 39+scorer.Scale.BitLen()) - labelBits(scorer)
	return new(big.Int).Lsh(arith.Int(1), uint(max(places, 0)))
}

func newValueBlocks(b *block, grid *big.Int) *valueBlocks {
	columns, room := len(b.terms)+1, residualBits(b.N)
	w := &valueBlocks{
		block: b, buckets: map[int64]*arith.WordSums{}, streak: arith.WordSums{Columns: columns}, grid: grid, wordScale: b.Scale.Int64(),
		mostDen: 1<<max(room-labelBits(b.Scorer), 0) - 1, mostValue: 1<<max(room-b.Scale.BitLen(), 0) - 1,
		low: make([]uint64, columns), high: make([]uint64, columns), row: make([]uint64, columns),
		rounded: make([]int64, len(b.Inputs)),
	}
	for k, label := range b.Labels {
		w.entries = append(w.entries, valueRow{b.Input[k], label.Int64()})
	}
	w.low[columns-1] = 1
	return w
}

func (w *valueBlocks) run() error {
	limbs := len(w.outer) + w.table.limbs
	w.product = slices.Grow(w.product[:0], limbs)[:limbs]
	f, streaks := w.fitter, w.fits >= 4*w.switches
	for i := range w.size {
		copy(w.inner, w.table.counts[i*len(w.inner):])
		if f.Fast == nil || !f.Fast(w.counts, f.Predictions) {
			if accepted, err := w.fitRows(i); err != nil {
				return err
			} else if !accepted {
				continue
			}
		}
		if w.grid != nil {
			if err := w.round(); err != nil {
				return err
			}
		}
		sizes := w.setMoments()
		if uint64(f.Den-1) >= w.mostDen || sizes > w.mostValue {
			if err := f.Check(); err != nil {
				return err
			}
			f.Widen()
			w.addLong(i, f.Predictions)
			continue
		}
		w.high[0], w.low[0] = squaredResiduals(w.entries, w.counts, f.Values, f.Den, w.wordScale)
		w.fits++
		if f.Den != w.den {
			w.endStreak(streaks)
			w.use(f.Den)
		}
		target, weight := &w.streak, w.table.weight(i)
		if !streaks {
			target, weight = w.bucket, arith.MulLimbs(w.product, w.outer, weight)
		}
		target.Add(0, weight, w.low)
		if w.high[0]|sizes>>32 != 0 {
			target.Add(1, weight, w.high)
		}
	}
	w.endStreak(streaks)
	if w.grid == nil && (len(w.buckets) > w.sums.Capacity() || w.sums.Overflowed()) {
		return errManyDenominators
	}
	return nil
}

// use makes den the current denominator.
func (w *valueBlocks) use(den int64) {
	w.switches++
	w.den, w.bucket = den, w.buckets[den]
	if w.bucket == nil {
		w.bucket = &arith.WordSums{Columns: w.streak.Columns}
		w.buckets[den] = w.bucket
	}
}

func (w *valueBlocks) endStreak(streaks bool) {
	if streaks {
		w.streak.MoveTo(w.bucket, w.outer, w.row)
	}
}

// setMoments sets the terms for the predictions and their squares, and returns the bits set in any of their magnitudes.
func (w *valueBlocks) setMoments() (sizes uint64) {
	values := w.fitter.Values
	first, second, high := w.low[1:][:len(values)], w.low[1+len(values):][:len(values)], w.high[1+len(values):][:len(values)]
	for i, v := range values {
		size := arith.Magnitude(v)
		first[i] = uint64(v) + 1<<63
		high[i], second[i] = bits.Mul64(size, size)
		sizes |= size
	}
	return sizes
}

func squaredResiduals(rows []valueRow, counts []int, values []int64, den, scale int64) (hi, lo uint64) {
	counts = counts[:len(rows)]
	for k, row := range rows {
		residual := arith.Magnitude(row.label*den - scale*values[row.input])
		h, l := bits.Mul64(residual*uint64(counts[k]), residual)
		lo, l = bits.Add64(lo, l, 0)
		hi, _ = bits.Add64(hi, h, l)
	}
	return hi, lo
}

// round moves each prediction by less than 1/grid, to a multiple of it.
func (w *valueBlocks) round() error {
	p := w.fitter.Predictions
	if err := w.fitter.Check(); err != nil {
		return err
	}
	fits := p.Den != 0 && w.grid.IsInt64()
	for i := 0; fits && i < len(p.Values); i++ {
		w.rounded[i], fits = arith.CrossWords(p.Values[i], w.grid.Int64(), 0, 0, p.Den)
	}
	if fits {
		copy(p.Values, w.rounded)
		p.Den = w.grid.Int64()
		return nil
	}
	p.Widen()
	for _, v := range p.Big {
		v.QuoRem(w.t.Mul(v, w.grid), p.BigDen, &w.u)
	}
	p.BigDen.Set(w.grid)
	p.Narrow()
	return nil
}

func (w *valueBlocks) finish() *Totals {
	var offset big.Int
	for den, bucket := range w.buckets {
		totals := w.sums.Bucket(big.NewInt(den))
		bucket.AddTo(totals)
		offset.Lsh(bucket.Column(&offset, len(totals)), 63)
		for _, total := range totals[1:][:len(w.Inputs)] {
			total.Sub(total, &offset)
		}
	}
	return w.Totals
}
