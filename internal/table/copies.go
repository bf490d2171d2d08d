package table

import (
	"math"

	"github.com/fitcheck/fitcheck/internal/copies"
	"github.com/fitcheck/fitcheck/internal/data"
)

// Copies returns the sets of rows that are copies by [copies.Find], in the named columns that do not number the rows.
func (t *Table) Copies() [][]int {
	columns := data.Where(len(t.Header), func(j int) bool { return t.Header[j] != "" && !t.IsRowNumber(j) })
	return copies.Find(t.Rows(), len(columns), func(i, j int) string { return t.Cell(i, columns[j]) })
}

// CopiesIn is [Table.Copies] for the features and labels that were read from t. Where those are too few to tell
// copies from chance, the file's other columns may.
func (t *Table) CopiesIn(d *Data[float64]) [][]int {
	sets := copies.Find(len(d.Y), len(d.Names)+1, func(i, j int) uint64 {
		if j == len(d.Names) {
			return math.Float64bits(d.Y[i])
		}
		return math.Float64bits(d.X[i][j])
	})
	if sets == nil && len(t.Header) > len(t.Features)+1 {
		return t.Copies()
	}
	return sets
}
