package data

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
)

var shortExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

// Show prints v so that it reads back the same, with an exponent only where that is much shorter.
func Show(v float64) string {
	plain := strconv.FormatFloat(v+0, 'f', -1, 64)
	if len(plain) < 6 {
		return plain
	}
	if short := shortExponent.Replace(strconv.FormatFloat(v, 'e', -1, 64)); len(short)+2 < len(plain) {
		return short
	}
	return plain
}

// mostShown is the number of values, rows or features past which a list or a table is cut short.
const mostShown = 40

// ShowAll prints a list.
func ShowAll[T int | float64](values []T) string {
	shown := Map(values[:min(len(values), mostShown)], func(v T) string { return Show(float64(v)) })
	if len(values) > mostShown {
		shown = append(shown, fmt.Sprintf("… %d in all", len(values)))
	}
	return "[" + strings.Join(shown, " ") + "]"
}

// String prints the case as a small table.
func (c Case) String() string { return c.Table() }

var trailingSpaces = regexp.MustCompile(" +\n")

// Table prints c with a line for each row, and then its parameters. Features past those named are x0, x1, ….
func (c Case) Table(features ...string) string {
	width, head := min(c.Width(), mostShown), append([]string{"row"}, features...)
	for j := len(features); j < width; j++ {
		head = append(head, fmt.Sprint("x", j))
	}
	for k, name := range []string{"y", "weight", "group", "time"} {
		if *c.Vectors()[k] != nil {
			head = append(head, name)
		}
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	if len(c.X) > 0 {
		fmt.Fprintln(w, strings.Join(head, "\t"))
	}
	rows := func(prefix string, X [][]float64, vectors ...*[]float64) {
		for i, x := range X[:min(len(X), mostShown)] {
			x = slices.Clone(x[:width])
			for _, v := range vectors {
				if *v != nil {
					x = append(x, (*v)[i])
				}
			}
			fmt.Fprintf(w, "%s%d\t%s\t\n", prefix, i, strings.Join(Map(x, Show), "\t"))
		}
	}
	rows("", c.X, c.Vectors()...)
	rows("new ", c.TestX, &c.TestY)
	w.Flush()
	return strings.TrimSpace(trailingSpaces.ReplaceAllString(text.String(), "\n") + c.parameters())
}

func (c Case) parameters() string {
	var parts []string
	add := func(used bool, format string, args ...any) {
		if used {
			parts = append(parts, fmt.Sprintf(format, args...))
		}
	}
	add(max(len(c.X), c.Width()) > mostShown, "… in all, %d rows by %d", len(c.X), c.Width())
	add(c.Repeat > 1, "each row %d times, %d rows in all", c.Repeat, c.Rows())
	add(c.N > 0, "n = %d", c.N)
	add(c.M > 0, "m = %d", c.M)
	add(c.Folds > 0, "%d folds", c.Folds)
	add(c.Features > 0, "%d features", c.Features)
	add(c.Level > 0 && c.M > 0 && c.Rate == 0, "%d errors", c.Errors)
	add(c.Rate > 0, "true error rate %v", c.Rate)
	add(c.Level > 0, "level %v", c.Level)
	add(c.Rule != "", "%s", c.Rule)
	return strings.Join(parts, ", ")
}
