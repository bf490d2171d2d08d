package study

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/fitcheck/fitcheck/exact/internal/arith"
)

// A Row is one observation: features X and a label Y.
type Row struct {
	X []*big.Rat
	Y *big.Rat
}

// CompareRows orders rows by X and then by Y.
func CompareRows(a, b Row) int {
	if order := arith.CmpVectors(a.X, b.X); order != 0 {
		return order
	}
	return arith.Cmp(a.Y, b.Y)
}

// CheckRows returns an error unless there is a row, and all rows are complete and of one length.
func CheckRows(rows []Row) error {
	if len(rows) == 0 {
		return errors.New("no rows")
	}
	for k, row := range rows {
		if len(row.X) != len(rows[0].X) {
			return fmt.Errorf("row %d has %d features, but row 1 has %d", k+1, len(row.X), len(rows[0].X))
		}
		if row.Y == nil || slices.Contains(row.X, nil) {
			return fmt.Errorf("row %d has a missing value", k+1)
		}
	}
	return nil
}

// Columns returns the features and the labels of some rows.
func Columns(rows []Row) (X [][]*big.Rat, y []*big.Rat) {
	for _, row := range rows {
		X, y = append(X, row.X), append(y, row.Y)
	}
	return X, y
}

// A Table is a population's distinct rows, sorted by input and then by label.
type Table struct {
	Inputs       [][]*big.Rat    // the distinct features, sorted
	Classes      []*big.Rat      // the distinct labels, sorted
	Input, Class []int           // row k is (Inputs[Input[k]], Classes[Class[k]])
	Weights      []arith.Integer // row k has probability Weights[k]/Total
	Total        arith.Integer
}

// NewTable sorts and merges the rows that have any weight. Nil weights are all 1.
func NewTable(rows []Row, weights []arith.Integer, classes []*big.Rat) *Table {
	if weights == nil {
		weights = slices.Repeat([]arith.Integer{arith.One}, len(rows))
	}
	var order []int
	var divisor arith.Integer
	for k, w := range weights {
		if w != arith.Zero {
			order, divisor = append(order, k), arith.GCD(divisor, w)
		}
	}
	slices.SortFunc(order, func(i, j int) int { return CompareRows(rows[i], rows[j]) })
	t := &Table{Classes: classes, Total: arith.Sum(weights).Over(divisor)}
	for _, k := range order {
		row, weight, last := rows[k], weights[k].Over(divisor), t.Rows()-1
		class := ClassOf(classes, row.Y)
		if last < 0 || arith.CmpVectors(row.X, t.Inputs[t.Input[last]]) != 0 {
			t.Inputs = append(t.Inputs, slices.Clone(row.X))
		} else if class == t.Class[last] {
			t.Weights[last] = t.Weights[last].Plus(weight)
			continue
		}
		t.Input, t.Class = append(t.Input, len(t.Inputs)-1), append(t.Class, class)
		t.Weights = append(t.Weights, weight)
	}
	return t
}

// Rows returns the number of rows.
func (t *Table) Rows() int { return len(t.Input) }

// List returns the rows.
func (t *Table) List() (rows []Row) {
	for k, input := range t.Input {
		rows = append(rows, Row{t.Inputs[input], t.Classes[t.Class[k]]})
	}
	return rows
}

// Design returns the count of each input, given those of the last rows. The other rows count for 0.
func (t *Table) Design(counts []int) []int {
	design := make([]int, len(t.Inputs))
	for k, input := range t.Input[t.Rows()-len(counts):] {
		design[input] += counts[k]
	}
	return design
}

// Labels returns the label of each row.
func (t *Table) Labels() []*big.Rat {
	_, y := Columns(t.List())
	return y
}

// LabelMoments describe the rows at one input: their total weight, and the means of the label and of its square.
type LabelMoments struct {
	Weight       arith.Integer
	Mean, Square *big.Rat
}

// LabelMoments returns the moments at each input.
func (t *Table) LabelMoments() (moments []LabelMoments) {
	for k, y := range t.Labels() {
		if t.Input[k] == len(moments) {
			moments = append(moments, LabelMoments{arith.Zero, new(big.Rat), new(big.Rat)})
		}
		m := &moments[t.Input[k]]
		m.Weight = m.Weight.Plus(t.Weights[k])
		share := arith.Frac(t.Weights[k], m.Weight) // of the rows so far
		m.Mean.Add(m.Mean, arith.Mul(share, arith.Sub(y, m.Mean)))
		m.Square.Add(m.Square, arith.Mul(share, arith.Sub(arith.Mul(y, y), m.Square)))
	}
	return moments
}

// ClassOf returns the place of y among the sorted classes, or -1.
func ClassOf(classes []*big.Rat, y *big.Rat) int {
	// Most classifiers return one of the pointers that they were given, and comparing pointers is quicker.
	if c := slices.Index(classes[:min(len(classes), 16)], y); c >= 0 {
		return c
	}
	if c, ok := slices.BinarySearchFunc(classes, y, arith.Cmp); ok {
		return c
	}
	return -1
}
