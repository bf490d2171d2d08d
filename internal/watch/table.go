package watch

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/internal/copies"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/dates"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/observe"
)

// A table is one that the script read, with the roles of its columns.
type table struct {
	*frame
	read  *event
	first int // the name of its first row

	kinds  []leak.Kind
	dated  int       // a column of dates, or −1
	groups []float64 // by --group, or nil
	times  []float64 // by --time, or nil

	used   []bool         // whether a model gets each row
	twins  map[int]uint64 // the hash of each row that equals another, but for an identifier
	copied bool           // chance does not explain the twins
}

func newTable(r *run, read *event, o Options) (t *table, err error) {
	t = &table{frame: read.X, read: read, dated: -1, used: make([]bool, read.X.Rows)}
	t.first, t.kinds = slices.Index(r.reads, read)*tableSize, data.Map(t.Columns, kindOf)
	for j, c := range t.Columns {
		if c.Type == observe.Time || len(c.Levels) > 12 && dates.Is(c.Levels[0]) {
			t.dated = j
		}
	}
	for _, v := range r.evaluations {
		for _, i := range t.own(slices.Concat(v.rows, v.fitRows)) {
			t.used[i] = true
		}
	}
	if c := t.Named(o.Group); c != nil {
		t.groups = groupsOf(c, o.GroupPattern)
	}
	if c := t.Named(o.Time); c != nil {
		t.times, err = timesOf(c)
	}
	return t, err
}

// kindOf says how freely a column may be edited. Prose can only be copied from row to row, and so can numbers that
// were read as text because of a stray cell.
func kindOf(c *column) leak.Kind {
	numbers := c.Numbers(func(string) float64 { return math.NaN() })
	switch levels := len(c.Levels); {
	case c.Type != observe.Text:
		return leak.Numbers(numbers[:min(len(numbers), 50_000)]).Kind
	case levels > 20 && 2*levels > len(numbers) && strings.Count(c.Levels[0], " ") > 2,
		levels > 20 && 10*len(leak.Levels(numbers)) > 9*levels:
		return leak.Amount
	}
	return leak.Category
}

// findTwins finds the rows of t that equal another, in t or in a table of the same columns that a model also gets.
func (t *table) findTwins(tables []*table) {
	content := data.Where(len(t.Columns), func(j int) bool { // the columns that do not merely name a row
		return t.kinds[j] != leak.Identifier && len(t.Columns[j].Levels) < t.Rows || j == t.dated
	})
	t.twins = map[int]uint64{}
	first, rows, cells := map[uint64]int{}, 0, make([][]float32, len(content))
	family := data.Filter(tables, func(u *table) bool {
		return u == t || slices.Equal(u.names(), t.names()) && slices.Contains(u.used, true)
	})
	for _, u := range family {
		for i, hash := range observe.Hashes(u.Rows, data.Take(u.Columns, content)) {
			if twin, seen := first[hash]; seen && hash != 0 {
				t.twins[u.first+i], t.twins[twin] = hash, hash
			}
			first[hash] = u.first + i
		}
	}
	if len(t.twins) == 0 {
		return
	}
	for _, u := range family {
		for k, j := range content {
			cells[k] = append(cells[k], u.Columns[j].Codes()...)
		}
		rows += u.Rows
	}
	t.copied = copies.Find(rows, len(cells), func(i, k int) uint32 { return math.Float32bits(cells[k][i]) }) != nil
}

// texts returns the cells of a column as text, which is empty for a gap.
func texts(c *column) []string {
	return data.Map(c.Values(), func(v float64) string {
		switch {
		case math.IsNaN(v):
			return ""
		case c.Type == observe.Text:
			return c.Levels[int(v)]
		}
		return strconv.FormatFloat(v, 'f', -1, 64)
	})
}

