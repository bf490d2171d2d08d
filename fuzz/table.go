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

// kinds say how far each kind of edit reaches, and whether its value is a step from the cell above. Most keep to
// a corner, so that a large table is steered as fast as a small one. They are data because the fuzzer would count branches.
var kinds = func() (all [32]struct{ columns, rows, relative int }) {
	for i := range all {
		all[i].columns, all[i].rows = math.MaxInt, math.MaxInt
		if i%4 == 1 {
			all[i].relative = 1
		}
		if i >= 12 {
			all[i].columns, all[i].rows = 2+i%3/2*2, 12
		}
	}
	return all
}()

// editTable returns a copy of c with n rows of d features, and with the cells that the edits set.
func (f *frame) editTable(c props.Case, n, d int, edits []edit) props.Case {
	var t table
	c.Y, c.X = t.vector(c.Y, n, f.FreeLabels), t.matrix(c.X, n, d, f.FreeFeatures)
	c.Weights, c.Groups, c.Time = t.vector(c.Weights, n, false), t.vector(c.Groups, n, false), t.vector(c.Time, n, false)
	c.TestX, c.TestY = t.matrix(c.TestX, len(c.TestX), d, f.FreeFeatures), t.vector(c.TestY, len(c.TestY), f.FreeLabels)
	for _, e := range edits {
		kind := &kinds[e.what]
		column := &t[e.place%min(kind.columns, len(t))]
		row := e.place >> 8 % min(kind.rows, len(column.cells))
		values := column.values[kind.relative]
		*column.cells[row], column.relative[row] = values[e.value%len(values)], kind.relative
	}
	for _, column := range t {
		above := column.first
		for row, cell := range column.cells {
			*cell = [2]float64{*cell, *cell + above}[column.relative[row]]
			above = *cell
		}
	}
	return c
}

// table lists the columns of a case as they are made.
type table []column

// column is some places in a case, with the values that they may take.
type column struct {
	cells    []*float64
	values   [2][]float64 // as they are, and as steps
	relative []int        // 1 where a cell holds a step
	first    float64      // what the first cell steps from
}

// fill lists a column and sets its cells. Those past its own get a small value that their place decides.
func (t *table) fill(cells []*float64, own []float64, free bool) {
	values, small := [2][]float64{own, {0}}, own
	if free {
		values, small = [2][]float64{numbers, {-2, -1, 0, 1, 2}}, numbers[:21]
	}
	for i, at := range cells {
		*at = small[scramble(uint64(len(*t)<<8+i))%uint64(len(small))]
		if i < len(own) {
			*at = own[i]
		}
	}
	*t = append(*t, column{cells, values, make([]int, len(cells)), *cells[0]})
}

func (t *table) vector(own []float64, n int, free bool) []float64 {
	if len(own) == 0 {
		return nil
	}
	v, cells := make([]float64, n), make([]*float64, n)
	for i := range v {
		cells[i] = &v[i]
	}
	t.fill(cells, own, free)
	return v
}

func (t *table) matrix(own [][]float64, n, d int, free bool) [][]float64 {
	if len(own) == 0 {
		return nil
	}
	X := make([][]float64, n)
	for i := range X {
		X[i] = make([]float64, d)
	}
	for j := range d {
		var values []float64
		for i := 0; j < len(own[0]) && i < len(own); i++ {
			values = append(values, own[i][j])
		}
		cells := make([]*float64, n)
		for i := range X {
			cells[i] = &X[i][j]
		}
		t.fill(cells, values, free)
	}
	return X
}
