package scriptaudit

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fitcheck/fitcheck/exact/metric"
	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/dates"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/table"
)

// A file is the user's table, with the columns that have a role.
type file struct {
	cells
	data  *leak.Table    // as the laws see it; classes are counted from 0, and 1 is the positive one
	group int            // or −1
	ids   []int          // the columns that name a row in the predictions
	byID  map[string]int // the rows, by [idOf]
}

func openFile(o Options) (*file, error) {
	o.Spec.Features = []string{}
	t, err := table.Open(o.File, o.Spec)
	if err != nil {
		return nil, err
	}
	var roles []int
	find := func(name, flag string) int {
		if name == "" {
			return -1
		}
		j, problem := t.Find(name, flag)
		if problem == nil && roles != nil && j == roles[0] {
			problem = fmt.Errorf("%s and --label name the same column", flag)
		}
		roles, err = append(roles, j), cmp.Or(err, problem)
		return j
	}
	label, time := find(t.Label, "--label"), find(o.Time, "--time")
	f := &file{cells: cells{t, t.DecimalMark()}, group: find(o.Group, "--group")}
	if f.ids = data.Map(o.ID, func(name string) int { return find(name, "--id") }); err != nil {
		return nil, err
	}
	f.data = &leak.Table{
		Names: t.Header, Column: f.column, Label: label, Classes: o.Metric.Takes != metric.Numbers, RowName: f.rowName,
		Features: data.Where(len(t.Header), func(j int) bool { return !slices.Contains(roles, j) && !t.IsRowNumber(j) }),
	}
	if time >= 0 {
		f.data.Times, err = f.times(time)
	}
	return f, cmp.Or(err, f.readGroups(), f.readLabels(o.Metric.Name, o.Positive), f.readIDs())
}

// rowName names a row by its ids.
func (f *file) rowName(row int) string {
	return strings.Join(data.Map(f.ids, func(j int) string { return f.Header[j] + " " + f.Cell(row, j) }), ", ")
}

func (f *file) readGroups() error {
	if f.group < 0 {
		return nil
	}
	groups := f.codes(f.group)
	for i, group := range groups {
		if math.IsNaN(group) {
			groups[i] = float64(-1 - i) // a group of its own
		}
	}
	if f.data.Groups = groups; data.Levels(groups) == len(groups) {
		return fmt.Errorf("%s: no two rows have the same %q, so --group would check nothing", f.Name, f.Header[f.group])
	}
	return nil
}

func (f *file) readLabels(metric, positive string) error {
	label := f.data.Label
	y, texts := f.numbers(label)
	if texts != nil {
		if i := texts[0]; !f.data.Classes {
			return f.ErrorAt(i, label, fmt.Errorf("%s needs numbers as labels, and %.40q is none", metric, f.Cell(i, label)))
		}
		y = f.codes(label)
	}
	f.data.Labels = y
	levels := leak.Levels(y)
	is := func(class int, words ...string) bool {
		return slices.Contains(words, strings.ToLower(f.Cell(slices.Index(y, levels[class]), label)))
	}
	switch named := strings.ToLower(positive); {
	case len(levels) < 2:
		return fmt.Errorf("%s: the column %q needs two different labels", f.Name, f.Label)
	case !f.data.Classes:
		return nil
	case len(levels) > max(len(y)/2, 2):
		return fmt.Errorf("%s: %s needs classes, and %q has %d different values; for numbers use a metric such as r2",
			f.Name, metric, f.Label, len(levels))
	case named != "" && len(levels) > 2:
		return errors.New("--positive needs a label with two classes")
	case named != "" && !is(0, named) && !is(1, named):
		return fmt.Errorf("--positive %q is not a label in the column %q", positive, f.Label)
	// Where the positive class is not plain, the commoner is the safe guess: it has the higher chance level.
	case is(0, named), named == "" && texts != nil && !is(1, "yes", "y", "true", "t", "positive", "pos"):
		slices.Reverse(levels)
	}
	for i, v := range y {
		if !math.IsNaN(v) {
			y[i] = float64(slices.Index(levels, v))
		}
	}
	return nil
}

// readIDs fills byID. A script writes dates back in its own way, so they also go by their value.
func (f *file) readIDs() error {
	times := map[int][]float64{}
	for _, j := range f.ids {
		times[j], _ = f.times(j)
	}
	f.byID = map[string]int{}
	for i := 0; i < f.Rows() && len(f.ids) > 0; i++ {
		id := idOf(f.Table, i, f.ids, nil)
		if _, twice := f.byID[id]; twice {
			const problem = "an earlier row has the same id; --id may name several columns, as in store,day"
			return f.ErrorAt(i, f.ids[0], errors.New(problem))
		}
		f.byID[id], f.byID[idOf(f.Table, i, f.ids, times)] = i, i
	}
	return nil
}

// idOf joins the cells of row i in some columns, so that 7, 007 and 7.0 are one id, and so are two ways to write
// an ISO date. A column that has times goes by those.
func idOf(t *table.Table, i int, columns []int, times map[int][]float64) string {
	return fmt.Sprintf("%#v", data.Map(columns, func(j int) any {
		v, number := t.Number(i, j)
		time, iso := dates.ISO(t.Cell(i, j))
		switch {
		case number && math.Abs(v) < 1<<53:
			return v
		case iso:
			return time
		case !number && times[j] != nil:
			return times[j][i]
		}
		return t.Cell(i, j)
	}))
}

// writer returns the function that writes the file with an edit.
func (f *file) writer(e leak.Edit) func(io.Writer) error {
	return func(w io.Writer) error {
		return f.WriteCopy(w, func(i, j int) table.Source {
			if e[j] == nil {
				return table.FromRow(i)
			}
			cell := e[j](i)
			if cell.From != leak.New {
				return table.FromRow(cell.From)
			}
			text := strings.TrimSuffix(strconv.FormatFloat(cell.Value, 'f', -1, 64), "NaN")
			return table.NewText(strings.Replace(text, ".", f.mark, 1))
		})
	}
}