// groupsOf gives each row the number of its group, which is its cell, or the part that a pattern finds in it.
func groupsOf(c *column, pattern *regexp.Regexp) []float64 {
	return data.Map(texts(c), func(cell string) float64 {
		if pattern != nil && pattern.MatchString(cell) {
			cell = pattern.FindStringSubmatch(cell)[min(pattern.NumSubexp(), 1)]
		}
		if cell == "" {
			return math.NaN()
		}
		return hashText(cell)
	})
}

func timesOf(c *column) ([]float64, error) {
	if c.Type != observe.Text {
		return c.Values(), nil
	}
	cells := texts(c)
	times, row, err := dates.Read(cells)
	if err != nil {
		return nil, fmt.Errorf("--time: the column %q holds %.40q: %w", c.Name, cells[row], err)
	}
	return times, nil
}

// names lists those of the columns.
func (t *table) names() []string {
	return data.Map(t.Columns, func(c *column) string { return c.Name })
}

func (t *table) has(row int) bool { return row >= t.first && row < t.first+t.Rows }

// own returns the places in t of those of some rows that it has.
func (t *table) own(rows []int) []int {
	return data.Map(data.Filter(rows, t.has), func(row int) int { return row - t.first })
}

// rowsAt is the inverse of own.
func (t *table) rowsAt(places []int) []int {
	return data.Map(places, func(place int) int { return t.first + place })
}

// byRow gives the values of a column by the names of their rows.
func (t *table) byRow(values []float64) map[int]float64 {
	named := map[int]float64{}
	for i, v := range values {
		named[t.first+i] = v
	}
	return named
}

// byTime compares the rows at two places.
func (t *table) byTime(i, k int) int { return cmp.Compare(t.times[i], t.times[k]) }

// forLaws is t as package leak sees it. Its features leave out the label, which may be nil, and the dates.
func (t *table) forLaws(y *label) *leak.Table {
	view := &leak.Table{Names: t.names(), Label: -1, Groups: t.groups, Column: func(j int) leak.Column {
		return leak.Column{Values: t.Columns[j].Values(), Kind: t.kinds[j]}
	}}
	if y != nil && y.table == t {
		view.Label, view.Labels, view.Classes = y.place, y.Values(), t.kinds[y.place] == leak.Category
	}
	view.Features = data.Where(len(t.Columns), func(j int) bool {
		return j != view.Label && j != t.dated && t.Columns[j].Type != observe.Time
	})
	return view
}

// edit turns an edit of the laws into one for the observer. The twins that the script drops change along with their
// row, so that it still drops them. A table none of whose rows a model gets has dropped nothing: it only lends
// columns to the rows of another.
func (t *table) edit(e leak.Edit) observe.Edit {
	var cells []observe.Cell
	dropped, modelled := map[uint64][]int{}, slices.Contains(t.used, true)
	for row, hash := range t.twins {
		if modelled && t.has(row) && !t.used[row-t.first] {
			dropped[hash] = append(dropped[hash], row-t.first)
		}
	}
	for j, change := range e {
		for i := range t.Rows {
			cell := change(i)
			if cell.From == i {
				continue
			}
			if t.Columns[j].Type == observe.Integer {
				cell.Value = math.Round(cell.Value)
			}
			for _, row := range append([]int{i}, dropped[t.twins[t.first+i]]...) {
				cells = append(cells, observe.Cell{Row: row, Column: j, From: cell.From, Value: cell.Value})
			}
		}
	}
	return observe.Edit{Table: t.read, Cells: cells}
}

// tables are those that a script read.
type tables []*table

// of returns the table that most of some rows come from, or nil.
func (ts tables) of(rows []int) (most *table) {
	found := 0
	for _, t := range ts {
		if n := data.Count(rows, t.has); n > found {
			most, found = t, n
		}
	}
	return most
}

// alongside lists t, and the tables of as many rows, which may hold more columns of the same rows.
func (ts tables) alongside(t *table) []*table {
	if t == nil {
		return nil
	}
	return append([]*table{t}, data.Filter(ts, func(u *table) bool { return u != t && u.Rows == t.Rows })...)
}
