package metric

import (
	"cmp"
	"math/big"
	"slices"
)

// A step holds the weight of each class among the rows that share a score.
type step struct{ positive, negative *big.Float }

// steps groups the rows by score, highest first.
func steps(rows []row) (groups []step) {
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(b.prediction, a.prediction) })
	weight := zero()
	for i, r := range rows {
		if i == 0 || r.prediction != rows[i-1].prediction {
			groups = append(groups, step{zero(), zero()})
		}
		total := groups[len(groups)-1].negative
		if r.y == 1 {
			total = groups[len(groups)-1].positive
		}
		total.Add(total, weight.SetFloat64(r.weight))
	}
	return groups
}

// rocAUC is the probability that a positive row outscores a negative one, with a tie as half.
// It may be below 1/2: turning the scores round to suit the labels is no convention.
func rocAUC(rows []row) []Value {
	positives, negatives, wins, half := zero(), zero(), zero(), number(0.5)
	for _, g := range steps(rows) {
		wins.Add(wins, mul(g.negative, add(positives, mul(half, g.positive))))
		positives.Add(positives, g.positive)
		negatives.Add(negatives, g.negative)
	}
	return []Value{ratio(wins, mul(positives, negatives))}
}

// averagePrecision sums, over the distinct scores, the precision there times the gain in recall.
func averagePrecision(rows []row) []Value {
	var terms []fraction
	hits, misses := zero(), zero()
	for _, g := range steps(rows) {
		hits.Add(hits, g.positive)
		misses.Add(misses, g.negative)
		if g.positive.Sign() > 0 {
			terms = append(terms, fraction{mul(g.positive, hits), add(hits, misses)})
		}
	}
	if hits.Sign() == 0 || misses.Sign() == 0 {
		return []Value{undefined}
	}
	return []Value{sumOver(terms, hits)}
}
