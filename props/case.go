package props

import (
	"fmt"
	"slices"
	"strings"
)

// Case is one input to a law. A law uses the fields that it needs and leaves the rest zero.
type Case struct {
	X      [][]float64 // a sample, or a population whose rows weigh the same
	Y      []float64
	Repeat int // if above 1, each row of X and Y stands this many times in a row

	TestX [][]float64
	TestY []float64 // nil if the test rows have no labels

	N      int     // a sample size
	M      int     // a number of test rows
	Errors int     // errors among the M test rows
	Level  float64 // a confidence level
	Rule   string  // the learner, probe or design that the law applies
	Seed   uint64  // for a law that draws samples of its own
}

// Sample returns X and Y with each row repeated as Repeat says.
func (c Case) Sample() (X [][]float64, y []float64) {
	times := max(c.Repeat, 1)
	X = make([][]float64, 0, times*len(c.X))
	y = make([]float64, 0, times*len(c.X))
	for i := range c.X {
		for range times {
			X, y = append(X, c.X[i]), append(y, c.Y[i])
		}
	}
	return X, y
}

func (c Case) rows() int { return len(c.X) * max(c.Repeat, 1) }

func (c Case) features() int {
	if len(c.X) == 0 {
		return 0
	}
	return len(c.X[0])
}

func (c Case) clone() Case {
	c.X, c.Y = cloneRows(c.X), slices.Clone(c.Y)
	c.TestX, c.TestY = cloneRows(c.TestX), slices.Clone(c.TestY)
	return c
}

// cells returns the places of feature j, or of the label if j is the number of features.
func (c *Case) cells(j int) []*float64 {
	var cells []*float64
	if j < c.features() {
		for _, x := range slices.Concat(c.X, c.TestX) {
			cells = append(cells, &x[j])
		}
		return cells
	}
	for _, y := range [][]float64{c.Y, c.TestY} {
		for i := range y {
			cells = append(cells, &y[i])
		}
	}
	return cells
}

// rewrite maps feature j of all rows, or the label if j is the number of features.
func (c *Case) rewrite(j int, f func(float64) float64) {
	for _, v := range c.cells(j) {
		*v = f(*v)
	}
}

// derive sets feature j of all rows from the rest of the row.
func (c *Case) derive(j int, f func(x []float64) float64) {
	for _, x := range slices.Concat(c.X, c.TestX) {
		x[j] = f(x)
	}
}

func (c *Case) dropFeature(j int) {
	for _, X := range [][][]float64{c.X, c.TestX} {
		for i := range X {
			X[i] = slices.Delete(X[i], j, j+1)
		}
	}
}

// String prints the fields in use, matrices as [a b; c d].
func (c Case) String() string {
	var parts []string
	add := func(used bool, format string, args ...any) {
		if used {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(c.X != nil, "x = %s", showRows(c.X))
	add(c.Y != nil, "y = %s", showAll(c.Y))
	add(c.Repeat > 1, "each row %d times", c.Repeat)
	add(len(c.TestX) > 0, "test x = %s", showRows(c.TestX))
	add(len(c.TestY) > 0, "test y = %s", showAll(c.TestY))
	add(c.N > 0, "n = %d", c.N)
	add(c.M > 0, "m = %d", c.M)
	add(c.Level > 0, "errors = %d   level = %v", c.Errors, c.Level)
	add(c.Rule != "", "%s", c.Rule)
	return strings.Join(parts, "   ")
}
