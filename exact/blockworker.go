package exact

import (
	"math/big"
	"math/bits"
	"slices"
)

// A blockWorker tallies blocks. Its sums have the tally's columns, and for a regressor one more, which counts the
// weight, so that predictions can be stored plus 2⁶³.
type blockWorker struct {
	*tally
	fitter  *fitter
	counts  []int
	entries []blockRow

	buckets map[int64]*wordSums // by denominator
	den     int64               // of the latest fit
	bucket  *wordSums           // buckets[den]

	// While the denominator seldom changes, samples add up in run without the outer weight. It is applied to the total.
	run            wordSums
	fits, switches int

	// A regressor's fit is tallied in words if its numbers are within these.
	mostDen, mostValue uint64
	wordScale          int64
	grid               *big.Int // if set, predictions are rounded to multiples of 1/grid

	row, high, spare []uint64 // the low and high limbs of a sample's terms
	outer, product   []uint64
	rounded          []int64
	weight, inner    big.Int
}

type blockRow struct {
	input  int
	label  int64 // the class, or the label times the scale
	weight uint64
}

func (e *engine) newBlockWorker(rounding bool) *blockWorker {
	w := &blockWorker{
		tally: newTally(e.Study), fitter: e.fitter(true), counts: make([]int, len(e.rows)),
		buckets: map[int64]*wordSums{},
	}
	labelBits := 0
	for k, weight := range e.weights {
		row := blockRow{e.input[k], int64(e.class[k]), weight.Uint64()}
		if w.squared {
			row.label, labelBits = w.labels[k].Int64(), max(labelBits, w.labels[k].BitLen())
		}
		w.entries = append(w.entries, row)
	}
	w.run.columns = len(w.terms)
	if w.squared { // n times a residual must fit a word
		room := 62 - bits.Len(uint(e.N))
		w.mostDen, w.mostValue = 1<<max(room-labelBits, 0)-1, 1<<max(room-w.scale.BitLen(), 0)-1
		w.wordScale = w.scale.Int64()
		w.run.columns++
	} else {
		w.use(1)
	}
	if rounding { // leave room for predictions well outside the labels, and keep at least 40 bits
		places := max(57-bits.Len(uint(e.N)), 39+w.scale.BitLen()) - labelBits
		w.grid = new(big.Int).Lsh(intOf(1), uint(max(places, 0)))
	}
	w.row, w.high, w.spare = make([]uint64, w.run.columns), make([]uint64, w.run.columns), make([]uint64, w.run.columns)
	w.rounded = make([]int64, len(e.inputs))
	return w
}

// block tallies every multiset in a table, as the inner counts of a sample whose outer counts have the given weight.
func (w *blockWorker) block(outer *big.Int, inner []int, table *blockTable) error {
	w.outer = slices.Grow(w.outer[:0], limbsFor(outer.BitLen()))[:limbsFor(outer.BitLen())]
	w.product = slices.Grow(w.product[:0], len(w.outer)+table.limbs)[:len(w.outer)+table.limbs]
	putLimbs(w.outer, outer)
	f, deferred := w.fitter, w.fits >= 4*w.switches
	for counts, weights := table.counts, table.weights; len(counts) > 0; {
		for k, count := range counts[:len(inner)] {
			inner[k] = int(count)
		}
		weight := weights[:table.limbs]
		counts, weights = counts[len(inner):], weights[table.limbs:]
		if f.fast == nil || !f.fast(w.counts, f.Predictions) {
			if accepted, err := f.fitRows(w.counts, nil); err != nil {
				return err
			} else if !accepted {
				w.add(w.counts, w.weight.Mul(outer, setLimbs(&w.inner, weight)), nil)
				continue
			}
		}
		if !w.squared {
			w.scoreClasses()
			w.run.add(0, weight, w.row)
			continue
		}
		if w.grid != nil {
			if err := w.round(); err != nil {
				return err
			}
		}
		fits, wide := w.scoreValues()
		if !fits {
			if err := f.checkDen(); err != nil {
				return err
			}
			w.add(w.counts, w.weight.Mul(outer, setLimbs(&w.inner, weight)), f.Predictions)
			continue
		}
		if w.fits++; f.Den != w.den {
			w.switches++
			w.endRun(deferred)
			w.use(f.Den)
		}
		target := &w.run
		if !deferred {
			mulLimbs(w.product, w.outer, weight)
			for target, weight = w.bucket, w.product; weight[len(weight)-1] == 0; {
				weight = weight[:len(weight)-1]
			}
		}
		if target.add(0, weight, w.row); wide {
			target.add(1, weight, w.high)
		}
	}
	w.endRun(deferred)
	if w.squared && w.grid == nil && (len(w.buckets) > w.sums.capacity() || w.sums.overflowed()) {
		return errManyDenominators
	}
	return nil
}

// use makes den the current denominator.
func (w *blockWorker) use(den int64) {
	if w.den, w.bucket = den, w.buckets[den]; w.bucket == nil {
		w.bucket = &wordSums{columns: w.run.columns}
		w.buckets[den] = w.bucket
	}
}

func (w *blockWorker) endRun(deferred bool) {
	if deferred && w.bucket != nil {
		w.run.moveTo(w.bucket, w.outer, w.spare)
	}
}

// scoreClasses sets row from a classifier's fit.
func (w *blockWorker) scoreClasses() {
	var errors, risk uint64
	values, entries := w.fitter.Values, w.entries[:len(w.counts)]
	for k, count := range w.counts {
		e := &entries[k]
		_, wrong := bits.Sub64(0, uint64(values[e.input]^e.label), 0)
		errors += uint64(count) & -wrong
		risk += e.weight & -wrong
	}
	w.row[0], w.row[1] = errors, risk
}

// scoreValues sets row and high from a regressor's fit. It reports whether the fit's numbers are small enough for that,
// and whether high is needed.
func (w *blockWorker) scoreValues() (fits, wide bool) {
	values, den := w.fitter.Values, w.fitter.Den
	first, second, high := w.row[1:][:len(values)], w.row[1+len(values):][:len(values)], w.high[1+len(values):][:len(values)]
	sizes := uint64(0)
	for i, v := range values {
		size := magnitude(v)
		first[i] = uint64(v) + 1<<63
		high[i], second[i] = bits.Mul64(size, size)
		sizes |= size
	}
	var hi, lo uint64
	entries, scale := w.entries[:len(w.counts)], w.wordScale
	for k, count := range w.counts {
		e := &entries[k]
		residual := magnitude(e.label*den - scale*values[e.input])
		h, l := bits.Mul64(residual*uint64(count), residual)
		lo, l = bits.Add64(lo, l, 0)
		hi, _ = bits.Add64(hi, h, l)
	}
	w.row[0], w.high[0], w.row[len(w.row)-1] = lo, hi, 1
	return uint64(den-1) < w.mostDen && sizes <= w.mostValue, hi|sizes>>32 != 0
}

// round moves each prediction by less than 1/grid, to a multiple of it.
func (w *blockWorker) round() error {
	p := w.fitter.Predictions
	if err := w.fitter.checkDen(); err != nil {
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

// finish moves the buckets to the tally.
func (w *blockWorker) finish() {
	var term, offset big.Int
	for den, bucket := range w.buckets {
		totals := w.sums.bucket(big.NewInt(den))
		for j, total := range totals {
			total.Add(total, bucket.column(&term, j))
		}
		if w.squared {
			offset.Lsh(bucket.column(&term, len(totals)), 63)
			for _, total := range totals[1:][:len(w.inputs)] {
				total.Sub(total, &offset)
			}
		}
	}
}
