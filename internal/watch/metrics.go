package watch

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/fitcheck/fitcheck/estimators"
	"github.com/fitcheck/fitcheck/internal/data"
)

// A formula computes a metric in floating point, fast enough to resample. The tests hold it to package exact/metric.
type formula func(y, predicted []float64) float64

// formulas has the readings of each metric. A script's value tells which one it means.
var formulas = map[string][]formula{
	"accuracy":          {accuracy},
	"mae":               {func(y, p []float64) float64 { return floats.Distance(y, p, 1) / float64(len(y)) }},
	"mse":               {func(y, p []float64) float64 { return math.Pow(rmse(y, p), 2) }, rmse},
	"rmse":              {rmse},
	"r2":                {func(y, p []float64) float64 { return stat.RSquaredFrom(p, y, nil) }},
	"roc-auc":           {auc},
	"precision":         byClass(1),
	"recall":            byClass(0),
	"balanced-accuracy": byClass(0)[1:2],
	"f1":                byClass(0.5),
	"macro-f1":          byClass(0.5),
}

func accuracy(y, p []float64) float64 {
	return float64(len(data.Where(len(y), func(i int) bool { return y[i] == p[i] }))) / float64(len(y))
}

func rmse(y, p []float64) float64 { return floats.Distance(y, p, 2) / math.Sqrt(float64(len(y))) }

// byClass returns the ratio right/(α·predicted + (1 − α)·actual) of a class's counts, which is its recall, F1 or
// precision for α = 0, ½ or 1. The readings are that of the highest class, the mean over the classes, and the mean
// over the rows.
func byClass(alpha float64) []formula {
	return data.Times(3, func(reading int) formula {
		return func(y, p []float64) (mean float64) {
			right, actual, total := map[float64]float64{}, map[float64]float64{}, map[float64]float64{}
			for i, class := range y {
				if class == p[i] {
					right[class]++
				}
				actual[class]++
				total[class] += 1 - alpha
				total[p[i]] += alpha
			}
			top := slices.Max(y)
			for class, n := range right {
				weights := []float64{float64(count(class == top)), 1 / float64(len(total)), actual[class] / float64(len(y))}
				mean += weights[reading] * n / total[class]
			}
			return mean
		}
	})
}

// auc is the share of pairs in which a row of the highest class has a higher score than another, with ties as halves.
func auc(y, p []float64) float64 {
	top, halves := slices.Max(y), 0
	others := data.Take(p, data.Where(len(y), func(i int) bool { return y[i] != top }))
	slices.Sort(others)
	for i, score := range p {
		if y[i] == top {
			halves += sort.SearchFloat64s(others, score) + sort.SearchFloat64s(others, math.Nextafter(score, math.Inf(1)))
		}
	}
	return float64(halves) / float64(2*len(others)*(len(y)-len(others)))
}

// tails are the probabilities below the ends of a 95% interval.
var tails = []float64{0.025, 0.975}

// A sample holds the labels and predictions of a score.
type sample struct {
	formula
	y, predicted []float64
}

// on is the score at some places.
func (s *sample) on(places []int) float64 {
	if len(places) == 0 {
		return math.NaN()
	}
	return s.formula(data.Take(s.y, places), data.Take(s.predicted, places))
}

// resamples draws bootstrap samples of n rows. Those of a large set are smaller, and their scatter about the score
// must be multiplied by shrink.
func resamples(n int) (draws [][]int, shrink float64) {
	r, size := rand.New(rand.NewPCG(1, 1)), min(n, 1000)
	return data.Times(400, func(int) []int {
		return data.Times(size, func(int) int { return r.IntN(n) })
	}), math.Sqrt(float64(size) / float64(n))
}

// interval is Wilson's for an accuracy, and otherwise the bootstrap's percentile interval.
func (s *sample) interval(metric string) []float64 {
	n, value := len(s.y), s.formula(s.y, s.predicted)
	if metric == "accuracy" {
		low, high, _ := estimators.Wilson.Interval(int(math.Round(value*float64(n))), n, 0.95) // the counts are proper
		return []float64{low, high}
	}
	draws, shrink := resamples(n)
	values := slices.Sorted(slices.Values(data.Filter(data.Map(draws, s.on), data.Finite)))
	if n < 20 || len(values) < len(draws)/2 || values[0] == values[len(values)-1] {
		return nil // the sample does not show the scatter
	}
	return data.Map(tails, func(p float64) float64 {
		return value + shrink*(stat.Quantile(p, stat.Empirical, values, nil)-value)
	})
}
