// Package metric scores predictions against labels, and tells how much each row adds to a score's variance.
package metric

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/viterin/vek"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/estimators/internal/linalg"
)

// Metric compares labels with predictions.
type Metric struct {
	Classes     bool    // the labels are classes
	Scores      bool    // the labels are 0 and 1, and a prediction is the probability of 1
	Best, Worst float64 // the ends of its range

	// Spread is the least variance that intervals assume of a row's loss over the mean loss.
	// It is 0 for a rate, whose interval is binomial.
	Spread float64

	Loss  func(y, predicted float64) float64 // nil unless the metric is a mean over rows
	whole func(y, predicted, weights []float64) Value

	// NoInformation is the metric over all n² pairs of a label and a prediction.
	NoInformation func(y, predicted []float64) float64
}

// Value is a metric of some rows.
type Value struct {
	Mean       float64   // NaN if it is undefined
	Deviations []float64 // each row's influence: to first order, the error of Mean is their mean
	Rows       float64   // how many they count for, which is fewer if classes of different sizes weigh the same
}

// ByName holds the metrics.
var ByName = map[string]*Metric{
	"squared":  {Worst: math.Inf(1), Spread: 2, Loss: squared, NoInformation: squaredPairs},
	"mae":      {Worst: math.Inf(1), Spread: 0.5, Loss: absolute, NoInformation: absolutePairs},
	"zero-one": {Classes: true, Worst: 1, Loss: zeroOne, NoInformation: classPairs(zeroOne)},
	"brier":    {Classes: true, Scores: true, Worst: 1, Spread: 0.5, Loss: squared, NoInformation: squaredPairs},
	"log-loss": {
		Classes: true, Scores: true, Worst: math.Inf(1), Spread: 1, Loss: logLoss, NoInformation: classPairs(logLoss),
	},
	"r2": {Best: 1, Worst: math.Inf(-1), Spread: 2, whole: r2, NoInformation: func(y, predicted []float64) float64 {
		return 1 - squaredPairs(y, predicted)/stat.PopVariance(y, nil)
	}},
	"roc-auc":           {Classes: true, Scores: true, Best: 1, whole: auc, NoInformation: oneInClasses},
	"balanced-accuracy": {Classes: true, Best: 1, whole: balancedAccuracy, NoInformation: oneInClasses},
}

// Of returns the metric of weighted rows. Nil weights are all 1.
func (m *Metric) Of(y, predicted, weights []float64) Value {
	if m.Loss != nil {
		losses := m.Losses(y, slices.Clone(predicted))
		mean := Mean(losses)
		if weights != nil {
			mean = stat.Mean(losses, weights)
		}
		floats.AddConst(-mean, losses)
		return Value{mean, losses, float64(len(y))}
	}
	if weights == nil {
		weights = vek.Ones(len(y))
	}
	return m.whole(y, predicted, weights)
}

// Losses overwrites each prediction with its loss, and returns them.
func (m *Metric) Losses(y, predicted []float64) []float64 {
	for i, p := range predicted {
		predicted[i] = m.Loss(y[i], p)
	}
	return predicted
}

// Regret is how much worse v is than the best value, which turns any metric into a loss.
func (m *Metric) Regret(v float64) float64 { return (v - m.Best) * math.Copysign(1, m.Worst-m.Best) }

// Mean loses no digits to the number of values.
func Mean(values []float64) float64 { return floats.SumCompensated(values) / float64(len(values)) }

func squared(y, p float64) float64  { return (y - p) * (y - p) }
func absolute(y, p float64) float64 { return math.Abs(y - p) }

func zeroOne(y, p float64) float64 {
	if y != p {
		return 1
	}
	return 0
}

// logLoss takes no probability for less than 2⁻⁵², so a sure prediction that is wrong costs 36 and not infinity.
func logLoss(y, p float64) float64 { return -math.Log(max(linalg.Epsilon, y*p+(1-y)*(1-p))) }

func squaredPairs(y, predicted []float64) float64 {
	gaps := vek.SubNumber(slices.Concat(y, predicted), Mean(y))
	return floats.Dot(gaps, gaps) / float64(len(y))
}

// absolutePairs takes the distances within each set from those within both.
func absolutePairs(y, predicted []float64) float64 {
	within := func(values []float64) (sum float64) {
		for k, v := range slices.Sorted(slices.Values(values)) {
			sum += float64(2*k+1-len(values)) * (v - y[0])
		}
		return sum
	}
	return (within(slices.Concat(y, predicted)) - within(y) - within(predicted)) / float64(len(y)*len(y))
}

