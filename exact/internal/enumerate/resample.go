package enumerate

import (
	"math/big"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
	"github.com/fitcheck/fitcheck/exact/internal/study"
)

// weight632 is the weight of Err1 in the .632 estimators.
var weight632 = big.NewRat(632, 1000)

// resample returns a bootstrap's estimate, unless refusals leave it undefined.
func (e *Evaluator) resample(kind study.Kind) Value {
	b, n, training := e.bootstrap, arith.Int(e.N), e.SampleLoss(e.whole, e.counts)
	if kind == study.OptimismBootstrap {
		entry := e.Space.Rank(e.counts, e.N)
		ways := b.accepted(entry, 0) // the sample itself is one
		total := training.Times(ways).Minus(b.at(entry, b.own))
		for k := range e.Rows() {
			total.AddProduct(b.at(entry, k), arith.Int(e.counts[k]))
		}
		return decided(total, ways.Times(n))
	}
	err1, den := e.err1()
	switch {
	case den == arith.Zero:
		return Value{}
	case kind == study.LOOBootstrap:
		return decided(err1, den)
	}
	// The three rates are over n²·den.
	err, pairs := arith.Product(training, n, den), n.Squared()
	gamma := err
	if kind == study.Point632Plus {
		gamma = e.toUnit(e.PairLoss(e.whole, e.counts), e.whole).Times(den)
	}
	num, below := study.Blend(weight632, err, err1.Times(pairs), gamma)
	den = arith.Product(pairs, den, below)
	if kind == study.Point632Plus {
		num, den, _ = arith.Cancel(num, den)
	}
	return decided(num, den)
}

// err1 returns the mean, over the rows that some accepted resample lacks, of their mean loss on those resamples.
// The denominator is 0 if there is no such row.
func (e *Evaluator) err1() (num, den arith.Integer) {
	b, rows := e.bootstrap, 0
	for k, count := range e.counts {
		if count == 0 {
			continue
		}
		entry := e.Space.Ways[e.Space.K][e.N] + e.Space.RankWith(e.counts, e.N, k, -1)
		ways, times := b.accepted(entry, 1), arith.Int(count)
		if ways == arith.Zero {
			continue
		}
		if rows == 0 {
			den = ways
		} else if den.Cmp(ways) != 0 {
			times, num, den = times.Times(den), num.Times(ways), den.Times(ways)
		}
		if k < e.Rows() { // in a cell, the draws that fall elsewhere have no loss
			num.AddProduct(times, b.at(entry, k))
		}
		rows += count
	}
	return num, den.Times(arith.Int(rows))
}
