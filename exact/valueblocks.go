package exact

import (
	"math/big"
	"math/bits"
	"slices"
)

// valueBlocks tallies a regressor. Its sums have the tally's columns and one more, which counts the weight, so that
// predictions can be stored plus 2⁶³.
type valueBlocks struct {
	*block
	entries []valueRow

	buckets map[int64]*wordSums // by denominator
	den     int64               // of the latest fit
	bucket  *wordSums           // buckets[den]

	// While the denominator seldom changes, samples add up in streak without the outer weight, which multiplies the total.
	streak         wordSums
	fits, switches int

	// A fit is tallied in words if its numbers are within these.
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

func (s *scorer) labelBits() (longest int) {
	for _, label := range s.labels {
		longest = max(longest, label.BitLen())
	}
	return longest
}

// roundingGrid returns the finest grid on which predictions well outside the labels' range still fit words, but one that
// keeps at least 40 bits of the largest label.
func (e *engine) roundingGrid() *big.Int {
	s := newScorer(e.Study)
	places := max(residualBits(e.N)-5, 39+s.scale.BitLen()) - s.labelBits()
	return new(big.Int).Lsh(intOf(1), uint(max(places, 0)))
}

func newValueBlocks(b *block, grid *big.Int) *valueBlocks {
	columns, room := len(b.terms)+1, residualBits(b.study.N)
	w := &valueBlocks{
		block: b, buckets: map[int64]*wordSums{}, streak: wordSums{columns: columns}, grid: grid, wordScale: b.scale.Int64(),
		mostDen: 1<<max(room-b.labelBits(), 0) - 1, mostValue: 1<<max(room-b.scale.BitLen(), 0) - 1,
		low: make([]uint64, columns), high: make([]uint64, columns), row: make([]uint64, columns),
		rounded: make([]int64, len(b.inputs)),
	}
	for k, label := range b.labels {
		w.entries = append(w.entries, valueRow{b.input[k], label.Int64()})
	}
	w.low[columns-1] = 1
	return w
}

func (w *valueBlocks) run() error {
	limbs := len(w.outer) + w.table.limbs
	w.product = slices.Grow(w.product[:0], limbs)[:limbs]
	f, streaks := w.fitter, w.fits >= 4*w.switches
	for i := range len(w.table.counts) / len(w.inner) {
		copy(w.inner, w.table.counts[i*len(w.inner):])
		if f.fast == nil || !f.fast(w.counts, f.Predictions) {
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
			if err := f.check(); err != nil {
				return err
			}
			w.addLong(i, f.Predictions)
			continue
		}
		w.high[0], w.low[0] = squaredResiduals(w.entries, w.counts, f.Values, f.Den, w.wordScale)
		if w.fits++; f.Den != w.den {
			w.endStreak(streaks)
			w.use(f.Den)
		}
		target, weight := &w.streak, w.table.weight(i)
		if !streaks {
			target, weight = w.bucket, mulLimbs(w.product, w.outer, weight)
		}
		if target.add(0, weight, w.low); w.high[0]|sizes>>32 != 0 {
			target.add(1, weight, w.high)
		}
	}
	w.endStreak(streaks)
	if w.grid == nil && (len(w.buckets) > w.sums.capacity || w.sums.overflowed()) {
		return errManyDenominators
	}
	return nil
}

// use makes den the current denominator.
func (w *valueBlocks) use(den int64) {
	w.switches++
	if w.den, w.bucket = den, w.buckets[den]; w.bucket == nil {
		w.bucket = &wordSums{columns: w.streak.columns}
		w.buckets[den] = w.bucket
	}
}

func (w *valueBlocks) endStreak(streaks bool) {
	if streaks {
		w.streak.moveTo(w.bucket, w.outer, w.row)
	}
}

// setMoments sets the terms for the predictions and their squares, and returns the bits set in any of their magnitudes.
func (w *valueBlocks) setMoments() (sizes uint64) {
	values := w.fitter.Values
	first, second, high := w.low[1:][:len(values)], w.low[1+len(values):][:len(values)], w.high[1+len(values):][:len(values)]
	for i, v := range values {
		size := magnitude(v)
		first[i] = uint64(v) + 1<<63
		high[i], second[i] = bits.Mul64(size, size)
		sizes |= size
	}
	return sizes
}

func squaredResiduals(rows []valueRow, counts []int, values []int64, den, scale int64) (hi, lo uint64) {
	counts = counts[:len(rows)]
	for k, row := range rows {
		residual := magnitude(row.label*den - scale*values[row.input])
		h, l := bits.Mul64(residual*uint64(counts[k]), residual)
		lo, l = bits.Add64(lo, l, 0)
		hi, _ = bits.Add64(hi, h, l)
	}
	return hi, lo
}

// round moves each prediction by less than 1/grid, to a multiple of it.
func (w *valueBlocks) round() error {
	p := w.fitter.Predictions
	if err := w.fitter.check(); err != nil {
		return err
	}
	fits := p.Den != 0 && w.grid.IsInt64()
	for i := 0; fits && i < len(p.Values); i++ {
		w.rounded[i], fits = crossWords(p.Values[i], w.grid.Int64(), 0, 0, p.Den)
	}
	if fits {
		copy(p.Values, w.rounded)
		p.Den = w.grid.Int64()
		return nil
	}
	p.widen()
	for _, v := range p.Big {
		v.QuoRem(w.a.Mul(v, w.grid), p.BigDen, &w.b)
	}
	p.BigDen.Set(w.grid)
	p.narrow()
	return nil
}

func (w *valueBlocks) finish() *tally {
	var offset big.Int
	for den, bucket := range w.buckets {
		totals := w.sums.bucket(big.NewInt(den))
		bucket.addTo(totals)
		offset.Lsh(bucket.column(&offset, len(totals)), 63)
		for _, total := range totals[1:][:len(w.inputs)] {
			total.Sub(total, &offset)
		}
	}
	return w.tally
}
