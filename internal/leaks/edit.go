package leaks

import (
	"io"
	"maps"
	"math"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/internal/table"
)

// An edit says what the cells of some columns become. A nil edit changes nothing.
type edit map[int]cells

// cells are a new column: row i takes the cell of row from[i], or texts[-1-from[i]] if that is negative.
type cells struct {
	from  []int32
	texts []string
}

// unchanged is a column as it stands, ready to be altered.
func (f *file) unchanged() cells {
	c := cells{from: make([]int32, f.Rows())}
	for i := range c.from {
		c.from[i] = int32(i)
	}
	return c
}

// relabel is the edit in which the k-th labelled row takes the label of row from(k).
func (f *file) relabel(from func(k int) int) edit {
	c := f.unchanged()
	for k, i := range f.labelled {
		c.from[i] = int32(from(k))
	}
	return edit{f.label: c}
}

// rewrite is the column that held the numbers old, and now holds values. It spells a value as the file does, if the file has it.
func (f *file) rewrite(old, values []float64) cells {
	c, from := f.unchanged(), map[float64]int32{}
	changed := func(i int) bool { return values[i] != old[i] && !math.IsNaN(values[i]) }
	for i, v := range values {
		if changed(i) {
			from[v] = math.MinInt32
		}
	}
	for i, v := range old {
		if from[v] == math.MinInt32 {
			from[v] = int32(i)
		}
	}
	for i, v := range values {
		if !changed(i) {
			continue
		}
		if from[v] == math.MinInt32 {
			c.texts = append(c.texts, strings.Replace(strconv.FormatFloat(v, 'f', -1, 64), ".", f.mark, 1))
			from[v] = int32(-len(c.texts))
		}
		c.from[i] = from[v]
	}
	return c
}

// with is the edit that makes the changes of both, and those of other where both change a column.
func (e edit) with(other edit) edit {
	both := edit{}
	maps.Copy(both, e)
	maps.Copy(both, other)
	return both
}

// without is the part of e that leaves some columns alone.
func (e edit) without(columns []int) edit {
	part := maps.Clone(e)
	for _, j := range columns {
		delete(part, j)
	}
	return part
}

// only is the part of e that concerns some columns.
func (e edit) only(columns []int) edit {
	part := edit{}
	for _, j := range columns {
		part[j] = e[j]
	}
	return part
}

// writer returns the function that writes the file with an edit.
func (f *file) writer(e edit) func(io.Writer) error {
	columns := make([]cells, len(f.Header))
	for j, c := range e {
		columns[j] = c
	}
	return func(w io.Writer) error {
		return f.WriteCopy(w, func(i, j int) table.Source {
			switch c := &columns[j]; {
			case c.from == nil:
				return table.FromRow(i)
			case c.from[i] < 0:
				return table.NewText(c.texts[-1-c.from[i]])
			default:
				return table.FromRow(int(c.from[i]))
			}
		})
	}
}
