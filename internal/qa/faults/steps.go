package faults

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// rowwise learns nothing.
func rowwise(f transform) step {
	return func(matrix, vector) transform { return f }
}

func cellwise(f unary) step {
	return rowwise(func(x vector) vector { return each(x, f) })
}

func firstFeatures(k int) step { return rowwise(func(x vector) vector { return x[:min(k, len(x))] }) }

// feature keeps feature j alone, counted round the row.
func feature(j int) step { return rowwise(func(x vector) vector { return vector{x[j%len(x)]} }) }

// powers maps a row to x, …, x^k of its first feature.
func powers(k int) step {
	return rowwise(func(x vector) vector {
		return each(span(1, k+1), func(j int) float64 { return math.Pow(x[0], float64(j)) })
	})
}

// columnwise learns one map for each feature.
func columnwise(learn func(v, y vector) unary) step {
	return func(X matrix, y vector) transform {
		maps := each(columns(X), func(v vector) unary { return learn(v, y) })
		return func(x vector) vector { return tabulate(len(x), func(j int) float64 { return maps[j](x[j]) }) }
	}
}

// rescaling gives each feature a new origin and unit.
func rescaling(origin, unit statistic) step {
	return columnwise(func(v, _ vector) unary {
		origin, unit := origin(v), unit(v)
		return func(a float64) float64 { return ratio(a-origin, unit) }
	})
}

var (
	standardise = rescaling(mean, deviation)
	minMax      = rescaling(slices.Min, func(v vector) float64 { return slices.Max(v) - slices.Min(v) })
)

// winsorise holds each feature between its first and ninth deciles.
var winsorise = columnwise(func(v, _ vector) unary {
	return clip(quantile(v, 0.1), quantile(v, 0.9))
})

// impute takes 0 for a missing value, and puts the feature's mean in its place.
var impute = columnwise(func(v, _ vector) unary {
	fill := ratio(sum(v), size(nonZero(v)))
	return func(a float64) float64 { return cmp.Or(a, fill) }
})

// targetEncode replaces a value by the mean label of its rows, smoothed towards the mean of all.
var targetEncode = columnwise(func(v, y vector) unary {
	prior := mean(y)
	return func(a float64) float64 { return mean(append(take(y, find(v, a)), prior)) }
})

func zeroIfMissing(a float64) float64 { return choose(math.IsNaN(a), 0, a) }

// selectBest keeps the k features most correlated with the label.
func selectBest(k int) step {
	return func(X matrix, y vector) transform {
		best := ranked(each(columns(X), func(v vector) float64 {
			return -math.Abs(zeroIfMissing(stat.Correlation(v, y, nil)))
		}))
		return func(x vector) vector { return take(x, best[:min(k, len(best))]) }
	}
}

// firstComponent projects on the leading principal component.
func firstComponent(X matrix, _ vector) transform {
	var v mat.Dense
	decompose(deviations(X)).VTo(&v)
	axis, centre := mat.Col(nil, 0, &v), centring(X, mean)
	return func(x vector) vector { return vector{dot(axis, centre(x))} }
}

// oversample repeats each class's rows in turn until it has as many as the whole sample.
func oversample(_ matrix, y vector) rowList {
	return fromEachClass(y, func(rows rowList) rowList { return recycled(rows, len(y)) })
}

// halfOf chooses a random half of the rows.
func halfOf(random source) picker {
	return func(_ matrix, y vector) rowList { return random().Perm(len(y))[:(len(y)+1)/2] }
}

// synthesise adds rows of class 1 until it is as common as class 0, each between two of its own rows, as SMOTE does.
func synthesise(X matrix, y vector) (matrix, vector) {
	r, rare := fixed(), take(X, find(y, 1))
	for missing := len(y) - 2*len(rare); missing > 0 && len(rare) > 0; missing-- {
		a, b := rare[r.IntN(len(rare))], rare[r.IntN(len(rare))]
		X, y = append(slices.Clip(X), minus(a, scaled(minus(a, b), r.Float64()))), append(slices.Clip(y), 1)
	}
	return X, y
}
