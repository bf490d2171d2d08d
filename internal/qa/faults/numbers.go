package faults

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

func square(a float64) float64   { return a * a }
func negative(a float64) float64 { return -a }
func identity(a float64) float64 { return a }
func sigmoid(a float64) float64  { return 1 / (1 + math.Exp(-a)) }

// single is a number as a float32 holds it, and wrapped a whole one as an int32 does.
func single(a float64) float64  { return float64(float32(a)) }
func wrapped(a float64) float64 { return float64(int32(int64(a))) }

func zeroAsOne(a float64) float64  { return cmp.Or(a, 1) }
func isPositive(a float64) float64 { return indicator(a > 0) }

// ratio takes 0/0 for 0.
func ratio(a, b float64) float64 { return a / zeroAsOne(b) }

// clip holds a number between two others.
func clip(low, high float64) unary {
	return func(a float64) float64 { return min(max(a, low), high) }
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// choose returns a if the condition holds, and otherwise b.
func choose[T any](condition bool, a, b T) T {
	if condition {
		return a
	}
	return b
}

var sum, dot, spread = floats.Sum, floats.Dot, stat.PopVariance

func norm(v vector) float64 { return floats.Norm(v, 2) }

func mean(v vector) float64 { return floats.SumCompensated(v) / size(v) }

// average is the weighted mean. A value with no weight may be infinite.
func average(v, w vector) (total float64) {
	for i, weight := range w {
		if weight > 0 {
			total += weight * v[i]
		}
	}
	return total / sum(w)
}

// variance has the divisor n, and spread is its weighted form.
func variance(v vector) float64 { return spread(v, nil) }

func deviation(v vector) float64 { return math.Sqrt(variance(v)) }

// onePass is the variance as E[v²] − E[v]².
func onePass(v vector) float64 { return mean(each(v, square)) - square(mean(v)) }

// at returns the value of a rising list at a place counted from 0, or between two.
func at(rising vector, place float64) float64 {
	place = min(max(place, 0), size(rising)-1)
	below := rising[int(place)]
	return below + (place-math.Floor(place))*(rising[int(math.Ceil(place))]-below)
}

// quantile follows Hyndman and Fan's rule 7.
func quantile(v vector, p float64) float64 { return at(sorted(v), p*(size(v)-1)) }

func median(v vector) float64 { return quantile(v, 0.5) }

func normalised(v vector) vector { return scaled(v, 1/sum(v)) }

func softmax(scores vector) vector {
	return normalised(each(shifted(scores, -slices.Max(scores)), math.Exp))
}

func minus(a, b vector) vector { return floats.SubTo(make(vector, len(a)), a, b) }

func squaredDistance(a, b vector) (total float64) {
	for j := range a {
		total += square(a[j] - b[j])
	}
	return total
}

// times returns the product A·v.
func times(A matrix, v vector) vector {
	return each(A, func(row vector) float64 { return dot(row, v) })
}

// centring returns the map that subtracts the middle of each column of X. It subtracts a
// row first, so that an offset costs no digits and a constant becomes 0.
func centring(X matrix, middle statistic) transform {
	first := slices.Clone(X[0])
	rest := tabulate(len(first), func(j int) float64 { return middle(shifted(column(X, j), -first[j])) })
	return func(x vector) vector { return minus(minus(x, first), rest) }
}

func deviations(X matrix) matrix { return each(X, centring(X, mean)) }

// norms returns the length of each column, or 1 for a column of zeros.
func norms(X matrix) vector { return each(each(columns(X), norm), zeroAsOne) }

func divided(X matrix, by vector) matrix {
	return each(X, func(x vector) vector { return floats.DivTo(make(vector, len(x)), x, by) })
}

// diagonal returns d times the identity matrix.
func diagonal(n int, d float64) matrix {
	return tabulate(n, func(i int) vector { return scaled(tally(n, rowList{i}), d) })
}

func dense(X matrix) *mat.Dense { return mat.NewDense(len(X), len(X[0]), slices.Concat(X...)) }

// decompose returns the thin SVD of A.
func decompose(A matrix) *mat.SVD {
	var svd mat.SVD
	require(svd.Factorize(dense(A), mat.SVDThin), errSingular)
	return &svd
}

// roundoff is the relative size below which a singular value of A is noise.
func roundoff(A matrix) float64 { return max(size(A), 256) * 0x1p-52 }

func whole(a float64) int { return int(a) }
