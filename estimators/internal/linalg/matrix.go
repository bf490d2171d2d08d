// Package linalg has the linear algebra of the learners: means and scatter matrices that lose
// no digits to offsets or units, and a QR factorization that finds the rank whatever the units.
package linalg

import (
	"slices"
	"sort"
)

// A matrix is a slice of slices of one length. Data are held by rows, and designs and factors by columns.
type (
	Rows    = [][]float64
	Columns = [][]float64
)

// Zeros returns n zeroed slices of the given length, from one allocation.
func Zeros(n, length int) [][]float64 {
	flat, out := make([]float64, n*length), make([][]float64, n)
	for i := range out {
		out[i] = flat[i*length : (i+1)*length : (i+1)*length]
	}
	return out
}

// MapRows returns a new matrix of the given width, each row filled from the same row of X.
func MapRows(X Rows, width int, fill func(dst, x []float64)) Rows {
	out := Zeros(len(X), width)
	for i, x := range X {
		fill(out[i], x)
	}
	return out
}

// Clone copies a matrix.
func Clone(X Rows) Rows {
	if len(X) == 0 {
		return nil
	}
	return MapRows(X, len(X[0]), func(dst, x []float64) { copy(dst, x) })
}

// Pick returns the values at some indices. Of nil it returns nil.
func Pick[T any](values []T, indices []int) []T {
	if values == nil {
		return nil
	}
	out := make([]T, len(indices))
	for k, i := range indices {
		out[k] = values[i]
	}
	return out
}

// Indices returns 0, …, n−1.
func Indices(n int) []int {
	out := make([]int, n)
	for i := range out {
		out[i] = i
	}
	return out
}

// Count is counts[row], or 1 if counts is nil.
func Count(counts []int, row int) int {
	if counts == nil {
		return 1
	}
	return counts[row]
}

// Without returns the counts that take each of n rows once, but for some.
func Without(n int, rows []int) []int {
	counts := slices.Repeat([]int{1}, n)
	for _, i := range rows {
		counts[i] = 0
	}
	return counts
}

// Counted returns the rows, of n, whose [Count] is not 0.
func Counted(n int, counts []int) []int {
	rows, k := make([]int, n), 0
	for i := range rows {
		rows[k] = i
		k += min(Count(counts, i), 1) // a branch here would be mispredicted every third row
	}
	return rows[:k]
}

// Ranks returns the values that occur, in ascending order, and the place of each value among them.
func Ranks(values []float64) (places []int, distinct []float64) {
	const few = 16 // up to here a scan is quicker than a sort
	for _, v := range values {
		if len(distinct) > few || !slices.Contains(distinct, v) {
			distinct = append(distinct, v)
		}
	}
	slices.Sort(distinct)
	places, distinct = make([]int, len(values)), slices.Clip(slices.Compact(distinct))
	for i, v := range values {
		places[i] = sort.SearchFloat64s(distinct, v)
	}
	return places, distinct
}
