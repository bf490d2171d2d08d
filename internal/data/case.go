// Package data is the input of a law: how it is edited, printed, saved and simplified. It also has helpers for slices.
package data

import (
	"math"
	"slices"
)

// The three kinds of input.
const (
	Ordinary   = "ordinary"
	Degenerate = "degenerate"
	Extreme    = "extreme"
)

// Case is one input to a law: a table and named parameters. A law leaves zero what it does not need.
// In JSON, a missing value is null.
type Case struct {
	X       [][]float64 `json:"x,omitempty"` // a sample, or a population whose rows weigh the same
	Y       []float64   `json:"y,omitempty"`
	Weights []float64   `json:"weights,omitempty"`
	Groups  []float64   `json:"groups,omitempty"`
	Time    []float64   `json:"time,omitempty"`
	Repeat  int         `json:"repeat,omitempty"` // if above 1, each row stands this many times in a row

	TestX [][]float64 `json:"test_x,omitempty"`
	TestY []float64   `json:"test_y,omitempty"` // nil if the test rows have no labels
	Noise [][]float64 `json:"noise,omitempty"`  // equally likely vectors to add to Y

	N        int     `json:"n,omitempty"` // a sample size
	M        int     `json:"m,omitempty"` // a number of test rows
	Folds    int     `json:"folds,omitempty"`
	Features int     `json:"features,omitempty"` // of a population that is not listed
	Errors   int     `json:"errors,omitempty"`   // among the M test rows
	Level    float64 `json:"level,omitempty"`    // a confidence level
	Rate     float64 `json:"rate,omitempty"`     // a true error rate
	Rule     string  `json:"rule,omitempty"`     // the learner, probe or design that the law applies
	Seed     uint64  `json:"seed,omitempty"`     // for a law that draws samples of its own

	Kind string `json:"kind,omitempty"` // such as "unequal units"
	On   string `json:"on,omitempty"`   // Ordinary, Degenerate or Extreme; empty means Ordinary
}

// Sample returns X and Y with each row repeated as Repeat says.
func (c Case) Sample() (X [][]float64, y []float64) {
	c = c.Expanded()
	return c.X, c.Y
}

// Rows is the number of rows that a subject is given.
func (c Case) Rows() int { return len(c.X) * max(c.Repeat, 1) }

// Width is the number of features.
func (c Case) Width() int {
	if len(c.X) == 0 {
		return 0
	}
	return len(c.X[0])
}

// Vectors are the columns beside X, each nil or with one value for each row.
func (c *Case) Vectors() []*[]float64 { return []*[]float64{&c.Y, &c.Weights, &c.Groups, &c.Time} }

// Valid reports whether the columns are of one length, the rows of one width, and the numbers small enough to square.
// If missing is set, a feature may be NaN.
func (c Case) Valid(missing bool) bool {
	proper := func(v float64) bool { return math.Abs(v) < 1e100 }
	for _, v := range c.Vectors() {
		if *v != nil && len(*v) != len(c.X) || !All(*v, proper) {
			return false
		}
	}
	return (c.TestY == nil || len(c.TestY) == len(c.TestX)) && All(c.TestY, proper) && 0 <= c.Level && c.Level < 1-1e-9 &&
		All(slices.Concat(c.X, c.TestX), func(x []float64) bool {
			return len(x) > 0 && len(x) == c.Width() && All(x, func(v float64) bool {
				return proper(v) || missing && math.IsNaN(v)
			})
		})
}

// Take returns a copy of c with the given rows, which may repeat.
func (c Case) Take(rows []int) Case {
	c.X, c.TestX, c.TestY = CloneRows(Take(c.X, rows)), CloneRows(c.TestX), slices.Clone(c.TestY)
	for _, v := range c.Vectors() {
		*v = Take(*v, rows)
	}
	return c
}

// KeepFeatures leaves all rows with the given features, in that order.
func (c *Case) KeepFeatures(features []int) {
	for _, X := range [][][]float64{c.X, c.TestX} {
		for i, x := range X {
			X[i] = Take(x, features)
		}
	}
}

// Clone returns a copy of c that can be edited.
func (c Case) Clone() Case { return c.Take(UpTo(len(c.X))) }

// Expanded returns c with each row written out Repeat times.
func (c Case) Expanded() Case {
	times := c.Repeat
	if times < 2 {
		return c
	}
	rows := Times(c.Rows(), func(i int) int { return i / times })
	c.Repeat = 0
	return c.Take(rows)
}

// Unweighted returns c with each row written out as often as its weight says.
func (c Case) Unweighted() Case {
	rows := Copies(c.Weights)
	c.Weights = nil
	return c.Take(rows)
}

// Copies lists each row as often as its weight says, up to a thousand times.
func Copies(weights []float64) (rows []int) {
	for row, weight := range weights {
		rows = append(rows, slices.Repeat([]int{row}, int(min(max(weight, 0), 1000)))...)
	}
	return rows
}

// cells returns the places of feature j in all rows, or of the label if j is the width.
func (c *Case) cells(j int) []*float64 {
	rows := slices.Concat(c.X, c.TestX)
	if j >= c.Width() {
		rows, j = append(AsRows(c.Y), AsRows(c.TestY)...), 0
	}
	return Map(rows, func(x []float64) *float64 { return &x[j] })
}

// Rewrite maps feature j of all rows, or the label if j is the width. Missing values stay.
func (c *Case) Rewrite(j int, f func(float64) float64) {
	for _, v := range c.cells(j) {
		if !math.IsNaN(*v) {
			*v = f(*v)
		}
	}
}

// Move changes the unit and the origin of feature j, or of the label if j is the width.
func (c *Case) Move(j int, scale, offset float64) {
	c.Rewrite(j, func(v float64) float64 { return v*scale + offset })
}

// Derive sets feature j of all rows from the rest of the row.
func (c *Case) Derive(j int, f func(x []float64) float64) {
	for _, x := range slices.Concat(c.X, c.TestX) {
		x[j] = f(x)
	}
}

// Varied reports whether no feature is constant or a copy of another, and the labels are not all one.
func (c Case) Varied() bool {
	for j := range c.Width() {
		column := Column(c.X, j)
		if Levels(column) == 1 || Any(j, func(k int) bool { return slices.Equal(column, Column(c.X, k)) }) {
			return false
		}
	}
	return Levels(c.Y) != 1
}
