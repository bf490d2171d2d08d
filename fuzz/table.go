package fuzz

import (
	"math"

	"github.com/fitcheck/fitcheck/props"
)

// numbers are the values of free cells. Two thirds are the whole numbers up to 10.
// The rest are quarters, larger whole numbers and powers of two, with either sign.
var numbers = func() (all []float64) {
	for i := range 8 * 21 {
		all = append(all, float64(i%21-10))
	}
	for i := range 12 {
		all = append(all, float64(i+1)/4, -float64(i+1)/4)
	}
	for i := range 24 {
		all = append(all, float64(11+5*i/3), -float64(11+5*i/3))
	}
	for i := range 8 {
		all = append(all, math.Ldexp(1, 6+i), -math.Ldexp(1, 6+i))
	}
	return all
}()

// reaches give the columns and rows that each kind of edit can change. Most stay in one corner, so that a large table
// is searched as fast as a small one. This is a table and not a switch, whose branches would count as new code.
var reaches = func() (all [32]struct{ columns, rows int }) {
	for i := range all {
		all[i].columns, all[i].rows = math.MaxInt, math.MaxInt
		if i >= 12 {
			all[i].columns, all[i].rows = 2+i%3/2*2, 12
		}
	}
	return all
}()

// editTable returns a copy of c with n rows of d features, and with the cells that the edits set.
func (f *frame) editTable(c props.Case, n, d int, edits []edit) props.Case {
	var t table
	c.Y = t.vector(c.Y, n, f.FreeLabels)
	features := t.features(c.X, n, d, f.FreeFeatures)
	for _, v := range c.Vectors()[1:] {
		*v = t.vector(*v, n, false)
	}
	testFeatures := t.features(c.TestX, len(c.TestX), d, f.FreeFeatures)
	c.TestY = t.vector(c.TestY, len(c.TestY), f.FreeLabels)
	for _, e := range edits {
		sums := t[e.place%min(reaches[e.what].columns, len(t))].sums
		sums[e.place>>8%min(reaches[e.what].rows, len(sums))] += e.value
	}
	// The edits of a cell add up, so none overrules a new one. A sum of 0 keeps the cell. Three quarters
	// of the others give it a value, and the rest a step from the cell above.
	for _, column := range t {
		above := column.cells[0]
		for row, sum := range column.sums {
			value, step := column.values[sum/4%len(column.values)], column.steps[sum/4%len(column.steps)]
			above = [3]float64{column.cells[row], value, above + step}[min(sum, 1)+sum%4/3]
			column.cells[row] = above
		}
	}
	c.X, c.TestX = transpose(features, n), transpose(testFeatures, len(c.TestX))
	return c
}

// table lists the columns of a case as they are made.
type table []column

type column struct {
	cells         []float64
	values, steps []float64 // that a cell may take
	sums          []int     // of the edits of each cell
}

// add makes a column of n cells. Those past its own get a small value that their place decides.
func (t *table) add(own []float64, n int, free bool) []float64 {
	values, small, steps := own, own, []float64{0}
	if free {
		values, small, steps = numbers, numbers[:21], []float64{-2, -1, 0, 1, 2}
	}
	cells := make([]float64, n)
	for i := range cells {
		cells[i] = small[scramble(uint64(len(*t)<<8+i))%uint64(len(small))]
	}
	copy(cells, own)
	*t = append(*t, column{cells, values, steps, make([]int, n)})
	return cells
}

func (t *table) vector(own []float64, n int, free bool) []float64 {
	if len(own) == 0 {
		return nil
	}
	return t.add(own, n, free)
}

// features adds d columns, or none if there are no rows.
func (t *table) features(X [][]float64, n, d int, free bool) (columns [][]float64) {
	if len(X) == 0 {
		return nil
	}
	for _, own := range transpose(X, d) {
		columns = append(columns, t.add(own, n, free))
	}
	return columns
}

// transpose returns the first n columns of X. Those past its width are empty.
func transpose(X [][]float64, n int) [][]float64 {
	if X == nil {
		return nil
	}
	columns := make([][]float64, n)
	for _, x := range X {
		for j, v := range x[:min(n, len(x))] {
			columns[j] = append(columns[j], v)
		}
	}
	return columns
}
