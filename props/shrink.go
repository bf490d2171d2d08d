package props

import (
	"errors"
	"math"
	"slices"
	"strconv"
)

// shrinkBudget is the work that shrinking may take. Editing a case as a table
// needs hundreds of calls where editing the random bits behind it needs thousands.
const shrinkBudget = 2000

// shrink returns the simplest case that it finds to fail for the same cause as c.
// Simpler means shorter in print, and then earlier in byte order, so it ends.
func (t *trial) shrink(c Case, f *Finding) (Case, *Finding) {
	best, tried, stop := c.String(), map[string]bool{}, t.work+shrinkBudget
	for improved := true; improved; {
		improved = false
		edits := simplifications(c)
		for i := 0; i < len(edits) && t.work < stop && t.ctx.Err() == nil; i++ {
			next := c.clone()
			edits[i](&next)
			text := next.String()
			if tried[text] || len(text) > len(best) || len(text) == len(best) && text >= best {
				continue
			}
			tried[text] = true
			var again *Finding
			_, err := t.check(next)
			if errors.Is(err, ErrProcess) {
				return c, f
			}
			if errors.As(err, &again) && again.Cause == f.Cause && t.confirm(next, again, 2) == nil {
				c, f, best, improved = next, again, text, true
				edits = simplifications(c)
				i--
			}
		}
	}
	return c, f
}

type edit = func(*Case)

// simplifications lists the edits to try on c, the boldest first.
func simplifications(c Case) []edit {
	var edits []edit
	for _, count := range []func(*Case) *int{
		func(c *Case) *int { return &c.Repeat },
		func(c *Case) *int { return &c.N },
		func(c *Case) *int { return &c.M },
	} {
		n := *count(&c)
		for _, to := range []int{1, 2, n / 10, n / 2, n - 1} {
			if 0 < to && to < n && (to < n-1 || n < 50) {
				edits = append(edits, func(c *Case) {
					*count(c) = to
					c.Errors = min(c.Errors, c.M)
				})
			}
		}
	}
	edits = append(edits, func(c *Case) { c.Errors /= 2 })
	edits = append(edits, dropRows(len(c.TestX), func(c *Case, i, j int) { c.TestX, c.TestY = without(c.TestX, i, j), without(c.TestY, i, j) })...)
	edits = append(edits, dropRows(len(c.X), func(c *Case, i, j int) { c.X, c.Y = without(c.X, i, j), without(c.Y, i, j) })...)
	for j := c.features() - 1; j >= 0 && c.features() > 1; j-- {
		edits = append(edits, func(c *Case) { c.dropFeature(j) })
	}
	return append(edits, simplerNumbers(c)...)
}

// dropRows drops halves, then quarters, down to single rows, and always leaves one.
func dropRows(n int, drop func(c *Case, i, j int)) []edit {
	var edits []edit
	for size := n / 2; size > 0; size /= 2 {
		for end := n; end >= size; end -= size {
			edits = append(edits, func(c *Case) { drop(c, end-size, end) })
		}
	}
	return edits
}

func without[T any](list []T, i, j int) []T {
	if list == nil {
		return nil
	}
	return slices.Delete(list, i, j)
}

// simplerNumbers rewrites whole columns, and then single cells. A fault often needs
// a column's unit or offset, so some rewrites keep one and simplify the rest.
func simplerNumbers(c Case) []edit {
	var whole, single []edit
	for j := range c.features() + 1 {
		var values []float64
		for _, v := range c.cells(j) {
			if finite(*v) {
				values = append(values, *v)
			}
		}
		if values = distinct(values); len(values) == 0 {
			continue
		}
		least, most := values[0], values[len(values)-1]
		unit := math.Pow10(int(math.Floor(math.Log10(max(most-least, 1e-300)))))
		rank := func(v float64) float64 { return float64(slices.Index(values, v)) }
		for _, rewrite := range []func(float64) float64{
			rank,
			func(v float64) float64 { return v - least },
			func(v float64) float64 { return round(rank(v)*unit, 3) },
			func(v float64) float64 { return round(least, 1) + rank(v) },
			func(v float64) float64 { return least + rank(v) },
			func(v float64) float64 { return round(v/10, 15) },
		} {
			whole = append(whole, func(c *Case) {
				for _, v := range c.cells(j) {
					if finite(*v) {
						*v = rewrite(*v)
					}
				}
			})
		}
		for i, v := range c.cells(j) {
			for _, to := range slices.Compact([]float64{0, least, 1, unit, round(*v, 1), math.Trunc(*v), math.Abs(*v), *v - 1}) {
				if to != *v && finite(to) {
					single = append(single, func(c *Case) { *c.cells(j)[i] = to })
				}
			}
		}
	}
	return append(whole, single...)
}

// round keeps the given number of significant digits.
func round(v float64, digits int) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64)
	return v
}
