package data

import (
	"fmt"
	"math"
	"slices"
)

// Key writes all that simplifying can change. A case is simpler than another
// if its key is shorter, or as long and earlier in byte order, so simplifying ends.
func (c Case) Key() string {
	table := slices.Concat(c.X, c.TestX, [][]float64{c.Y, c.TestY, c.Weights, c.Groups, c.Time})
	return fmt.Sprint(mapCells(table, Show), c.Repeat, c.N, c.M, c.Errors)
}

// Edit changes a clone of a case.
type Edit = func(*Case)

// Simplifications lists the edits to try on c, the boldest first.
func (c Case) Simplifications() []Edit {
	edits := slices.Concat(
		smallerCounts(c),
		dropRuns(c.Width(), (*Case).KeepFeatures),
		dropRuns(len(c.TestX), func(c *Case, kept []int) { c.TestX, c.TestY = Take(c.TestX, kept), Take(c.TestY, kept) }),
		dropRuns(len(c.X), func(c *Case, kept []int) { *c = c.Take(kept) }))
	edits = append(edits, func(c *Case) {
		copy(c.Groups, Map(c.Groups, rankAmong(c.Groups)))
		copy(c.Time, Map(c.Time, rankAmong(c.Time)))
	})
	for i := range c.Weights {
		edits = append(edits, func(c *Case) { c.Weights[i] = 1 }, func(c *Case) { c.Weights[i] = 2 })
	}
	return append(edits, simplerNumbers(c)...)
}

func (c *Case) counts() []*int { return []*int{&c.Repeat, &c.N, &c.M} }

func smallerCounts(c Case) (edits []Edit) {
	for i, count := range c.counts() {
		n := *count
		for _, to := range []int{1, 2, n / 10, n / 2, n - 1} {
			if 0 < to && to < n && (to < n-1 || n < 50) {
				edits = append(edits, func(c *Case) {
					*c.counts()[i] = to
					c.Errors = min(c.Errors, c.M)
				})
			}
		}
	}
	return append(edits, func(c *Case) { c.Errors /= 2 })
}

// dropRuns drops halves, then quarters, down to single rows or features, and always leaves one.
func dropRuns(n int, keep func(c *Case, kept []int)) (edits []Edit) {
	for size := n / 2; size > 0; size /= 2 {
		for end := n; end >= size; end -= size {
			edits = append(edits, func(c *Case) { keep(c, slices.Delete(UpTo(n), end-size, end)) })
		}
	}
	return edits
}

// rankAmong returns the function that numbers the distinct values 0, 1, ….
func rankAmong(values []float64) func(float64) float64 {
	values = Distinct(values)
	return func(v float64) float64 { return float64(slices.Index(values, v)) }
}

// simplerNumbers rewrites whole columns, and then single cells. A fault often needs
// a column's unit or offset, so some rewrites keep one and simplify the rest.
func simplerNumbers(c Case) []Edit {
	var columns, cells []Edit
	for j := range c.Width() + 1 {
		all := Map(c.cells(j), func(v *float64) float64 { return *v })
		values := Filter(all, Finite)
		if len(values) == 0 {
			continue
		}
		least, rank := slices.Min(values), rankAmong(values)
		unit := math.Pow10(int(math.Floor(math.Log10(max(slices.Max(values)-least, 1e-300)))))
		for _, rewrite := range []func(float64) float64{
			rank,
			func(v float64) float64 { return v - least },
			func(v float64) float64 { return Round(rank(v)*unit, 3) },
			func(v float64) float64 { return Round(least, 1) + rank(v) },
			func(v float64) float64 { return least + rank(v) },
			func(v float64) float64 { return Round(v/10, 15) },
		} {
			columns = append(columns, func(c *Case) { c.Rewrite(j, rewrite) })
		}
		for i, v := range all {
			for _, to := range slices.Compact([]float64{0, least, 1, unit, Round(v, 1), math.Trunc(v), math.Abs(v), v - 1}) {
				if to != v && Finite(to) {
					cells = append(cells, func(c *Case) { *c.cells(j)[i] = to })
				}
			}
		}
	}
	return append(columns, cells...)
}