func classPairs(loss func(y, p float64) float64) func(y, predicted []float64) float64 {
	return func(y, predicted []float64) (mean float64) {
		class, labels := linalg.Ranks(y)
		for c, rows := range classTotals(class, labels, vek.Ones(len(y))) {
			for _, p := range predicted {
				mean += rows * loss(labels[c], p)
			}
		}
		return mean / float64(len(y)*len(y))
	}
}

func oneInClasses(y, _ []float64) float64 {
	_, labels := linalg.Ranks(y)
	return 1 / float64(len(labels))
}

// r2 is 1 − Σ (y − ŷ)²/Σ (y − ȳ)².
func r2(y, predicted, weights []float64) Value {
	spread := vek.SubNumber(y, y[floats.MaxIdx(weights)]) // so that constant labels have no variance at all
	floats.AddConst(-stat.Mean(spread, weights), spread)
	losses := vek.Sub(y, predicted)
	floats.Mul(losses, losses)
	floats.Mul(spread, spread)
	variance := cmp.Or(stat.Mean(spread, weights), math.NaN())
	ratio := stat.Mean(losses, weights) / variance
	floats.AddScaled(losses, -ratio, spread)
	floats.Scale(-1/variance, losses)
	return Value{1 - ratio, losses, float64(len(y))}
}

// balancedAccuracy is the mean of the classes' recalls.
func balancedAccuracy(y, predicted, weights []float64) Value {
	return overClasses(y, vek.FromBool(vek.Eq(y, predicted)), weights)
}

// auc is the chance that a row of class 1 scores above one of class 0, where a tie counts half. That is the mean,
// in either class, of each row's share of such pairs (DeLong's placement).
func auc(y, scores, weights []float64) Value {
	order := byScore(scores, weights)
	ones := floats.Dot(y, weights)
	total, placements := [2]float64{floats.Sum(weights) - ones, ones}, make([]float64, len(y))
	var below, through [2]float64 // the weight of each class before a run of ties, and up to its end
	for start, end := 0, 0; start < len(order); start, below = end, through {
		for ; end < len(order) && scores[order[end]] == scores[order[start]]; end++ {
			through[int(y[order[end]])] += weights[order[end]]
		}
		placement := [2]float64{1 - (below[1]+through[1])/2/total[1], (below[0] + through[0]) / 2 / total[0]}
		for _, i := range order[start:end] {
			placements[i] = placement[int(y[i])]
		}
	}
	v := overClasses(y, placements, weights)
	floats.Scale(2, v.Deviations) // each class's error counts in full
	return v
}

// byScore returns the rows that have weight, from the lowest score up. Sorting plain integers, each a row below its
// score's leading bits, leaves little for the exact sort to do, and saves a third of the time.
func byScore(scores, weights []float64) []int {
	keys, low := make([]int64, 0, len(scores)), int64(1)<<bits.Len(uint(len(scores)))-1
	for i, score := range scores {
		if weights[i] > 0 {
			keys = append(keys, int64(math.Float64bits(score))&^low|int64(i))
		}
	}
	slices.Sort(keys)
	order := make([]int, len(keys))
	for k, key := range keys {
		order[k] = int(key & low)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(scores[a], scores[b]) })
	return order
}

// overClasses is the mean over the classes of their mean values, which it overwrites. It needs two classes.
func overClasses(y, values, weights []float64) Value {
	class, labels := linalg.Ranks(y)
	sizes, sums := classTotals(class, labels, weights), classTotals(class, labels, vek.Mul(weights, values))
	var present, sum, inverses float64
	for c, size := range sizes {
		if size > 0 {
			present, sum, inverses = present+1, sum+sums[c]/size, inverses+1/size
		}
	}
	if present < 2 {
		sum = math.NaN()
	}
	for i, c := range class {
		values[i] = (values[i] - sums[c]/sizes[c]) * float64(len(y)) / sizes[c] / present
	}
	return Value{sum / present, values, present * present / inverses}
}

func classTotals(class []int, labels, values []float64) []float64 {
	totals := make([]float64, len(labels))
	for i, c := range class {
		totals[c] += values[i]
	}
	return totals
}
