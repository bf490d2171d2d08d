package metric

import (
	"math"
	"math/big"
	"slices"
)

// maxClip is the widest accepted clipping of a probability. It is the epsilon
// of float32, just above the 1e-7 that libraries use at most otherwise.
const maxClip = 0x1p-23

// logLoss is the mean of −log q, for q the probability given to the row's label.
func logLoss(rows []row) []Value {
	rows = slices.DeleteFunc(rows, func(r row) bool { return r.weight == 0 })
	if slices.ContainsFunc(rows, func(r row) bool { return r.prediction == 1-r.y }) {
		return []Value{undefined}
	}
	values := []Value{meanLoss(rows, rowLoss).under("unclipped")}
	if slices.ContainsFunc(rows, func(r row) bool { return r.prediction < maxClip || r.prediction > 1-maxClip }) {
		// Clipping can only lower a loss that is very large, or raise one that is very small.
		low := meanLoss(rows, func(r row) float64 { return min(rowLoss(r), -math.Log(maxClip)) })
		high := meanLoss(rows, func(r row) float64 { return max(rowLoss(r), -math.Log1p(-maxClip)) })
		values = append(values, Value{"clipped at 1e-7 or less", low.Low, high.High})
	}
	if !slices.ContainsFunc(rows, func(r row) bool { return r.y != rows[0].y }) {
		values = append(values, undefined.under("undefined on one class"))
	}
	return conventions(values...)
}

// rowLoss returns −log q to within 2⁻⁵⁰ of itself. Log and Log1p err by less than a unit
// in the last place, and the two terms about a small q have one sign, so nothing cancels.
func rowLoss(r row) float64 {
	if r.y == 0 {
		return -math.Log1p(-r.prediction)
	}
	if r.prediction >= 0.5 {
		return -math.Log(r.prediction)
	}
	mantissa, exponent := math.Frexp(r.prediction) // on amd64, Log misreads a subnormal number
	return -math.Log(mantissa) - float64(exponent)*math.Ln2
}

// meanLoss brackets the mean of losses that are not negative and err as rowLoss does.
func meanLoss(rows []row, loss func(row) float64) Value {
	total := weightedSum(rows, func(r row) *big.Float { return number(loss(r)) })
	return between(mul(total, number(1-0x1p-49)), mul(total, number(1+0x1p-49)), totalWeight(rows))
}

// ece is the expected calibration error: Σ |Σ (y − prediction) in a bin| / n, over equal bins.
// A probability on an edge may go to either side, by one rule throughout.
func ece(rows []row, bins int) []Value {
	above, below, doubt := make([]big.Float, bins), make([]big.Float, bins), zero()
	for _, r := range rows {
		gap := mul(number(r.weight), residual(r))
		edge := int(math.Round(r.prediction * float64(bins)))
		offset := math.FMA(r.prediction, float64(bins), -float64(edge)) // rounded once, so its sign is right
		up, down := edge, edge-1
		switch {
		case offset > 0:
			down = up
		case offset < 0:
			up = down
		}
		for _, bin := range []*big.Float{&above[min(up, bins-1)], &below[max(down, 0)]} {
			bin.Add(bin, gap)
		}

		// Float code cannot hold an edge such as 3/10, and rounds it either way.
		sharp := offset == 0 && r.prediction == float64(edge)*(1/float64(bins))
		if 0 < edge && edge < bins && math.Abs(offset) <= float64(bins)*0x1p-50 && !sharp {
			doubt.Add(doubt, abs(gap))
		}
	}
	size := func(gap big.Float) *big.Float { return abs(&gap) }
	n, first, second := totalWeight(rows), sum(above, size), sum(below, size)
	values := []Value{
		ratio(first, n).under("an edge belongs to the bin above"),
		ratio(second, n).under("an edge belongs to the bin below"),
	}
	if doubt.Sign() > 0 {
		// Moving a row to the next bin changes each of two sums by at most its own term.
		doubt.Add(doubt, doubt)
		for _, total := range []*big.Float{first, second} {
			low := sub(total, doubt)
			if low.Sign() < 0 {
				low = zero()
			}
			values = append(values, between(low, add(total, doubt), n).under("the edges are rounded"))
		}
	}
	return conventions(values...)
}
