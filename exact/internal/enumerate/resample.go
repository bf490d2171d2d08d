package enumerate

import (
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// weight632 is the weight of Err1 in the .632 estimators.
var weight632 = big.NewRat(632, 1000)

// resample sets value for a bootstrap, unless refusals leave it undefined.
func (e *Evaluator) resample(kind study.Kind) {
	n, v := &e.n, &e.value
	if kind == study.OptimismBootstrap {
		b, entry := e.bootstrap, e.Space.Rank(e.counts, e.study.N)
		ways := b.accepted(&v.Den, entry, 0) // the sample itself is one
		total := v.First.Sub(e.t.Mul(&e.SampleLoss, ways), arith.SetLimbs(&e.u, b.at(entry, b.own)))
		for k := range e.study.Rows() {
			total.Add(total, e.t.Mul(arith.SetLimbs(&e.u, b.at(entry, k)), e.spare.SetInt64(int64(e.counts[k]))))
		}
		v.set(total, e.t.Mul(ways, n))
		return
	}
	if !e.err1() || kind == study.LOOBootstrap {
		return
	}
	// The three rates are over n²·v.Den.
	err, err1, gamma, den := &e.rates[0], &e.rates[1], &e.rates[2], &e.rates[3]
	err.Mul(e.t.Mul(&e.SampleLoss, n), &v.Den)
	err1.Mul(e.t.Mul(&v.First, n), n)
	den.Mul(e.t.Mul(&v.Den, n), n)
	gamma.Set(err)
	if kind == study.Point632Plus {
		gamma.Mul(e.toUnit(e.scorer.PairLoss(&e.u, e.Whole, e.counts), e.Whole), &v.Den)
	}
	num, below := e.blender.Blend(weight632, err, err1, gamma)
	den = e.u.Mul(den, below)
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
		ways, loss := b.accepted(&e.u, entry, 1), e.t.SetInt64(0)
		if ways.Sign() == 0 {
			continue
		}
		if k < e.study.Rows() {
			loss.Mul(arith.SetLimbs(&e.spare, b.at(entry, k)), e.rates[0].SetInt64(int64(count)))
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
		e.value.set(num, e.t.Mul(den, e.u.SetInt64(int64(rows))))
	}
	return rows > 0
}
