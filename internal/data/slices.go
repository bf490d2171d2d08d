package data

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"
)

// Map returns f of each value.
func Map[T, U any](values []T, f func(T) U) []U {
	out := make([]U, len(values))
	for i, v := range values {
		out[i] = f(v)
	}
	return out
}

// All reports whether every value is as wanted.
func All[T any](values []T, wanted func(T) bool) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return !wanted(v) })
}

// Filter returns the values that are as wanted, in a new slice.
func Filter[T any](values []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(values), func(v T) bool { return !wanted(v) })
}

// Count returns the number of values that are as wanted.
func Count[T any](values []T, wanted func(T) bool) int { return len(Filter(values, wanted)) }

// Set returns a map that is true at each of the values.
func Set[T comparable](values []T) map[T]bool {
	set := make(map[T]bool, len(values))
	for _, v := range values {
		set[v] = true
	}
	return set
}

// Times returns f(0), f(1), …, f(n−1).
func Times[T any](n int, f func(int) T) []T { return Map(UpTo(n), f) }

// Where returns the numbers below n that are as wanted.
func Where(n int, wanted func(int) bool) []int { return Filter(UpTo(n), wanted) }

// Any reports whether some number below n is as wanted.
func Any(n int, wanted func(int) bool) bool { return slices.ContainsFunc(UpTo(n), wanted) }

// Take returns the values at the given places, or nil if there are no values.
func Take[T any](values []T, places []int) []T {
	if values == nil {
		return nil
	}
	return Map(places, func(i int) T { return values[i] })
}

// UpTo returns 0, 1, …, n−1.
func UpTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

// Floats converts whole numbers.
func Floats(values []int) []float64 { return Map(values, func(i int) float64 { return float64(i) }) }

// Sequences lists every sequence of n draws from values.
func Sequences[T any](values []T, n int) [][]T {
	return Map(combin.Cartesian(slices.Repeat([]int{len(values)}, n)), func(places []int) []T {
		return Take(values, places)
	})
}

// CloneRows copies each row of X.
func CloneRows(X [][]float64) [][]float64 {
	if X == nil {
		return nil
	}
	return Map(X, slices.Clone)
}

// Column returns feature j of each row.
func Column(X [][]float64, j int) []float64 { return Map(X, func(x []float64) float64 { return x[j] }) }

// AsRows makes rows of one feature, which share the memory of values.
func AsRows(values []float64) [][]float64 { return slices.Collect(slices.Chunk(values, 1)) }

// Distinct returns the values that occur, in order.
func Distinct(values []float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// Levels is the number of distinct values.
func Levels(values []float64) int { return len(Distinct(values)) }

// Largest is the largest absolute value, or 0 if there is none.
func Largest(values []float64) float64 { return floats.Norm(values, math.Inf(1)) }

// Multiples reports whether every value is a whole multiple of step.
func Multiples(values []float64, step float64) bool {
	return All(values, func(v float64) bool { return math.Mod(v, step) == 0 })
}

// Finite reports whether v is neither NaN nor infinite.
func Finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// Round keeps the given number of significant digits.
func Round(v float64, digits int) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64)
	return v
}
