package scriptaudit

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/fitcheck/fitcheck/internal/data"
	"github.com/fitcheck/fitcheck/internal/leak"
	"github.com/fitcheck/fitcheck/internal/script"
	"github.com/fitcheck/fitcheck/internal/table"
)

// predictions reads the file in which a script writes the ids and predictions of its held-out rows.
type predictions struct {
	*file // of the data
	path  string

	// These are set by the first run.
	test    []int    // the held-out rows in the order in which they were written
	folded  bool     // there is a column fold
	ignored []string // the columns that were seen to be made from a row's own label
}

// read makes a series of each column of predictions. Of the folds it takes the first, unless the rows have times.
func (p *predictions) read(out script.Output) (r leak.Record, err error) {
	if out.Collected == "" {
		return r, fmt.Errorf("it wrote no file %s in its folder", p.path)
	}
	t, err := table.Open(out.Collected, table.Spec{Label: p.Header[p.ids[0]], ByID: true})
	if err != nil {
		return r, errors.New(strings.ReplaceAll(err.Error(), out.Collected, p.path))
	}
	t.Name = p.path
	ids := data.Map(p.ids, func(j int) int { return findLike(t.Header, p.Header[j]) })
	if k := slices.Index(ids, -1); k >= 0 {
		return r, fmt.Errorf("%s has no column like %q, which --id names; it has %.200s",
			p.path, p.Header[p.ids[k]], strings.Join(t.Header, ", "))
	}
	fold, rows := findLike(t.Header, "fold"), make([]int, t.Rows()) // rows has the data's row for each line
	var lines []int
	for i := range rows {
		var known bool
		if rows[i], known = p.byID[idOf(t, i, ids, nil)]; !known {
			return r, t.ErrorAt(i, ids[0], fmt.Errorf("no row of %s has the id %.40q", p.Name, t.Cell(i, ids[0])))
		}
		if fold < 0 || p.data.Times != nil || t.Cell(i, fold) == t.Cell(0, fold) {
			lines = append(lines, i)
		}
	}
	if p.test == nil {
		p.test, p.folded = data.Take(rows, lines), fold >= 0
	}
	slices.SortStableFunc(lines, func(a, b int) int { return rows[a] - rows[b] })
	for j, name := range t.Header {
		if name != "" && j != fold && !slices.Contains(ids, j) && !slices.Contains(p.ignored, name) {
			r.HeldOut = append(r.HeldOut, series(t, j, lines, data.Take(rows, lines)))
		}
	}
	if r.HeldOut == nil {
		return r, fmt.Errorf("%s holds no predictions beside the ids", p.path)
	}
	return r, nil
}

// series reads some lines of column j, which are about the given rows of the data.
func series(t *table.Table, j int, lines, rows []int) leak.Series {
	s := leak.Series{Name: t.Header[j], Rows: rows, Texts: data.Take(t.Column(j), lines)}
	step := 1.0 // of the last printed digit
	var sizes []float64
	for k, cell := range s.Texts {
		v, ok := t.Number(lines[k], j)
		if ok {
			step, sizes = min(step, lastDigit(cell)), append(sizes, math.Abs(v))
		} else {
			v = float64(crc32.ChecksumIEEE([]byte(cell)))
		}
		s.Values = append(s.Values, v)
	}
	// Coarser values are classes or counts. A prediction near 0 is the difference of terms of the usual size.
	if slices.Sort(sizes); step < 0.1 {
		s.Tolerance = 1.5*step + 1e-7*sizes[len(sizes)/2]
	}
	return s
}

var punctuation = regexp.MustCompile(`[^\pL\pN]`)

// findLike is the index of the name that differs from want in case and punctuation at most, or −1.
func findLike(names []string, want string) int {
	return slices.IndexFunc(names, func(name string) bool {
		return strings.EqualFold(punctuation.ReplaceAllString(name, ""), punctuation.ReplaceAllString(want, ""))
	})
}
