package enumerate

import (
	"cmp"
	"math/bits"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// A valueBlock sums a regressor. It adds each sample as two rows of words, the low and the high limbs of its terms.
type valueBlock struct {
	*block
	labels             []int64 // by row, times scale
	scale              int64
	mostDen, mostValue uint64 // a fit is summed in words if its numbers are within these

	low, high          []int64
	outerLimbs, weight []uint64
}

// wordBits returns how many bits a denominator and a numerator may have, if n times a residual must fit a word.
func wordBits(s *study.Scorer) (den, numerator int) {
	free := 62 - bits.Len(uint(s.N))
	return max(free-arith.Longest(s.Labels), 0), max(free-s.Scale.BitLen(), 0)
}

// roundingGrid returns the finest grid on which predictions well outside the labels' range still fit words. It returns
// 0 if that would keep fewer than 40 bits of the largest label.
func roundingGrid(s *study.Scorer) int64 {
	if den, numerator := wordBits(s); den > 5 && numerator > 44 {
		return 1 << (den - 5)
	}
	return 0
}

func newValueBlock(b *block) *valueBlock {
	den, numerator := wordBits(b.Scorer)
	columns, limbs := len(b.Powers()), arith.LimbsFor(b.Total.Pow(b.N).BitLen())
	return &valueBlock{
		b, arith.Map(b.Labels, arith.Integer.Word), b.Scale.Word(), 1<<den - 1, 1<<numerator - 1,
		make([]int64, columns), make([]int64, columns), make([]uint64, limbs), make([]uint64, limbs),
	}
}

func (w *valueBlock) add() error {
	arith.PutLimbs(w.outerLimbs, w.outer)
	for i := range w.table.size {
		var fit study.Fit
		var err error
		copy(w.inner, w.table.counts[i*len(w.inner):])
		switch {
		case w.tooLong():
			return errManyDenominators
		case w.fitter.Fast == nil || !w.fitter.Fast(w.counts, w.fitter.Predictions):
			fit, err = w.fitRows()
		case w.addWords(i, w.fitter.Predictions):
			continue
		default:
			fit, err = w.fitter.Answer()
		}
		if err != nil {
			return err
		}
		w.addLong(i, fit)
	}
	return nil
}

// addWords adds sample i, and reports whether its numbers were short enough for that.
func (w *valueBlock) addWords(i int, p *study.Predictions) bool {
	if w.rounding {
		round(p, w.grid)
	}
	sizes := w.setMoments(p.Values)
	if uint64(p.Den-1) >= w.mostDen || sizes > w.mostValue {
		return false
	}
	w.high[0], w.low[0] = signed(w.squaredResiduals(p.Values, p.Den))
	arith.MulLimbs(w.weight, w.outerLimbs, w.table.weight(i))
	w.sums.AddWords(p.Den, 0, w.weight, w.low)
	if w.high[0] != 0 || sizes>>31 != 0 {
		w.sums.AddWords(p.Den, 1, w.weight, w.high)
	}
	return true
}

// setMoments sets the terms for the predictions and their squares, and returns the bitwise or of their magnitudes.
func (w *valueBlock) setMoments(values []int64) (sizes uint64) {
	n := len(values)
	first, low, high := w.low[1:][:n], w.low[1+n:][:n], w.high[1+n:][:n]
	for i, v := range values {
		size := arith.Magnitude(v)
		first[i], sizes = v, sizes|size
		high[i], low[i] = signed(bits.Mul64(size, size))
	}
	return sizes
}

func (w *valueBlock) squaredResiduals(values []int64, den int64) (hi, lo uint64) {
	inputs, counts, scale := w.Input[:len(w.labels)], w.counts[:len(w.labels)], w.scale
	for k, label := range w.labels {
		residual := arith.Magnitude(label*den - scale*values[inputs[k]])
		h, l := bits.Mul64(residual*uint64(counts[k]), residual)
		lo, l = bits.Add64(lo, l, 0)
		hi, _ = bits.Add64(hi, h, l)
	}
	return hi, lo
}

// signed writes hi·2⁶⁴ + lo in the same form, but with signed words.
func signed(hi, lo uint64) (_, _ int64) { return int64(hi + lo>>63), int64(lo) }

// round moves each prediction by less than 1/grid, to a multiple of that. It leaves a fit that is too long for words.
func round(p *study.Predictions, grid int64) {
	for _, v := range p.Values {
		if hi, _ := bits.Mul64(arith.Magnitude(v), 2*uint64(grid)); int64(hi) >= p.Den {
			return
		}
	}
	for i, v := range p.Values {
		hi, lo := bits.Mul64(arith.Magnitude(v), uint64(grid))
		quotient, _ := bits.Div64(hi, lo, uint64(p.Den))
		p.Values[i] = int64(quotient) * int64(cmp.Compare(v, 0))
	}
	p.Den = grid
}
