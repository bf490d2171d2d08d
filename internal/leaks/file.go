package leaks

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/table"
	"github.com/fitcheck/fitcheck/props/leak"
)

// A file is the user's table, with the columns that have a role.
type file struct {
	*table.Table
	label       int
	group, time int    // or -1
	ids         []int  // the columns that name a row in the predictions
	mark        string // the decimal one
	features    []int  // all columns without a role

	y        []float64 // numbers, or classes counted from 0; NaN where missing
	labelled []int     // the rows that have a label
	classes  []int     // a row of each class; nil for numbers
	groups   []float64 // each row's, if there is such a column
	times    []float64 // likewise, with NaN where missing
}

func openFile(o Options) (*file, error) {
	spec := o.Spec
	spec.Features = []string{}
	t, err := table.Open(o.File, spec)
	if err != nil {
		return nil, err
	}
	f := &file{Table: t, mark: t.DecimalMark()}
	var roles []int
	find := func(name, flag string) int {
		if name == "" {
			return -1
		}
		j, problem := t.Find(name, flag)
		if problem == nil && flag != "--label" && j == f.label {
			problem = fmt.Errorf("%s and --label name the same column", flag)
		}
		roles, err = append(roles, j), cmp.Or(err, problem)
		return j
	}
	f.label = find(t.Label, "--label")
	f.group, f.time = find(o.Group, "--group"), find(o.Time, "--time")
	for _, name := range o.ID {
		f.ids = append(f.ids, find(name, "--id"))
	}
	if err != nil {
		return nil, err
	}
	for j := range t.Header {
		if !slices.Contains(roles, j) {
			f.features = append(f.features, j)
		}
	}
	if f.group >= 0 {
		f.groups, _ = f.column(f.group)
		top := float64(t.Rows())
		for i, group := range f.groups {
			if math.IsNaN(group) {
				f.groups[i] = -math.Pi * (top + float64(i)) // a group of its own
			}
		}
	}
	if f.time >= 0 {
		if f.times, err = readTimes(t, f.time); err != nil {
			return nil, err
		}
	}
	return f, f.readLabels(o.Metric, o.Positive)
}

// column returns column j as numbers, with NaN where a cell is missing. If it holds text, the commonest gets
// the lowest number and the next the highest, so that raising or lowering cells gives them a usual value.
func (f *file) column(j int) (values []float64, numeric bool) {
	values, numeric = make([]float64, f.Rows()), true
	for i := 0; numeric && i < len(values); i++ {
		if values[i] = math.NaN(); !table.IsMissing(f.Cell(i, j)) {
			values[i], numeric = f.Number(i, j)
			numeric = numeric && !math.IsInf(values[i], 0)
		}
	}
	if numeric {
		return values, true
	}
	counts := map[string]int{}
	for i := range values {
		if cell := f.Cell(i, j); !table.IsMissing(cell) {
			counts[cell]++
		}
	}
	texts := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	slices.Reverse(texts[1:])
	for code, text := range texts {
		counts[text] = code
	}
	for i := range values {
		values[i] = math.NaN()
		if code, ok := counts[f.Cell(i, j)]; ok {
			values[i] = float64(code)
		}
	}
	return values, false
}

// firstRows maps each value of a column to the first row that holds it.
func firstRows(values []float64) map[float64]int {
	first := map[float64]int{}
	for i, v := range slices.Backward(values) {
		if !math.IsNaN(v) {
			first[v] = i
		}
	}
	return first
}

func (f *file) readLabels(m metric.Metric, positive string) error {
	var numeric bool
	f.y, numeric = f.column(f.label)
	for i, y := range f.y {
		if math.IsNaN(y) {
			continue
		}
		if f.labelled = append(f.labelled, i); m.Takes == metric.Numbers && !numeric {
			if _, ok := f.Number(i, f.label); !ok {
				return f.ErrorAt(i, f.label, fmt.Errorf("%s needs numbers as labels, and %.40q is none", m.Name, f.Cell(i, f.label)))
			}
		}
	}
	levels := leak.Levels(f.y)
	switch {
	case len(levels) < 2:
		return fmt.Errorf("%s: the column %q needs two different labels", f.Name, f.Label)
	case m.Takes == metric.Numbers:
		return nil
	case len(levels) > max(len(f.labelled)/2, 2):
		return fmt.Errorf("%s: %s needs classes, and %q has %d different values; for numbers use a metric such as r2", f.Name, m.Name, f.Label, len(levels))
	}
	first := firstRows(f.y)
	if len(levels) == 2 {
		// Where the positive class is not plain, the commoner is the safe guess: it has the higher chance level.
		is := func(class int, words ...string) bool {
			return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, f.Cell(first[levels[class]], f.label)) })
		}
		yes := []string{"yes", "y", "true", "t", "positive", "pos"}
		switch {
		case positive != "" && !is(0, positive) && !is(1, positive):
			return fmt.Errorf("--positive %q is not a label in the column %q", positive, f.Label)
		case is(0, positive), positive == "" && !numeric && !is(1, yes...):
			slices.Reverse(levels)
		}
	} else if positive != "" {
		return errors.New("--positive needs a label with two classes")
	}
	classes := map[float64]float64{}
	for class, level := range levels {
		f.classes, classes[level] = append(f.classes, first[level]), float64(class)
	}
	for _, i := range f.labelled {
		f.y[i] = classes[f.y[i]]
	}
	return nil
}

// labelsOf lists the labels of some rows.
func (f *file) labelsOf(rows []int) []float64 {
	y := make([]float64, len(rows))
	for k, i := range rows {
		y[k] = f.y[i]
	}
	return y
}

// names lists the names of columns.
func (f *file) names(columns ...int) []string {
	names := make([]string, len(columns))
	for k, j := range columns {
		names[k] = cmp.Or(f.Header[j], "column "+strconv.Itoa(j+1))
	}
	return names
}

// isNumber reports whether column j starts with a number.
func (f *file) isNumber(j int) bool {
	_, ok := f.Number(f.present(j, 0, ""), j)
	return ok
}

// gap returns one of the rows in which column j is missing, or -1.
func (f *file) gap(j int, rows []int) int {
	for k := range rows {
		if i := rows[(k+len(rows)/2)%len(rows)]; table.IsMissing(f.Cell(i, j)) {
			return i
		}
	}
	return -1
}

// present returns the first row, going round from start, whose cell in column j is neither missing nor other. Failing that, it returns start.
func (f *file) present(j, start int, other string) int {
	for k := range f.Rows() {
		i := (start + k) % f.Rows()
		if cell := f.Cell(i, j); cell != other && !table.IsMissing(cell) {
			return i
		}
	}
	return start
}
