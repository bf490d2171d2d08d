package faults

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fitcheck/fitcheck/internal/data"
)

type (
	vector  = []float64
	matrix  = []vector // a list of rows
	rowList = []int    // indices of rows, counted from 0

	unary     = func(float64) float64
	statistic = func(vector) float64
	transform = func(vector) vector
	picker    = func(X matrix, y vector) rowList // chooses rows of a sample
)

// These are package data's helpers, under names that keep a formula on one line.
var where, distinct, column, copies = data.Where, data.Distinct, data.Column, data.Copies

func tabulate[T any](n int, f func(int) T) []T { return data.Times(n, f) }
func each[S, T any](v []S, f func(S) T) []T    { return data.Map(v, f) }
func take[T any](v []T, rows rowList) []T      { return data.Take(v, rows) }

func last[T any](v []T) T { return v[len(v)-1] }

func size[T any](v []T) float64 { return float64(len(v)) }

func filled(n int, value float64) vector { return slices.Repeat(vector{value}, n) }

// span returns from, …, to−1.
func span(from, to int) rowList {
	return tabulate(max(to-from, 0), func(i int) int { return from + i })
}

// indices returns those of all of v.
func indices(v vector) rowList { return span(0, len(v)) }

// find returns the indices at which v has the value.
func find(v vector, value float64) rowList {
	return where(len(v), func(i int) bool { return v[i] == value })
}

// tally counts how often each index below n occurs in rows.
func tally(n int, rows rowList) vector {
	counts := make(vector, n)
	for _, i := range rows {
		counts[i]++
	}
	return counts
}

// others returns the indices below n that rows lacks.
func others(n int, rows rowList) rowList { return find(tally(n, rows), 0) }

// nonZero returns the indices at which v is not 0.
func nonZero(v vector) rowList { return others(len(v), find(v, 0)) }

// ranked returns the indices of v from its least value up, ties in order.
func ranked(v vector) rowList {
	order := indices(v)
	floats.ArgsortStable(slices.Clone(v), order)
	return order
}

func sorted(v vector) vector { return sortedInPlace(slices.Clone(v)) }

func sortedInPlace(v vector) vector {
	slices.Sort(v)
	return v
}

// levels returns the rows that hold each of v's distinct values, the least first.
func levels(v vector) []rowList {
	return each(distinct(v), func(level float64) rowList { return find(v, level) })
}

// byLevel returns the entries of values for each of v's distinct values, the least first.
func byLevel[T any](values []T, v vector) [][]T {
	return each(levels(v), func(rows rowList) []T { return take(values, rows) })
}

// fromEachClass joins what pick makes of the rows of each class.
func fromEachClass(y vector, pick func(rows rowList) rowList) rowList {
	return slices.Concat(each(levels(y), pick)...)
}

// recycled repeats rows in turn until there are n.
func recycled(rows rowList, n int) rowList { return slices.Repeat(rows, n/len(rows)+1)[:n] }

// cells gives each row the index of the first row with the same features.
func cells(X matrix) vector {
	first := map[string]float64{}
	return tabulate(len(X), func(i int) float64 {
		k := fmt.Sprint(shifted(X[i], 0)) // adding 0 turns −0 into 0
		first[k] = cmp.Or(first[k], float64(i+1))
		return first[k] - 1
	})
}

func columns(X matrix) matrix { return tabulate(len(X[0]), func(j int) vector { return column(X, j) }) }

func shifted(v vector, by float64) vector { return each(v, func(a float64) float64 { return a + by }) }

func scaled(v vector, by float64) vector { return each(v, func(a float64) float64 { return a * by }) }
