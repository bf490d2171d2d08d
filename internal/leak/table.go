package leak

import (
	"math"
	"slices"

	"github.com/fitcheck/fitcheck/internal/data"
)

// A Table is the data of a study, as far as the laws must know it to make edits.
// A study of several files numbers their rows in one run, and has NaN where a file lacks a column.
type Table struct {
	Names    []string           // of all columns
	Column   func(j int) Column // reads one of the Features
	Features []int
	Label    int
	Labels   []float64 // NaN where missing
	Classes  bool      // the labels are classes, and not amounts

	Groups, Times []float64 // of each row, or nil
	// RowName is set if a row keeps its identity when it moves, as it does by an id. It names the row for a message.
	RowName func(row int) string
}

// A Column holds a number for each row, with NaN for a missing cell. Text is coded as numbers.
type Column struct {
	Values []float64
	Kind   Kind
}

// A Kind says how freely a column may be changed.
type Kind int

// The kinds of column.
const (
	Measurement Kind = iota // many numbers, not all whole or hardly repeated
	Count                   // many whole numbers that repeat, which may also be codes
	Amount                  // many numbers that are written as text, such as $1,200, so no new one can be spelled
	Identifier              // whole numbers, never the same twice
	Category                // text, or up to 20 numbers that repeat
)

// Numbers returns a column of numbers with its kind.
func Numbers(values []float64) Column {
	if start := values[:min(len(values), 1000)]; !Whole(start) && len(Levels(start)) > 20 {
		return Column{values, Measurement} // with no need to sort a long column
	}
	switch levels := len(Levels(values)); {
	case levels <= min(20, max(len(values)/2, 2)):
		return Column{values, Category}
	case Whole(values) && levels == len(values):
		return Column{values, Identifier}
	case Whole(values) && 2*levels < len(values):
		return Column{values, Count}
	}
	return Column{values, Measurement}
}

// Whole reports whether all values but NaN are whole numbers.
func Whole(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v-math.Trunc(v)) > 0 })
}

// known reports whether a cell has a value.
func known(v float64) bool { return !math.IsNaN(v) }

// Levels lists the distinct values of a column in rising order, without NaN.
func Levels(column []float64) []float64 { return data.Distinct(data.Filter(column, known)) }

// FirstRows maps each value of a column, but NaN, to the first row that holds it.
func FirstRows(column []float64) map[float64]int {
	first := map[float64]int{}
	for row, v := range slices.Backward(column) {
		if known(v) {
			first[v] = row
		}
	}
	return first
}

// An Edit gives, for some columns, the new cell of each row. A nil Edit changes nothing.
type Edit map[int]func(row int) Cell

// A Cell is a copy of the one that the row From has in the same column, or the number Value if From is [New].
type Cell struct {
	From  int
	Value float64
}

// New stands for the row of a cell whose value no row has.
const New = -1

// copies is the new column in which each row takes the cell of the row from[row].
func copies(from []int) func(int) Cell {
	return func(row int) Cell { return Cell{From: from[row]} }
}

// rewrite is the new column that turns old into values. It copies a cell wherever old has the value.
// It keeps only what has changed, since a table may have millions of rows.
func rewrite(old, values []float64) func(int) Cell {
	changed := data.Where(len(old), func(row int) bool { return math.Abs(values[row]-old[row]) > 0 })
	wanted, first := data.Take(values, changed), map[float64]int{} // first has the first row of old with each value
	for _, v := range wanted {
		first[v] = New
	}
	for row, v := range old {
		if first[v] == New {
			first[v] = row
		}
	}
	return func(row int) Cell {
		if k, ok := slices.BinarySearch(changed, row); ok {
			return Cell{first[wanted[k]], wanted[k]}
		}
		return Cell{From: row}
	}
}

// everyColumn is the edit that gives all columns the same new cells. With [copies] it moves whole rows.
func (t *Table) everyColumn(cells func(row int) Cell) Edit {
	e := Edit{}
	for j := range t.Names {
		e[j] = cells
	}
	return e
}

// Apply returns the values of column j under e.
func (e Edit) Apply(j int, old []float64) []float64 {
	values := slices.Clone(old)
	for row := 0; e[j] != nil && row < len(old); row++ {
		cell := e[j](row)
		if values[row] = cell.Value; cell.From != New {
			values[row] = old[cell.From]
		}
	}
	return values
}
